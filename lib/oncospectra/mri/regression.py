"""Gaussian-kernel regression of one map on others, and how well the maps agree."""

from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.linalg.lapack import dpstrf
from scipy.spatial.distance import cdist, pdist
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.svm import SVR
from sklearn.utils.validation import check_is_fitted, validate_data

from ..threads import one_thread


class GaussianSVR(RegressorMixin, BaseEstimator):
    """Support vector regression with the defaults of MATLAB's ``fitrsvm``, all set from the training data.

    Args:
        scale: The kernel scale, as a multiple of the median distance between training rows.
        random_state: Seeds the choice of the 200 rows on which that median is taken.
    """

    def __init__(self, scale: float = 1.0, random_state: int = 0) -> None:
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        """Fit to ``(n, features)`` and ``(n,)``. The features are not standardised."""
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        shuffled = np.random.default_rng(self.random_state).permutation(X)
        self.gamma_ = 1 / (self.scale * (np.median(pdist(shuffled[:200])) or 1)) ** 2
        iqr = np.ptp(np.percentile(y, [25, 75], method="hazen")) or 1
        with one_thread():
            self._solve(X, y, shuffled, box=iqr / 1.349, epsilon=iqr / 13.49)
        return self

    def _solve(self, X: np.ndarray, y: np.ndarray, shuffled: np.ndarray, box: float, epsilon: float) -> None:
        svr = SVR(gamma=self.gamma_, C=box, epsilon=epsilon).fit(X, y)
        self.centres_, self.weights_ = svr.support_vectors_, svr.dual_coef_[0]
        self.intercept_ = svr.intercept_[0]

    def _kernel(self, X: np.ndarray) -> np.ndarray:
        kernel = cdist(X, self.centres_, "sqeuclidean")
        kernel *= -self.gamma_
        return np.exp(kernel, out=kernel)

    def predict(self, X: np.ndarray) -> np.ndarray:
        """``(n,)`` predictions: a weighted sum of Gaussian bumps, one at each centre."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        blocks = np.array_split(X, len(X) // 1000 + 1)  # a whole map's kernel would not fit in memory
        return np.concatenate([self._kernel(block) @ self.weights_ for block in blocks]) + self.intercept_


class QuickSVR(GaussianSVR):
    """:class:`GaussianSVR` approximated for sliders and whole maps.

    Only a few training rows serve as centres (the Nyström method), and the same loss is minimised by 24
    rounds of ADMM. Narrow bumps need many rows before a few can stand for the rest, so the fit is exact, and
    no quicker, when ``scale`` is below both 1 and ``30 / sqrt(rows)``: 0.3 for 10,000 rows.
    """

    def _solve(self, X: np.ndarray, y: np.ndarray, shuffled: np.ndarray, box: float, epsilon: float) -> None:
        if self.scale < min(1, 30 / len(X) ** 0.5):
            return super()._solve(X, y, shuffled, box, epsilon)
        count, rho, relax = int(2.25 * len(X) ** 0.5), 4, 1.6
        self.centres_ = shuffled[: 2 * count]
        # A pivoted Cholesky factorisation takes the least alike first, and stops when the rest add nothing.
        _, pivots, rank, _ = dpstrf(self._kernel(self.centres_), 1e-5)
        self.centres_ = shuffled[pivots[: min(count, rank)] - 1]
        kernel = self._kernel(X)
        mean = kernel.mean(axis=0)
        kernel -= mean  # which leaves the intercept free of the penalty
        inverse = np.linalg.inv(kernel.T @ kernel + self._kernel(self.centres_) / rho)
        errors = dual = np.zeros(len(y))
        for _ in range(24):  # a ridge fit to y less its errors, then the errors that the loss allows
            target = y - errors + dual
            self.weights_, level = inverse @ (target @ kernel), target.mean()
            missed = relax * (y - kernel @ self.weights_ - level) + (1 - relax) * errors + dual
            dual = (missed - missed.clip(-epsilon, epsilon)).clip(-box / rho, box / rho)
            errors = missed - dual
        self.intercept_ = level - mean @ self.weights_


def spearman_by(groups: ArrayLike, actual: ArrayLike, predicted: ArrayLike) -> pd.Series:
    """Spearman's r within each group, from three ``(n,)`` arrays.

    Returns:
        One r a group. A constant prediction ranks nothing and scores 0; a group of under three rows is NaN.
    """
    codes, names = pd.factorize(np.asarray(groups), sort=True)
    sizes = np.bincount(codes)
    ranks = pd.DataFrame(np.column_stack([np.asarray(actual), np.asarray(predicted)])).groupby(codes).rank()
    a, b = ranks.to_numpy().T - (sizes[codes] + 1) / 2
    spread = np.sqrt(np.bincount(codes, a * a) * np.bincount(codes, b * b))
    return pd.Series(np.bincount(codes, a * b) / np.where(spread == 0, 1, spread), names).where(sizes > 2)
