"""Partial least squares discriminant analysis, as libPLS does it, for many models at once."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from .checks import fold_numbers, number_classes, require_counts


def fit_pls(
    X: np.ndarray, y: np.ndarray, train: np.ndarray, n_components: int, keep: Any = True
) -> tuple[np.ndarray, np.ndarray]:
    """PLS regressions of ``y`` on the autoscaled columns of ``X``, for 1 to ``n_components`` latent variables.

    Args:
        X: ``(..., n, points)``, roughly centred.
        y: ``(..., models, n)``: each model's targets.
        train: ``(..., models, n)``: 1 for the rows that a model learns from, 0 for the others.
        n_components: Latent variables beyond the rank of the data add nothing.
        keep: ``(..., models, points)``: the columns that a model may use.

    Returns:
        Slopes ``(n_components, ..., models, points)`` and intercepts ``(n_components, ..., models, 1)``.
    """
    count = np.maximum(train.sum(axis=-1, keepdims=True), 1)
    mean, square = train @ X / count, train @ X**2 / count
    variance = square - mean**2
    scaling = keep / np.where(variance > 1e-12 * square, variance, np.inf)  # a constant column gets no say
    level = _dot(y, train) / count
    unexplained, found, steps, floor = (y - level) * train, [], [], None  # type: ignore[var-annotated]
    for _ in range(n_components):
        w = unexplained @ X * scaling  # 1. Weigh each column by its covariance with what is left of y.
        t = (w @ X.mT - _dot(w, mean)) * train  # 2. The weighted sum is the latent variable.
        for earlier_w, earlier_t in found:  # 3. Take out what the earlier ones already hold.
            overlap = _dot(t, earlier_t)
            w, t = w - overlap * earlier_w, t - overlap * earlier_t
        size = np.sqrt(_dot(t, t))
        floor = 1e-12 * size if floor is None else floor
        size = np.where(size > floor, size, np.inf)  # only rounding error is left
        w, t = w / size, t / size
        q = _dot(t, unexplained)  # 4. Regress y on it, and go on with the remainder.
        unexplained = unexplained - q * t
        found.append((w, t))
        steps.append(q * w)
    slopes = np.cumsum(steps, axis=0)
    return slopes, level - _dot(slopes, mean)


def _dot(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.einsum("...i,...i", a, b)[..., None]


def encode(codes: np.ndarray) -> np.ndarray:
    """Class numbers as targets of +1 and -1: one row for two classes, else one a class."""
    targets = np.where(codes == np.arange(codes.max() + 1)[:, None], 1.0, -1.0)
    return targets[1:] if len(targets) == 2 else targets


def decide(fitted: np.ndarray, axis: int) -> np.ndarray:
    """Class numbers from fitted targets, whose rows of :func:`encode` lie along ``axis``."""
    return fitted.argmax(axis) if fitted.shape[axis] > 1 else (fitted.squeeze(axis) > 0).view(np.int8)


class PLSDA(ClassifierMixin, BaseEstimator):
    """PLS regression on labels of +1 and -1, with autoscaled columns. The sign gives the class.

    With more than two classes, each gets its own regression against the rest, and the largest value wins.

    Args:
        n_components: Latent variables. More than the data can hold give the least-squares fit.
        balanced: Put the boundary midway between the class means. Otherwise it favours the larger one.

    Attributes:
        coef_: ``(1, points)`` for two classes, else ``(classes, points)``, in the units of ``X``.
        intercept_: One for each row of ``coef_``.
    """

    def __init__(self, n_components: int = 2, balanced: bool = False) -> None:
        self.n_components, self.balanced = n_components, balanced

    def fit(self, X: Any, y: Any) -> Self:
        """Fit to spectra ``X`` and labels ``y``. One class alone is an :class:`InputError`."""
        X, y = validate_data(self, X, y, dtype=float)
        require_counts(n_components=self.n_components)
        self.classes_, codes = number_classes(y)
        targets, centre, count = encode(codes), X.mean(axis=0), min(self.n_components, *X.shape)
        slopes, intercepts = fit_pls(X - centre, targets, np.ones((1, len(X))), count)
        self.coef_, self.intercept_ = slopes[-1], intercepts[-1, :, 0] - slopes[-1] @ centre
        if self.balanced:
            fitted = self.coef_ @ X.T
            self.intercept_ = -(fitted.mean(1, where=targets > 0) + fitted.mean(1, where=targets < 0)) / 2
        return self

    def decision_function(self, X: Any) -> np.ndarray:
        """The fitted targets: ``(n,)``, positive for ``classes_[1]``, or ``(n, classes)`` for more than two."""
        check_is_fitted(self)
        fitted = validate_data(self, X, dtype=float, reset=False) @ self.coef_.T + self.intercept_
        return fitted[:, 0] if len(self.coef_) == 1 else fitted

    def predict(self, X: Any) -> np.ndarray:
        """The class of each row of ``X``."""
        fitted = self.decision_function(X)
        return self.classes_[decide(fitted.reshape(len(fitted), -1), axis=1)]


def pls_curve(
    X: np.ndarray, labels: np.ndarray, folds: Sequence[tuple[Any, Any]], most: int, keep: Any = True
) -> np.ndarray:
    """What :class:`PLSDA` predicts for held-out rows with 1 to ``most`` latent variables, all folds at once.

    Args:
        X: ``(n, points)``.
        labels: ``(n,)``.
        folds: ``(train, test)`` rows, which test each row once.
        most: The largest number of latent variables.
        keep: The columns to use: a mask ``(points,)``, or one for each fold, ``(folds, points)``.

    Returns:
        ``(most, n)`` labels. A fold that keeps no column answers its commonest class.
    """
    require_counts(most=most)
    classes, codes = number_classes(labels)
    X, train, tested_in = X - X.mean(axis=0), np.zeros((len(folds), len(X))), fold_numbers(folds, len(X))
    for fold, (rows, _) in enumerate(folds):
        train[fold, rows] = 1
    slopes, intercepts = fit_pls(X, encode(codes)[:, None], train, most, keep)
    return classes[decide((slopes @ X.T + intercepts)[..., tested_in, np.arange(len(X))], axis=1)]
