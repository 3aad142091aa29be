"""Axis limits that stay fixed while the data fit, and expand when they do not."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

type Limits = tuple[float, float]

# Both are fractions of the span of the initial limits. Expanding in steps keeps the ticks
# unchanged between similar plots, so a panel can reuse its cached background.
EXPANSION_STEP = 0.25
MINIMUM_MARGIN = 0.03


def expand_limits(ax: Axes, xlim: Limits | None = None, ylim: Limits | None = None) -> None:
    """Set the limits of ``ax`` to ``xlim`` and ``ylim``, expanded to contain the data plotted so far.

    An axis whose argument is ``None`` is left unchanged.
    """
    if xlim is not None:
        ax.set_xlim(compute_expanded_limits(ax.xaxis, ax.set_xlim(xlim)))
    if ylim is not None:
        ax.set_ylim(compute_expanded_limits(ax.yaxis, ax.set_ylim(ylim)))


def compute_expanded_limits(axis: Axis, limits: Limits) -> Limits:
    """Return ``limits``, in the same direction, expanded to contain the data interval of ``axis``."""
    data_interval = axis.get_data_interval()
    if not np.isfinite(data_interval).all():  # no data
        return limits
    # Work in scale coordinates, so that a logarithmic axis expands by a factor.
    scale = axis.get_transform()
    scaled_limits = np.sort(scale.transform(np.array(limits, dtype=float)))
    scaled_data = scale.transform(np.array(axis.limit_range_for_scale(*np.sort(data_interval))))
    span = np.ptp(scaled_limits)
    direction = np.array([-1, 1])
    overflow = direction * (scaled_data - scaled_limits) / span
    overflows = overflow > 1e-9
    expansion = EXPANSION_STEP * np.ceil((overflow + MINIMUM_MARGIN) / EXPANSION_STEP)
    expanded = scale.inverted().transform(scaled_limits + direction * span * expansion)
    low, high = np.where(overflows, expanded, np.sort(limits))
    return (low, high) if limits[0] < limits[1] else (high, low)
