"""Harris et al.'s classifier: one self-organising map a class."""

import warnings
from typing import Any, Self

import numpy as np
from minisom import MiniSom
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from ..errors import InputError
from .checks import number_classes, require_counts


class SOMClassifier(ClassifierMixin, BaseEstimator):
    """Train a map on each class. A spectrum goes to the class whose map holds the nearest prototype.

    Args:
        size: Each map is a square of ``size`` by ``size`` prototypes.
        sigma: The starting width of the Gaussian neighbourhood, in grid steps.
        learning_rate: The starting share of the way that a winner moves. It and ``sigma`` fall to a third.
        steps: Spectra shown to each map, one at a time.
        random_state: Seeds the starting prototypes and the order of the spectra.

    Attributes:
        maps_: A new ``MiniSom`` for each of ``classes_``.
    """

    def __init__(
        self,
        size: int = 4,
        sigma: float = 1.0,
        learning_rate: float = 0.5,
        steps: int = 400,
        random_state: Any = 0,
    ) -> None:
        self.size, self.sigma, self.learning_rate = size, sigma, learning_rate
        self.steps, self.random_state = steps, random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Train the maps from scratch. One class alone, or an impossible setting, is an :class:`InputError`."""
        X, y = validate_data(self, X, y, dtype=float)
        require_counts(size=self.size, steps=self.steps)
        if not (self.sigma > 0 and 0 < self.learning_rate <= 1):
            raise InputError("sigma must be above 0, and learning_rate above 0 and at most 1.")
        self.classes_, _ = number_classes(y)
        rng = check_random_state(self.random_state)
        # Shuffled, because MiniSom shows a map only the first `steps` rows when there are more.
        self.maps_ = [self._train(rng.permutation(X[y == c]), rng.randint(2**31 - 1)) for c in self.classes_]
        return self

    def _train(self, spectra: np.ndarray, seed: int) -> MiniSom:
        # MiniSom warns if sigma exceeds the map size, which is a valid hyperparameter here.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            som = MiniSom(
                self.size, self.size, spectra.shape[1], self.sigma, self.learning_rate, random_seed=seed
            )
        # MiniSom's own start is of unit length, whatever the spectra's scale.
        som.random_weights_init(spectra)
        som.train(spectra, self.steps, random_order=True)
        return som

    def distances(self, X: Any) -> np.ndarray:
        """``(n, classes)``: the Euclidean distance from each row of ``X`` to each map's nearest prototype."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        prototypes = (som.get_weights().reshape(-1, X.shape[1]) for som in self.maps_)
        return np.column_stack([cdist(X, rows).min(axis=1) for rows in prototypes])

    def predict(self, X: Any) -> np.ndarray:
        """The class of the nearest map."""
        nearest = self.distances(X).argmin(axis=1)
        return self.classes_[nearest]
