"""The checks that the models share."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets

from ..errors import InputError


def require_counts(**settings: Any) -> None:
    """Raise :class:`InputError` unless each named setting is a whole number, 1 or more."""
    for name, value in settings.items():
        if not isinstance(value, Integral) or value < 1:
            raise InputError(f"{name} must be a whole number, 1 or more, not {value!r}.")


def number_classes(labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each label's number. Raises :class:`InputError` unless there are two or more."""
    check_classification_targets(labels)
    classes, codes = np.unique(labels, return_inverse=True)
    if len(classes) < 2:
        raise InputError(f"There is only one class, {classes.tolist()}: it takes at least two.")
    return classes, codes


def fold_numbers(folds: Sequence[tuple[Any, Any]], count: int) -> np.ndarray:
    """The fold that tests each of ``count`` rows. Raises :class:`InputError` unless there is exactly one."""
    tested = np.concatenate([test for _, test in folds])
    if not np.array_equal(np.sort(tested), np.arange(count)):
        raise InputError("The folds must test each spectrum exactly once.")
    return np.repeat(np.arange(len(folds)), [len(test) for _, test in folds])[np.argsort(tested)]
