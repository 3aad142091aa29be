import tracemalloc

import joblib
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.calibration import CalibratedClassifierCV
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis as LDA
from sklearn.ensemble import BaggingClassifier
from sklearn.linear_model import LinearRegression, RidgeClassifierCV
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneGroupOut,
    LeaveOneOut,
    ShuffleSplit,
    cross_val_predict,
)
from sklearn.multiclass import OneVsOneClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import SVC

import oncospectra as onco
from oncospectra.validation import make_splits, shuffle_labels


def cohort(seed=0, patients=12, repeats=4, effect=0.0):
    """Two classes, with a signature for each patient. The first point holds the patient's number, scaled away."""
    rng = np.random.default_rng(seed)
    patient = rng.permutation(np.repeat(np.arange(patients), repeats))
    X = (
        rng.normal(size=(patients, 8))[patient]
        + rng.normal(0, 0.2, (len(patient), 8))
        + effect * (patient % 2)[:, None]
    )
    X[:, 0] = patient / 1024
    return onco.Spectra(
        range(8), X, {"label": np.array(["normal", "tumour"])[patient % 2], "patient": patient}
    )


def pca_lda(pcs):
    return make_pipeline(Normalizer(), PCA(pcs, svd_solver="full"), LDA())


class Spy(ClassifierMixin, BaseEstimator):
    """Fails if it is asked about a patient whom it was trained on, or is handed the wrong groups."""

    def __init__(self, knob=0):
        self.knob = knob

    def fit(self, X, y, groups=None):
        assert np.array_equal(groups, X[:, 0] * 1024)
        self.seen_, self.classes_ = set(groups), np.unique(y)
        return self

    def predict(self, X):
        assert not self.seen_ & set(X[:, 0] * 1024)
        return np.repeat(self.classes_[0], len(X))


def test_mouse_colon_reference(measured):
    colon = measured("mouse_colon").crop(601, 1800)
    colon = colon[colon.labels != "hyperplasia"]
    colon = colon.assign(label=np.where(colon.labels == "normal", "normal", "tumour"))
    assert onco.evaluate(pca_lda(10), colon, n_jobs=2).confusion.to_numpy().tolist() == [[353, 44], [73, 186]]


@pytest.mark.parametrize(("cv", "matrix"), [(None, [[47, 7], [17, 4]]), (LeaveOneOut(), [[49, 5], [13, 8]])])
def test_gbm_lymphoma_reference(measured, cv, matrix):
    result = onco.evaluate(pca_lda(10), measured("gbm_lymphoma"), cv)
    assert result.confusion.to_numpy().tolist() == matrix
    assert result.leaky == (cv is not None) == ("LEAKY" in repr(result))


def test_predictions_and_probabilities_match_scikit_learn_in_order():
    spectra = cohort(effect=1)
    result = onco.evaluate(LDA(), spectra)
    for ours, method in [(result.predicted, "predict"), (result.probabilities, "predict_proba")]:
        folds = {"groups": spectra.patients, "cv": LeaveOneGroupOut(), "method": method}
        assert np.array_equal(ours, cross_val_predict(LDA(), spectra.intensity, spectra.labels, **folds))


def test_patient_signatures_fool_folds_of_spectra_but_not_the_default():
    cohorts, model = [cohort(seed, patients=24, repeats=3) for seed in range(12)], KNeighborsClassifier(1)
    assert np.mean([onco.evaluate(model, spectra).accuracy for spectra in cohorts]) == pytest.approx(
        0.5, abs=0.08
    )
    assert onco.evaluate(model, cohorts[0], LeaveOneOut()).accuracy > 0.95


@pytest.mark.parametrize("cv", [None, 2, 5, 50])
@pytest.mark.parametrize(
    "model",
    [
        Spy(),
        make_pipeline("passthrough", make_pipeline(Spy())),
        GridSearchCV(make_pipeline(Spy()), {"spy__knob": [0, 1]}, error_score="raise"),
        GridSearchCV(make_pipeline(Spy()), {"spy__knob": [0, 1]}, cv=KFold(4), error_score="raise"),
        make_pipeline(GridSearchCV(make_pipeline(Spy()), {"spy__knob": [0, 1]}, cv=3, error_score="raise")),
    ],
)
def test_no_fold_inner_or_outer_shares_a_patient(model, cv):
    result = onco.evaluate(model, cohort(), cv)
    assert not result.leaky
    assert result.rows.tolist() == list(range(48))


@pytest.mark.parametrize(
    "model",
    [
        CalibratedClassifierCV(SVC()),
        GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [8, 1]}, scoring="roc_auc"),
        RidgeClassifierCV(),
    ],
)
def test_inner_folds_of_a_small_cohort_hold_every_class(model):
    assert onco.evaluate(model, cohort(patients=6, effect=9)).accuracy == 1
    with pytest.raises(onco.InputError, match="too few patients to choose settings"):
        onco.evaluate(model, cohort(patients=4, effect=9))


