"""MRI scans, read from a folder of NIfTI files and sampled at points in the head."""

import dataclasses
import functools
import os
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.ndimage import map_coordinates

from ..errors import InputError, needs_extra

with needs_extra("mri"):
    import nibabel as nib
    from nibabel.affines import apply_affine, voxel_sizes
    from nibabel.filebasedimages import ImageFileError
    from nibabel.openers import ImageOpener
    from nibabel.spatialimages import HeaderDataError

REGIONS = {3: "ET", 4: "ET", 1: "NC", 2: "ED"}  # BraTS numbered enhancing tumour 4, and later 3
REQUIRED, OPTIONAL = ("t1gd", "labels", "dsc", "cest", "s0"), ("t1", "t2", "flair")
MILLIMETRES, SECONDS = {1: 1e3, 3: 1e-3}, {8: 1, 16: 1e-3, 24: 1e-6}  # by NIfTI's code for the unit
UNREADABLE = (ImageFileError, HeaderDataError, OSError, EOFError, ValueError, zlib.error)


@dataclasses.dataclass(eq=False, repr=False)
class Scan:
    """One visit of one patient. Points are ``(n, 3)`` arrays, in mm in the T1-Gd image's space.

    Args:
        patient: The unit that is held out.
        name: The visit.
        offsets: Each CEST volume's offset, in ppm.
        times: Each DSC volume's time, in s.
        grids: The 3-D shape and the affine of each kind of image that the scan has.
        files: Each image's path.
        moves: For a kind of image, the ``(4, 4)`` matrix, or one a volume, that takes a point to the same
            tissue in that image. ``None`` until the scan has been aligned; empty if it needs no moves.
    """

    patient: str
    name: str
    offsets: np.ndarray
    times: np.ndarray
    grids: dict[str, tuple[tuple[int, ...], np.ndarray]]
    files: dict[str, Path]
    moves: dict[str, np.ndarray] | None = None
    simulated = False

    def __repr__(self) -> str:
        return f"Patient {self.patient}, {self.name}{' (simulated)' if self.simulated else ''}"

    def image(self, kind: str) -> nib.Nifti1Image:
        """The image as it was acquired. Raises :class:`InputError` if it is damaged or holds NaNs."""
        return _recent_image(self, kind)

    def at(self, kind: str, points: ArrayLike) -> np.ndarray:
        """An image's values at points, after :attr:`moves`: ``(n,)`` or ``(n, volumes)``, NaN outside it."""
        return sample(self.image(kind), points, (self.moves or {}).get(kind), order=int(kind != "labels"))

    def tumour(self) -> pd.DataFrame:
        """A row for each labelled voxel: ``patient``, ``scan``, ``region`` and its point ``x``, ``y``, ``z``."""
        image = self._load("labels")  # uncached, so that a pass over a cohort keeps the large images
        labels = np.asarray(image.dataobj)
        voxels = pd.DataFrame(apply_affine(image.affine, np.argwhere(labels)), columns=["x", "y", "z"])
        region = pd.Series(labels[labels != 0]).map(REGIONS)
        if voxels.empty or region.isna().any():
            cause = "marks no tumour" if voxels.empty else "holds values other than 0 to 4"
            raise InputError(f"{self}: the label map {cause}. Use 1 for NC, 2 for ED, and 3 or 4 for ET.")
        return voxels.assign(patient=self.patient, scan=f"{self.patient}/{self.name}", region=region)

    def scatter(self, kind: str) -> np.ndarray:
        """4,000 random points throughout an image's field of view, the same at each call."""
        shape, affine = self.grids[kind]
        return apply_affine(affine, np.random.default_rng(0).random((4000, 3)) * np.subtract(shape, 1))

    def to_image(self, voxels: pd.DataFrame, values: ArrayLike) -> nib.Nifti1Image:
        """Values for rows of :meth:`tumour`, as an image on the label map's grid that is NaN elsewhere."""
        shape, affine = self.grids["labels"]
        index = np.rint(apply_affine(np.linalg.inv(affine), voxels[["x", "y", "z"]])).astype(int)
        volume = np.full(shape, np.nan, np.float32)
        volume[tuple(index.T)] = values
        image = nib.Nifti1Image(volume, affine)
        image.header.set_xyzt_units("mm")
        return image

    def _load(self, kind: str) -> nib.Nifti1Image:
        image = _open(self.files[kind], str(self))
        try:
            with ImageOpener(str(self.files[kind])) as file:  # nibabel alone stops short of gzip's checksum
                data = image.from_bytes(file.read()).get_fdata(dtype=np.float32)
        except UNREADABLE as error:
            raise InputError(f"{self}: {self.files[kind]} is cut short or damaged. Copy it again.") from error
        if not np.isfinite(data).all():
            raise InputError(f"{self}: {self.files[kind]} holds NaNs. If they mark the background, write 0.")
        if kind == "labels":
            data = data.round(1)  # a header's scale factor can turn 1 into 1.004
        return nib.Nifti1Image(
            data if kind in ("dsc", "cest") else data.reshape(data.shape[:3]), image.affine
        )


@functools.lru_cache(maxsize=8)  # one scan's worth: a cohort would not fit in memory
def _recent_image(scan: Scan, kind: str) -> nib.Nifti1Image:
    return scan._load(kind)


