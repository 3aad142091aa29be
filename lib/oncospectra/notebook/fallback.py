"""What a widget shows when it has no kernel.

JupyterLab prefers a widget view to the image in the same output, even if the widget's model no longer
exists. A second output therefore holds the static content, and CSS selects which of the two is visible.
"""

import base64
import html
from collections.abc import Iterable

import ipywidgets as widgets
import traitlets
from IPython.display import display

WIDGET_VIEW_MIME_TYPE = "application/vnd.jupyter.widget-view+json"
FALLBACK_CLASS = "onco-fallback"
STATIC_HINT = "Run the notebook for live controls."
RESTARTED_HINT = "The kernel was restarted, so these controls no longer work. Choose Run ▸ Run All Cells."
WAITING_HINT = (
    "Waiting for the kernel. If it is not running a cell, it has stopped: choose Run ▸ Run All Cells."
)

# A widget output, the only kind that JupyterLab renders as a Lumino panel, that has no live view in it.
_UNRENDERED_OUTPUT = ".jp-OutputArea-child:has(> .lm-Panel.jp-OutputArea-output):not(:has(.onco-live))"
_STATIC_CSS = f"""
{_UNRENDERED_OUTPUT}:has(+ * .{FALLBACK_CLASS}) {{ display: none; }}
{_UNRENDERED_OUTPUT} + * .{FALLBACK_CLASS} {{ display: block; }}
{_UNRENDERED_OUTPUT} + * .{FALLBACK_CLASS} > div {{ display: block !important; }}
"""
# ipywidgets adds its `disconnected` class on a restart only. An unacknowledged change detects a shutdown.
_LIVE_CSS = """
.onco-hint { height: 0; overflow: hidden; visibility: hidden; font-weight: bold; }
.onco-live.jupyter-widgets-disconnected .onco-restarted {
    height: auto; visibility: visible; color: var(--jp-error-color1);
}
.onco-live:not(.jupyter-widgets-disconnected):has(.onco-pending .widget-html-content:not(:empty)) .onco-waiting {
    animation: onco-reveal 0s 2s forwards;
}
@keyframes onco-reveal { to { height: auto; visibility: visible; } }
.onco-live::before, .onco-live .jupyter-widgets-disconnected::before { display: none; } /* broken-link icons */
"""


class _PendingChange(widgets.HTML):
    """A hidden element that the browser fills when a control is created or changes, and the kernel then empties."""

    value = traitlets.Any("").tag(sync=True)

    def __init__(self, controls: Iterable[widgets.ValueWidget]) -> None:
        super().__init__(layout={"display": "none"})
        self.add_class("onco-pending")
        self.observe(self._acknowledge_change, "value")
        for control in controls:
            widgets.jsdlink((control, "index"), (self, "value"))

    def _acknowledge_change(self, _change: object) -> None:
        self.value = ""


class FallbackBox(widgets.VBox):
    """A container for ``children`` that explains itself when the kernel is unavailable.

    Args:
        children: The widgets to show.
        controls: Selection widgets whose changes the kernel must acknowledge within two seconds.
    """

    def __init__(
        self, children: Iterable[widgets.Widget], controls: Iterable[widgets.ValueWidget] = ()
    ) -> None:
        hint = widgets.HTML(layout={"margin": "0"})
        super().__init__([hint, _PendingChange(controls), *children])
        self.add_class("onco-live")
        self._fallback_id = f"{FALLBACK_CLASS}-{self.model_id}"
        hint.value = (
            f"<style>{_LIVE_CSS}.{self._fallback_id} {{ display: none; }}</style>"
            f'<div class="onco-hint onco-restarted" role="alert">{RESTARTED_HINT}</div>'
            f'<div class="onco-hint onco-waiting" role="status">{WAITING_HINT}</div>'
        )

    def display_with_fallback(self, description: str, png: bytes | None = None) -> None:
        """Display the widget. Without a kernel, show ``png`` or else ``description``, and a hint."""
        bundle = {**self._repr_mimebundle_(), "text/plain": description}
        if png is None:
            content = html.escape(description)
        else:
            encoded_png = base64.b64encode(png).decode()
            bundle["image/png"] = encoded_png
            content = f'<img alt="{html.escape(description)}" src="data:image/png;base64,{encoded_png}">'
        # The inline style survives in an untrusted notebook, which shows the first output's image instead.
        markup = (
            f"<style>{_STATIC_CSS}</style>"
            f'<div class="{FALLBACK_CLASS} {self._fallback_id}">'
            f'<p><em>{STATIC_HINT}</em></p><div style="display: none">{content}</div></div>'
        )
        display(bundle, raw=True)
        display({"text/html": markup, "text/plain": STATIC_HINT}, raw=True)