@pytest.mark.parametrize(
    "wrap", [OneVsOneClassifier, lambda m: BaggingClassifier(m, 3, max_samples=0.6, random_state=0)]
)
@pytest.mark.filterwarnings("ignore:.*sample_weight")
def test_a_search_inside_a_model_that_picks_its_own_rows_matches_scikit_learn(wrap):
    spectra = cohort(effect=1)
    spectra = spectra.assign(label=spectra.patients % 3)
    model = wrap(GridSearchCV(KNeighborsClassifier(), {"n_neighbors": [1, 3]}, cv=2, error_score="raise"))
    folds = make_splits(3, spectra.labels, spectra.patients)
    expected = cross_val_predict(model, spectra.intensity, spectra.labels, cv=folds)
    assert np.array_equal(onco.evaluate(model, spectra, 3).predicted, expected)


@pytest.mark.parametrize("cv", [None, LeaveOneOut()])
def test_leaving_one_out_does_not_hold_every_training_set(cv):
    class Constant(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.repeat("normal", len(X))

    spectra = cohort(patients=1000, repeats=1)
    tracemalloc.start()
    result = onco.evaluate(Constant(), spectra, cv)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert result.accuracy == 0.5
    assert peak < 8 * 1000**2 / 2


def test_an_impossible_setting_gets_scikit_learns_own_message():
    with pytest.raises(ValueError, match="The 'C' parameter of SVC"):
        onco.evaluate(make_pipeline(SVC(C=-1)), cohort())


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.FitFailedWarning", "ignore::UserWarning")
def test_no_fold_of_a_search_picks_an_impossible_setting():
    search = GridSearchCV(KNeighborsClassifier(), {"weights": ["distnace", "uniform"]})
    result = onco.evaluate(search, cohort(), 4, keep_models=True)
    assert {model.best_params_["weights"] for model, _ in result.models} == {"uniform"}


def test_bagging_by_weights_keeps_patients_whole_in_its_inner_folds():
    spectra = cohort()
    result = onco.evaluate(BaggingClassifier(RidgeClassifierCV(), 2), spectra, 3, keep_models=True)
    for model, test in result.models:
        patients = np.delete(spectra.patients, test)
        assert not any(set(patients[a]) & set(patients[b]) for a, b in model.estimators_[0].cv)


def test_a_regressor_is_refused():
    with pytest.raises(onco.InputError, match="is a regressor"):
        onco.evaluate(LinearRegression(), cohort())


def test_a_class_of_one_patient_is_named_and_left_out_of_the_balanced_score():
    spectra = cohort(effect=9)
    result = onco.evaluate(
        KNeighborsClassifier(1), spectra.assign(label=np.where(spectra.patients == 0, "rare", spectra.labels))
    )
    assert result.untestable == ("rare",)
    assert "Untestable: rare" in repr(result)
    assert list(result.recall) == ["normal", "tumour"]


@pytest.mark.parametrize(
    ("change", "cv", "cause"),
    [
        (lambda s: s.assign(label="normal"), None, "only one class"),
        (lambda s: s.replace(meta=s.meta[["label"]]), None, r"assign\(patient=range\(len"),
        (lambda s: s.assign(patient=[None, *s.patients[1:]]), None, "1 spectra have no patient"),
        (lambda s: s.assign(patient=s.labels), None, "Untestable: normal, tumour"),
        (lambda s: s.assign(patient="one"), 5, "Untestable: there is a single patient"),
        (lambda s: s, [(range(48), [0])], "trains on spectra that it also tests"),
        (
            lambda s: s.assign(patient=np.array(["NaT", *s.patients[1:]], "m8[D]")),
            None,
            "1 spectra have no patient",
        ),
        (lambda s: s, 1, "two or more folds"),
        (lambda s: s, ShuffleSplit(9, test_size=0.5, random_state=0), "more than once"),
    ],
)
def test_what_cannot_be_scored_is_refused(change, cv, cause):
    with pytest.raises(onco.InputError, match=cause):
        onco.evaluate(LDA(), change(cohort()), cv)


def test_a_dask_cluster_gives_the_same_result():
    distributed = pytest.importorskip("distributed")
    spectra, options = cohort(effect=1), {"n_workers": 2, "host": "127.0.0.1", "dashboard_address": None}
    with (
        distributed.LocalCluster(**options) as cluster,
        distributed.Client(cluster),
        joblib.parallel_config("dask"),
    ):
        on_dask = onco.evaluate(pca_lda(3), spectra, n_jobs=-1)
        assert cluster.scheduler.n_tasks > 0
    assert np.array_equal(on_dask.predicted, onco.evaluate(pca_lda(3), spectra).predicted)


@given(
    st.lists(st.tuples(st.integers(0, 6), st.sampled_from(["a", "bb", "c"])), min_size=1), st.integers(0, 99)
)
def test_shuffling_keeps_samples_whole_and_each_class_s_count_of_them(pairs, seed):
    patients, labels = zip(*pairs)
    spectra = onco.Spectra([1], np.ones((len(pairs), 1)), {"patient": patients, "label": labels})
    after = spectra.meta.assign(new=shuffle_labels(spectra, seed).labels).drop_duplicates()
    assert len(after) == len(set(pairs)) == len(after[["patient", "new"]].drop_duplicates())
    assert sorted(after["new"]) == sorted(after["label"])


def test_permutation_test_tells_an_effect_from_signatures():
    model = KNeighborsClassifier(1)
    assert onco.permutation_test(model, cohort(patients=20, effect=3), 19, cv=3).p_value == 0.05
    assert np.mean([onco.permutation_test(model, cohort(seed), 19, cv=3).p_value for seed in range(6)]) > 0.25
