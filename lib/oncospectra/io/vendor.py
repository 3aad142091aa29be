"""Binary and exchange formats, each through its own library."""

import io
import re
from contextlib import redirect_stderr, redirect_stdout

import numpy as np

from ..errors import InputError, needs_extra
from .files import parsing, require_size
from .layouts import Block

SPC_UNITS = {"XARB": "", "XWAVEN": "wavenumber", "XRAMANS": "Raman shift", "XNMETR": "nm", "XDIODE": "pixel"}
# In a compressed JCAMP table, a letter stands for the first digit of a value, a difference (d) or a count (*).
LETTERS = {"+": "@ABCDEFGHI", "-": " abcdefghi", "d+": "%JKLMNOPQR", "d-": " jklmnopqr", "*": " STUVWXYZs"}
SPELT_OUT = {ord(c): f" {kind}{n}" for kind, row in LETTERS.items() for n, c in enumerate(row) if c != " "}


def read_wdf(data: bytes, notes: list[str]) -> list[Block]:
    """Renishaw's WiRE file, with its map positions."""
    with needs_extra("vendor"):
        import wdf
    with parsing("a Renishaw WiRE file"):
        end = 0  # the library would loop for ever on a block of no length
        while (size := int.from_bytes(data[end + 8 : end + 16], "little")) >= 16:
            end += size
        if data[:4] != b"WDF1" or end != len(data):
            raise EOFError
        file = wdf.Wdf()
        file.open_fd(io.BytesIO(data))
        axis, count = file.xlist(), file.hdr.ncollected
        tracks = range(file.hdr.ntracks if file.hdr.flags & wdf.WdfFlags.Multitrack else 0)
        if file.hdr.npoints != len(axis) or any(file.xlist(track) != axis for track in tracks):
            raise InputError("it holds a detector image, or tracks on different axes. Export it as text.")
        if count < len(file):
            notes.append(f"The scan was stopped after {count} of {len(file)} spectra")
        intensity = np.stack([np.array(spectrum) for spectrum in file])
        kinds = {name: wdf.WdfDataType[f"Spatial_{name.upper()}"] for name in "xyz"}
        origins = file.origins if file.hdr.origincount else {}  # the library fails if there are none
        places = {name: origins[kind][:count] for name, kind in kinds.items() if kind in origins}
    unit = {"RamanShift": "Raman shift", "Pixels": "pixel"}.get(axis.units.name, f"{axis.units.name} (nm)")
    meta = [{name: values[row] for name, values in places.items()} for row in range(count)]
    return [Block(np.array(axis), unit, intensity, meta)]


def read_spc(data: bytes, notes: list[str]) -> list[Block]:
    """Galactic's (GRAMS) format."""
    with needs_extra("vendor"):
        from spc_io.low_level import SpcRaw
    with parsing("a Galactic (GRAMS) .spc file, the only kind that is read"), redirect_stderr(io.StringIO()):
        if data[1] in b"LM" and 0 in data[:32]:  # the version byte, unless the file is text
            raise InputError("it is an old or big-endian .spc file. Save it in the new format, or as text.")
        # spc-io fails on unordered times (flag 8) and on a log that is not packed (bytes 248 to 252 point to it).
        file = SpcRaw.from_bytes_io(io.BytesIO(bytes([data[0] & ~8]) + data[1:248] + bytes(4) + data[252:]))
        header, blocks = file.main_header, []
        unit = SPC_UNITS.get(str(header.fxtype), f"channel ({header.fxtype})")
        for part in file.subs:
            if not header.ftflgs.TMULTI:  # spc-io misses that a lone spectrum's scale is in the main header
                part.header.subexp = header.fexp
            axis = part.xarray if header.ftflgs.TXYXYS else file.xarray
            if axis is None:
                axis = np.linspace(header.ffirst, header.flast, header.fnpts)
            blocks.append(Block(np.array(axis, float), unit, np.array([part.yarray], float), [{}]))
    return blocks


def read_jcamp(data: bytes, notes: list[str]) -> list[Block]:
    """JCAMP-DX, with one spectrum or several."""
    with needs_extra("vendor"):
        import jcamp
    with parsing("a JCAMP-DX spectrum"), redirect_stdout(io.StringIO()):  # it prints its checks
        parts = [jcamp.read(block.splitlines()) for block in _jcamp_blocks(data, notes)]
        sizes = [{len(part["x"]), len(part["y"]), part.get("npoints", len(part["x"]))} for part in parts]
        if not parts or any(len(size) > 1 or 0 in size for size in sizes):
            raise EOFError
    for part in parts:
        if "raman" not in (kind := str(part.get("data type", part.get("datatype", "Raman")))).casefold():
            if str(part.get("xunits", "")).casefold() != "1/cm":
                raise InputError(f"it holds '{kind}' data. Export Raman spectra.")
            notes.append(f"The file calls its data '{kind}', not Raman")
    return [Block(part["x"], str(part.get("xunits", "")), part["y"][None], [{}]) for part in parts]


def _jcamp_blocks(data: bytes, notes: list[str]) -> list[str]:
    """Each spectrum by itself, with no comments: jcamp keeps only the last table, even if that lists peaks."""
    text = re.sub(r"\$\$.*", "", b"\n".join(data.splitlines()).decode("utf-8", "ignore"))
    text, ends = re.subn(r"(?i)##END *=[^#]*", "", text)
    blocks = re.split(r"(?i)(?=##TITLE *=)", text)
    if ends < max(1, len(blocks) - 1):
        raise EOFError
    if spectra := [block for block in blocks if re.search(r"(?i)##XY(DATA|POINTS)", block)]:
        notes += ["Passed over a table of peaks"] * ("##PEAK TABLE" in text.upper())
        blocks = [re.sub(r"(?i)##PEAK TABLE[^#]*", "", block) for block in spectra]
    tables = [block for block in blocks if re.search(r"(?i)##(XYDATA|XYPOINTS|PEAK TABLE)", block)]
    return [re.sub(r"(?<=\(X\+\+\(Y\.\.Y\)\))[^#]*", _uncompressed, block) for block in tables]


def _uncompressed(table: re.Match[str]) -> str:
    """A table of evenly spaced values as plain numbers: jcamp misreads most mixtures of the compressed forms."""
    text = re.sub(r"(?<![Ee])(?=[-+])|,", " ", table[0])
    if not re.search(r"[%@A-DF-Za-df-s]", text):  # a lone E is an exponent
        return text
    values: list[float] = []
    step = None
    for _, *words in (line.split() for line in text.translate(SPELT_OUT).splitlines() if line.strip()):
        if step is not None and not np.isclose(float(words[0]), values.pop(), rtol=1e-12):
            raise EOFError  # after a difference, the next line must begin by repeating the value
        for word in words:
            if word[0] == "*":
                require_size(64 * (len(values) + int(word[1:])))
                values += [values[-1] + n * (step or 0) for n in range(1, int(word[1:]))]
            else:
                step = float(word[1:]) if word[0] == "d" else None
                values.append(float(word) if step is None else values[-1] + step)
    return f"\n0 {' '.join(map(str, values))}\n"


READERS = {".wdf": read_wdf, ".spc": read_spc, ".jdx": read_jcamp, ".dx": read_jcamp, ".jcamp": read_jcamp}
