"""A progress bar that appears only for slow work, and leaves nothing in a stored notebook."""

import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import Any

from tqdm import tqdm
lazy from IPython.display import display

# A panel sets this, so that progress shows in the panel and not in the log.
status_line: ContextVar[Callable[[str], None] | None] = ContextVar("status_line", default=None)


class _OneLine:
    """A file whose every write replaces the last, in the running panel or else under the running cell."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.handle: Any = None

    def write(self, text: str) -> None:
        text = text.strip()
        if show := status_line.get():
            show(text)
        elif text or self.handle:
            # The output starts empty and is only ever updated, so nbval never compares the bar.
            self.handle = self.handle or display({}, raw=True, display_id=True)
            self.handle.update({"text/plain": text} if text else {}, raw=True)


class _Bar(tqdm):
    """By itself, tqdm shows nothing until an item is finished."""

    def __iter__(self) -> Iterator[Any]:
        last_error = getattr(sys, "last_exc", None)

        def appear() -> None:
            if getattr(sys, "last_exc", None) is last_error:  # a traceback keeps a failed loop alive
                self.update(0)

        (alarm := threading.Timer(1.1, copy_context().run, [appear])).start()
        try:
            for item in self.iterable:
                yield item
                self.update()
        finally:
            alarm.cancel()
            alarm.join()
            self.close()


def progress[Item](items: Iterable[Item], text: str = "", total: int | None = None) -> Iterable[Item]:
    """Iterate over ``items``, with a bar once a second has passed. The bar goes when the loop ends."""
    in_notebook = "ipykernel.zmqshell" in sys.modules
    where = {"file": _OneLine(), "ncols": 80, "position": 0} if in_notebook else {"disable": None}
    return _Bar(items, text, total, leave=False, delay=1, mininterval=0.3, **where)


@contextmanager
def working(text: str) -> Iterator[None]:
    """Show ``text`` while one slow step runs, as :func:`progress` would."""
    for _ in progress([None], text):
        yield
