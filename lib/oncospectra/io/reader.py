"""Read a file or a folder of Raman spectra."""

import os
import re
from collections import defaultdict
from pathlib import Path, PurePosixPath
from typing import Literal

import pandas as pd

from ..errors import InputError
from ..spectra import Spectra
from ..waiting import progress
from .align import align
from .files import WORKBOOKS, as_utf8, extension, naming, read_bytes, require_size
from .labels import from_folders, from_sheet, unify
from .layouts import read_table
from .sheet import listed, read_sheet
from .table import NoTableError, Table, to_number
from .vendor import READERS

FORMATS = {".txt", ".csv", ".tsv", ".asc", ".dat", ".dpt", ".prn", ".xy", *WORKBOOKS, *READERS}
SYSTEM_FILE = re.compile(r"(.*/)?(\.|~\$|__macosx|thumbs\.db$|desktop\.ini$).*", re.IGNORECASE)
SAMPLE_SHEET = re.compile(r"(samples|labels|sample.?sheet)\.(csv|tsv|txt|xlsx)", re.IGNORECASE)


def read_spectra(
    path: str | os.PathLike[str],
    labels: str | os.PathLike[str] | pd.DataFrame | None = None,
    *,
    pattern: str = "*",
    layout: Literal["columns", "rows", "long"] | None = None,
    axis: str | int | None = None,
    intensity: str | int | None = None,
    axis_is_shift: bool = False,
    separator: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    worksheet: str | None = None,
) -> Spectra:
    """Read Raman spectra from text, CSV, Excel, ``.wdf``, ``.spc`` or JCAMP-DX files.

    Options left as ``None`` are worked out for each file. The result's display lists what was assumed.

    Args:
        path: A file, or a folder to search at every depth. Files may be compressed with gzip or xz.
        labels: A sample sheet with the columns ``file``, ``label`` and ``patient``. By default it is the
            folder's ``samples.csv`` (or ``.xlsx``); failing that, the files' own columns and
            ``label/patient/file`` folders give them.
        pattern: Which of a folder's files to read, such as ``"*.txt"``.
        layout: A spectrum in each of the ``"columns"`` or ``"rows"``, or one after another (``"long"``).
        axis: The column of Raman shifts, by name or by position from 0.
        intensity: The column of intensities, likewise.
        axis_is_shift: Accept an axis that looks like pixels or wavelengths.
        separator: The character between cells; ``" "`` is any white space.
        decimal: The decimal mark.
        encoding: Of text files and the sample sheet, if it is not UTF-8, UTF-16 or Windows-1252.
        worksheet: The sheet to read, if a workbook has spectra in several.

    Returns:
        The spectra in order of file name. ``meta`` holds each one's ``source`` file, and whatever else is
        known: ``label`` and ``patient`` as text, a column's ``name``, the map positions ``x`` and ``y``.

    Raises:
        InputError: A file is ambiguous, damaged or not on a Raman shift axis; the axes do not overlap;
            the sheet and the files disagree; or the data pass 1 GiB, decompressed.
    """
    if layout not in (None, "columns", "rows", "long") or decimal not in (None, ".", ","):
        raise InputError('layout must be "columns", "rows" or "long", and decimal "." or ",".')
    root, notes = Path(path).expanduser(), list[str]()
    files = {root.name: root}
    if root.is_dir():
        sheets = sorted(file.name for file in root.iterdir() if SAMPLE_SHEET.fullmatch(file.name))
        if labels is None and sheets:
            if len(sheets) > 1:
                raise InputError(f"{listed(sheets)} could each be the sample sheet. Keep one in the folder.")
            labels = root / sheets[0]
            notes.append(f"Took '{sheets[0]}' as the sample sheet")
        files = _list_folder(root, pattern, labels, notes)
    sheet = None if labels is None else read_sheet(labels, ("file", "label"), encoding, notes)

    blocks, size, noted_in = [], 0, defaultdict(list)
    for name, file in progress(files.items(), "Reading"):
        remarks: list[str] = []
        with naming(name):
            data, suffix = read_bytes(file), extension(file)
            require_size(size := size + len(data))
            if suffix in READERS:
                found = READERS[suffix](data, remarks)
            else:
                table = _only_table(
                    as_utf8(data, suffix, encoding, remarks), worksheet, separator, decimal, remarks
                )
                found = read_table(table, remarks, layout, axis, intensity)
        for block in found:
            block.meta = [{"source": name} | row | {"source": name} for row in block.meta]
        blocks += found
        for remark in remarks:
            noted_in[remark].append(name)
    notes += [
        remark + (f" (in {listed(names, 1)})" if len(files) > 1 else "") for remark, names in noted_in.items()
    ]

    shifts, intensities = align(blocks, notes, axis_is_shift)
    meta = pd.DataFrame([row for block in blocks for row in block.meta])
    for name in {"x", "y", "z"} & set(meta):
        try:
            meta[name] = [to_number(str(cell).replace(",", ".")) for cell in meta[name]]
        except ValueError:
            continue  # not positions after all, so they stay text
    if sheet is not None:
        with naming(Path(labels).name if isinstance(labels, str | os.PathLike) else "The sample sheet"):
            meta = from_sheet(meta, sheet, notes)
    else:
        meta = from_folders(meta, notes)
    meta = unify(meta, notes)
    return Spectra(
        shifts, intensities, meta, name=root.name, notes=tuple(f"{n}." for n in dict.fromkeys(notes))
    )


