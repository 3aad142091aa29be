import functools
import io

import numpy as np
import PIL.Image
import pytest

import oncospectra as onco
from oncospectra import plots
from tests.panel_checks import drive_panel, find_clipped_artists

CELL = """
from functools import lru_cache
data, calls = [0, 1, 4], []

@lru_cache(8)
def stage(power):
    calls.append(power)
    return [value**power for value in data]

def draw(ax, power, colour):
    if power == 3:
        raise onco.InputError("<b>Three</b> cannot work.")
    ax.plot(stage(power), color=colour)
    ax.set_title(f"Power {power}")

panel = onco.Panel(draw, power=onco.Slider("Power", range(5), 1), colour=onco.Choice("Colour", ["red", "blue"]))
"""


@pytest.fixture
def notebook():
    exec(CELL, namespace := {"onco": onco})
    return namespace


def pixels(png):
    return np.asarray(PIL.Image.open(io.BytesIO(png)).convert("RGB"), dtype=int)


def test_later_cells_cannot_change_a_panel_and_stages_are_cached(notebook):
    panel = notebook["panel"]
    notebook.update(data=None, stage=None)
    panel.controls["power"].value = 2
    panel.controls["colour"].value = "blue"
    [ax] = panel._renderer.axes
    assert [line.get_ydata().tolist() for line in ax.lines] == [[0, 1, 16]]
    assert notebook["calls"] == [1, 2]


@pytest.mark.parametrize("power", [0, 2], ids=["same limits", "expanded limits"])
def test_a_quick_redraw_looks_like_a_full_one(notebook, power):
    panel = notebook["panel"]
    panel.controls["power"].value = power
    panel._renderer.figure.savefig(full := io.BytesIO(), dpi=plots.DPI)
    assert np.mean(np.abs(pixels(panel.image.value) - pixels(full.getvalue())) > 30) < 1e-4


def test_a_setting_that_cannot_work_is_a_sentence_until_reset(notebook):
    panel = notebook["panel"]
    start = bytes(panel.image.value)
    panel.controls["power"].value = 3
    assert "&lt;b&gt;Three" in panel._status.value
    assert panel.image.layout.visibility == "hidden"
    panel.reset()
    assert (panel.message, bytes(panel.image.value), panel.image.layout.visibility) == ("", start, "visible")


def test_labels_that_look_like_formulas_stay_text():
    spectra = onco.Spectra([1, 2], [[1, 2], [2, 1]], {"label": [r"$\oops$", "_hidden"]}, name="$^$")
    panel = onco.Panel(lambda ax: plots.mean_spectra(ax, spectra, spectra.source))
    assert len(panel._renderer.axes[0].get_legend().get_texts()) == 2


def create_scale_panel(draw):
    return onco.Panel(draw, scale=onco.Slider("Scale", [0.5, 1, 30], 1))


PLOT_FUNCTIONS = {
    "line": lambda ax, scale: ax.plot([-scale, scale], [-scale, scale]),
    "scatter": lambda ax, scale: ax.scatter([-scale, scale], [-scale, scale]),
    "bar": lambda ax, scale: ax.bar([0, scale], [1, scale]),
    "threshold": lambda ax, scale: (ax.plot([0, 2]), ax.axhline(scale)),
    "band": lambda ax, scale: ax.fill_between([0, scale], -scale, scale),
    "logarithmic": lambda ax, scale: ax.semilogy([10.0**-scale, 10.0**scale]),
    "image": lambda ax, scale: ax.imshow(np.eye(int(2 * scale))),
}


@pytest.mark.parametrize("plot_function", PLOT_FUNCTIONS.values(), ids=PLOT_FUNCTIONS)
def test_limits_expand_only_while_the_data_exceed_them(plot_function):
    panel = create_scale_panel(plot_function)
    [ax] = panel._renderer.axes
    initial_limits = ax.axis()
    panel.controls["scale"].value = 30
    assert not find_clipped_artists(ax.figure)
    assert ax.axis() != initial_limits
    panel.controls["scale"].value = 0.5
    assert ax.axis() == initial_limits


