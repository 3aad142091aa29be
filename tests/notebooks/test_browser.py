"""Every panel of every notebook, as a reader meets it in JupyterLab."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from oncospectra.notebook.fallback import STATIC_HINT
from tests import browser
from tests.notebook_runner import ROOT
from tools.run_notebooks import METADATA, NOTEBOOKS, read

pytestmark = pytest.mark.skipif(not browser.CHROMIUM, reason="no Chromium on PATH or in ONCOSPECTRA_CHROMIUM")

# Values that take the data far outside the first image's limits: each control's option index and readout.
EXTREME_VALUES = {
    "01": ("three_sliders", {"Savitzky-Golay width": (28, "61"), "F-test threshold": (11, "50")}),
    "04": ("link_panel", {"B0 error, SD (ppm)": (6, "0.3"), "B0 correction": (1, "off")}),
}
ERROR_PANEL = """
import oncospectra as onco

def draw_default_only(ax, scale):
    if scale != 1:
        raise onco.InputError(f"scale must be 1, got {scale}.")
    ax.plot([0, 1])

onco.Panel(draw_default_only, scale=onco.Slider("Scale", [0, 1, 2], 1))
"""


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name[:2])
def test_every_panel_draws_responds_resets_and_is_readable(path, tmp_path):
    expected = sum(cell.source.count("onco.Panel(") for cell in read(path).cells if cell.cell_type == "code")
    with browser.after_run_all(path) as page:
        assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
        browser.wait_for(lambda: page.locator(".onco-panel img").count() == expected, 60, "every panel")
        panels, pictures = page.locator(".onco-panel").all(), page.locator(".jp-OutputArea img").count()
        if path.name[:2] in EXTREME_VALUES:
            check_extreme_values_are_not_clipped(page, *EXTREME_VALUES[path.name[:2]])
        expect(page.get_by_text(STATIC_HINT).filter(visible=True)).to_have_count(0)
        for panel in panels:
            try_controls(page, panel)
        assert page.locator(".jp-OutputArea img").count() == pictures, "a second figure appeared"
        for theme in ("Light", "Dark"):
            browser.command(page, "apputils:change-theme", theme=f"JupyterLab {theme}")
            page.wait_for_selector(f"body[data-jp-theme-name='JupyterLab {theme}']", state="attached")
            page.wait_for_selector("#jupyterlab-splash", state="detached")
            for number, panel in enumerate(panels):
                panel.screenshot(path=tmp_path / f"{path.name[:2]}-{number}-{theme}.png")
                check_readable(page, panel)


def test_control_check_fails_a_panel_that_only_shows_error_messages(tmp_path):
    path = tmp_path / "errors.ipynb"
    nbformat.write(new_notebook(cells=[new_code_cell(ERROR_PANEL)], metadata=METADATA), path)
    with browser.after_run_all(path) as page, pytest.raises(AssertionError, match="never draws a new image"):
        try_controls(page, page.locator(".onco-panel"))


def try_controls(page, panel):
    panel.scroll_into_view_if_needed()
    initial_image = browser.wait_for(lambda: browser.shown(panel), 60, "the first image")
    assert isinstance(initial_image, int), initial_image
    for control in panel.locator(".noUi-target, select").all():
        default_index = browser.get_selected_index(control)
        other_indices = set(range(browser.get_option_count(control))) - {default_index}
        # An extreme option may give an error message, so try the options from the farthest inwards.
        for index in sorted(other_indices, key=lambda index: -abs(index - default_index)):
            browser.select_option(page, panel, control, index)
            result = browser.wait_for_change(panel, initial_image)
            panel.get_by_role("button", name="Reset").click()
            browser.wait_for(lambda: browser.shown(panel) == initial_image, 60, "the reset")
            if isinstance(result, int):
                break
        else:
            raise AssertionError(f"a control never draws a new image; its last message was: {result}")
    assert panel.locator("img").count() == 1


def check_extreme_values_are_not_clipped(page, panel_name, options_by_label):
    controls = page.locator(".widget-inline-hbox")
    first_label = page.get_by_text(next(iter(options_by_label)), exact=True)
    panel = page.locator(".onco-panel").filter(has=first_label)
    for label, (index, expected_text) in options_by_label.items():
        widget = panel.locator(controls).filter(has=page.get_by_text(label, exact=True))
        before = browser.shown(panel)
        browser.select_option(page, panel, widget.locator(".noUi-target, select"), index)
        assert isinstance(browser.wait_for_change(panel, before), int)
        assert widget.locator(".widget-readout, option:checked").inner_text() == expected_text
    # The last image is new, not cached, so the kernel's figure is the one that the browser shows.
    code = "from tests.panel_checks import find_clipped_artists\n"
    code += f"assert not (clipped := find_clipped_artists({panel_name}._renderer.figure)), clipped"
    browser.execute_in_kernel(page, f"import sys; sys.path.append({str(ROOT)!r})\n{code}")
    extreme_image = browser.shown(panel)
    panel.get_by_role("button", name="Reset").click()
    browser.wait_for_change(panel, extreme_image)


def check_readable(page, panel):
    image = panel.locator("img")
    box = image.bounding_box()
    assert box["x"] + box["width"] <= page.viewport_size["width"]
    assert box["width"] >= 0.8 * image.evaluate("e => e.naturalWidth")
    paper = luminance(page.locator(".jp-Notebook").evaluate("e => getComputedStyle(e).backgroundColor"))
    for text in panel.locator(".widget-label:visible, .widget-readout").all():
        assert text.evaluate("e => e.scrollWidth <= e.clientWidth"), f"{text.inner_text()} is cut short"
        dark, light = sorted([paper, luminance(text.evaluate("e => getComputedStyle(e).color"))])
        assert (light + 0.05) / (dark + 0.05) >= 4.5


def luminance(colour):
    red, green, blue = (float(part) / 255 for part in re.findall(r"[\d.]+", colour)[:3])
    return 0.2126 * red**2.2 + 0.7152 * green**2.2 + 0.0722 * blue**2.2
