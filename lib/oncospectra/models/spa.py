"""Subwindow permutation analysis, after libPLS."""

from typing import Any, Self

import numpy as np
from scipy.stats import mannwhitneyu
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from ..errors import InputError
from ..waiting import progress
from .checks import number_classes, require_counts
from .pls import decide, encode, fit_pls

BLOCK = 10_000  # sub-models times spectra at a time: few enough to stay in the processor's cache
TRAINING_SHARE, FOLDS = 0.75, 5


def sub_model_errors(
    X: np.ndarray, labels: np.ndarray, fold: np.ndarray, shuffle: np.ndarray, n_components: int
) -> tuple[np.ndarray, np.ndarray]:
    """Each sub-model's test error, ``(models,)``, and the same with each variable shuffled, ``(models, window)``.

    Args:
        X: ``(models, n, window)``: the variables that each sub-model drew.
        labels: ``(n,)``.
        fold: ``(models, n)``: the inner fold of each training row, or -1 for a test row.
        shuffle: ``(models, n)``: numbers from 0 to 1, whose order is the shuffle of the test rows.
        n_components: The most latent variables.
    """
    truth = np.unique(labels, return_inverse=True)[1]
    targets, model, test = encode(truth), np.arange(len(X)), fold < 0
    # Fit PLS-DA without each inner fold in turn, and last on all the training rows.
    inner = fold[:, None] == np.arange(FOLDS + 1)[:, None]
    train = (~inner & ~test[:, None]).astype(float)
    slopes, intercepts = fit_pls(X, targets[:, None, None], train, n_components)
    fitted = slopes @ X.mT + intercepts  # (latent variables, targets, models, folds + 1, n)
    # Keep the number of latent variables with the fewest mistakes in the inner folds.
    best = ((decide(fitted, axis=1) != truth) & inner).sum(axis=(2, 3)).argmin(axis=0)
    slopes, fitted = slopes[best, :, model, -1], fitted[best, :, model, -1]
    # Shuffle: pair each test row with another. The model is linear, so swapping one variable
    # moves a prediction by that variable's slope times its change.
    width = test.sum(axis=1).max()
    rows, others = (
        np.argsort(np.where(test, key, 2))[:, :width] for key in (np.linspace(0, 1, len(truth)), shuffle)
    )
    fitted = np.take_along_axis(fitted, rows[:, None], axis=2)[..., None]
    change = (X[model[:, None], others] - X[model[:, None], rows])[:, None] * slopes[:, :, None]
    # Count the test rows' mistakes, before the swaps (normal) and after each (permuted).
    counted = np.take_along_axis(test, rows, axis=1)[..., None]
    normal, permuted = (
        ((decide(values, axis=1) != truth[rows, None]) & counted).sum(axis=1) / counted.sum(axis=1)
        for values in (fitted, fitted + change)
    )
    return normal[:, 0], permuted


class SPASelector(SelectorMixin, BaseEstimator):
    """Keep the variables whose shuffling hurts small PLS-DA models on random variables and patients.

    libPLS draws variables independently, so some are seen seldom or never. Here they are dealt out like cards,
    ``draws`` times over. As in libPLS, each sub-model trains on a random 75% and picks its latent variables by
    five-fold validation. COSS ranks variables; it grows with ``draws``, and is no significance level.

    Args:
        threshold: Keep variables whose COSS is above this. It may be changed after ``fit``.
        min_features: Keep at least this many of the best ranked, so that a pipeline can go on.
        draws: Sub-models that each variable takes part in.
        window: Variables in a sub-model. They are not neighbours.
        n_components: The most latent variables in a sub-model.
        random_state: Seeds every draw.

    Attributes:
        normal_errors_: ``(draws, points)``: the test errors of the sub-models that held each variable.
        permuted_errors_: The same, with that variable shuffled among the test rows.
        coss_: Minus the base-10 logarithm of the Mann-Whitney p between the two; 0 unless shuffling hurts.
        ranking_: The variables' indices, best first.
    """

    def __init__(
        self,
        threshold: float = 2.0,
        min_features: int = 10,
        draws: int = 50,
        window: int = 10,
        n_components: int = 2,
        random_state: Any = 0,
    ) -> None:
        self.threshold, self.min_features, self.draws = threshold, min_features, draws
        self.window, self.n_components, self.random_state = window, n_components, random_state

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Score each variable. Rows that share a value of ``groups`` stay on one side of every split.

        Raises:
            InputError: There is one class or one patient, or a count is below 1.
        """
        X, y = validate_data(self, X, y, dtype=float)
        check_consistent_length(X, groups)
        require_counts(draws=self.draws, window=self.window, n_components=self.n_components)
        codes, points, window = number_classes(y)[1], X.shape[1], min(self.window, X.shape[1])
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31 - 1))
        decks = rng.permuted(np.tile(np.arange(points), (self.draws, 1)), axis=1)
        hands = np.hstack([decks, decks[:, : -points % window]]).reshape(-1, window)  # the last is topped up

        columns, errors = (X - X.mean(axis=0)).T.copy(), []
        blocks = np.array_split(hands, min(len(hands), 1 + len(hands) * len(X) // BLOCK))
        for drawn in progress(blocks, "SPA"):
            fold = draw_folds(rng, len(drawn), codes, np.arange(len(X)) if groups is None else groups)
            normal, permuted = sub_model_errors(
                columns[drawn].mT, codes, fold, rng.random(fold.shape), min(self.n_components, window)
            )
            errors.append(np.broadcast_arrays(normal[:, None], permuted))
        dealt = np.concatenate(errors, axis=1).reshape(2, self.draws, -1)
        normal, permuted = np.take_along_axis(dealt, np.argsort(decks)[None], axis=2)

        p = np.nan_to_num(mannwhitneyu(normal, permuted, method="asymptotic").pvalue, nan=1)
        p = np.where((permuted - normal).mean(axis=0) > 1e-12, np.maximum(p, 1e-300), 1 + p)
        self.normal_errors_, self.permuted_errors_ = normal, permuted
        self.coss_, self.ranking_ = np.maximum(0, -np.log10(p)), np.argsort(p, kind="stable")
        return self

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return (self.coss_ > self.threshold) | (np.argsort(self.ranking_) < self.min_features)


def draw_folds(rng: np.random.Generator, models: int, codes: np.ndarray, groups: Any) -> np.ndarray:
    """``(models, n)``: -1 for the rows of test patients, and else the patient's inner fold."""
    _, first, patient = np.unique(groups, return_index=True, return_inverse=True)
    if len(first) < 2:
        raise InputError("SPA needs two or more patients: one to train on and one to test.")
    place = np.argsort(np.argsort(codes[first], kind="stable"))  # so that each class is dealt round the folds
    train = rng.permuted(np.tile(place < int(TRAINING_SHARE * len(first)), (models, 1)), axis=1)
    return np.where(train, train.cumsum(axis=1) % FOLDS, -1)[:, place[patient]]
