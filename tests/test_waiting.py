import sys
import threading

import pytest

import oncospectra as onco
from oncospectra import waiting
from tests.browser import wait_for


@pytest.fixture
def said(monkeypatch):
    """What a panel's status line is told, with an event that is set by the first bar."""
    lines, shown = [], threading.Event()
    monkeypatch.setitem(sys.modules, "ipykernel.zmqshell", sys.modules.get("ipykernel.zmqshell"))
    token = waiting.status_line.set(lambda text: (lines.append(text), text and shown.set()))
    yield lines, shown
    waiting.status_line.reset(token)


def test_a_bar_shows_during_one_slow_step_and_then_goes(said):
    lines, shown = said
    with onco.working("Fitting"):
        assert shown.wait(60)
    assert any(line.startswith("Fitting") for line in lines)
    assert lines[-1] == ""


def test_a_bar_that_an_error_cuts_short_leaves_a_panels_sentence(said):
    def draw(ax):
        bar = iter(onco.progress([1, 2]))
        next(bar)
        wait_for(lambda: "%" in str(heard), 60, "the bar")
        raise onco.InputError("It cannot work.")

    class Panel(onco.Panel):
        def _say(self, message):
            heard.append(message)
            super()._say(message)

    heard = []
    assert Panel(draw).message == "It cannot work."


def test_no_bar_appears_after_a_cell_fails(said, monkeypatch):
    lines, _ = said
    iterator = iter(onco.progress([1, 2], "Fitting"))  # as if a traceback held a reference to it
    threads_before = set(threading.enumerate())
    next(iterator)
    (timer,) = set(threading.enumerate()) - threads_before
    monkeypatch.setattr(sys, "last_exc", ZeroDivisionError(), raising=False)
    timer.join()
    assert not any(lines)


def test_a_loop_that_fails_leaves_no_timer_running(said):
    before = set(threading.enumerate())
    with pytest.raises(ZeroDivisionError):
        for number in onco.progress([1, 0, 2]):
            print(1 / number)
    assert set(threading.enumerate()) <= before
    assert len(onco.progress("abc")) == 3
    assert list(onco.progress(iter("abc"))) == list("abc")
