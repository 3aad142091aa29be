"""Write student copies of the notebooks, without solutions or outputs: ``python -m tools.handouts [FOLDER]``."""

import hashlib
import json
import sys
from pathlib import Path

import nbformat
from nbformat import NotebookNode

from .run_notebooks import NOTEBOOKS, read, tagged


def handout(path: Path) -> NotebookNode:
    notebook = read(path)
    notebook.cells = [cell for cell in notebook.cells if not tagged(cell, "solution")]
    for cell in notebook.cells:
        cell.metadata.pop("wrong", None)
        if cell.cell_type == "code":
            cell.outputs, cell.execution_count = [], None
    notebook.metadata["handout_digest"] = digest(notebook)
    return notebook


def digest(notebook: NotebookNode) -> str:
    return hashlib.sha256(json.dumps(notebook.cells, sort_keys=True).encode()).hexdigest()


def untouched(path: Path) -> bool:
    """Whether this is a handout that nobody has edited or run since it was written."""
    try:
        notebook = read(path)
    except ValueError, nbformat.ValidationError:
        return False
    return notebook.metadata.get("handout_digest") == digest(notebook)


def write_handouts(folder: Path, notebooks: list[Path] = NOTEBOOKS) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for source in notebooks:
        target = folder / source.name
        if target.exists() and not untouched(target):
            print(f"Kept {target}: it has been changed. Move it away to get a new copy.")
        else:
            nbformat.write(handout(source), target)
            print(f"Wrote {target}")


if __name__ == "__main__":
    write_handouts(Path(sys.argv[1] if sys.argv[1:] else "handouts"))
