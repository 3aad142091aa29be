import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

pytest.importorskip("pyimzml")

from pyimzml.compression import ZlibCompression  # noqa: E402
from pyimzml.ImzMLParser import ImzMLParser  # noqa: E402
from pyimzml.ImzMLWriter import ImzMLWriter  # noqa: E402

import oncospectra as onco  # noqa: E402

MASSES = np.array([600.0, 700.5, 800.25, 900.0])
HEIGHTS = np.arange(24.0).reshape(6, 4)
REGIONS = "file,label,patient,x_min,x_max,y_min,y_max\n"


def write(path, masses=(MASSES,) * 6, heights=HEIGHTS, mode="continuous", **options):
    """An image three pixels wide."""
    with ImzMLWriter(str(path), mode=mode, **options) as writer:
        for number, spectrum in enumerate(zip(masses, heights)):
            writer.addSpectrum(*spectrum, (number % 3 + 1, number // 3 + 1))
    return path


def edit(path, pattern, replacement):
    text, count = re.subn(pattern, replacement, path.read_text(encoding="latin-1"))
    assert count
    path.write_text(text, encoding="latin-1")


@pytest.fixture
def image(tmp_path):
    return write(tmp_path / "a.imzML")


def read_regions(folder, text):
    (folder / "regions.csv").write_text(text, encoding="utf-8")
    return onco.read_imzml(folder, folder / "regions.csv")


@pytest.mark.parametrize("bins", [None, 50])
@pytest.mark.parametrize("mode", ["Continuous", "Processed"])
def test_the_standards_examples_keep_their_totals(instrument_files, mode, bins):
    spectra = onco.read_imzml(instrument_files / f"Example_{mode}.imzML", bins=bins)
    totals = [121.85, 182.32, 161.81, 200.96, 135.31, 108.40, 127.85, 168.27, 243.54]
    np.testing.assert_allclose(spectra.intensity.sum(axis=1), totals, atol=0.006)
    assert spectra.axis.size == (bins or 8399)
    assert spectra.meta[["x", "y"]].to_numpy().tolist() == [[x, y] for y in (1, 2, 3) for x in (1, 2, 3)]


@pytest.mark.parametrize("kind", [np.float32, np.float64, np.int32, np.int64])
@pytest.mark.parametrize("mode", ["continuous", "processed"])
def test_a_shared_axis_is_read_as_pyimzml_reads_it(tmp_path, mode, kind):
    path = write(tmp_path / "a.imzML", mode=mode, intensity_dtype=kind)
    spectra = onco.read_imzml(path)
    with ImzMLParser(str(path)) as parser:
        np.testing.assert_array_equal(spectra.axis, parser.getspectrum(0)[0])
    np.testing.assert_array_equal(spectra.intensity.toarray(), HEIGHTS)
    assert not spectra.notes


@given(seed=st.integers(0, 999), bins=st.sampled_from([None, 2, 37]))
def test_unsorted_peak_lists_keep_their_totals_and_places(tmp_path_factory, seed, bins):
    rng = np.random.default_rng(seed)
    masses = [rng.uniform(500, 900, size) for size in rng.integers(1, 30, 5)]
    heights = [rng.random(m.size) for m in masses]
    path = write(tmp_path_factory.mktemp("lists") / "a.imzML", masses, heights, "processed")
    spectra = onco.read_imzml(path, bins=bins)
    totals, step = spectra.intensity.sum(axis=1), spectra.axis[1] - spectra.axis[0]
    np.testing.assert_allclose(totals, [h.sum() for h in heights], rtol=1e-5)
    centres = [np.average(m, weights=h) for m, h in zip(masses, heights)]
    np.testing.assert_allclose(spectra.intensity @ spectra.axis / totals, centres, atol=step / 2 + 1e-3)
    assert "summed onto" in spectra.notes[0]


def test_a_file_that_only_claims_to_be_continuous_keeps_each_pixels_masses(tmp_path):
    path = write(tmp_path / "a.imzML", [[600, 700], [650, 800]], [[1, 2], [3, 4]], "processed")
    edit(path, r'IMS:1000031" name="processed', 'IMS:1000030" name="continuous')
    assert onco.read_imzml(path, bins=5).intensity.toarray().tolist() == [[1, 0, 2, 0, 0], [0, 3, 0, 0, 4]]


def test_a_descending_axis_with_a_repeat_is_sorted_and_summed(tmp_path):
    spectra = onco.read_imzml(write(tmp_path / "a.imzML", [[9, 7, 7, 5]] * 2, [[1, 2, 3, 4], [0] * 4]))
    assert spectra.axis.tolist() == [5, 7, 9]
    assert spectra.intensity.toarray().tolist() == [[4, 5, 1], [0, 0, 0]]
    assert "no signal: 1" in spectra.notes[0]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda data: None, "missing"),
        (lambda data: b"", "cut short"),
        (lambda data: data[:-1], "cut short"),
        (lambda data: bytes(16) + data[16:], "another file"),
        (lambda data: data[:-40] + bytes(40), "checksum"),
    ],
)
def test_a_damaged_ibd_is_refused_by_name(image, damage, cause):
    binary = image.with_suffix(".ibd")
    data = damage(binary.read_bytes())
    binary.unlink() if data is None else binary.write_bytes(data)
    with pytest.raises(onco.InputError, match=rf"a\.imzML: a\.ibd.*{cause}"):
        onco.read_imzml(image)


