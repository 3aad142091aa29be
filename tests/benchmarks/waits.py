"""Runs inside a notebook's kernel, before its cells, and times each wait that no progress bar marks."""

import time

from IPython import get_ipython

from oncospectra import waiting

unmarked = []  # seconds


def watch():
    shown, since, write = set(), None, waiting._OneLine.write

    def start(_):
        nonlocal since
        since = time.perf_counter()

    def stop(_=None):
        if since and not shown:
            unmarked.append(time.perf_counter() - since)

    def watched_write(line, text):
        nonlocal since
        stop()
        (shown.add if text.strip() else shown.discard)(line)
        since = time.perf_counter()
        write(line, text)

    waiting._OneLine.write = watched_write
    get_ipython().events.register("pre_run_cell", start)
    get_ipython().events.register("post_run_cell", stop)