def test_limits_set_by_the_draw_function_are_kept():
    def draw_zoomed(ax, scale):
        ax.plot([0, 10], [0, scale])
        ax.set_xlim(2, 3)

    panel = create_scale_panel(draw_zoomed)
    panel.controls["scale"].value = 30
    [ax] = panel._renderer.axes
    assert ax.get_xlim() == (2, 3)
    assert ax.get_ylim()[1] > 30


@pytest.mark.parametrize(
    ("set_view", "scale", "expected_ylim"),
    [
        (lambda ax, scale: ax.set_ylim(bottom=0.6), 0.5, (0.6, 1.05)),
        (lambda ax, scale: ax.set_ylim(bottom=0), 30, (0, 30.1875)),
        (lambda ax, scale: ax.autoscale(), 0.5, (-0.025, 0.525)),
        (lambda ax, scale: ax.invert_yaxis(), 0.5, (1.05, -0.05)),
        (lambda ax, scale: ax.yaxis.set_inverted(scale < 1), 0.5, (1.05, -0.05)),
        (lambda ax, scale: scale < 1 and ax.set_yticks([0, 3]), 0.5, (-0.05, 3)),
    ],
    ids=["one limit", "one limit and overflow", "autoscale", "invert", "set_inverted", "ticks"],
)
def test_draw_function_may_set_part_of_the_view(set_view, scale, expected_ylim):
    def draw_line(ax, scale):
        ax.plot([0, scale])
        set_view(ax, scale)

    panel = create_scale_panel(draw_line)
    panel.controls["scale"].value = scale
    assert panel._renderer.axes[0].get_ylim() == pytest.approx(expected_ylim)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("default", ["linear", "log"])
def test_a_control_may_switch_the_axis_scale(default):
    def draw_line(ax, yscale):
        ax.plot([0.001, 1000])
        ax.set_yscale(yscale)

    drive_panel("panel", onco.Panel(draw_line, yscale=onco.Choice("Scale", ["linear", "log"], default)))


def test_a_decorator_around_a_cached_function_is_not_discarded(notebook):
    cached_stage = notebook["stage"]
    notebook["stage"] = functools.wraps(cached_stage)(lambda power: [-value for value in cached_stage(power)])
    panel = onco.Panel(
        notebook["draw"], power=onco.Choice("Power", [1]), colour=onco.Choice("Colour", ["red"])
    )
    assert panel._renderer.axes[0].lines[0].get_ydata().tolist() == [0, -1, -4]


def test_driver_accepts_an_error_message_at_an_extreme():
    drawn_scales = set()

    def draw_small_scales(ax, scale):
        if scale > 1:
            raise onco.InputError("scale must be at most 1.")
        drawn_scales.add(scale)
        ax.plot([0, scale])

    drive_panel("panel", create_scale_panel(draw_small_scales))
    assert drawn_scales == {0.5, 1}


def test_driver_fails_a_panel_that_only_shows_error_messages():
    def draw_default_only(ax, scale):
        if scale != 1:
            raise onco.InputError(f"scale must be 1, got {scale}.")
        ax.plot([0, 1])

    with pytest.raises(AssertionError, match="scale never draws a new image"):
        drive_panel("panel", create_scale_panel(draw_default_only))


@pytest.mark.parametrize("plot_function", PLOT_FUNCTIONS.values(), ids=PLOT_FUNCTIONS)
def test_driver_fails_a_panel_that_clips_its_data(plot_function):
    def draw_with_fixed_limits(ax, scale):
        plot_function(ax, scale)
        ax.set(xlim=(-2, 2), ylim=(0.01, 20) if ax.get_yscale() == "log" else (-3, 3))

    with pytest.raises(AssertionError, match=r"clips .* at {'scale': 30}"):
        drive_panel("panel", create_scale_panel(draw_with_fixed_limits))
