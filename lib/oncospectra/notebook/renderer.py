"""Redraw one figure in place, and encode it as PNG."""

import io
from collections.abc import Callable
from typing import Any

import PIL.Image
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text

from .. import plots
from .axis_view import AxisView


class Renderer:
    """A figure that caches its spines, ticks and labels as pixels: they cost most of a redraw and rarely change."""

    def __init__(self, layout: str, size: tuple[float, float]) -> None:
        # The layout is computed once, so w_pad (inches) reserves space for tick labels that grow later.
        layout_engine = ConstrainedLayoutEngine(w_pad=0.14)
        self.figure = Figure(figsize=size, dpi=plots.DPI, layout=layout_engine, facecolor="white")
        self._canvas = FigureCanvasAgg(self.figure)
        self._draw_argument = plots.mosaic(self.figure, layout)
        self.axes = list(self.figure.axes)
        self._titles = [child for ax in self.axes for child in ax.get_children() if isinstance(child, Text)]
        for title in self._titles:
            title.set_animated(True)  # excludes it from the cached background
        self._axis_views: list[AxisView] = []
        self._background_key: list[object] | None = None

    def render_png(self, draw: Callable[[Any], object]) -> bytes:
        """Replace the figure's data with what ``draw(axes)`` plots, and return the image."""
        for ax in self.axes:
            _clear_data(ax)
        for view in self._axis_views:
            view.reset_limits()
        draw(self._draw_argument)
        for view in self._axis_views:
            view.expand_unset_limits()
        if not self._axis_views:
            self._freeze_layout()
        artists = [artist for ax in self.axes for artist in _get_data_artists(ax) if artist.get_visible()]
        self._restore_background(artists)
        for artist in sorted(artists + self._titles, key=Artist.get_zorder):
            self.figure.draw_artist(artist)
        png = io.BytesIO()
        pixels = PIL.Image.frombuffer("RGBA", self._canvas.get_width_height(), self._canvas.buffer_rgba())
        pixels.convert("RGB").save(png, "png", compress_level=1)
        return png.getvalue()

    def _freeze_layout(self) -> None:
        self.figure.draw_without_rendering()
        self.figure.set_layout_engine("none")
        self._axis_views = [AxisView(ax, name) for ax in self.axes for name in ("x", "y")]

    def _restore_background(self, data_artists: list[Artist]) -> None:
        key: list[object] = [
            self.figure.get_suptitle(),
            *(_get_background_key(child) for ax in self.axes for child in (ax, *ax.child_axes)),
        ]
        if key != self._background_key:
            for artist in data_artists:
                artist.set_visible(False)
            self._canvas.draw()
            self._background = self._canvas.copy_from_bbox(self.figure.bbox)
            self._background_key = key
            for artist in data_artists:
                artist.set_visible(True)
        self._canvas.restore_region(self._background)


def _get_data_artists(ax: Axes) -> list[Artist]:
    legends = [legend] if (legend := ax.get_legend()) else []
    return [*ax.images, *ax.collections, *ax.patches, *ax.lines, *ax.texts, *ax.tables, *ax.artists, *legends]


def _clear_data(ax: Axes) -> None:
    for artist in _get_data_artists(ax):
        artist.remove()
    ax.containers.clear()
    ax.set_prop_cycle(None)
    ax.relim()


def _get_background_key(ax: Any) -> list[object]:
    """Return the properties of ``ax`` that the cached background depends on."""
    tick_labels = [
        axis.get_major_formatter().format_ticks(axis.get_majorticklocs()) for axis in (ax.xaxis, ax.yaxis)
    ]
    return [ax.get_xlim(), ax.get_ylim(), ax.get_xlabel(), ax.get_ylabel(), ax.axison, tick_labels]
