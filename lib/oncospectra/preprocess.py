"""Steps that treat each spectrum on its own, and so cannot leak between patients."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from scipy.signal import savgol_filter
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import validate_data

from .errors import InputError
from .spectra import require_finite

BLOCK = 75_000  # values at a time: few enough to stay in the processor's cache


def smooth(intensity: np.ndarray, width: int = 15, order: int = 3) -> np.ndarray:
    """Savitzky-Golay smoothing of each row. A width of 1 leaves the spectra as they are.

    Raises:
        InputError: The width is even, no greater than the order, or longer than the spectra.
    """
    intensity = np.asarray(intensity, dtype=float)
    require_finite(np.atleast_2d(intensity))
    if width == 1:
        return intensity
    if not isinstance(width, Integral):
        raise InputError(f"The Savitzky-Golay width must be a whole number of points, not {width!r}.")
    if width % 2 != 1:
        raise InputError(
            f"The Savitzky-Golay width must be odd: an even one, like {width}, shifts every peak."
        )
    if not order < width <= intensity.shape[-1]:
        raise InputError(
            f"The Savitzky-Golay width, {width}, must be above the polynomial order, {order}, "
            f"and at most the number of points, {intensity.shape[-1]}."
        )
    return savgol_filter(intensity, width, order)


def normalise_area(intensity: np.ndarray, axis: np.ndarray) -> np.ndarray:
    """Divide each row by its area. Dips below zero count as area, so noise cannot cancel it.

    Raises:
        InputError: A spectrum is flat, or holds NaNs.
    """
    rows = np.atleast_2d(intensity)
    require_finite(rows)
    if (flat := np.flatnonzero(np.ptp(rows, axis=1) <= 1e-12 * np.abs(rows[:, 0]))).size:
        raise InputError(
            f"{flat.size} of the spectra are flat (first: row {flat[0]}), with no signal to normalise. Leave them out."
        )
    return intensity / np.abs(np.trapezoid(np.abs(intensity), axis))[..., None]


def fit_under_peaks(
    y: np.ndarray, basis: np.ndarray, penalty: np.ndarray, tol: float, rounds: int
) -> np.ndarray:
    """Fit each row of ``y`` with the orthonormal columns of ``basis``, sinking the fit beneath the peaks."""
    weights = y @ basis / (1 + penalty)  # 1. A plain least-squares fit, lifted by the peaks.
    above = y - weights @ basis.T
    spread = _sd(above)
    keep = (above <= spread).astype(float)  # 2. Points far above it are peaks: they get no more say.
    normal_equations = np.tensordot(keep, basis.T * basis.T[:, None], (1, 2)) + np.diag(penalty + 1e-14)
    solve, active = np.linalg.inv(normal_equations), np.arange(len(y))
    for _ in range(rounds):
        np.minimum(above, spread, out=above)  # 3. Clip what still stands above the fit, and fit again.
        change = np.einsum("nij,nj->ni", solve, (keep * above) @ basis - penalty * weights[active])
        weights[active] += change
        above -= change @ basis.T
        previous, spread = spread, _sd(above)
        going = (np.abs(spread - previous) > tol * spread)[:, 0]  # 4. Stop each row when its spread settles.
        if not going.any():
            break
        if not going.all():
            above, spread, keep, solve, active = (a[going] for a in (above, spread, keep, solve, active))
    return weights @ basis.T


def _sd(rows: np.ndarray) -> np.ndarray:
    # np.std would make three passes and a copy.
    share = np.full(rows.shape[1], 1 / rows.shape[1])
    return np.sqrt(np.maximum(np.vecdot(rows, rows) * share[0] - (rows @ share) ** 2, 0))[:, None]


class _Baseline(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    axis: Any
    tol: float
    max_rounds: int

    def _basis(self, axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        return tags

    def _checked(self, X: Any, reset: bool) -> tuple[np.ndarray, np.ndarray]:
        X = validate_data(
            self, X, reset=reset, dtype=float, ensure_all_finite=False, ensure_min_samples=reset
        )
        require_finite(X)
        axis = np.arange(X.shape[1], dtype=float) if self.axis is None else np.asarray(self.axis, dtype=float)
        if axis.shape != X.shape[1:] or not np.isfinite(axis).all():
            raise InputError(f"The axis must be {X.shape[1]} finite values, one a point; it has {axis.size}.")
        return X, axis

    def fit(self, X: Any, y: Any = None) -> Self:
        """Check the spectra. Nothing is learnt from them."""
        self._checked(X, reset=True)
        return self

    def background(self, X: Any) -> np.ndarray:
        """The background of each row of ``X``, ``(n, points)``."""
        X, axis = self._checked(X, reset=False)
        basis, penalty = self._basis(axis)
        basis = np.asfortranarray(basis)  # each function in one run of memory multiplies faster
        background, step = np.empty_like(X), max(1, BLOCK // axis.size)
        for start in range(0, len(X), step):
            block = X[start : start + step]
            level = block[:, :1]
            fit = fit_under_peaks(block - level, basis, penalty, self.tol, self.max_rounds)
            fit = np.add(fit, level, out=background[start : start + step])
            flat = np.ptp(block, axis=1) <= 1e-12 * np.abs(level[:, 0])
            fit[flat] = block[flat]  # so that rounding error cannot pass for a signal
        return background

    def transform(self, X: Any) -> np.ndarray:
        """Each row of ``X`` less its background."""
        background = self.background(X)
        return np.subtract(np.asarray(X, dtype=float), background, out=background)


class PolynomialBaseline(_Baseline):
    """Remove a polynomial background by I-ModPoly, as pybaselines' ``imodpoly`` does, many spectra at once.

    Args:
        axis: ``(points,)``, in any order and spacing. ``None`` means evenly spaced.
        order: The polynomial's degree.
        tol: Stop when the residual's standard deviation changes by less than this share.
        max_rounds: Stop here at the latest. 0 gives the plain least-squares fit.
    """

    def __init__(self, axis: Any = None, order: int = 5, tol: float = 0.05, max_rounds: int = 250) -> None:
        self.axis, self.order, self.tol, self.max_rounds = axis, order, tol, max_rounds

    def _basis(self, axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not isinstance(self.order, Integral) or not 0 <= self.order < axis.size:
            raise InputError(f"The order, {self.order}, must be a whole number below the {axis.size} points.")
        unit = np.interp(axis, [axis.min(), axis.max()], [-1, 1])
        return np.linalg.qr(np.polynomial.legendre.legvander(unit, self.order)).Q, np.zeros(self.order + 1)


class MorletBaseline(_Baseline):
    """Remove a background made of wide Morlet wavelets, by I-ModPoly's iteration.

    This is our reconstruction: Romanishkin et al. name the wavelets but not how they were fitted.

    Args:
        axis: ``(points,)``, in any order and spacing. ``None`` means evenly spaced.
        period: The shortest wavelet period, in the axis's unit. Keep it far wider than a band.
        ridge: The penalty on the wavelets' amplitudes, which steadies the fit across left-out peaks.
        tol: As in :class:`PolynomialBaseline`.
        max_rounds: As in :class:`PolynomialBaseline`.
    """

    def __init__(
        self,
        axis: Any = None,
        period: float = 1500,
        ridge: float = 1e-3,
        tol: float = 0.05,
        max_rounds: int = 250,
    ) -> None:
        self.axis, self.period, self.ridge, self.tol, self.max_rounds = axis, period, ridge, tol, max_rounds

    def wavelets(self, axis: np.ndarray) -> np.ndarray:
        """The wavelets as columns: cosine and sine pairs at three scales, with centres a scale apart."""
        if not self.period > np.ptp(axis) / 50:
            raise InputError(
                f"The period, {self.period}, must be over a fiftieth of the axis, or it fits the bands."
            )
        columns = []
        for scale in 5 * self.period / (2 * np.pi) * np.array([1, 2, 4]):
            centres = np.linspace(axis.min(), axis.max(), int(np.ceil(np.ptp(axis) / scale)) + 1)
            u = (axis[:, None] - centres) / scale
            columns += [np.exp(-(u**2) / 2) * wave(5 * u) for wave in (np.cos, np.sin)]
        return np.hstack(columns)

    def _basis(self, axis: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        # Wavelets average to almost zero, so an unpenalised line carries the level and the slope.
        line = np.linalg.qr(np.vander(axis - axis.mean(), 2)).Q
        waves = self.wavelets(axis)
        shapes, sizes, _ = np.linalg.svd(waves - line @ (line.T @ waves), full_matrices=False)
        useful = sizes**2 > 1e-3 * self.ridge * axis.size + 1e-12
        penalty = self.ridge * axis.size / sizes[useful] ** 2
        return np.hstack([line, shapes[:, useful]]), np.concatenate([np.zeros(line.shape[1]), penalty])
