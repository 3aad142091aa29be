"""The MRI notebook, run whole on a folder of NIfTI files."""

import numpy as np
import pytest

pytest.importorskip("SimpleITK")
pytest.importorskip("nilearn")

import nibabel as nib
from nilearn.image import resample_img
from scipy.spatial.transform import Rotation

from oncospectra.io.nifti import REQUIRED
from oncospectra.simulate.mri import cohort
from tests.notebook_runner import notebook_path, printed, run_notebook

OBLIQUE = Rotation.from_euler("xz", [15, 10], degrees=True).as_matrix() * [-1.5, 1.5, 2.5]
LPS, SAGITTAL = np.array([[0, -1], [1, -1], [2, 1]]), np.array([[2, -1], [0, -1], [1, 1]])

CHECKS = """
assert not scan.simulated and all(each.moves for each in scans)
assert result["r"].notna().all()
table = sample_voxels(scans, each_region=200)
places = [rows[["x", "y", "z"]] for _, rows in table.groupby("scan")]
true_ph = pd.concat(each.truth(at)["ph"] for each, at in zip(phantom.cohort(3, 3, link=1, seed=5), places))
assert mri.spearman_by(table["region"], table["mtr"], -true_ph).min() > 0.5  # under 0.3 without aligning
assert within(baselines["Region's mean"]) == 0
for region in REGIONS:
    assert abs(control_baselines["Seven PCs"]["r"][region]) < 0.1
assert not browser.message and not model_panel.message
"""


def test_the_notebook_runs_on_a_folder_of_moving_scans(tmp_path):
    scans = cohort(3, 3, link=1, moving=3, seed=5)
    for scan, enhancing, necrosis in zip(scans, [4, 3, 4], [1, 1, 0]):
        visit = tmp_path / "scans" / scan.patient / scan.name
        visit.mkdir(parents=True)
        np.savetxt(visit / "offsets.txt", scan.offsets)
        for kind in REQUIRED:
            image = scan.image(kind)
            if kind == "labels":
                image = nib.Nifti1Image(np.uint8([0, necrosis, 2, enhancing])[image.dataobj], image.affine)
            if kind in ("t1gd", "labels"):
                image = resample_img(image, OBLIQUE, interpolation="nearest")
            image = image.as_reoriented(LPS if kind in ("dsc", "s0") else SAGITTAL)
            image.to_filename(visit / f"{kind}.nii", dtype=np.int16)  # with a scale factor in the header

    notebook = run_notebook(
        notebook_path("04"),
        data_cell=f"scans = nifti.read_scans({str(tmp_path / 'scans')!r})",
        then=f"{CHECKS}constructed_map.to_filename({str(tmp_path / 'map.nii.gz')!r})",
    )

    assert "Patient 03, visit 1: region NC is empty" in "".join(map(printed, notebook.cells))
    assert not "".join(printed(cell, "stderr") for cell in notebook.cells)
    saved, labels = nib.load(tmp_path / "map.nii.gz"), nib.load(tmp_path / "scans/01/visit 1/labels.nii")
    np.testing.assert_allclose(saved.affine, labels.affine)
    mapped, tumour = np.isfinite(saved.get_fdata()), labels.get_fdata() > 0
    assert not (mapped & ~tumour).any() and mapped.sum() > 0.95 * tumour.sum()
