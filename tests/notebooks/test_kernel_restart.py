"""What a student sees in JupyterLab when a panel has lost its kernel."""

import re

import pytest
from playwright.sync_api import expect

from oncospectra.notebook.fallback import RESTARTED_HINT, STATIC_HINT, WAITING_HINT
from tests import browser
from tests.notebook_runner import notebook_path

pytestmark = pytest.mark.skipif(not browser.CHROMIUM, reason="no Chromium on PATH or in ONCOSPECTRA_CHROMIUM")

EITHER_HINT = re.compile(f"{re.escape(RESTARTED_HINT)}|{re.escape(WAITING_HINT)}")
SAVE_COPY = """async () => {
    const contents = window.jupyterapp.serviceManager.contents;
    const file = await contents.get(window.jupyterapp.shell.currentWidget.context.path);
    file.content.cells.forEach(cell => { delete cell.metadata.trusted });
    file.content.metadata.copied = true;
    await contents.save('copy.ipynb', file);
}"""


def restart_kernel(page):
    page.evaluate(f"async () => {{ await {browser.SESSION}.restartKernel() }}")
    browser.wait_for_idle_kernel(page)


def shut_down_kernel(page):
    page.evaluate(f"async () => {{ await {browser.SESSION}.shutdown() }}")


def crash_kernel(page):
    page.evaluate(f"() => {{ {browser.KERNEL}.requestExecute({{code: 'import os; os._exit(1)'}}) }}")
    page.get_by_role("dialog").get_by_role("button", name="Ok").click()


def find_visible_text(locator, text):
    return locator.get_by_text(text).filter(visible=True)


def check_static_output(page):
    notebook = page.locator(".jp-Notebook:visible")
    panel_cell = notebook.locator(".jp-CodeCell", has_text="onco.Panel(")
    expect(find_visible_text(panel_cell, STATIC_HINT)).to_have_count(1)
    image = panel_cell.locator("img:visible")
    expect(image).to_have_count(1)
    assert image.evaluate("e => e.naturalWidth") > 800
    upload_cell = notebook.locator(".jp-CodeCell", has_text="upload.button()")
    expect(find_visible_text(upload_cell, STATIC_HINT)).to_have_count(1)
    expect(find_visible_text(notebook, "Error displaying widget")).to_have_count(0)
    expect(find_visible_text(notebook, "Loading widget")).to_have_count(0)


def check_live_output(page):
    expect(page.locator(".onco-panel img:visible")).to_have_count(1)
    expect(page.get_by_role("button", name="Upload (0)")).to_be_visible()
    expect(page.locator(".jp-CodeCell", has_text="onco.Panel(").locator("img:visible")).to_have_count(1)
    expect(find_visible_text(page, STATIC_HINT)).to_have_count(0)
    expect(page.locator(".onco-hint:visible")).to_have_count(0)


def test_reopened_notebook_shows_the_static_image_until_it_is_run():
    with browser.after_run_all(notebook_path("06")) as page:
        check_live_output(page)
        browser.command(page, "docmanager:save")
        restart_kernel(page)
        page.reload()
        expect(page.get_by_text("model not found")).to_have_count(2)  # in the DOM, where it must be hidden
        check_static_output(page)

        page.evaluate(SAVE_COPY)  # unsigned, like a notebook from another computer
        browser.wait_for_idle_kernel(page)
        browser.command(page, "notebook:run-all-cells")
        check_live_output(page)

        browser.command(page, "docmanager:open", path="copy.ipynb")
        check_static_output(page)
        assert page.locator(".jp-Notebook:visible .jp-RenderedHTML.jp-mod-trusted").count() == 0


@pytest.mark.parametrize(
    ("stop_kernel", "expected_hint"),
    [(restart_kernel, RESTARTED_HINT), (shut_down_kernel, WAITING_HINT), (crash_kernel, EITHER_HINT)],
    ids=["restart", "shutdown", "crash"],
)
def test_slider_without_a_kernel_shows_an_explanation(stop_kernel, expected_hint):
    with browser.after_run_all(notebook_path("00")) as page:
        panel = page.locator(".onco-panel")
        slider = panel.locator(".noUi-target")
        hint = panel.locator(".onco-hint:visible")
        initial_image = browser.wait_for(lambda: browser.shown(panel), 60, "the first image")
        browser.select_option(page, panel, slider, 20)
        last_image = browser.wait_for_change(panel, initial_image)
        expect(panel.locator(".onco-pending .widget-html-content")).to_be_empty()
        expect(hint).to_be_hidden()

        stop_kernel(page)
        browser.select_option(page, panel, slider, 0)
        expect(hint).to_have_text(expected_hint)
        assert browser.shown(panel) == last_image


def test_waiting_hint_disappears_when_a_busy_kernel_responds(tmp_path):
    stop_file = tmp_path / "stop"
    code = f"import os, time\nwhile not os.path.exists({str(stop_file)!r}): time.sleep(0.1)"
    with browser.after_run_all(notebook_path("00")) as page:
        panel = page.locator(".onco-panel")
        hint = panel.locator(".onco-hint:visible")
        initial_image = browser.wait_for(lambda: browser.shown(panel), 60, "the first image")
        page.evaluate(f"code => {{ {browser.KERNEL}.requestExecute({{code}}) }}", code)
        browser.select_option(page, panel, panel.locator(".noUi-target"), 20)
        expect(hint).to_have_text(WAITING_HINT)
        stop_file.touch()
        browser.wait_for_change(panel, initial_image)
        expect(hint).to_be_hidden()
