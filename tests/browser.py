"""JupyterLab in a real Chromium, for the browser tests and the benchmark."""

import contextlib
import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import requests
from playwright.sync_api import expect, sync_playwright

expect.set_options(timeout=60_000)

CHROMIUM = (
    os.environ.get("ONCOSPECTRA_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
)
SETTINGS = {
    "notebook-extension/tracker": {"windowingMode": "none"},  # keep every cell in the page
    "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
}
SESSION = "window.jupyterapp?.shell.currentWidget?.sessionContext"
KERNEL = f"{SESSION}?.session?.kernel"
# What a panel shows: its sentence, or a checksum of its picture. Null while it works.
SHOWN = """async panel => {
    const sentence = panel.querySelector('.onco-status').innerText.trim();
    if (sentence) return /^Working|%\\|/.test(sentence) ? null : sentence;
    const image = panel.querySelector('img');
    if (!image.complete || !image.naturalWidth) return null;
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext('2d');
    canvas.drawImage(image, 0, 0);
    const pixels = canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight).data;
    return new Uint32Array(await crypto.subtle.digest('SHA-1', pixels))[0];
}"""


def wait_for(condition, seconds, what):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return result


@contextlib.contextmanager
def jupyter_lab(notebook):
    """Serve a copy of one notebook on the loopback address, with private settings. Yields its URL."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        home, token = Path(name), secrets.token_hex()
        shutil.copy(notebook, home)
        for plugin, values in SETTINGS.items():
            file = home / "settings" / "@jupyterlab" / f"{plugin}.jupyterlab-settings"
            file.parent.mkdir(parents=True)
            file.write_text(json.dumps(values), encoding="utf-8")
        folders = {
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "spaces",
            "JUPYTER_RUNTIME_DIR": "run",
            "JUPYTER_DATA_DIR": "data",  # holds the signatures of trusted notebooks
        }
        environment = {
            **os.environ,
            "JUPYTER_TOKEN": token,
            **{key: str(home / f) for key, f in folders.items()},
        }
        options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
        options += ["--LabApp.extension_manager=readonly"]  # the default one asks PyPI
        command = [sys.executable, "-m", "jupyterlab", *options]
        with subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL) as server:
            try:
                info = wait_for(
                    lambda: [f for f in home.glob("run/jpserver-*.json") if f.stat().st_size], 60, "Jupyter"
                )
                url = json.loads(info[0].read_text(encoding="utf-8"))["url"]
                wait_for(lambda: _answers(url), 60, "Jupyter to answer")
                yield f"{url}lab/tree/{notebook.name}?token={token}"
            finally:
                server.terminate()


def _answers(url):
    with contextlib.suppress(requests.ConnectionError):
        return requests.get(f"{url}api", timeout=10).ok


@contextlib.contextmanager
def chromium_page():
    """A page of a small laptop's size."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )
        yield browser.new_page(viewport={"width": 1366, "height": 900})
        browser.close()


@contextlib.contextmanager
def after_run_all(notebook):
    """The notebook's page in JupyterLab, once Run All has finished."""
    with jupyter_lab(notebook) as url, chromium_page() as page:
        page.goto(url)
        wait_for_idle_kernel(page)
        command(page, "notebook:run-all-cells")
        yield page


def wait_for_idle_kernel(page):
    page.wait_for_function(f"{KERNEL}?.status === 'idle'", timeout=120_000)


def execute_in_kernel(page, code):
    """Run ``code`` in the notebook's kernel, and fail if it raises."""
    reply = page.evaluate(f"async code => (await {KERNEL}.requestExecute({{code}}).done).content", code)
    assert reply["status"] == "ok", reply.get("evalue")


def command(page, name, **arguments):
    page.evaluate(
        "async ([name, args]) => { await window.jupyterapp.commands.execute(name, args) }", [name, arguments]
    )


def shown(panel):
    return panel.evaluate(SHOWN)


def wait_for_change(panel, before):
    return wait_for(lambda: (now := shown(panel)) != before and now, 60, "the panel to change")


def drag(page, slider, share):
    """Drag a slider's handle to a share of its length, and leave the button down."""
    handle = slider.locator(".noUi-handle")
    handle.hover()
    box = slider.bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + share * box["width"], box["y"] + box["height"] / 2, steps=3)


def get_option_count(control):
    if control.evaluate("e => e.tagName") == "SELECT":
        return control.locator("option").count()
    return round(float(control.locator(".noUi-handle").get_attribute("aria-valuemax"))) + 1


def get_selected_index(control):
    if control.evaluate("e => e.tagName") == "SELECT":
        return control.evaluate("e => e.selectedIndex")
    return round(float(control.locator(".noUi-handle").get_attribute("aria-valuenow")))


def select_option(page, panel, control, index):
    """Select option ``index`` of a drop-down list or slider, and check that a slider waits for its release."""
    if control.evaluate("e => e.tagName") == "SELECT":
        control.select_option(index=index)
        return
    before = shown(panel)
    drag(page, control, index / (get_option_count(control) - 1))
    page.wait_for_timeout(200)
    assert shown(panel) == before, "the panel redrew before the slider was released"
    page.mouse.up()
