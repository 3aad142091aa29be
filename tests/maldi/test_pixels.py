import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

import oncospectra as onco
from oncospectra import maldi
from oncospectra.io.scratch import stack_on_disk


def image(seed=0, store=np.asarray):
    rng = np.random.default_rng(seed)
    values = rng.random((23, 60)) * (rng.random((23, 60)) < 0.3)
    values[:, 7] = 0
    return onco.Spectra(np.sort(rng.uniform(100, 200, 60)), store(values), {"x": range(23)}), values


@pytest.fixture(params=["dense", "sparse", "memmap"])
def store(request, tmp_path, monkeypatch):
    def on_disk(values):
        np.save(tmp_path / "values.npy", values)
        return np.load(tmp_path / "values.npy", mmap_mode="r")

    monkeypatch.setattr("oncospectra.io.scratch.BATCH_VALUES", 250)
    return {"dense": np.asarray, "sparse": sparse.csr_array, "memmap": on_disk}[request.param]


@given(st.integers(0, 999), st.integers(1, 200))
def test_rebinning_is_a_histogram_and_keeps_each_total(seed, bins):
    spectra, values = image(seed, sparse.csr_array)
    edges = np.linspace(spectra.axis[0], spectra.axis[-1], bins + 1)
    binned = maldi.rebin(spectra, edges)
    expected = [np.histogram(spectra.axis, edges, weights=row)[0] for row in values]
    np.testing.assert_allclose(binned.intensity.toarray(), expected, atol=1e-5)
    np.testing.assert_allclose(binned.intensity.sum(axis=1), values.sum(axis=1), rtol=1e-5)
    assert not binned.notes


def test_rebinning_says_what_it_left_out(store):
    spectra, values = image(store=store)
    binned = maldi.rebin(spectra, [100, 150])
    np.testing.assert_allclose(
        binned.intensity.sum(axis=1), values[:, spectra.axis < 150].sum(axis=1), rtol=1e-5
    )
    assert binned.notes == (f"{np.sum(spectra.axis > 150)} points outside 100 to 150 were left out.",)


@pytest.mark.parametrize("edges", [[150], [160, 150], [300, 400]])
def test_unusable_edges_are_refused(edges):
    with pytest.raises(onco.InputError):
        maldi.rebin(image()[0], edges)


def test_mapping_in_batches_equals_mapping_at_once_and_leaves_the_input_alone(store):
    def double_in_place(block):
        block *= 2
        return block

    spectra, values = image(store=store)
    keep = np.arange(23) % 3 > 0
    expected = 2 * values[keep]
    mapped = maldi.map_pixels(double_in_place, spectra, keep)
    np.testing.assert_allclose(mapped.intensity.toarray(), expected, rtol=1e-6)
    assert mapped.meta["x"].tolist() == np.flatnonzero(keep).tolist()
    assert spectra.intensity[keep].sum() == pytest.approx(expected.sum() / 2)


def test_a_function_that_changes_the_shape_is_refused():
    with pytest.raises(onco.InputError, match="shape"):
        maldi.map_pixels(lambda block: block[:, :10], image()[0])


def test_correlation_is_pearsons(store):
    spectra, values = image(store=store)
    r = maldi.correlation(spectra, values[:, 3])
    varying = values.std(axis=0) > 0
    expected = np.corrcoef(values[:, 3], values[:, varying].T)[0, 1:]
    np.testing.assert_allclose(r[varying], expected, atol=1e-9)
    assert r[7] == 0


def test_an_ion_image_sums_its_window(store):
    spectra, values = image(store=store)
    expected = values[:, abs(spectra.axis - 150) <= 9].sum(axis=1)
    np.testing.assert_allclose(maldi.ion_intensity(spectra, 150, 9), expected)
    assert not maldi.ion_intensity(spectra, 500, 1).any()


def test_blank_pixels_can_be_stored():
    assert stack_on_disk([np.zeros((2, 5))], 5).toarray().tolist() == [[0] * 5] * 2


def test_memory_stays_flat_as_pixels_with_no_zeros_grow_tenfold(monkeypatch):
    def peak(count):
        tracemalloc.start()
        stored = stack_on_disk((np.ones((1, 20_000)) for _ in range(count)), 20_000)
        spectra = maldi.map_pixels(np.sqrt, onco.Spectra(np.arange(20_000), stored))
        maldi.rebin(spectra, np.arange(0, 20_001, 2))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    monkeypatch.setattr("oncospectra.io.scratch.BATCH_VALUES", 100_000)
    assert peak(200) < 1.2 * peak(20)
