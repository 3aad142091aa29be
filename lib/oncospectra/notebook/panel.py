"""The one helper behind every slider panel."""

import functools
import html
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from .. import waiting
from ..errors import InputError
from ..threads import one_thread
from .controls import Choice
from .fallback import FallbackBox
from .namespace import freeze_globals
from .renderer import Renderer

PICTURES_KEPT = 64


class Panel:
    """Controls over one figure that redraws in place. Display it by naming it last in a cell.

    The notebook's variables are frozen for ``draw``, and for the notebook functions that it calls, as they
    are when the panel is made. Wrap a stage in ``functools.lru_cache`` to skip it when its settings stay.
    Without a kernel, a saved notebook shows the panel's first image and a hint to run the notebook.

    Args:
        draw: Called as ``draw(axes, **settings)``. What its last call drew is removed first. Unless it sets
            their limits, the axes keep those of its first call, and expand when the data would not fit.
            If it raises :class:`InputError`, the panel shows that message.
        layout: The axes, as for :func:`oncospectra.plots.axes`.
        size: The figure's width and height in inches.
        **controls: A :class:`Slider` or :class:`Choice` for each of ``draw``'s settings.

    Attributes:
        controls: The widgets by setting: assigning to one's ``value`` moves it.
        message: The sentence that the panel shows, or ``""``.
    """

    def __init__(
        self,
        draw: Callable[..., Any],
        layout: str = "A",
        size: tuple[float, float] = (9, 4),
        **controls: Choice,
    ) -> None:
        self.draw, self.layout, self.size = freeze_globals(draw), layout, size
        self.defaults = {name: control.default for name, control in controls.items()}
        self.controls = {name: control.create_widget() for name, control in controls.items()}
        self.picture = functools.lru_cache(PICTURES_KEPT)(self._render)
        self.message, self._resetting = "", False
        self._renderer = Renderer(layout, size)
        self.image = widgets.Image(format="png", layout={"max_width": "100%", "align_self": "flex-start"})
        self._status = widgets.HTML(layout={"min_height": "1.8em"}).add_class("onco-status")
        button = widgets.Button(description="Reset", tooltip="Back to the starting settings", icon="undo")
        button.on_click(lambda _: self.reset())
        bar = widgets.Box([*self.controls.values(), button], layout={"flex_flow": "row wrap"})
        self.widget = FallbackBox([bar, self._status, self.image], self.controls.values())
        self.widget.add_class("onco-panel")
        for control in self.controls.values():
            control.observe(lambda _: self.update(), "value")
        self.update()

    def update(self) -> None:
        """Show the picture for the controls as they stand."""
        if self._resetting:
            return
        message, busy = "", True
        token = waiting.status_line.set(lambda text: self._say(text) if busy else None)
        self._say("Working…")
        try:
            self.image.value = self.picture(*(control.value for control in self.controls.values()))
        except Exception as error:
            message = str(error)
            if not isinstance(error, InputError):
                raise
        finally:
            busy = False  # a bar that an error cut short must not replace its sentence
            waiting.status_line.reset(token)
            self._say(message)
            self.image.layout.visibility = "hidden" if self.message else "visible"

    def reset(self) -> None:
        """Return every control to its default, and redraw once."""
        self._resetting = True
        for name, control in self.controls.items():
            control.value = self.defaults[name]
        self._resetting = False
        self.update()

    def _say(self, message: str) -> None:
        self.message, self._status.value = message, f"<b>{html.escape(message)}</b>"

    def _render(self, *values: Any) -> bytes:
        with one_thread():
            return self._renderer.render_png(functools.partial(self.draw, **dict(zip(self.controls, values))))

    def _ipython_display_(self) -> None:
        if self.message:
            self.widget.display_with_fallback(self.message)
        else:
            labels = ", ".join(control.description for control in self.controls.values())
            self.widget.display_with_fallback(
                f"A figure with the controls: {labels}.", bytes(self.image.value)
            )
