import numpy as np
import pytest
from scipy import sparse
from sklearn.model_selection import GroupKFold

torch = pytest.importorskip("torch")

import oncospectra as onco  # noqa: E402
from oncospectra import maldi  # noqa: E402
from oncospectra.simulate.maldi import microarray  # noqa: E402
from tests.maldi.networks import build_network, plain_twin, scale  # noqa: E402


def small_slide(effect):
    raw, _ = microarray(1, {"A": (9, 9), "B": (9, 9)}, diameter=5, effect=effect, patient_effect=0.5)
    binned = maldi.rebin(raw, np.linspace(590, 2000, 706))
    return maldi.map_pixels(scale, binned, raw.meta["tissue"] != "none")


@pytest.fixture(scope="module")
def slide():
    return small_slide(effect=2)


def fit(X, y, **settings):
    return maldi.NetworkClassifier(build_network, **{"epochs": 1, "device": "cpu"} | settings).fit(X, y)


def test_it_finds_a_planted_effect_in_new_patients_and_none_without(slide):
    model = maldi.NetworkClassifier(build_network)
    assert onco.evaluate(model, slide, cv=3).balanced_accuracy > 0.85
    low, high = onco.evaluate(model, small_slide(effect=0), cv=3).interval("balanced_accuracy")
    assert low < 0.5 < high


def test_the_seed_alone_decides_the_result_whatever_the_storage(slide, tmp_path):
    X, y = slide.intensity, slide.labels
    np.save(tmp_path / "X.npy", X.toarray())
    state, threads = torch.get_rng_state(), torch.get_num_threads()
    expected = fit(X, y).logits(X)
    assert torch.equal(state, torch.get_rng_state()) and threads == torch.get_num_threads()
    for stored in (X.toarray(), sparse.coo_matrix(X), np.load(tmp_path / "X.npy", mmap_mode="r")):
        np.testing.assert_array_equal(fit(stored, y).logits(stored), expected)
    assert not np.allclose(fit(X, y, random_state=1).logits(X), expected)


def test_a_batch_in_pieces_takes_the_same_step(slide, monkeypatch):
    X, y = slide.intensity[::8], slide.labels[::8]
    whole = fit(X, y).logits(X)
    monkeypatch.setattr("oncospectra.io.scratch.BATCH_VALUES", 12 * X.shape[1])
    np.testing.assert_allclose(fit(X, y).logits(X), whole, atol=1e-3)


def test_folds_in_other_processes_get_the_pixels_on_disk(slide):
    model = maldi.NetworkClassifier(build_network, epochs=1, device="cpu")
    here, there = (onco.evaluate(model, slide, cv=2, n_jobs=jobs) for jobs in (None, 2))
    np.testing.assert_allclose(here.probabilities, there.probabilities, atol=1e-5)


def test_watching_records_scores_and_changes_nothing(slide):
    X, y = slide.intensity, slide.labels
    watched = maldi.NetworkClassifier(build_network, epochs=3, device="cpu").fit(X, y, watch={"all": slide})
    np.testing.assert_array_equal(watched.logits(X), fit(X, y, epochs=3).logits(X))
    recalls = [np.mean(watched.predict(X)[y == label] == label) for label in "AB"]
    assert watched.history_["all"].iloc[-1] == pytest.approx(np.mean(recalls))
    assert watched.history_["loss"].is_monotonic_decreasing


def test_spectra_of_another_length_are_refused(slide):
    with pytest.raises(ValueError, match="705"):
        fit(slide.intensity, slide.labels).predict(np.ones((2, 704)))


@pytest.mark.parametrize("points", [7, 593, 2820])
def test_the_fast_layout_has_the_outputs_and_gradients_of_the_plain_one(points):
    torch.manual_seed(points)
    network = build_network(points, 8).to(memory_format=torch.channels_last)
    twin, batch = plain_twin(network).double(), torch.rand(3, 1, 1, points).double()
    outputs = [net(batch) for net in (network.double(), twin)]
    torch.testing.assert_close(*outputs)
    for output in outputs:
        output.square().sum().backward()
    for ours, plain in zip(network.parameters(), twin.parameters()):
        torch.testing.assert_close(ours.grad.flatten(), plain.grad.flatten())


def test_bladder_tumour_is_found_in_held_out_cores_and_shuffled_labels_are_not(measured):
    bladder = maldi.map_pixels(scale, measured("bladder_maldi"))
    model = maldi.NetworkClassifier(build_network)
    assert onco.evaluate(model, bladder, cv=GroupKFold(5)).balanced_accuracy >= 0.90
    shuffled = bladder.assign(label=np.random.default_rng(0).permutation(bladder.labels))
    assert onco.evaluate(model, shuffled, cv=2).balanced_accuracy == pytest.approx(0.5, abs=0.04)
