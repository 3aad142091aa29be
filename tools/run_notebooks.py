"""Run notebooks headless and store their outputs: ``python -m tools.run_notebooks [NOTEBOOK ...]``."""

import sys
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

from oncospectra.notebook.fallback import STATIC_HINT, WIDGET_VIEW_MIME_TYPE

NOTEBOOKS = sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb"))
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python", "pygments_lexer": "ipython3"},
}


def read(path: Path) -> NotebookNode:
    return nbformat.read(path, as_version=4)


def tagged(cell: NotebookNode, tag: str) -> bool:
    return tag in cell.metadata.get("tags", [])


def execute(notebook: NotebookNode, folder: Path) -> NotebookNode:
    """Run every cell in a new kernel, in ``folder``."""
    resources = {"metadata": {"path": str(folder)}}
    options = {"record_timing": False, "store_widget_state": False, "coalesce_streams": True}
    return NotebookClient(notebook, resources=resources, **options).execute()


def tidy(notebook: NotebookNode) -> NotebookNode:
    """Drop what means nothing without the kernel: live widgets, finished progress bars, the Python version."""
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            for output in cell.outputs:
                data = output.get("data", {})
                data.pop(WIDGET_VIEW_MIME_TYPE, None)
                if data.get("text/plain") == STATIC_HINT:
                    data.pop(
                        "text/html", None
                    )  # a second copy of the image, needed only beside a widget view
            cell.outputs = [output for output in cell.outputs if output.get("data") != {}]
    return notebook


if __name__ == "__main__":
    for path in [Path(name) for name in sys.argv[1:]] or NOTEBOOKS:
        print(f"Running {path.name}", flush=True)
        nbformat.write(tidy(execute(read(path), path.parent)), path)