def _list_folder(root: Path, pattern: str, sheet: object, notes: list[str]) -> dict[str, Path]:
    """The files to read, by their path within the folder."""
    sheet = Path(sheet).expanduser().resolve() if isinstance(sheet, str | os.PathLike) else None
    files, others = {}, []
    for folder, _, names in os.walk(root, onerror=_unreadable, followlinks=True):
        within = Path(folder).relative_to(root)
        for file, name in ((Path(folder, name), (within / name).as_posix()) for name in names):
            if SYSTEM_FILE.fullmatch(name) or (sheet and file.name == sheet.name and file.resolve() == sheet):
                continue
            if pattern == "*" and (extension(file) not in FORMATS or file.stem.casefold() == "readme"):
                others.append(name)
            elif PurePosixPath(name.casefold()).match(pattern.casefold()):
                files[name] = file
    with naming(root):
        if not files:
            raise InputError(
                f"it holds no spectra to read. They must match '{pattern}' and end in {listed(sorted(FORMATS), 20)}."
            )
        stems: dict[str, str] = {}
        for name in files if pattern == "*" and not sheet else ():
            stem = name.removesuffix(".gz").removesuffix(".xz").rsplit(".", 1)[0]
            if (twin := stems.setdefault(stem, name)) != name:
                raise InputError(
                    f"{listed(sorted([twin, name]))} look like one spectrum in two formats. Pick one with "
                    f'pattern="*{files[name].suffix}", or list both in a sample sheet.'
                )
        require_size(sum(file.stat().st_size for file in files.values() if file.exists()))
    if others:
        notes.append(f"Passed over {listed(sorted(others))}, not in a format that is read")
    return dict(sorted(files.items()))


def _unreadable(error: OSError) -> None:
    raise InputError(f"{error.filename}: it cannot be opened ({error.strerror}). Check its permissions.")


def _only_table(
    texts: dict[str, bytes],
    worksheet: str | None,
    separator: str | None,
    decimal: str | None,
    notes: list[str],
) -> Table:
    """The table in a text file, or in the one worksheet that has one."""
    if "" in texts:
        return Table(texts[""], separator, decimal)
    tables = {}
    for name in [name for name in texts if worksheet in (None, name)]:
        try:
            tables[name] = Table(texts[name], "\t", decimal)
        except NoTableError:
            continue
    if len(tables) != 1:
        raise InputError(
            f"{len(tables)} of its worksheets, {listed(texts)}, hold spectra. Name one with worksheet=, or "
            "pick other files with pattern=."
        )
    if len(texts) > 1:
        notes.append(f"Read only the worksheet {listed(tables)}")
    return tables.popitem()[1]
