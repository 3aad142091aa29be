"""Each Run All, and each control of each panel, on the default data."""

import json
import time

import numpy as np

from tests import browser
from tests.benchmarks.timing import Row
from tests.notebook_runner import notebook_path, printed, run_notebook
from tools.run_notebooks import NOTEBOOKS

RUN_ALL_GOALS = {"04": 90, "05": 180}


def spread(times):
    return f"95th percentile {np.percentile(times, 95) * 1000:.0f} ms"


def measure(path, data_cell=None):
    then = f"from tests.benchmarks.panel_timing import report\nreport(globals(), {time.time()})"
    notebook = run_notebook(path, data_cell, then, first="from tests.benchmarks import waits\nwaits.watch()")
    return json.loads(printed(notebook.cells[-1]).splitlines()[-1])


def run_all_row(path, size, result, goal=None):
    peak = f"peak {result['peak'] / 1e9:.2f} GB; " if result["peak"] else ""
    note = f"{peak}longest wait with no bar {result['wait']:.1f} s"
    return Row(f"Run All, {path.name[:2]}", size, result["seconds"], goal_seconds=goal, note=note)


def in_chromium():
    times = []
    with browser.after_run_all(notebook_path("01")) as page:
        panel = page.locator(".onco-panel").first
        panel.scroll_into_view_if_needed()
        panel.evaluate("""panel => {
            document.addEventListener('mouseup', () => { window.released = performance.now() }, true);
            panel.querySelector('img').addEventListener('load', () => { window.took = performance.now() - released });
        }""")
        for slider in panel.locator(".noUi-target").all():
            for share in (0.0, 0.35, 0.45, 0.55):
                page.evaluate("window.took = 0")
                browser.drag(page, slider, share)
                page.mouse.up()
                times.append(page.wait_for_function("window.took", polling=200).json_value() / 1000)
    return Row(
        "Three sliders, release to picture",
        "01, in Chromium",
        np.median(times),
        goal_seconds=0.2,
        note=spread(times),
    )


def rows():
    for path in NOTEBOOKS:
        number, result = path.name[:2], measure(path)
        yield run_all_row(path, "default", result, RUN_ALL_GOALS.get(number, 30))
        for panel, control, times in result["controls"]:
            if times:
                yield Row(
                    control, f"{number}, `{panel}`", np.median(times), goal_seconds=0.2, note=spread(times)
                )
        for split, times, peer, same in result["interact"]:
            yield Row(
                "Three sliders",
                f"{number}, split: {split}",
                np.median(times),
                "`interact`",
                peer,
                4,
                0.2,
                same,
                spread(times),
            )
    if browser.CHROMIUM:
        yield in_chromium()
