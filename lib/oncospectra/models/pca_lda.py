"""Cross-validated PCA-LDA for every number of components in one pass."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.linalg import eigh, qr

from ..errors import InputError
from .checks import fold_numbers, require_counts


def pca_lda_curve(
    X: np.ndarray, labels: np.ndarray, folds: Sequence[tuple[Any, Any]], most: int
) -> np.ndarray:
    """What scikit-learn's PCA and LDA, refitted in each fold, predict with 1 to ``most`` components.

    The LDA is that of ``solver="lsqr"``.

    Args:
        X: ``(n, points)``.
        labels: ``(n,)``.
        folds: ``(train, test)`` rows, which test each row once.
        most: The largest number of components.

    Returns:
        ``(counts, n)`` labels. There are fewer than ``most`` rows if some fold cannot support that many.

    Raises:
        InputError: Some fold supports none: its spectra are all alike, or no more than its classes.
    """
    require_counts(most=most)
    fold_numbers(folds, len(X))
    X = X - X.mean(axis=0, dtype=float)
    if X.shape[1] > len(X):
        X = qr(X.T, mode="r")[0][: len(X)].T  # n coordinates hold all the distances between n spectra
    predicted = np.tile(labels, (min(most, X.shape[1]), 1))
    for train, test in folds:
        classes, codes, sizes = np.unique(labels[train], return_inverse=True, return_counts=True)
        centre = X[train].mean(axis=0)
        centred = X[train] - centre
        spread, axes = eigh(
            centred.T @ centred, subset_by_index=(X.shape[1] - len(predicted), X.shape[1] - 1)
        )
        count = min(np.sum(spread > 1e-13 * spread[-1]), len(codes) - len(classes))
        if count < 1:
            raise InputError("A fold has too few distinct spectra for even one principal component.")
        axes, predicted = (axes[:, -count:] / np.sqrt(spread[-count:]))[:, ::-1], predicted[:count]
        scores = centred @ axes
        means = (codes == np.arange(len(classes))[:, None]) @ scores / sizes[:, None]
        within = scores - means[codes]
        covariance = (within.T @ within + 1e-12 * np.eye(count)) / len(codes)
        # A Cholesky factor's first k rows whiten the first k components, so a running sum serves every k.
        whiten = np.linalg.inv(np.linalg.cholesky(covariance)).T
        distances = np.cumsum(((((X[test] - centre) @ axes)[:, None] - means) @ whiten) ** 2, axis=2)
        predicted[:, test] = classes[(distances / 2 - np.log(sizes)[:, None]).argmin(axis=1)].T
    return predicted
