"""Mass spectrometry images in imzML, read through pyimzML."""

import hashlib
import re
import uuid
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice
from os import PathLike
from pathlib import Path, PureWindowsPath
from typing import Any
from xml.etree.ElementTree import iterparse

import numpy as np
import pandas as pd
from scipy import sparse

from ..errors import InputError, needs_extra
from ..spectra import Spectra
from ..waiting import progress
from .files import naming, parsing
from .labels import unify
from .scratch import batches, stack_on_disk
from .sheet import listed, read_sheet, tidy

with needs_extra("maldi"):
    from pyimzml.ImzMLParser import ImzMLParser
    from pyimzml.metadata import SpectrumData

PathName = str | PathLike[str]
DEFAULT_BINS, MAX_BINS = 217_984, 10_000_000
BOUNDS = ["x_min", "x_max", "y_min", "y_max"]
CHECKSUMS = {"IMS:1000090": "md5", "IMS:1000091": "sha1", "IMS:1000092": "sha256"}


def read_imzml(
    path: PathName | Iterable[PathName],
    regions: PathName | pd.DataFrame | None = None,
    bins: int | None = None,
    checksum: bool = True,
    encoding: str | None = None,
) -> Spectra:
    """Read continuous or processed imzML files onto one m/z axis, keeping each pixel's total intensity.

    Args:
        path: An ``.imzML`` file with its ``.ibd`` beside it, a folder of them, or a list.
        regions: A table (CSV, Excel or DataFrame) with a row a region: ``file``, ``label``, ``patient`` and,
            unless the region is the whole file, ``x_min``, ``x_max``, ``y_min`` and ``y_max`` in pixels, ends
            included. Other columns, such as ``core``, are copied. Pixels in no region are left out, with a note.
        bins: The number of evenly spaced points, up to ten million; each intensity goes to the nearest. By
            default, the pixels' own m/z values if all share them, and otherwise 217,984 points.
        checksum: Compare each ``.ibd`` with the checksum that its ``.imzML`` states.
        encoding: That of the table of regions.

    Returns:
        A row a pixel, sparse and on disk, with ``file``, ``x``, ``y``, ``z`` and ``core`` in ``meta``. Unless
        the table names it, ``core`` numbers the regions, or else the files.

    Raises:
        InputError: An ``.ibd`` is missing, cut short, compressed or another file's, a value is not finite,
            or the regions overlap, are empty or do not match the files.
    """
    if bins is not None and not 2 <= bins <= MAX_BINS:
        raise InputError(f"bins={bins}: give a number from 2 to {MAX_BINS:,}.")
    images = [_Image(file, checksum) for file in progress(_find(path), "Checking files")]
    meta = pd.concat([image.pixels.assign(core=n) for n, image in enumerate(images, 1)], ignore_index=True)
    notes: list[str] = []
    count = len(meta)
    if regions is not None:
        table = read_sheet(regions, ("file", "label", "patient"), encoding)
        with naming("The table" if isinstance(regions, pd.DataFrame) else Path(regions).name):
            meta = _in_regions(meta, unify(table, notes))
        notes += [f"Left out the pixels in no region: {count - len(meta):,}"] * (len(meta) < count)
    wanted = [(image, meta.loc[meta["file"] == image.name, "spectrum"].to_numpy()) for image in images]
    mass_lists = (masses for image, rows in wanted for masses in image.mass_lists(rows))
    axis, shared = _common_axis(progress(mass_lists, "Masses"))
    if bins or not shared:
        axis = np.linspace(axis[0], axis[-1], bins or DEFAULT_BINS)
        notes.append(
            f"Intensities were summed onto {axis.size:,} even points, {axis[1] - axis[0]:.3g} apart."
        )
    blocks = (block for image, rows in progress(wanted, "Files") for block in image.on_axis(rows, axis))
    intensity = stack_on_disk(blocks, axis.size)
    if empty := np.sum(np.diff(intensity.indptr) == 0):
        notes.append(f"Pixels with no signal: {empty:,}")
    name = images[0].name if len(images) == 1 else f"{len(images)} imzML files"
    return Spectra(axis, intensity, meta.drop(columns="spectrum"), name, axis_name="m/z", notes=tuple(notes))


