"""The B0 map beside curve_fit, and the quick SVR beside scikit-learn's."""

import warnings

import numpy as np
import pandas as pd
from scipy.optimize import curve_fit
from sklearn.decomposition import PCA
from sklearn.svm import SVR

import oncospectra as onco
from oncospectra.simulate.mri import cohort
from tests.notebook_runner import notebook_path
from tools.run_notebooks import read

from .timing import Row, best_of

PCS = [f"PC{n}" for n in range(1, 8)]


def lorentzian(offset, centre, width, depth, top):
    return top - depth / (1 + 4 * ((offset - centre) / width) ** 2)


def b0_by_curve_fit(z, offsets):
    near, centres = abs(offsets) <= 1, np.full(len(z), np.nan)
    for voxel, dip in enumerate(z[:, near]):
        try:
            with warnings.catch_warnings(action="ignore"):
                start = [offsets[near][dip.argmin()], 1, np.ptp(dip), dip.max()]
                centres[voxel] = curve_fit(lorentzian, offsets[near], dip, start)[0][0]
        except RuntimeError:  # no convergence: the voxel stays NaN
            continue
    return centres


def b0_row(z, offsets, name):
    seconds, ours = best_of(lambda: onco.mri.estimate_b0(z, offsets))
    timed = len(z) if len(z) < 10_000 else 4000
    peer_seconds, theirs = best_of(lambda: b0_by_curve_fit(z[:timed], offsets), repeats=1)
    distance = np.nanmedian(abs(ours[:timed] - theirs))
    note = f"median distance {distance:.4f} ppm" + (
        f"; peer scaled from {timed:,} voxels" if timed < len(z) else ""
    )
    peer_seconds *= len(z) / timed
    size = f"{name}, {len(z):,} voxels"
    return Row(
        "B0 map", size, seconds, "curve_fit a voxel", peer_seconds, 20, agree=distance < 0.002, note=note
    )


def notebooks_construct():
    """The notebook's own function, so that its handling of tables is timed too."""
    (cell,) = (cell for cell in read(notebook_path("04")).cells if cell.source.startswith("def construct"))
    names = {"np": np, "pd": pd, "PCS": PCS}
    exec(cell.source, names)
    return names["construct"]


class PlainSVR(onco.mri.GaussianSVR):
    """``sklearn.svm.SVR`` with the same settings, for fitting and for predicting."""

    def _solve(self, X, y, shuffled, box, epsilon):
        self.predict = SVR(gamma=self.gamma_, C=box, epsilon=epsilon).fit(X, y).predict


def svr_row(work, train, test, scale=1):
    construct, quick, exact = notebooks_construct(), onco.mri.QuickSVR(scale), PlainSVR(scale)
    seconds, ours = best_of(lambda: construct(train, test, quick), 3 if len(train) > 9000 else 10)
    peer_seconds, theirs = best_of(lambda: construct(train, test, exact), 1 if len(train) > 9000 else 3)
    r, exact_r = (onco.mri.spearman_by(test["region"], test["mtr"], found) for found in (ours, theirs))
    gap = abs(r - exact_r).max()
    size = f"fit {len(train):,}, predict {len(test):,}, scale {scale}"
    note = f"largest gap in a region's r {gap:.3f}"
    return Row(work, size, seconds, "`sklearn.svm.SVR`", peer_seconds, 10, agree=gap < 0.01, note=note)


def tumour_voxels(scans):
    """200 voxels a region a scan: their table, their perfusion curves from the trough, and their z-spectra."""
    tables, curves, z = [], [], []
    for scan in scans:
        tables.append(scan.tumour().sample(frac=1, random_state=0).groupby("region").head(200))
        points = tables[-1][["x", "y", "z"]]
        signal = scan.at("dsc", points)
        trough = signal.mean(axis=0).argmin()
        curves.append(signal[:, trough - 7 : trough + 15] / signal[:, :5].mean())
        z.append(scan.at("cest", points) / scan.at("s0", points)[:, None])
    return pd.concat(tables, ignore_index=True), np.vstack(curves), np.vstack(z)


def rows():
    scans = cohort(patients=36, scans=108, moving=0, seed=12)
    (voxels, curves, z), offsets = tumour_voxels(scans), scans[0].offsets
    yield b0_row(z[:4680], offsets, "phantom")
    yield b0_row(z[:46_800], offsets, "phantom")
    if (brain := onco.load_or_explain("brain_cest")) is not None:
        yield b0_row(brain.intensity, brain.axis, "brain_cest")

    sides = onco.mri.correct_b0(z, offsets, onco.mri.estimate_b0(z, offsets), [-3, 3])
    voxels[PCS], voxels["mtr"] = PCA(7).fit_transform(curves), 100 * (sides[:, 0] - sides[:, 1])
    voxels = voxels.dropna().sample(frac=1, random_state=0)
    train, test = voxels[voxels["patient"] <= "18"], voxels[voxels["patient"] > "18"]
    unseen = test.query("region == 'ET'")
    for scale in (0.3, 1, 4):
        yield svr_row("SVR, the panel", train[:3500], test[:1800], scale)
    yield svr_row("SVR, a whole map", train[:4500], test[:10_000])
    for scale in (0.1, 0.3, 1, 4):
        yield svr_row("SVR, one region", train.query("region == 'ET'")[:10_000], unseen[:10_000], scale)
