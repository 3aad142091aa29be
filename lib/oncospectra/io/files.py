"""A file as bytes: decompressed, within the size limit, with errors that name it."""

import codecs
import gzip
import io
import lzma
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import pandas as pd
from charset_normalizer import CharsetMatch, from_bytes

from ..errors import InputError

MAX_BYTES = 2**30
WORKBOOK_COST = 10  # a byte of a workbook's XML takes about this many times longer to read than one of text
WORKBOOKS = {".xlsx", ".xlsm"}
# Given more candidates, a short Western file can pass for a Baltic one. Latin-1 has a letter for every byte,
# so settings written in any other code page do not stop the numbers from being read.
ENCODINGS = ("utf_8", "utf_16", "cp1252", "latin_1")
COMPRESSED = {".gz": gzip, ".xz": lzma}


@contextmanager
def naming(name: object) -> Iterator[None]:
    """Put the file's name before any :class:`InputError` raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error.__cause__


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Wrap a library's parser, which meets a damaged file with whatever exception comes first."""
    try:
        yield
    except InputError, ImportError:
        raise
    except Exception as error:
        raise InputError(f"it is cut short, damaged or not {kind}. Copy or export it again.") from error


def extension(path: Path) -> str:
    """The lower-case extension that gives the format: ``.txt`` for ``a.TXT.gz``."""
    suffix = path.suffix.lower()
    return (Path(path.stem).suffix.lower() or ".txt") if suffix in COMPRESSED else suffix


def require_size(size: int) -> None:
    """Refuse input past the size limit."""
    if size > MAX_BYTES:
        raise InputError(
            f"the data pass the limit of {MAX_BYTES / 2**30:g} GiB, decompressed (a tenth of that for a "
            "workbook). Read a part at a time, or export fewer spectra."
        )


def read_bytes(path: Path) -> bytes:
    """The file's contents, decompressed if it ends in ``.gz`` or ``.xz``."""
    try:
        require_size(path.stat().st_size)
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"it cannot be opened ({error.strerror}). Check the path.") from error
    if codec := COMPRESSED.get(path.suffix.lower()):
        with parsing(f"a {path.suffix} file"), codec.open(io.BytesIO(data)) as stream:
            data = stream.read(MAX_BYTES + 1)
        require_size(len(data))
    return data


def decoded(data: bytes, candidates: Sequence[str] = ENCODINGS) -> CharsetMatch:
    """The bytes as text, in the first of the encodings that fits them all."""
    # A table of numbers is no prose, so the library is given no sample to score as prose.
    return from_bytes(data, steps=1, chunk_size=0, cp_isolation=list(candidates), preemptive_behaviour=False)[
        0
    ]


def as_utf8(data: bytes, suffix: str, encoding: str | None, notes: list[str]) -> dict[str, bytes]:
    """Each worksheet of a workbook as tab-separated UTF-8, by name; a text file is one, named ``""``."""
    if suffix in WORKBOOKS:
        return _worksheets(data)
    with parsing(f"{encoding} text"):
        match = decoded(data.decode(encoding).encode() if encoding else data)
    data = bytes(match.raw) if match.encoding == "utf_8" else str(match).encode()
    if data.count(0, 0, 200) > 10:
        raise InputError("it is not text. Export it as CSV or .xlsx, or name its encoding with encoding=.")
    if match.encoding in ("cp1252", "latin_1"):
        notes.append("Read the text as Western European; if its letters look wrong, pass encoding=")
    return {"": data.removeprefix(codecs.BOM_UTF8)}


def _worksheets(data: bytes) -> dict[str, bytes]:
    with parsing("an Excel workbook"):
        require_size(WORKBOOK_COST * sum(m.file_size for m in zipfile.ZipFile(io.BytesIO(data)).infolist()))
        sheets = pd.read_excel(io.BytesIO(data), None, header=None, dtype=object, na_filter=False)
    return {
        name: cells.to_csv(sep="\t", header=False, index=False).encode() for name, cells in sheets.items()
    }
