"""Each notebook runs as an unsolved handout in another folder; then its panels and exercises are tried."""

import pytest
from nbclient.exceptions import CellExecutionError
from nbformat.v4 import new_code_cell, new_notebook

from tests.notebook_runner import DRIVE, EXTRA_MODULES, notebook_path, printed, run_notebook
from tools.handouts import write_handouts
from tools.run_notebooks import NOTEBOOKS, execute


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name[:2])
def test_handout_runs_and_its_panels_and_exercises_work(path, tmp_path):
    write_handouts(tmp_path, [path])
    notebook = run_notebook(
        tmp_path / path.name, then=f"{DRIVE}\nkernel_checks.check_exercises(globals(), {str(path)!r})"
    )
    assert [printed(cell, "stderr") for cell in notebook.cells if printed(cell, "stderr")] == []


@pytest.mark.parametrize("prefix", ["00", "01", "02", "03", "06"])
def test_raman_notebook_runs_with_no_data_and_no_extras(prefix, tmp_path, monkeypatch):
    monkeypatch.setenv("ONCOSPECTRA_DATA", str(tmp_path))
    notebook = run_notebook(notebook_path(prefix), then=f"assert not {EXTRA_MODULES!r} & set(sys.modules)")
    assert prefix in ("00", "06") or any("not in the data cache" in printed(cell) for cell in notebook.cells)


def test_glioblastoma_notebook_runs_on_a_measured_set(measured):
    measured("liver_cells")
    notebook = run_notebook(notebook_path("01"), 'cohort = onco.Cohort(onco.load("liver_cells"))', DRIVE)
    assert any("liver_cells: non-tumour against the rest" in printed(cell) for cell in notebook.cells)


def test_glioblastoma_notebook_runs_on_a_folder_of_files():
    folder = 'import importlib.resources as r\nfolder = r.files("oncospectra.data") / "example_spectra"\n'
    notebook = run_notebook(notebook_path("01"), folder + "cohort = onco.Cohort(onco.read_spectra(folder))")
    assert any("Nested:" in printed(cell) for cell in notebook.cells)


@pytest.mark.parametrize("category", ["DeprecationWarning", "FutureWarning"])
def test_deprecation_warning_in_a_notebook_cell_is_an_error(category, tmp_path):
    cell = new_code_cell(f"import warnings\nwarnings.warn('deprecated parameter', {category})")
    with pytest.raises(CellExecutionError, match=category):
        execute(new_notebook(cells=[cell]), tmp_path)
