"""A cohort of glioblastoma phantoms in the MNI152 brain. Images are made when they are asked for."""

import functools
from importlib.resources import files
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import ndimage
from scipy.spatial.transform import Rotation

from ..errors import InputError, needs_extra
from ..io.nifti import Scan
from .mri_signals import OFFSETS, TIMES, dsc_signal, z_spectra

with needs_extra("mri"):
    from nibabel import Nifti1Image
    from nibabel.affines import apply_affine, from_matvec
    from nilearn import datasets

TISSUES = pd.read_csv(files("oncospectra.data") / "mri_tissues.csv", index_col="tissue")
MIDDLE = np.array([0, -18, 14])  # of the head, in mm
SITES = np.array([[28, 22, 22], [32, -8, 30], [32, -48, 28], [38, -38, 8], [28, -62, 16]])  # in white matter
NOISE = {"dsc": 6.0, "cest": 1.6, "s0": 1.6}  # in the units of the tissue table; anatomical images have 10


def cohort(
    patients: int = 32,
    scans: int = 78,
    link: float = 0.6,
    patient_effect: float = 1.0,
    b0_error: float = 0.1,
    moving: int = 1,
    seed: int = 0,
) -> list[Phantom]:
    """Simulate the paper's cohort.

    Args:
        patients: How many patients.
        scans: How many scans, shared as evenly as may be among them.
        link: The invented correlation, 0 to 1, between perfusion and acidity within a tumour region.
        patient_effect: Scales the differences in perfusion and pH between patients and between visits.
        b0_error: The standard deviation of the B0 error, in ppm.
        moving: How many scans, from the first on, have head motion and so need aligning.
        seed: The same seed gives the same cohort.

    Raises:
        InputError: There are fewer scans than patients, or ``link`` is not between 0 and 1.
    """
    if not (1 <= patients <= scans and 0 <= link <= 1):
        raise InputError("Give at least one patient, at least one scan for each, and a link from 0 to 1.")
    visits = sorted((scan % patients + 1, scan // patients + 1) for scan in range(scans))
    return [
        Phantom((seed, *visit), link, patient_effect, b0_error, n < moving) for n, visit in enumerate(visits)
    ]


class Phantom(Scan):
    """A simulated scan that knows its own truth. Make them with :func:`cohort`.

    Attributes:
        true_moves: What :attr:`moves` should be.
    """

    simulated = True

    def __init__(
        self, key: tuple[int, ...], link: float, effect: float, b0_error: float, moving: bool
    ) -> None:
        patient, visit = np.random.default_rng([*key[:2], 0]), np.random.default_rng(key)
        self.key, self.link, self.b0_error = key, link, b0_error
        self.centre = patient.choice(SITES) * [patient.choice([-1, 1]), 1, 1] + patient.integers(-3, 4, 3)
        self.radius = patient.uniform(14, 19) * visit.uniform(0.9, 1.1)
        # Eight smooth random fields, each a sum of plane waves: two shape the tumour, four set its perfusion,
        # one is the part of pH that perfusion cannot know, and one is B0.
        lengths = np.array([7, 8, 5, 5, 5, 5, 5, 40])[:, None, None]
        self.waves = (patient.normal(size=(8, 12, 3)) / lengths).astype(np.float32)
        self.phases = (patient.uniform(0, 7, (8, 12)) + visit.normal(0, 0.7, (8, 12))).astype(np.float32)
        self.levels = effect * np.r_[0, 0, patient.normal(0, 0.5, 5) + visit.normal(0, 0.3, 5), 0]
        self.arrival, self.spread = visit.uniform(22, 40), visit.lognormal(np.log(1.5), 0.1)
        self.gain, self.dose = visit.lognormal(0, 0.2), visit.lognormal(0, 0.15)
        self.tilt = visit.normal(0, 0.15 / 100, 3)
        between = visit.normal(0, 2, (2, 6))  # degrees and mm, between sequences and then within the CEST one
        drift = between[1] + visit.normal(0, 0.3, (len(OFFSETS), 6)).cumsum(axis=0)
        self.true_moves = (
            {"dsc": _rigid(between[0]), "s0": _rigid(between[1]), "cest": _rigid(drift)} if moving else {}
        )
        slab = [*MIDDLE[:2], self.centre[2]]
        grids = dict.fromkeys(["t1", "t1gd", "t2", "flair"], _grid((92, 110, 88), [2, 2, 2], MIDDLE))
        grids |= dict.fromkeys(["cest", "s0"], _grid((74, 88, 25), [2.5, 2.5, 4], slab))
        grids |= {
            "dsc": _grid((74, 88, 20), [2.5, 2.5, 3], slab),
            "labels": _grid((41,) * 3, [2] * 3, self.centre),
        }
        super().__init__(f"{key[1]:02}", f"visit {key[2]}", OFFSETS, TIMES, grids, {}, None if moving else {})

    def truth(self, points: ArrayLike) -> pd.DataFrame:
        """A row a point: its label, brain membership, coil ``bias``, ``b0``, physiology and plain signals.

        ``ph`` is ``usual_ph``, less a mixture of ``perfusion_part`` and ``other_part`` that the link sets.
        """
        points = np.asarray(points, dtype=np.float32)
        healthy, labels = _healthy(points), self._labels(points)
        values = healthy @ TISSUES[:5].to_numpy(np.float32)
        values[labels > 0] = TISSUES.loc[["NC", "ED", "ET"]].to_numpy()[labels[labels > 0] - 1]
        truth = dict(zip(TISSUES, values.T))
        fields = np.zeros((5, len(points)))
        fields[:, labels > 0] = [self._field(n, points[labels > 0]) for n in range(2, 7)]
        volume, transit, leak, water, other = fields
        truth["cbv"], truth["mtt"] = truth["cbv"] * np.exp(0.3 * volume), truth["mtt"] * np.exp(0.2 * transit)
        truth["k2"], truth["dsc"] = truth["k2"] * (1 - 2 * leak), truth["dsc"] * np.exp(0.06 * water)
        truth["usual_ph"] = np.where(labels > 0, truth["ph"], TISSUES["ph"]["grey"])
        truth["perfusion_part"], truth["other_part"] = (volume + transit + leak + water) / 2, other
        truth["t1gd"] = truth["t1gd"] * np.exp(0.08 * volume)
        truth["flair"] = truth["flair"] * np.exp(0.06 * water)
        truth["b0_part"] = self._field(7, points)
        truth |= {"ph": _ph(truth, self.link), "b0": self.b0_error * truth["b0_part"]}
        bias = np.exp((points - MIDDLE) @ self.tilt)
        return pd.DataFrame(
            truth | {"label": labels, "brain": healthy[:, :3].sum(axis=1) > 0.5, "bias": bias}
        )

    def at(self, kind: str, points: ArrayLike) -> np.ndarray:
        """As :meth:`Scan.at`. An image that did not move is computed at the points alone, which is quicker."""
        if kind in self.true_moves or kind == "labels":
            return super().at(kind, points)
        return self._noisy(kind, self._signal(kind, np.asarray(points)))

    def _load(self, kind: str) -> Nifti1Image:
        shape, affine = self.grids[kind]
        points = apply_affine(affine, np.indices(shape).reshape(3, -1).T)
        if kind == "labels":
            return Nifti1Image(self._labels(points).reshape(shape), affine)
        still = self._signal(kind, points).astype(np.float32).reshape(*shape, -1)
        if kind in self.true_moves:
            back = np.linalg.inv(affine) @ np.linalg.inv(self.true_moves[kind]) @ affine
            for volume, matrix in zip(
                np.moveaxis(still, 3, 0), np.broadcast_to(back, (still.shape[3], 4, 4))
            ):
                volume[...] = ndimage.affine_transform(volume, matrix, order=1, mode="nearest")
        image = Nifti1Image(self._noisy(kind, still.squeeze()), affine)
        image.header["pixdim"][4] = TIMES[1]
        image.header.set_xyzt_units("mm", "sec")
        return image

    def _signal(self, kind: str, points: np.ndarray) -> np.ndarray:
        truth = {name: column.to_numpy() for name, column in self.truth(points).items()}
        if kind == "dsc":
            bolus = dsc_signal(self.dose * truth["cbv"], truth["mtt"], truth["k2"], self.arrival, self.spread)
            return truth["dsc"][:, None] * bolus
        if kind == "cest":
            return truth["s0"][:, None] * z_spectra(truth["ph"], truth["b0"])
        return truth[kind] * (1 if kind == "s0" else truth["bias"])

    def _noisy(self, kind: str, signal: np.ndarray) -> np.ndarray:
        return float(self.gain) * _rician(signal, NOISE.get(kind, 10), [*self.key, *kind.encode()])

    def _field(self, n: int, points: np.ndarray) -> np.ndarray:
        """A smooth random field of unit variance about this scan's level."""
        return (
            np.sin(np.float32(points) @ self.waves[n].T + self.phases[n]).sum(axis=1) / 6**0.5
            + self.levels[n]
        )

    def _labels(self, points: np.ndarray) -> np.ndarray:
        distance = np.linalg.norm(points - self.centre, axis=1) / self.radius
        labels, near = np.zeros(len(points), np.uint8), distance < 1.9
        points, distance = points[near], distance[near]
        _, grey, white = _healthy(points)[:, :3].T
        lobes, fingers = self._field(0, points), self._field(1, points)
        core = distance * (1 + 0.13 * lobes)
        oedema = distance < 1.05 + 0.6 * white + 0.13 * fingers  # it spreads along white matter
        inside = ((grey + white > 0.4) | (core < 0.8)) & (points[:, 0] * np.sign(self.centre[0]) > 2)
        labels[near] = inside * np.select([core < 0.68 + 0.07 * fingers, core < 1, oedema], [1, 3, 2])
        return labels


def z_spectra_if(truth: pd.DataFrame, link: float, b0_error: float) -> np.ndarray:
    """``(n, 29)`` noisy z-spectra for rows of :meth:`Phantom.truth`, with :func:`cohort`'s two settings changed."""
    z = z_spectra(_ph(truth, link), b0_error * truth["b0_part"])
    return _rician(z, NOISE["cest"] / truth["s0"].to_numpy()[:, None], seed=0)


def _ph(truth: Any, link: float) -> np.ndarray:
    """The invented link. The spread of pH is the same at any strength."""
    return truth["usual_ph"] - 0.12 * (
        link * truth["perfusion_part"] + (1 - link**2) ** 0.5 * truth["other_part"]
    )


def _rician(signal: np.ndarray, noise: Any, seed: Any) -> np.ndarray:
    """A scanner keeps the magnitude of a complex signal with Gaussian noise."""
    real, imaginary = noise * np.random.default_rng(seed).standard_normal((2, *signal.shape), np.float32)
    return np.hypot(signal + real, imaginary)


def _grid(shape: tuple[int, ...], sizes: Any, centre: Any) -> tuple[tuple[int, ...], np.ndarray]:
    return shape, from_matvec(
        np.diag(sizes).astype(float), centre - np.multiply(sizes, np.subtract(shape, 1) / 2)
    )


def _rigid(motion: np.ndarray) -> np.ndarray:
    """Matrices from rows of three turns in degrees and three shifts in mm."""
    matrices = np.tile(np.eye(4), (*motion.shape[:-1], 1, 1))
    matrices[..., :3, :3] = Rotation.from_rotvec(motion[..., :3], degrees=True).as_matrix()
    matrices[..., :3, 3] = motion[..., 3:]
    return matrices


def _healthy(points: np.ndarray) -> np.ndarray:
    """``(n, 5)`` shares of fluid, grey matter, white matter, skull and scalp. The rest is air."""
    shares, affine = _head()
    index = np.rint(apply_affine(np.linalg.inv(affine), points)).astype(int)
    return shares[tuple(index.clip(0, np.subtract(shares.shape[:3], 1)).T)] / np.float32(255)


@functools.cache
def _head() -> tuple[np.ndarray, np.ndarray]:
    """nilearn's 1 mm tissue maps, wrapped in shells for the skull and scalp that they lack."""
    maps = datasets.load_mni152_gm_template(), datasets.load_mni152_wm_template()
    grey, white = (image.get_fdata(dtype=np.float32) for image in maps)
    brain = ndimage.binary_fill_holes(ndimage.gaussian_filter((grey + white)[::2, ::2, ::2], 2) > 0.3)
    depth = ndimage.gaussian_filter(ndimage.distance_transform_edt(~brain, sampling=2), 1)
    depth = ndimage.zoom(np.float32(depth), np.divide(grey.shape, depth.shape), order=1)
    within, skull, scalp = ((edge - depth).clip(0, 1) for edge in (2, 8, 13))
    shares = [(within - grey - white).clip(0), grey * within, white * within, skull - within, scalp - skull]
    return np.stack([np.uint8(255 * share + 0.5) for share in shares], axis=-1), maps[0].affine
