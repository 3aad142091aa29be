"""What a reader with no kernel gets: the committed notebooks, their handouts and the book."""

import json
import re

import nbformat
import pytest

from oncospectra.notebook.fallback import STATIC_HINT, WIDGET_VIEW_MIME_TYPE
from tests.kernel_checks import exercises
from tests.notebook_runner import printed
from tools.handouts import write_handouts
from tools.run_notebooks import NOTEBOOKS, read, tagged

each_notebook = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.name[:2])


@each_notebook
def test_stored_outputs_are_whole_and_clean(path):
    notebook = read(path)
    nbformat.validate(notebook)
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert [cell.execution_count for cell in code] == list(range(1, len(code) + 1))
    assert path.stat().st_size < 2e6
    assert "widgets" not in notebook.metadata
    assert any(tagged(cell, "nbval-check-output") for cell in code)
    for cell in code:
        outputs = [output.get("data", {}) for output in cell.outputs]
        text = printed(cell) + "".join(output.get("text/plain", "") for output in outputs)
        assert not printed(cell, "stderr")
        assert not any(WIDGET_VIEW_MIME_TYPE in output for output in outputs)
        assert not re.search(r"not in the data cache|/(home|root|tmp|Users)/| at 0x", text)
        if "onco.Panel(" in cell.source:
            assert "image/png" in outputs[-2]
            assert outputs[-1] == {"text/plain": STATIC_HINT}


@pytest.mark.parametrize("path", NOTEBOOKS[1:6], ids=lambda path: path.name[:2])
def test_a_study_has_nine_parts_and_three_exercises(path):
    cells = read(path).cells
    prose = "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")
    assert len(re.findall(r"^## ", prose, re.MULTILINE)) == 9
    assert sum(tagged(cell, "solution") for cell in cells) >= 3
    assert sum(tagged(cell, "data") for cell in cells) == 1


@each_notebook
def test_handout_holds_no_solution(path, tmp_path):
    write_handouts(tmp_path, [path])
    sources = "\n".join(cell.source for cell in read(tmp_path / path.name).cells)
    assert "<summary>Solution" not in sources
    for cell, solution in exercises(path):
        assert cell.source in sources
        assert solution not in sources


def test_handouts_replace_an_untouched_copy_and_keep_any_other(tmp_path):
    master, folder = tmp_path / "study.ipynb", tmp_path / "handouts"
    copy = folder / master.name

    def hand_out(text):
        nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(text)]), master)
        write_handouts(folder, [master])

    hand_out("first")
    hand_out("second")
    assert read(copy).cells[0].source == "second"
    for students in (
        copy.read_text(encoding="utf-8").replace("second", "mine"),
        "half a file",
        json.dumps({}),
    ):
        copy.write_text(students, encoding="utf-8")
        hand_out("third")
        assert copy.read_text(encoding="utf-8") == students


# Sphinx, its extensions and Pygments call deprecated APIs of one another.
@pytest.mark.filterwarnings(
    "ignore::DeprecationWarning:(sphinx|myst_|furo|pygments).*",
    "ignore::PendingDeprecationWarning:(sphinx|myst_|furo|pygments).*",
)
def test_book_builds_without_warnings_and_needs_no_network(tmp_path):
    pytest.importorskip("myst_nb")
    from tools.book import build

    assert build(tmp_path) == 0
    for path in NOTEBOOKS:
        page = (tmp_path / "notebooks" / f"{path.stem}.html").read_text(encoding="utf-8")
        figures = sum(
            "image/png" in o.get("data", {}) for cell in read(path).cells for o in cell.get("outputs", [])
        )
        assert page.count("<img") == figures
        assert page.count("<summary>Solution") == sum(tagged(cell, "solution") for cell in read(path).cells)
        assert not re.search(r'<(script|link)[^>]*(src|href)="http', page)
