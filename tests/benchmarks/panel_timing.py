"""Runs inside a notebook's kernel, after Run All, and prints the timings as JSON."""

import io
import json
import re
import time
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
import psutil

from oncospectra import plots
from tests.benchmarks import waits
from tests.panel_checks import find_cached_stages, find_panels

MOVES = 8


def forget(panel):
    panel.picture.cache_clear()
    for stage in find_cached_stages(panel):
        if stage.__wrapped__.__globals__ is panel.draw.__globals__:
            stage.cache_clear()


def moves(panel, control):
    """Seconds for each of a spread of moves, on settings that nothing has cached."""
    start, times = control.index, []
    forget(panel)
    panel.update()
    others = [index for index in range(len(control.options)) if index != start]
    for index in others[:: -(-len(others) // MOVES) or 1]:
        began = time.perf_counter()
        control.index = index
        if not panel.message:  # a refusal is quick, and would flatter the figure
            times.append(time.perf_counter() - began)
    control.index = start
    return times


def as_interact(panel):
    """Seconds to do what ``interact`` would: the same code with no caches, a new figure, and the inline PNG."""
    forget(panel)
    began = time.perf_counter()
    axes = plots.axes(panel.layout, panel.size)
    panel.draw(axes, **{name: control.value for name, control in panel.controls.items()})
    figure = plt.gcf()
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    seconds = time.perf_counter() - began
    plt.close(figure)
    pairs = [
        pair for a, b in zip(figure.axes, panel._renderer.axes) for pair in zip(a.lines, b.lines, strict=True)
    ]
    return seconds, all(np.allclose(a.get_xydata(), b.get_xydata(), equal_nan=True) for a, b in pairs)


def peak_memory():
    """The summed peaks, in bytes, of this process and its workers. Only Linux keeps them."""
    statuses = (Path(f"/proc/{p.pid}/status") for p in [psutil.Process(), *psutil.Process().children()])
    peaks = (re.findall(r"VmHWM:\s*(\d+)", s.read_text(encoding="utf-8")) for s in statuses if s.exists())
    return 1024 * sum(int(peak) for found in peaks for peak in found)


def report(namespace, began):
    result = {"seconds": time.time() - began, "peak": peak_memory(), "controls": [], "interact": []}
    result["wait"] = max(waits.unmarked)
    for name, panel in find_panels(namespace).items():
        result["controls"] += [(name, c.description, moves(panel, c)) for c in panel.controls.values()]
    if panel := namespace.get("three_sliders"):
        for split in panel.controls["split"].options:
            panel.controls["split"].value = split[1]
            ours = [t for name in ("width", "threshold", "pcs") for t in moves(panel, panel.controls[name])]
            forget(panel)
            panel.update()
            peer, same = zip(*(as_interact(panel) for _ in range(5)))
            result["interact"].append((split[0], ours, float(np.median(peer)), all(same)))
    print(json.dumps(result))
