"""Deal spectra into folds that keep each patient whole."""

import warnings
from collections.abc import Iterable, Iterator
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import LeaveOneGroupOut, LeaveOneOut, StratifiedGroupKFold

from .errors import InputError
from .spectra import class_order

Split = tuple[np.ndarray, np.ndarray]


def make_splits(cv: Any, labels: np.ndarray, patients: np.ndarray) -> list[Split]:
    """The ``(train, test)`` rows that ``cv`` stands for in :func:`evaluate`."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The groups parameter is ignored|The least populated class")
        return list(deal(cv, labels, patients))


def deal(cv: Any, labels: np.ndarray, patients: np.ndarray) -> Iterator[Split]:
    """As :func:`make_splits`, one fold at a time."""
    if isinstance(cv, str | float) or (isinstance(cv, Integral) and cv < 2):
        raise InputError(
            f"cv={cv!r} is not understood: give None, a splitter, or a count of two or more folds."
        )
    if cv is None or (isinstance(cv, Integral) and int(cv) >= len(set(patients))):
        if len(set(patients)) < 2:
            raise InputError("Untestable: there is a single patient, so no one is left to learn from.")
        cv = LeaveOneGroupOut()
    elif isinstance(cv, Integral):
        cv = StratifiedGroupKFold(min(cv, np.unique(labels, return_counts=True)[1].max()))
    if hasattr(cv, "get_n_splits"):
        cv = cv.split(labels, labels, None if isinstance(cv, LeaveOneOut) else patients)
    rows = np.arange(len(labels))
    return ((rows[train], rows[test]) for train, test in cv if len(test))


def checked_tests(splits: Iterable[Split], labels: np.ndarray) -> list[np.ndarray]:
    """Each fold's test rows, unless some fold cannot be scored."""
    codes, tested_in, tests = pd.factorize(labels)[0], np.full(len(labels), -1), []
    for fold, (train, test) in enumerate(splits):
        if (tested_in[test] >= 0).any() or len(np.unique(test)) < len(test):
            raise InputError("cv tests some spectra more than once. Call evaluate once for each repeat.")
        tested_in[test] = fold
        tests.append(test)
        if (tested_in[train] == fold).any():
            raise InputError("cv trains on spectra that it also tests.")
        if np.count_nonzero(np.bincount(codes[train])) < 2:
            raise InputError(
                f"A fold would train on one class only, {class_order(labels[train])}. Use more folds or patients."
            )
    return tests


def inner_splits(cv: Any, labels: np.ndarray, patients: np.ndarray) -> list[Split]:
    """The folds for a search within a training set: ``cv``'s own if they keep patients whole."""
    if not isinstance(cv, Integral):
        splits = make_splits(cv, labels, patients)
        if not shares_patients(splits, patients):
            return splits
        cv = len(splits)
    # No more folds than a class has patients: a fold that lacks a class breaks scorers and calibrators.
    counts = [count for count in patients_a_class(labels, patients).values() if count > 1]
    if len(counts) < 2:
        raise InputError(
            "There are too few patients to choose settings inside the folds: two classes need three each."
        )
    splits = make_splits(min(int(cv), *counts), labels, patients)
    return [(train, test) for train, test in splits if len(set(labels[train])) > 1]


def patients_a_class(labels: np.ndarray, patients: np.ndarray) -> dict[Any, int]:
    return {label: len(pd.unique(patients[labels == label])) for label in class_order(labels)}


def shares_patients(splits: Iterable[Split], patients: np.ndarray) -> bool:
    codes = pd.factorize(patients)[0]
    return any(np.isin(codes[test], codes[train]).any() for train, test in splits)
