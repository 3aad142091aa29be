"""The notebooks with only their data cell changed: a measured set, and a cohort ten times as large."""

import numpy as np

import oncospectra as onco
from tests.benchmarks.bench_notebooks import measure, run_all_row
from tests.benchmarks.timing import Row
from tests.notebook_runner import notebook_path

COLON = 'cohort = onco.Cohort(onco.load("mouse_colon"))'
OWN = "from oncospectra.simulate.raman import glioblastoma\noptions, raw = {}, "
# (notebook, a public set's name or a description, the data cell)
CASES = [
    ("01", "mouse_colon", COLON),
    ("01", "80 patients", "cohort = glioblastoma(3, patients=80)"),
    ("02", "mouse_colon", COLON),
    ("02", "480 patients", "cohort = nasopharynx(3, patients=480)"),
    ("03", "mouse_colon", COLON),
    ("03", "1,160 cells", "cohort = thyroid(3, cells=1160)"),
    ("04", "320 patients, 780 scans", "scans = phantom.cohort(320, 780, seed=3)"),
    ("05", "bladder_maldi", 'raw, truth, BINS = onco.load("bladder_maldi"), None, 2820'),
    ("05", "nine times the pixels", "raw, truth = microarray(3, diameter=19)\nBINS = 2820"),
    ("06", "mouse_colon", OWN + 'onco.load("mouse_colon")'),
    ("06", "500 spectra", OWN + "glioblastoma(3, patients=80).spectra"),
]


def rows():
    for number, size, data_cell in CASES:
        if "onco.load" in data_cell and onco.load_or_explain(size) is None:
            continue
        result = measure(path := notebook_path(number), data_cell)
        yield run_all_row(path, size, result)
        medians = {control: np.median(times) for _, control, times in result["controls"] if times}
        slowest, worst = (
            max(medians, key=medians.get),
            max(t for *_, times in result["controls"] for t in times),
        )
        note = f"slowest: {slowest}, {medians[slowest] * 1000:.0f} ms; longest single move {worst:.1f} s"
        yield Row(f"The median control, {number}", size, np.median(list(medians.values())), note=note)
