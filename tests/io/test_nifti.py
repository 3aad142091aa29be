import numpy as np
import pytest

import oncospectra as onco

pytest.importorskip("nibabel")

import nibabel as nib
from nibabel.affines import apply_affine, from_matvec
from scipy.spatial.transform import Rotation

from oncospectra.io.nifti import read_scans

OBLIQUE = from_matvec(
    Rotation.from_euler("xz", [10, 20], degrees=True).as_matrix() * [-3, 3, 4], [15, -10, -20]
)
UPRIGHT = from_matvec(2 * np.eye(3), [-10, -10, -10])


def ramp(points):
    return 500 + np.asarray(points) @ [1, 2, 3]


def save(path, data, affine=UPRIGHT, step=2, unit="sec", length="mm"):
    image = nib.Nifti1Image(np.float32(data), affine)
    image.header["pixdim"][4] = step
    image.header.set_xyzt_units(length, unit)
    image.to_filename(path)


def labels(*values):
    volume = np.zeros((10, 10, 10))
    volume[4, 5, 3 : 3 + len(values)] = values
    return volume


@pytest.fixture
def visit(tmp_path):
    visit = tmp_path / "007" / "before surgery"
    visit.mkdir(parents=True)
    slab = ramp(apply_affine(OBLIQUE, np.argwhere(np.ones((12, 12, 12))))).reshape(12, 12, 12)
    save(visit / "t1gd.nii.gz", np.ones((10, 10, 10, 1)))
    save(visit / "labels.nii.gz", labels(1, 2, 4))
    save(visit / "s0.nii", slab, OBLIQUE)
    save(visit / "cest.nii.gz", slab[..., None] * np.arange(5), OBLIQUE)
    save(visit / "dsc.nii.gz", slab[..., None] + np.arange(30), OBLIQUE)
    (visit / "offsets.txt").write_bytes(b"\xef\xbb\xbf3\r\n-3\r\n0\r\n0.1\r\n-0.1\r\n\r\n")
    (tmp_path / ".ipynb_checkpoints").mkdir()
    return visit


def read(visit, **options):
    (scan,) = read_scans(visit.parents[1], **options)
    return scan


def test_reads_a_visit(visit):
    scan = read(visit)
    assert (scan.patient, scan.name, scan.simulated, scan.moves) == ("007", "before surgery", False, None)
    assert scan.offsets.tolist() == [3, -3, 0, 0.1, -0.1]
    assert scan.times.tolist() == list(range(0, 60, 2))
    assert scan.image("t1gd").shape == (10, 10, 10)
    assert read(visit, aligned=True).moves == {}


def test_images_on_another_grid_are_read_through_their_affines(visit):
    scan = read(visit)
    points = scan.tumour()[["x", "y", "z"]]
    np.testing.assert_allclose(scan.at("dsc", points), ramp(points)[:, None] + np.arange(30), rtol=1e-5)
    assert np.isnan(scan.at("s0", [[0, 0, 100]])).all()


def test_each_volume_gets_its_own_move(visit):
    scan = read(visit)
    scan.moves = {"cest": np.array([from_matvec(np.eye(3), [shift, 0, 0]) for shift in range(5)])}
    np.testing.assert_allclose(
        scan.at("cest", [[0, 0, 0]])[0], (500 + np.arange(5)) * np.arange(5), rtol=1e-5
    )


@pytest.mark.parametrize("enhancing", [3, 4])
def test_either_brats_number_means_enhancing_tumour(visit, enhancing):
    save(visit / "labels.nii.gz", labels(1, 2, enhancing))
    assert read(visit).tumour()["region"].tolist() == ["NC", "ED", "ET"]


def test_labels_survive_a_headers_scale_factor(visit):
    nib.Nifti1Image(labels(1, 2, 4), UPRIGHT, dtype=np.uint8).to_filename(visit / "labels.nii.gz")
    assert 1 not in nib.load(visit / "labels.nii.gz").get_fdata()
    assert read(visit).tumour()["region"].tolist() == ["NC", "ED", "ET"]


def test_a_saved_map_lies_on_the_label_map(visit, tmp_path):
    save(visit / "labels.nii.gz", labels(1, 2, 4), OBLIQUE)
    scan = read(visit)
    scan.to_image(scan.tumour(), [1, 2, 4]).to_filename(tmp_path / "map.nii.gz")
    saved = nib.load(tmp_path / "map.nii.gz")
    np.testing.assert_allclose(saved.affine, OBLIQUE, atol=1e-5)
    np.testing.assert_array_equal(np.nan_to_num(saved.get_fdata()), labels(1, 2, 4))


@pytest.mark.parametrize(
    ("length", "factor"), [("meter", 1e-3), ("micron", 1e3), ("unknown", 1), ("meter", 1), ("micron", 1)]
)
def test_points_are_in_millimetres_whatever_the_headers_unit(visit, length, factor):
    affine = np.diag([factor, factor, factor, 1]) @ UPRIGHT
    save(visit / "labels.nii.gz", labels(1), affine, length=length)
    scan = read(visit)
    np.testing.assert_allclose(scan.tumour()[["x", "y", "z"]], [[-2, 0, -4]], atol=1e-5)
    np.testing.assert_allclose(scan.to_image(scan.tumour(), [1]).affine, UPRIGHT, atol=1e-5)