class _Image:
    """One pair of files, checked: pyimzML reads a cut, compressed or foreign ``.ibd`` without a word."""

    def __init__(self, path: Path, checksum: bool) -> None:
        self.name = path.name
        with naming(self.name):
            if not path.is_file():
                raise InputError("there is no such file. Check the path.")
            partners = [p for p in path.parent.iterdir() if (p.stem, p.suffix.lower()) == (path.stem, ".ibd")]
            with parsing("an imzML file"), warnings.catch_warnings(), path.open("rb") as xml:
                warnings.filterwarnings("ignore", module="pyimzml")  # about the spelling of ontology terms
                parser = ImzMLParser(xml, ibd_file=None)
                xml.seek(0)
                shared = parser.mzPrecision and parser.intensityPrecision  # then one spectrum speaks for all
                types = set(islice(_number_types(xml, parser.metadata), 1 if shared else None))
            if len(types) > 1:
                raise InputError("its spectra differ in their number types. Export it again.")
            mass_type, height_type = types.pop()
            self.masses = parser.mzOffsets, parser.mzLengths, mass_type
            self.heights = parser.intensityOffsets, parser.intensityLengths, height_type
            if not partners:
                raise InputError(
                    f"{path.stem}.ibd, which holds its spectra, is missing. Put it in the same folder."
                )
            self.binary = partners[0]
            self._check(parser.metadata, checksum)
        pixels = pd.DataFrame(parser.coordinates, columns=["x", "y", "z"])
        self.pixels = pixels.assign(file=self.name, spectrum=pixels.index)

    def _check(self, metadata: Any, checksum: bool) -> None:
        if self.masses[1] != self.heights[1]:
            raise InputError("a pixel has unequal numbers of masses and intensities. Export it again.")
        stated = {
            term: re.sub("[^0-9a-f]", "", str(value).lower())
            for term, value in metadata.file_description.param_by_accession.items()
            if value not in ("", "None", True)  # pyimzML's forms of a term with no value
        }
        needed = max(np.max(at + kind.itemsize * np.array(n)) for at, n, kind in (self.masses, self.heights))
        size, name = self.binary.stat().st_size, self.binary.name
        with parsing("a readable pair of files"), self.binary.open("rb") as binary:
            head = uuid.UUID(bytes=binary.read(16).ljust(16))
            # Programs differ on the order of the identifier's bytes.
            if size >= 16 and stated.get("IMS:1000080", head.hex) not in (head.hex, head.bytes_le.hex()):
                raise InputError(
                    f"{name} belongs to another file: their identifiers differ. Find the right one."
                )
            if size < needed:
                raise InputError(
                    f"{name} is cut short: {size:,} bytes of {needed:,}. Copy or export it again."
                )
            for term in CHECKSUMS.keys() & stated.keys() if checksum else ():
                binary.seek(0)
                if stated[term] and hashlib.file_digest(binary, CHECKSUMS[term]).hexdigest() != stated[term]:
                    raise InputError(
                        f"{name} fails its checksum. Copy it again or, if its exporter is known to write "
                        "wrong checksums, pass checksum=False."
                    )

    def _read(self, array: tuple[list[int], list[int], np.dtype], row: int) -> np.ndarray:
        offsets, lengths, kind = array
        values = np.fromfile(self.binary, kind, lengths[row], offset=offsets[row])
        if not np.isfinite(values).all():
            raise InputError(
                f"{self.name}: spectrum {row + 1} holds NaN or infinite values. Export it again."
            )
        return values

    def mass_lists(self, rows: Iterable[int]) -> Iterator[np.ndarray]:
        """Each stored list of masses, once. Offsets decide, since a file's stated mode can be wrong."""
        distinct = {(self.masses[0][row], self.masses[1][row]): row for row in rows}
        return (self._read(self.masses, row) for row in distinct.values())

    def on_axis(self, rows: np.ndarray, axis: np.ndarray) -> Iterator[sparse.csr_array]:
        """The pixels in sparse blocks, their intensities at the nearest points of ``axis``."""
        edges, last = (axis[:-1] + axis[1:]) / 2, None
        for run in progress(batches(rows, max(self.masses[1])), "Pixels"):
            values, places = [], []
            for row in run:
                if (stored := (self.masses[0][row], self.masses[1][row])) != last:
                    columns, last = np.searchsorted(edges, self._read(self.masses, row)), stored
                heights = self._read(self.heights, row).astype(np.float32, copy=False)
                values.append(heights[found := heights != 0])
                places.append(columns[found])
            stored_as = np.concatenate(values), np.concatenate(places), np.cumsum([0, *map(len, values)])
            yield sparse.csr_array(stored_as, shape=(len(run), axis.size))


def _number_types(xml: Any, metadata: Any) -> Iterator[tuple[np.dtype, np.dtype]]:
    for _, node in iterparse(xml):
        if node.tag.endswith("}spectrum"):
            arrays = SpectrumData(node, metadata.referenceable_param_groups).binary_data_arrays
            yield _number_type(arrays, "m/z"), _number_type(arrays, "intensity")
            node.clear()


