import struct

import numpy as np
import pytest

import oncospectra as onco

spc_io = pytest.importorskip("spc_io.high_level")

AXIS = np.linspace(400, 1800, 8)
JCAMP = """##TITLE=a
##DATA TYPE=RAMAN SPECTRUM
##XUNITS=1/CM
##YFACTOR=0.5
##FIRSTX=400
##LASTX=1800
##NPOINTS=8
##XYDATA=(X++(Y..Y))
400 2 4 6 8
1200 10 12 14 16
##END=
"""


def test_jcamp_is_scaled_and_checked(tmp_path, capsys):
    (path := tmp_path / "a.jdx").write_text(JCAMP, "utf-8")
    spectra = onco.read_spectra(path)
    assert (spectra.axis.tolist(), spectra.intensity.tolist()) == (AXIS.tolist(), [list(range(1, 9))])
    for old, new, cause in [
        ("1200 10 12 14 16\n", "", "cut short"),
        ("1/CM", "NANOMETERS", "not a Raman shift"),
    ]:
        path.write_text(JCAMP.replace(old, new), "utf-8")
        with pytest.raises(onco.InputError, match=cause):
            onco.read_spectra(path)
    assert capsys.readouterr().out == ""


def read(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return onco.read_spectra(folder / name)


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("400+2+4-6+8\n1200 10,12,1.4E+01,16", [2, 4, -6, 8, 10, 12, 14, 16]),
        ("400 2E+00-4E-01 6 8 $$ a comment\n1200 10 12 14 16", [2, -0.4, 6, 8, 10, 12, 14, 16]),
        ("400BDfH\n1200A0A2E4A6", [2, 4, -6, 8, 10, 12, 54, 16]),
        ("400BKU\n1000HKk%T\n1800H $$ checkpoint", [2, 4, 6, 8, 10, 8, 8, 8]),
        ("400A0J1B0J2C0j1 7 9", [10, 21, 20, 32, 30, 19, 7, 9]),
        ("400@UBT\n1400DKT", [0, 0, 0, 2, 2, 4, 6, 8]),
        ("400D4JY\n1800E1", [44, 45, 46, 47, 48, 49, 50, 51]),
        ("400@.5%.5%.5j%.5", [0.5, 1, 1.5, 0.5, 1]),
        ("400AJS2", range(1, 14)),
    ],
)
def test_jcamp_in_every_compressed_form(tmp_path, table, expected):
    text = JCAMP.replace("400 2 4 6 8\n1200 10 12 14 16", table).replace("S=8", f"S={len(expected)}")
    np.testing.assert_allclose(2 * read(tmp_path, "a.jdx", text).intensity, [expected])


def test_jcamp_with_a_failed_check_value_is_refused(tmp_path):
    with pytest.raises(onco.InputError, match="damaged"):
        read(tmp_path, "a.jdx", JCAMP.replace("400 2 4 6 8\n1200 10 12 14 16", "400BKU\n1000GKV"))


PEAKS = "##PEAK TABLE=(XY..XY)\n500,1 600,2 700,3 800,4 900,5 1000,6\n"
LINK = "##TITLE=all\n##DATA TYPE=LINK\n"


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (JCAMP * 2, 2),
        (f"{LINK}{JCAMP * 2}##END=\n", 2),
        (f"{LINK}{JCAMP}##TITLE=peaks\n{PEAKS}##END=\n##TITLE=structure\n##END=\n##END=\n", 1),
        (JCAMP.replace("##END", f"{PEAKS}##END"), 1),
        (JCAMP.replace("\n", " $$ a comment\r") + "\x1a", 1),
    ],
    ids=["joined", "linked", "linked to peaks", "followed by peaks", "comments"],
)
def test_jcamp_gives_every_spectrum_and_nothing_else(tmp_path, text, count):
    spectra = read(tmp_path, "a.jdx", text)
    assert spectra.intensity.tolist() == [list(range(1, 9))] * count
    assert ("table of peaks" in repr(spectra)) == (PEAKS in text)


