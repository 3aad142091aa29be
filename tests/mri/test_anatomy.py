import numpy as np
import pytest

pytest.importorskip("SimpleITK")
pytest.importorskip("nilearn")

from nibabel import Nifti1Image
from nibabel.affines import apply_affine, from_matvec
from scipy.spatial.transform import Rotation

from oncospectra import InputError
from oncospectra.mri import bias_field, brain_mask, register
from oncospectra.simulate.mri import cohort


@pytest.fixture(scope="module")
def scan():
    return cohort(1, 1, seed=3)[0]


def millimetres_apart(a, b, scan):
    return np.linalg.norm(apply_affine(a - b, scan.tumour()[["x", "y", "z"]]), axis=1).mean()


@pytest.mark.parametrize("axes", [[[0, 1], [1, 1], [2, 1]], [[1, -1], [0, -1], [2, 1]]], ids=["RAS", "PLS"])
def test_registration_finds_the_true_move_however_the_array_is_stored(scan, axes):
    found = register(scan.image("s0").as_reoriented(np.array(axes)), scan.image("t1gd"))
    assert millimetres_apart(np.eye(4), scan.true_moves["s0"], scan) > 2
    assert millimetres_apart(found, scan.true_moves["s0"], scan) < 0.7


def test_an_image_in_place_stays_there(scan):
    assert millimetres_apart(register(scan.image("t2"), scan.image("t1gd")), np.eye(4), scan) < 0.3


def test_motion_within_the_cest_series_is_found(scan):
    found = register(scan.image("cest").slicer[..., 28], scan.image("s0"), start=np.eye(4))
    moves = scan.true_moves
    assert millimetres_apart(moves["s0"], moves["cest"][28], scan) > 1
    assert millimetres_apart(found @ moves["s0"], moves["cest"][28], scan) < 0.4


@pytest.mark.parametrize("stripped", [False, True])
@pytest.mark.parametrize(
    "view",
    [lambda a: a, lambda a: np.pad(a, 20), lambda a: a[10:-10, 10:-10, 25:-15]],
    ids=["head", "much air", "cropped"],
)
def test_the_mask_is_the_brain_whatever_the_field_of_view(scan, view, stripped):
    image = scan.image("t1gd")
    truth = scan.truth(apply_affine(image.affine, np.argwhere(np.ones(image.shape))))
    brain = truth["brain"].to_numpy().reshape(image.shape)
    data = view(image.get_fdata() * (brain | (not stripped)))
    found, brain = brain_mask(Nifti1Image(data, image.affine)).get_fdata() > 0, view(brain)
    assert 2 * (found & brain).sum() / (found.sum() + brain.sum()) > 0.93


def test_n4_finds_most_of_the_true_shading(scan):
    image = scan.image("t1gd")
    truth = scan.truth(apply_affine(image.affine, np.argwhere(np.ones(image.shape))))
    brain, true = truth["brain"].to_numpy(), np.log(truth["bias"].to_numpy())
    found = bias_field(image, Nifti1Image(np.uint8(brain).reshape(image.shape), image.affine))
    assert (true - np.log(found.get_fdata().ravel()))[brain].std() < 0.25 * true[brain].std()


def grid(matrix, shape):
    """An affine centred on the origin, and each voxel's point."""
    affine = from_matvec(np.array(matrix, float), matrix @ np.subtract(1, shape) / 2)
    return affine, apply_affine(affine, np.moveaxis(np.indices(shape), 0, -1))


def blobs(points):
    centres = np.random.default_rng(0).uniform(-40, 40, (30, 3))
    return np.float32(sum(100 * np.exp(-((points - centre) ** 2).sum(axis=-1) / 200) for centre in centres))


GRIDS = {
    "oblique and left-handed": Rotation.from_euler("xz", [25, 40], degrees=True).as_matrix() * [-4, 4, 5],
    "sheared": np.array([[4, 0, 1.5], [0, 4, 1], [0, 0, 5]]),
}


@pytest.mark.parametrize("name", GRIDS)
def test_registration_on_a_slanted_grid(name):
    affine, points = grid(GRIDS[name], (30, 30, 24))
    move = from_matvec(Rotation.from_euler("y", 3, degrees=True).as_matrix(), [2, -3, 1.5])
    moved = Nifti1Image(blobs(apply_affine(np.linalg.inv(move), points)), affine)
    found = register(moved, Nifti1Image(blobs(points), affine))
    assert np.linalg.norm(apply_affine(found - move, points), axis=-1).mean() < 0.4


@pytest.mark.parametrize(("level", "shift"), [(0, 0), (1, 900)], ids=["blank", "far away"])
def test_a_registration_that_cannot_start_says_why(level, shift):
    affine, points = grid(8 * np.eye(3), (12, 12, 12))
    image = Nifti1Image(level * blobs(points), from_matvec(np.eye(3), [shift, 0, 0]) @ affine)
    with pytest.raises(InputError, match="blank, too thin or far"):
        register(image, Nifti1Image(blobs(points), affine))


@pytest.mark.parametrize("matrix", [*GRIDS.values(), np.diag([4, 4, 1])], ids=[*GRIDS, "thin slab"])
def test_n4_on_a_slanted_grid_or_a_thin_slab(matrix):
    affine, points = grid(matrix, (30, 30, 8))
    true = points @ [0.002, -0.001, 0]
    found = bias_field(Nifti1Image(100 * np.exp(true), affine), Nifti1Image(np.ones(true.shape), affine))
    assert (true - np.log(found.get_fdata())).std() < 0.25 * true.std()