def _number_type(arrays: list[Any], name: str) -> np.dtype:
    """How an array is stored. pyimzML looks only in the shared groups of terms, and knows four types."""
    terms = next(array.param_by_name for array in arrays if f"{name} array" in array)
    if any("compression" in term and term != "no compression" for term in terms):
        raise InputError("its spectra are compressed, which pyimzML cannot undo. Export it uncompressed.")
    if len(stated := set(re.findall(r"(\d+)-bit (f|i)(?:loat|nteger)", " ".join(terms)))) > 1:
        raise InputError(f"it gives the {name} array two number types. Export it again.")
    bits, letter = stated.pop()
    return np.dtype(f"<{letter}{int(bits) // 8}")


def _find(path: PathName | Iterable[PathName]) -> list[Path]:
    files = []
    for given in [path] if isinstance(path, str | PathLike) else path:
        place = Path(given).expanduser()
        files += sorted(place.glob("[!.]*.[iI][mM][zZ][mM][lL]")) if place.is_dir() else [place]
    if not files:
        raise InputError(f"{path}: there is no .imzML file here. Check the path.")
    if binaries := [file.name for file in files if file.suffix.lower() == ".ibd"]:
        raise InputError(f"{binaries[0]}: give the .imzML file that goes with it.")
    if len({_key(file.name) for file in files}) < len(files):
        raise InputError(f"Two of {listed(file.name for file in files)} have the same name. Rename one.")
    return files


def _key(name: str) -> str:
    return PureWindowsPath(tidy(name)).name.casefold().removesuffix(".imzml")


def _common_axis(mass_lists: Iterable[np.ndarray]) -> tuple[np.ndarray, bool]:
    """The masses that all the lists share and True, or else the lowest and highest mass and False."""
    first, shared, low, high = np.empty(0), True, np.inf, -np.inf
    for masses in filter(len, mass_lists):
        first = first if first.size else masses
        shared = shared and np.array_equal(masses, first)
        low, high = min(low, masses.min()), max(high, masses.max())
    if not low < high:
        raise InputError("These pixels hold fewer than two different masses. Export the spectra again.")
    return (np.unique(first) if shared else np.array([low, high])).astype(float), shared


def _in_regions(pixels: pd.DataFrame, table: pd.DataFrame) -> pd.DataFrame:
    """The pixels that lie in a region, with its columns."""
    table = table.rename(columns=lambda name: re.sub(r"^([xy])[ _-]?(min|max)$", r"\1_\2", name))
    files, named = (
        pixels["file"].map({name: _key(name) for name in set(pixels["file"])}),
        table["file"].map(_key),
    )
    if unmatched := set(files) ^ set(named):
        raise InputError(f"{listed(sorted(unmatched))} must be both in the table and among the files read.")
    if clashes := {"x", "y", "z", "spectrum"} & set(table):
        raise InputError(
            f"rename the column {listed(sorted(clashes))}. A region's limits are {listed(BOUNDS)}."
        )
    limits, region = table.reindex(columns=BOUNDS, fill_value=""), np.full(len(pixels), -1)
    for row, cells in enumerate(limits.to_numpy()):
        inside = files == named[row]
        if any(cells):
            if not all(re.fullmatch(r"-?\d+([.,]0{1,2})?", cell) for cell in cells):
                raise InputError(
                    f"region {row + 1} has the limits {listed(cells)}. Give {listed(BOUNDS)} as whole numbers."
                )
            left, right, top, bottom = (int(re.split("[.,]", cell)[0]) for cell in cells)
            inside &= pixels["x"].between(left, right) & pixels["y"].between(top, bottom)
        if not inside.any():
            raise InputError(f"region {row + 1} holds no pixel of {table['file'][row]}. Check its limits.")
        if (other := region[inside].max()) >= 0:
            raise InputError(f"regions {other + 1} and {row + 1} overlap. Part them with {listed(BOUNDS)}.")
        region[inside] = row
    facts = table.drop(columns=["file", *BOUNDS], errors="ignore")
    if "core" not in facts:
        facts["core"] = facts.index + 1
    elif facts["core"].eq("").any() or facts.groupby("core")["patient"].nunique().max() > 1:
        raise InputError("a core has no name, or the name of another patient's. Give each its own.")
    kept = pixels[region >= 0].drop(columns="core").reset_index(drop=True)
    return kept.join(facts.iloc[region[region >= 0]].reset_index(drop=True))