def test_jcamp_with_only_a_peak_table_reads_it(tmp_path):
    assert read(tmp_path, "a.jdx", f"##TITLE=a\n{PEAKS}##END=").intensity.tolist() == [[1, 2, 3, 4, 5, 6]]


def test_linked_jcamp_cut_in_its_second_spectrum_is_refused(tmp_path):
    with pytest.raises(onco.InputError, match="cut short"):
        read(tmp_path, "a.jdx", LINK + JCAMP + JCAMP[:50])


def spc(flags, version=0x4B, exponents=(32,)):
    """Spectra of the integers 0 to 7, each scaled by 2 ** (exponent - 32); the main header's exponent is 33."""
    head = struct.pack("<4BI2dIB", flags, version, 11, 33, 8, 400, 1800, len(exponents), 13).ljust(512, b"\0")
    return head + b"".join(struct.pack("<xb30x8i", exponent, *range(8)) for exponent in exponents)


def test_spc_integers_take_the_right_headers_scale(tmp_path):
    assert read(tmp_path, "a.spc", spc(0)).intensity.tolist() == [list(range(0, 16, 2))]
    for flags in (4, 4 + 8):  # several spectra, and several at unordered times
        found = read(tmp_path, "a.spc", spc(flags, exponents=(32, 34))).intensity
        np.testing.assert_array_equal(found, np.outer([1, 4], range(8)))


def test_an_old_spc_is_named_as_such(tmp_path):
    with pytest.raises(onco.InputError, match="an old or big-endian"):
        read(tmp_path, "a.spc", spc(0, version=0x4D))


def wdf(*axes, points=8):
    """Two spectra and no positions, with a track for each axis."""
    head = struct.pack("<Q28x3I2Q4I", 8 * (len(axes) > 1), len(axes), 0, points, 2, 2, 1, 1, 8, 0)
    blocks = {
        b"WDF1": head.ljust(496, b"\0"),
        b"DATA": np.arange(2 * points, dtype="<f4").tobytes(),
        b"XLST": struct.pack("<2I", 1, 1) + np.array(axes, "<f4").tobytes(),
    }
    return b"".join(struct.pack("<4sIQ", name, 0, 16 + len(body)) + body for name, body in blocks.items())


def test_wdf_needs_no_positions_but_one_axis(tmp_path):
    for content in (wdf(AXIS), wdf(AXIS, AXIS)):
        assert read(tmp_path, "a.wdf", content).intensity.ravel().tolist() == list(range(16))
    for content in (wdf(AXIS, AXIS + 3), wdf(AXIS, points=16)):
        with pytest.raises(onco.InputError, match="detector image, or tracks"):
            read(tmp_path, "a.wdf", content)


def test_spc_with_several_spectra(tmp_path):
    file = spc_io.SPC(xarray=AXIS, xtype="XRAMANS")
    for level in range(3):
        file.add_subfile(yarray=AXIS + level, z=level)
    (tmp_path / "a.spc").write_bytes(file.to_spc_raw().to_bytes())
    np.testing.assert_allclose(onco.read_spectra(tmp_path / "a.spc").intensity, AXIS + [[0], [1], [2]])


@pytest.mark.parametrize("name", ["a.wdf", "a.spc", "a.jdx", "a.xlsx", "a.gz"])
@pytest.mark.parametrize("content", [b"", b"WDF1" + bytes(2000), b"Some other program's file\n" * 99])
def test_foreign_files_are_refused(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(onco.InputError, match=f"^{name}: "):
        onco.read_spectra(tmp_path / name)


@pytest.mark.parametrize("suffix", [".wdf", ".spc", ".jdx"])
def test_real_files_cut_short_are_refused(instrument_files, tmp_path, suffix):
    data = min(instrument_files.glob(f"*{suffix}")).read_bytes()
    for share in (0.1, 0.5, 0.7):
        (tmp_path / f"a{suffix}").write_bytes(data[: int(share * len(data))])
        with pytest.raises(onco.InputError, match="cut short"):
            onco.read_spectra(tmp_path / f"a{suffix}")
