"""Run a notebook as a reader would, away from the checkout, and then look inside its kernel."""

import tempfile
from pathlib import Path

from nbformat.v4 import new_code_cell

from tools.run_notebooks import NOTEBOOKS, execute, read, tagged

ROOT = Path(__file__).parents[1]
DRIVE = "from tests import kernel_checks, panel_checks\npanel_checks.drive_panels(globals())"
EXTRA_MODULES = set("torch captum umap pyimzml nibabel nilearn SimpleITK jcamp spc_io wdf".split())  # noqa: SIM905


def notebook_path(prefix):
    return next(path for path in NOTEBOOKS if path.name.startswith(prefix))


def run_notebook(path, data_cell=None, then="", first=""):
    """Run all, with the cell tagged ``data`` replaced, between the code ``first`` and ``then``."""
    notebook = read(path)
    if data_cell is not None:
        (cell,) = (cell for cell in notebook.cells if tagged(cell, "data"))
        cell.source = data_cell
    for place, code in [(len(notebook.cells), then), (0, first)]:
        if code:
            notebook.cells.insert(place, new_code_cell(f"import sys; sys.path.append({str(ROOT)!r})\n{code}"))
    with tempfile.TemporaryDirectory() as folder:
        return execute(notebook, Path(folder))


def printed(cell, stream="stdout"):
    return "".join(output.text for output in cell.get("outputs", []) if output.get("name") == stream)
