"""Cross-validation that holds patients out unless told otherwise."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.base import clone, is_regressor
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut
from sklearn.multiclass import OneVsOneClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from . import waiting
from .errors import InputError
from .folds import Split, checked_tests, deal, inner_splits, make_splits, patients_a_class, shares_patients
from .scores import Evaluation
from .spectra import Spectra


def evaluate(
    model: Any,
    spectra: Spectra,
    cv: Any = None,
    n_jobs: int | None = None,
    keep_models: bool = False,
    progress: bool = True,
) -> Evaluation:
    """Predict each spectrum with a copy of ``model`` that was fitted without its patient.

    Every step of a pipeline is refitted in each fold. A search inside the model, such as
    ``GridSearchCV(..., cv=4)``, gets patient-wise folds too, and a step whose ``fit`` takes ``groups``
    gets the training patients.

    Args:
        model: A scikit-learn classifier or pipeline.
        spectra: With ``label`` and ``patient`` in ``meta``.
        cv: ``None`` leaves out one patient at a time, and a number makes that many patient-wise folds. A
            splitter, such as ``LeaveOneOut()``, or a list of ``(train, test)`` rows is used as given; if
            it puts a patient on both sides, the result is marked as leaky.
        n_jobs: Folds to run at once, through joblib and so through its Dask backend.
        keep_models: Keep each fold's fitted model in the result.
        progress: Show a bar when the folds take over a second.

    Raises:
        InputError: Labels or patients are missing, there is one class, or a fold would train on one class.
    """
    labels, patients = spectra.labels, spectra.patients
    counts = patients_a_class(labels, patients)
    if len(counts) < 2:
        found = f"only one class, {list(counts)}" if counts else "no spectrum"
        raise InputError(f"There is {found}: a classifier needs at least two classes.")
    if is_regressor(model):
        raise InputError(f"evaluate scores classifiers, and this {type(model).__name__} is a regressor.")
    lone = tuple(label for label, count in counts.items() if count == 1)
    # Leaving one out is dealt afresh for each pass: all its training rows would take the cohort's size squared.
    if not (cv is None or isinstance(cv, LeaveOneOut | LeaveOneGroupOut)):
        cv = make_splits(cv, labels, patients)
    leaky = shares_patients(deal(cv, labels, patients), patients)
    if not leaky and len(counts) - len(lone) < 2:
        raise InputError(
            f"Untestable: {', '.join(map(str, lone))}. A class with a single patient has no one left to learn "
            "from when that patient is held out. At least two classes need two or more patients each."
        )
    tests = checked_tests(deal(cv, labels, patients), labels)

    fit, X = _patient_wise_fit(model), spectra.intensity
    jobs = (
        delayed(_fit_fold)(fit, X, labels, patients, split, keep_models)
        for split in deal(cv, labels, patients)
    )
    folds = Parallel(n_jobs, return_as="generator")(jobs)
    predicted, chances, models = zip(*(waiting.progress(folds, "Folds", len(tests)) if progress else folds))
    order = np.argsort(np.concatenate(tests))
    rows = np.concatenate(tests)[order]
    probabilities = None
    if chances[0] is not None:
        known = pd.concat(chances).reindex(columns=spectra.classes).fillna(0.0)
        probabilities = known.iloc[order].reset_index(drop=True)
    return Evaluation(
        labels[rows],
        np.concatenate(predicted)[order],
        patients[rows],
        leaky=leaky,
        untestable=() if leaky else lone,
        rows=rows,
        probabilities=probabilities,
        models=tuple(zip(models, tests)) if keep_models else (),
    )


def _fit_fold(
    fit: Callable, X: Any, labels: np.ndarray, patients: np.ndarray, split: Split, keep: bool
) -> tuple[np.ndarray, pd.DataFrame | None, Any]:
    train, test = split
    fitted = fit(X[train], labels[train], patients[train])
    held_out, chances = X[test], None
    if hasattr(fitted, "predict_proba"):
        chances = pd.DataFrame(fitted.predict_proba(held_out), columns=fitted.classes_)
    return fitted.predict(held_out), chances, fitted if keep else None


def _patient_wise_fit(model: Any) -> Callable[[Any, np.ndarray, np.ndarray], Any]:
    """A function that fits a copy of ``model``, keeping each patient whole in any validation inside it."""
    settings = model.get_params()
    inner = {name: cv or 5 for name, cv in settings.items() if name.rpartition("__")[2] == "cv"}
    # Rows of a training set mean nothing inside a model that picks rows of its own, so a search there gets none.
    parts = {"": model} | {f"{name}__": part for name, part in settings.items()}
    pickers = [prefix for prefix, part in parts.items() if _picks_rows(part)]
    outermost = [
        n for n in inner if not any(n.startswith(prefix) and n != f"{prefix}cv" for prefix in pickers)
    ]
    blank, takes_groups = clone(model), list(_group_arguments(model))

    def fit(X: Any, labels: np.ndarray, patients: np.ndarray) -> Any:
        copy = deepcopy(blank)
        for name in outermost:
            copy.set_params(**{name: inner_splits(inner[name], labels, patients)})
        return copy.fit(X, labels, **dict.fromkeys(takes_groups, patients))

    return fit


def _picks_rows(part: Any) -> bool:
    if hasattr(part, "bootstrap"):  # bagging keeps every row, and weights them, if it can
        return not has_fit_parameter(getattr(part, "estimator", None), "sample_weight")
    return hasattr(part, "cv") or isinstance(part, OneVsOneClassifier)


def _group_arguments(model: Any) -> Iterator[str]:
    """The names under which ``model.fit`` hands ``groups`` to the estimators that ask for it."""
    if has_fit_parameter(model, "groups"):
        yield "groups"
    elif isinstance(model, Pipeline):
        for name, step in model.steps:
            if hasattr(step, "fit"):
                yield from (f"{name}__{argument}" for argument in _group_arguments(step))
    elif hasattr(model, "refit") and hasattr(model, "estimator"):  # a search passes them on, cut to each fold
        yield from (argument for argument in _group_arguments(model.estimator) if argument != "groups")


class Permutations(NamedTuple):
    """A balanced accuracy, the same under shuffled labels, and the share of shuffles that do as well."""

    score: float
    shuffled: np.ndarray
    p_value: float


def shuffle_labels(spectra: Spectra, seed: Any = 0) -> Spectra:
    """Deal the labels out again by patient, so that spectra that shared a patient and a label still do.

    Patients swap labels with those who have as many distinct labels; a patient's own are shuffled too.
    """
    rng = np.random.default_rng(seed)
    unit, units = pd.MultiIndex.from_arrays([spectra.patients, spectra.labels]).factorize()
    owners, labels = (np.asarray(units.get_level_values(level).tolist()) for level in (0, 1))
    owned = [np.flatnonzero(owners == patient) for patient in pd.unique(owners)]
    for size in sorted({len(rows) for rows in owned}):
        block = np.array([rows for rows in owned if len(rows) == size])
        labels[block] = rng.permuted(rng.permutation(labels[block]), axis=1)
    return spectra.assign(label=labels[unit])


def permutation_test(
    model: Any,
    spectra: Spectra,
    n_permutations: int = 99,
    cv: Any = None,
    n_jobs: int | None = None,
    seed: int = 0,
) -> Permutations:
    """Ask how often :func:`evaluate` does as well after :func:`shuffle_labels`."""
    score = evaluate(model, spectra, cv, n_jobs).balanced_accuracy
    copies = (shuffle_labels(spectra, (seed, draw)) for draw in range(n_permutations))
    runs = Parallel(n_jobs, return_as="generator")(
        delayed(evaluate)(model, s, cv, progress=False) for s in copies
    )
    shuffled = np.array([run.balanced_accuracy for run in waiting.progress(runs, "Shuffles", n_permutations)])
    return Permutations(score, shuffled, float(1 + np.sum(shuffled >= score - 1e-12)) / (1 + n_permutations))