@pytest.mark.parametrize("kind", [nib.Nifti1Image, nib.Nifti2Image])
@pytest.mark.parametrize(("sform", "expected"), [(UPRIGHT, UPRIGHT), (None, OBLIQUE)])
def test_the_sform_goes_before_the_qform(visit, kind, sform, expected):
    image = kind(np.float32(labels(1)), sform)
    image.header.set_qform(OBLIQUE, code=1)
    image.to_filename(visit / "labels.nii.gz")
    point = read(visit).tumour()[["x", "y", "z"]]
    np.testing.assert_allclose(point, [(expected @ [4, 5, 3, 1])[:3]], atol=1e-4)


def test_a_flipped_bit_in_a_compressed_file_never_passes(visit):
    data = (path := visit / "dsc.nii.gz").read_bytes()
    for place in np.geomspace(12, len(data) - 20, 40).astype(int):
        path.write_bytes(data[:place] + bytes([data[place] ^ 16]) + data[place + 1 :])
        with pytest.raises(onco.InputError, match="Patient 007"):
            read(visit).image("dsc")


@pytest.mark.parametrize(("step", "unit"), [(1500, "msec"), (1.5e6, "usec")])
def test_the_time_step_may_be_in_any_unit_or_given(visit, step, unit):
    save(visit / "dsc.nii.gz", np.ones((10, 10, 10, 30)), step=step, unit=unit)
    assert (read(visit).times[1], read(visit, tr=2).times[1]) == (1.5, 2)


def cut_short(path):
    path.write_bytes(path.read_bytes()[:-2000])


def without_affine(path):
    nib.Nifti1Image(np.ones((10, 10, 10), np.float32), None).to_filename(path)


def with_header(path, **fields):
    header = nib.load(path).header
    for name, value in fields.items():
        header[name] = value
    path.write_bytes(header.binaryblock + path.read_bytes()[len(header.binaryblock) :])


FAULTS = {
    "with its affine": lambda v: with_header(v / "s0.nii", srow_z=0),
    "NIfTI file. Export": lambda v: with_header(v / "s0.nii", sform_code=0, qform_code=1, quatern_b=2),
    "complex numbers": lambda v: nib.Nifti1Image(labels(3) + 4j, UPRIGHT).to_filename(v / "s0.nii"),
    "must hold one cest.nii": lambda v: (v / "cest.nii.gz").unlink(),
    "it has 2": lambda v: save(v / "dsc.nii", np.ones((10, 10, 10, 30))),
    "must be a 4-D image": lambda v: save(v / "dsc.nii.gz", np.ones((10, 10, 10))),
    "must be a 3-D image": lambda v: save(v / "s0.nii", np.ones((10, 10, 10, 2))),
    "2 offsets for 5 CEST volumes": lambda v: (v / "offsets.txt").write_bytes(b"1\n2\n"),
    "needs an offsets.txt": lambda v: (v / "offsets.txt").write_bytes(b"-3,5\n"),
    "ppm, not Hz": lambda v: (v / "offsets.txt").write_bytes(b"383 -383 0 12.8 -12.8"),
    "must be finite": lambda v: (v / "offsets.txt").write_bytes(b"3 -3 0 0.1 nan"),
    "near -3, 0 and 3": lambda v: (v / "offsets.txt").write_bytes(b"3 3.1 0 0.1 0.2"),
    "too thin to register": lambda v: save(v / "s0.nii", np.ones((10, 10, 1))),
    "holds NaNs": lambda v: save(v / "s0.nii", labels(np.nan)),
    "marks no tumour": lambda v: save(v / "labels.nii.gz", labels()),
    "other than 0 to 4": lambda v: save(v / "labels.nii.gz", labels(1, 2.5)),
    "not a readable NIfTI": lambda v: (v / "s0.nii").write_bytes(b"text"),
    "cut short": lambda v: cut_short(v / "s0.nii"),
    "or damaged": lambda v: cut_short(v / "dsc.nii.gz"),
    "does not say where": lambda v: without_affine(v / "s0.nii"),
    "outside the T1-Gd": lambda v: save(v / "s0.nii", labels(), from_matvec(np.eye(3), [300, 0, 0])),
    "Pass tr=": lambda v: save(v / "dsc.nii.gz", np.ones((10, 10, 10, 30)), step=1, unit="unknown"),
}


@pytest.mark.parametrize("cause", FAULTS)
def test_a_fault_names_the_patient_and_the_cause(visit, cause):
    FAULTS[cause](visit)
    with pytest.raises(onco.InputError, match=f"Patient 007, before surgery.*{cause}"):
        scan = read(visit)
        scan.tumour(), scan.image("s0"), scan.image("dsc")


@pytest.mark.parametrize("level", ["007", "missing"])
def test_the_wrong_folder_is_told_the_layout(visit, tmp_path, level):
    with pytest.raises(onco.InputError, match="<patient>/<visit>"):
        read_scans(tmp_path / level)