@pytest.mark.parametrize(("bits", "term"), [(8, "IMS:1100000"), (16, "IMS:1100001")])
def test_short_integers(tmp_path, bits, term):
    packed = np.array([1, 2, -3, 100], f"<i{bits // 8}").tobytes().ljust(16)
    path = write(tmp_path / "a.imzML", heights=[np.frombuffer(packed, "<i4")], intensity_dtype=np.int32)
    edit(path, r'[A-Z]+:\d+" name="32-bit integer', f'{term}" name="{bits}-bit integer')
    assert onco.read_imzml(path).intensity.toarray().tolist() == [[1, 2, -3, 100]]


def move_to_the_arrays(path, name):
    """Move a term from the intensities' shared group to each array of intensities."""
    term = re.search(rf'<cvParam [^>]*name="{name}"[^>]*>', path.read_text(encoding="latin-1"))[0]
    edit(path, re.escape(term), "")
    edit(path, r'<referenceableParamGroupRef ref="intensityArray"/>', rf"\g<0>{term}")


def test_an_arrays_terms_may_stand_on_the_array_itself(image):
    move_to_the_arrays(image, "32-bit float")
    np.testing.assert_array_equal(onco.read_imzml(image).intensity.toarray(), HEIGHTS)
    move_to_the_arrays(write(image, intensity_compression=ZlibCompression()), "zlib compression")
    with pytest.raises(onco.InputError, match="compressed"):
        onco.read_imzml(image)


def test_conflicting_number_types_are_refused(image):
    move_to_the_arrays(image, "32-bit float")
    floats, integers = 'MS:1000521" name="32-bit float', 'MS:1000519" name="32-bit integer'
    image.write_text(integers.join(image.read_text("latin-1").rsplit(floats, 1)), "latin-1")
    with pytest.raises(onco.InputError, match="differ in their number types"):
        onco.read_imzml(image)
    term = f'<cvParam cvRef="MS" accession="{integers}"/>'
    edit(write(image), r'<referenceableParamGroupRef ref="intensityArray"/>', rf"\g<0>{term}")
    with pytest.raises(onco.InputError, match="two number types"):
        onco.read_imzml(image)


@pytest.mark.parametrize("value", ["", 'value=""'])
@pytest.mark.parametrize("sha", ['IMS:1000091" name="ibd SHA-1', 'IMS:1000092" name="ibd SHA-256'])
def test_a_blank_identifier_or_checksum_states_nothing(image, sha, value):
    edit(image, r'IMS:1000091" name="ibd SHA-1" value="\w+"', f'{sha}" {value}')
    edit(image, r'(unique identifier") value="[^"]+"', rf"\1 {value}")
    assert onco.read_imzml(image).intensity.sum() == HEIGHTS.sum()


