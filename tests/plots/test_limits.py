import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.figure import Figure

from oncospectra.plots import expand_limits


def compute_ylim(values, ylim, scale="linear"):
    ax = Figure().add_subplot(yscale=scale)
    ax.plot(values)
    expand_limits(ax, ylim=ylim)
    assert ax.get_autoscalex_on()
    return ax.get_ylim()


@pytest.mark.parametrize(
    ("values", "ylim", "expected"),
    [
        ([0, 4], (0, 4), (0, 4)),
        ([], (0, 4), (0, 4)),
        ([np.nan, 1], (0, 4), (0, 4)),
        ([1, 4.5], (0, 4), (0, 5)),
        ([1, 5], (0, 4), (0, 6)),
        ([-1.5, 2], (0, 4), (-2, 4)),
        ([1, 4.5], (4, 0), (5, 0)),
    ],
)
def test_limits_expand_in_quarters_of_their_span(values, ylim, expected):
    assert compute_ylim(values, ylim) == pytest.approx(expected)


def test_logarithmic_limits_expand_by_a_factor_and_ignore_zero():
    assert compute_ylim([0, 10, 3e4], (1, 1e4), "log") == pytest.approx((1, 1e5))


@given(st.lists(st.floats(-1e6, 1e6), min_size=1), st.floats(-100, 100), st.floats(0.01, 100))
def test_expanded_limits_contain_the_data_and_the_initial_limits(values, start, span):
    low, high = compute_ylim(values, (start, start + span))
    required = [*values, start, start + span]
    assert low - 1e-6 <= min(required)
    assert max(required) <= high + 1e-6
    assert high - low <= np.ptp(required) + 0.6 * span
