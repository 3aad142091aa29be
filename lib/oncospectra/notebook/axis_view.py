"""Keep the limits of a panel's axis fixed between redraws, unless the data or the draw function change them."""

from typing import Literal

import numpy as np
from matplotlib.axes import Axes

from ..plots.limits import compute_expanded_limits


class AxisView:
    """The scale and limits of one axis of ``ax``, recorded after the first call of the draw function."""

    def __init__(self, ax: Axes, name: Literal["x", "y"]) -> None:
        self._ax = ax
        self._name = name
        self._axis = ax.xaxis if name == "x" else ax.yaxis
        self._set_limits = ax.set_xlim if name == "x" else ax.set_ylim
        self._get_limits = ax.get_xlim if name == "x" else ax.get_ylim
        self._scale = self._axis.get_scale()
        low, high = sorted(self._get_limits())
        # Sentinels differ from the initial limits in the last bit. A sentinel that is still in place
        # after a draw call identifies a limit that the call did not set.
        self._limits_by_sentinel = {np.nextafter(low, -np.inf): low, np.nextafter(high, np.inf): high}
        # Only an image's direction is kept: `ax.invert_yaxis()` toggles, so it must start from ascending limits.
        self._is_descending = False
        if ax.images:
            left, right, bottom, top = ax.images[-1].get_extent()
            self._is_descending = left > right if name == "x" else bottom > top

    def reset_limits(self) -> None:
        """Restore the initial view and disable autoscaling. Call this before the draw function."""
        if self._axis.get_scale() != self._scale:
            self._ax.set(**{f"{self._name}scale": self._scale})
        self._set_limits(*sorted(self._limits_by_sentinel, reverse=self._is_descending))

    def expand_unset_limits(self) -> None:
        """Expand each limit that the draw function did not set, so that the axis contains the data."""
        limits = self._get_limits()
        is_unset = [limit in self._limits_by_sentinel for limit in limits]
        if all(is_unset) and self._axis.get_scale() != self._scale:
            self._ax.autoscale(axis=self._name)
        elif any(is_unset):
            start, end = (self._limits_by_sentinel.get(limit, limit) for limit in limits)
            expanded_limits = compute_expanded_limits(self._axis, (start, end))
            self._set_limits(*np.where(is_unset, expanded_limits, limits))
