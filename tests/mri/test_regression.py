import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr
from sklearn.svm import SVR
from sklearn.utils.estimator_checks import check_estimator

from oncospectra.mri import GaussianSVR, QuickSVR, spearman_by


def problem(count, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(count, 7)) * [40, 20, 10, 4, 2, 1, 1]
    return X, np.sin(X[:, 0] / 30) + X[:, 1] / 40 + 0.5 * rng.standard_t(3, count)


@pytest.mark.parametrize("model", [GaussianSVR, QuickSVR])
def test_keeps_scikit_learns_contract(model):
    check_estimator(model(), on_skip=None)


def test_is_scikit_learns_svr_with_matlabs_defaults():
    X, y = problem(150)
    iqr = np.sort(y)[112] - np.sort(y)[37]  # Hazen's quartiles of 150 values are the 38th and the 113th
    peer = SVR(gamma=1 / (2 * np.median(pdist(X))) ** 2, C=iqr / 1.349, epsilon=iqr / 13.49).fit(X, y)
    new = problem(2500, seed=1)[0]
    np.testing.assert_allclose(GaussianSVR(scale=2).fit(X, y).predict(new), peer.predict(new), atol=1e-6)


@pytest.mark.parametrize("scale", [0.1, 1, 2, 4])
def test_the_quick_model_ranks_as_well_as_the_exact_one(scale):
    (X, y), (new, actual) = problem(1500), problem(3000, seed=1)
    exact, quick = (model(scale).fit(X, y).predict(new) for model in (GaussianSVR, QuickSVR))
    assert spearmanr(quick, actual)[0] == pytest.approx(spearmanr(exact, actual)[0], abs=0.01)
    assert spearmanr(quick, actual)[0] > 0.3


def test_narrow_bumps_are_approximated_only_on_many_rows():
    (X, y), (new, actual) = problem(4000), problem(3000, seed=1)
    exact, quick = GaussianSVR(0.5).fit(X, y), QuickSVR(0.5).fit(X, y)
    r = [spearmanr(model.predict(new), actual)[0] for model in (exact, quick)]
    assert r[0] == pytest.approx(r[1], abs=0.01)
    assert len(quick.centres_) < len(exact.centres_) / 10
    few = [model(0.5).fit(X[:500], y[:500]).predict(new) for model in (GaussianSVR, QuickSVR)]
    assert np.array_equal(*few)


@given(seed=st.integers(0, 1000))
def test_spearman_by_group_matches_scipy_with_ties(seed):
    rng = np.random.default_rng(seed)
    groups, a, b = rng.choice(list("cab"), 90), rng.integers(8, size=90), rng.random(90)
    expected = {name: spearmanr(a[groups == name], b[groups == name])[0] for name in "abc"}
    assert spearman_by(groups, a, b).to_dict() == pytest.approx(expected)


def test_no_rows_give_no_scores():
    assert spearman_by([], [], []).empty


def test_a_constant_scores_zero_and_a_tiny_group_has_no_score():
    np.testing.assert_equal(spearman_by(list("aaabb"), range(5), [1, 1, 1, 2, 3]).to_numpy(), [0, np.nan])
