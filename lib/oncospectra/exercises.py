"""Aids for reading and doing a notebook: self-checks, and the source of a library algorithm."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

lazy from IPython.display import Markdown


@dataclass(frozen=True, repr=False)
class Feedback:
    """What a self-check found. It is true when the answer passed."""

    passed: bool
    message: str

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.message


def check(answer: Any, rules: Mapping[str, Callable[[Any], Any]]) -> Feedback:
    """Check an exercise without stopping Run All.

    Args:
        answer: The student's answer. ``None`` means not attempted.
        rules: Each hint, with the test of the answer whose failure shows it. The first failure is reported.
    """
    if answer is None:
        return Feedback(False, "Not attempted yet: replace None with your answer and run the cell.")
    for hint, rule in rules.items():
        try:
            if not rule(answer):
                return Feedback(False, f"Not yet. {hint}")
        except Exception as error:  # whatever a student's code raises is feedback, not a crash
            return Feedback(False, f"Not yet. {hint} (Checking raised {type(error).__name__}: {error})")
    return Feedback(True, "Correct.")


def source(code: Any) -> Any:
    """The source of a function or class, highlighted for display in a notebook."""
    return Markdown(f"```python\n{textwrap.dedent(inspect.getsource(code)).rstrip()}\n```")