def sample(image: nib.Nifti1Image, points: ArrayLike, moves: Any = None, order: int = 1) -> np.ndarray:
    """Interpolate an image through its affine, linearly or (``order=0``) from the nearest voxel.

    ``moves`` is as in :class:`Scan`. Returns ``(n,)``, or ``(n, volumes)`` for a 4-D image; NaN outside it.
    """
    volumes = np.moveaxis(np.asarray(image.dataobj).reshape(*image.shape[:3], -1), 3, 0)
    to_voxels = np.linalg.inv(image.affine) @ (np.eye(4) if moves is None else moves)
    columns = []
    for volume, matrix in zip(volumes, np.broadcast_to(to_voxels, (len(volumes), 4, 4))):
        index = apply_affine(matrix, points)
        inside = ((index >= -0.5) & (index <= np.subtract(volume.shape, 0.5))).all(axis=1)
        columns.append(np.where(inside, map_coordinates(volume, index.T, float, order, "nearest"), np.nan))
    return np.column_stack(columns) if image.ndim == 4 else columns[0]


def read_scans(folder: str | os.PathLike[str], aligned: bool = False, tr: float | None = None) -> list[Scan]:
    """Read ``folder/<patient>/<visit>/``. Only the headers are read until an image is needed.

    A visit holds ``t1gd``, ``labels``, ``dsc``, ``cest`` and ``s0``, each ``.nii`` or ``.nii.gz``, and
    ``offsets.txt`` with one offset in ppm a line. ``t1``, ``t2`` and ``flair`` are optional.

    Args:
        folder: The folder of patients.
        aligned: Whether the images are already motion-corrected and registered to T1-Gd.
        tr: Seconds between DSC volumes. Default: what each header says.

    Raises:
        InputError: A file is missing, unreadable or of the wrong shape. The message names the patient.
    """
    root = Path(folder).expanduser()
    visits = []
    for patient in _folders(root, "patient"):
        visits += _folders(patient, "visit")
    return [_read_visit(visit, aligned, tr) for visit in visits]


def _folders(parent: Path, each: str) -> list[Path]:
    found = sorted(path for path in parent.glob("[!._]*") if path.is_dir())
    if not found:
        raise InputError(f"{parent} holds no {each} folders. The layout is <patient>/<visit>/dsc.nii.gz.")
    return found


def _open(path: Path, who: str) -> Any:
    try:
        image: Any = nib.load(path)
    except UNREADABLE as error:
        raise InputError(f"{who}: {path} is not a readable NIfTI file. Export it again.") from error
    header, affine = image.header, image.affine
    made_up = header["sform_code"] == header["qform_code"] == 0  # nibabel gives an affine all the same
    if made_up or not np.isfinite(affine).all() or np.linalg.det(affine) == 0:
        raise InputError(f"{who}: {path} does not say where it lies in the head. Export it with its affine.")
    if image.get_data_dtype().kind not in "iuf":
        raise InputError(f"{who}: {path} holds complex numbers or colours. Export its magnitude.")
    scale = MILLIMETRES.get(int(header["xyzt_units"]) & 7, 1)  # nibabel ignores the unit
    if 0.01 < scale * voxel_sizes(affine).min() < 100:  # otherwise the unit is a slip, and the numbers are mm
        image.affine[:3] *= scale
    return image


def _read_visit(visit: Path, aligned: bool, tr: float | None) -> Scan:
    who, files, images = f"Patient {visit.parent.name}, {visit.name}", {}, {}
    for kind in REQUIRED + OPTIONAL:
        found = [path for path in visit.iterdir() if path.name.lower() in (f"{kind}.nii", f"{kind}.nii.gz")]
        if len(found) > 1 or (not found and kind in REQUIRED):
            raise InputError(
                f"{who}: {visit} must hold one {kind}.nii or {kind}.nii.gz; it has {len(found)}."
            )
        if found:
            files[kind], images[kind] = found[0], _open(found[0], who)
            shape, wanted = images[kind].shape, 4 if kind in ("dsc", "cest") else 3
            if len(shape) - (shape[3:] == (1,)) != wanted:
                raise InputError(f"{who}: {found[0]} has shape {shape}, but must be a {wanted}-D image.")
            if not aligned and min(shape[:3]) < 4:
                raise InputError(
                    f"{who}: {found[0]} is too thin to register. Align it, and pass aligned=True."
                )
    try:
        offsets = np.array((visit / "offsets.txt").read_text("utf-8-sig").split(), dtype=float)
    except (OSError, ValueError) as error:
        raise InputError(
            f"{who}: {visit} needs an offsets.txt in UTF-8, with a number such as -3.5 a line."
        ) from error
    if len(offsets) != (volumes := images["cest"].shape[3]):
        raise InputError(f"{who}: offsets.txt lists {len(offsets)} offsets for {volumes} CEST volumes.")
    if not (np.isfinite(offsets).all() and (abs(offsets - [[-3], [0], [3]]) < 1).any(axis=1).all()):
        raise InputError(f"{who}: offsets.txt must be finite and come near -3, 0 and 3. Use ppm, not Hz.")
    if tr is None:
        header = images["dsc"].header
        tr = float(header.get_zooms()[3]) * SECONDS.get(int(header["xyzt_units"]) & 56, 0)
    if not 0.1 < tr < 10:
        raise InputError(f"{who}: {files['dsc']} gives no usable time between volumes. Pass tr= in seconds.")
    grids = {kind: (image.shape[:3], image.affine) for kind, image in images.items()}
    shape, affine = grids["t1gd"]
    for kind, image in images.items():
        middle = apply_affine(np.linalg.inv(affine) @ image.affine, np.divide(image.shape[:3], 2))
        if (middle < 0).any() or (middle > shape).any():
            raise InputError(f"{who}: {files[kind]} lies outside the T1-Gd image. Check both affines.")
    times = tr * np.arange(images["dsc"].shape[3])
    return Scan(visit.parent.name, visit.name, offsets, times, grids, files, {} if aligned else None)
