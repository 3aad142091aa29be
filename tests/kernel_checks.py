"""Checks of the exercises, which run inside a notebook's kernel after Run All."""

import ast
import re

from tools.run_notebooks import read, tagged


def exercises(path):
    """Each coding exercise's cell, with the code of the solution that follows it."""
    cells = read(path).cells
    for cell, following in zip(cells, cells[1:]):
        if tagged(cell, "exercise"):
            assert tagged(following, "solution")
            yield cell, "\n".join(re.findall(r"```python\n(.*?)```", following.source, re.DOTALL))


def check_exercises(namespace, path):
    """The check fails an unsolved exercise and a wrong answer, and passes the solution."""
    for cell, solution in exercises(path):
        *starter, check = map(ast.unparse, ast.parse(cell.source).body)
        for answer, opening in [
            ("", "Not attempted"),
            (cell.metadata.wrong, "Not yet"),
            (solution, "Correct"),
        ]:
            exec("\n".join([*starter, answer]), namespace)
            feedback = eval(check, namespace)
            assert feedback.message.startswith(opening), f"{answer}\ngave: {feedback}"