def test_a_wrong_stated_checksum_can_be_waived(image):
    edit(image, r'(SHA-1" value=")\w+', r"\g<1>00")
    assert onco.read_imzml(image, checksum=False).intensity.sum() == HEIGHTS.sum()


@pytest.mark.parametrize(
    ("options", "cause"),
    [({"intensity_compression": ZlibCompression()}, "compressed"), ({"heights": HEIGHTS * np.nan}, "NaN")],
)
def test_unreadable_values_are_refused(tmp_path, options, cause):
    with pytest.raises(onco.InputError, match=rf"a\.imzML.*{cause}"):
        onco.read_imzml(write(tmp_path / "a.imzML", **options))


@pytest.mark.parametrize("keep", [0, 0.5])
def test_a_cut_imzml_is_refused(image, keep):
    image.write_bytes(image.read_bytes()[: int(keep * image.stat().st_size)])
    with pytest.raises(onco.InputError, match=r"a\.imzML.*cut short"):
        onco.read_imzml(image)


def test_wrong_arguments_are_explained(image, tmp_path):
    (tmp_path / "empty").mkdir()
    for path, cause in [
        (tmp_path / "b.imzML", "no such file"),
        (tmp_path / "empty", "no .imzML"),
        (image.with_suffix(".ibd"), "give the .imzML"),
        ([image, image], "same name"),
    ]:
        with pytest.raises(onco.InputError, match=cause):
            onco.read_imzml(path)
    with pytest.raises(onco.InputError, match="bins"):
        onco.read_imzml(image, bins=10**9)


def test_several_files_and_their_regions(image, tmp_path):
    write(tmp_path / "b.imzML", [MASSES + 100] * 6, 10 * HEIGHTS)
    rows = "B,tumour,007,,,,\na.imzML,Tumour,NA,1,1,1,2\na.imzML,tumour,007,2,3,2,2\n"
    spectra = read_regions(tmp_path, REGIONS + rows)
    assert spectra.patients.tolist() == ["NA", "NA"] + ["007"] * 8
    assert spectra.meta["core"].tolist() == [2, 2, 3, 3] + [1] * 6
    assert spectra.classes == ["tumour"]
    totals = HEIGHTS.sum(axis=1)
    np.testing.assert_allclose(spectra.intensity.sum(axis=1), [*totals[[0, 3, 4, 5]], *10 * totals])
    assert any("in no region: 2" in note for note in spectra.notes)


def test_regions_can_be_a_data_frame_with_columns_of_its_own(image):
    limits = {"X min": [1.0, 3.0], "xmax": [2, 3], "y_min": 1, "y_max": 2}
    table = pd.DataFrame({"file": "a", "label": "t", "patient": [1, 2], "core": ["A1", "A2"], **limits})
    assert onco.read_imzml(image, table).meta["core"].tolist() == ["A1", "A1", "A2"] * 2


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (REGIONS + "a,t,1,1,2,1,2\na,n,2,2,3,1,2", "1 and 2 overlap"),
        (REGIONS + "a,t,1,7,9,1,2", "holds no pixel"),
        (REGIONS + "a,t,1,1,2,1,", "whole numbers"),
        (REGIONS + "a,t,1,1,2.5,1,2", "whole numbers"),
        (REGIONS + "a,t,1,,,,\nc,t,1,,,,", "'c'"),
        (REGIONS + "a,t,,,,,", "no patient"),
        ("file,label,patient,x,y\na,t,1,1,1", "rename"),
        ("core," + REGIONS + "1,a,t,1,1,1,1,2\n1,a,t,2,2,3,1,2", "another patient"),
    ],
)
def test_faulty_regions_are_refused(image, tmp_path, text, cause):
    with pytest.raises(onco.InputError, match=rf"regions\.csv.*{cause}"):
        read_regions(tmp_path, text)
