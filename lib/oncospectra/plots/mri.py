"""Drawing for the MRI study. Sections are axial, with the patient's right on the right."""

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from ..io.nifti import REGIONS, Scan, sample
from . import ACCENT, DARK, GREY, PALETTE, colour_bar, expand_limits, label_axes, plain

COLOURS = {"ET": PALETTE[1], "NC": PALETTE[2], "ED": PALETTE[3], "High": ACCENT, "Low": PALETTE[0]}
MTR = r"MTR$_\mathrm{asym}$ (%)"


@functools.lru_cache(maxsize=2)
def _tumour_spread(scan: Scan) -> np.ndarray:
    return scan.tumour()[["x", "y", "z"]].quantile([0, 0.5, 1], interpolation="nearest").to_numpy()


def tumour_centre(scan: Scan) -> np.ndarray:
    """The point, in mm, through which sections pass by default."""
    return _tumour_spread(scan)[1]


def plane(scan: Scan, zoom: bool = False, height: float | None = None) -> np.ndarray:
    """The ``(n, 3)`` points of a :func:`section`, 1 mm apart."""
    (low, centre, high), (shape, affine) = _tumour_spread(scan), scan.grids["t1gd"]
    middle = (low + high) / 2 if zoom else affine @ [*np.divide(shape, 2), 1]
    halves = [(high - low)[:2].max() // 2 + 8] * 2 if zoom else [88, 108]
    x, y = (at + np.arange(0.25 - half, half) for at, half in zip(middle, halves))
    z = centre[2] if height is None else height
    return np.stack(np.broadcast_arrays(x, y[:, None], z), -1).reshape(-1, 3)


def section(
    ax: Axes,
    scan: Scan,
    source: Any,
    title: str = "",
    zoom: bool = False,
    height: float | None = None,
    **style: Any,
) -> None:
    """One section, in grey unless ``style`` tells ``imshow`` otherwise.

    Args:
        ax: The axes.
        scan: The scan.
        source: A kind of image, a 3-D NIfTI image, or a value for each point of :func:`plane`.
        title: The title.
        zoom: Whether to show the tumour alone.
        height: The section's z in mm. Default: through the tumour.
        **style: For ``imshow``.
    """
    points = plane(scan, zoom, height)
    x, y = np.unique(points[:, 0]), np.unique(points[:, 1])
    if isinstance(source, str):
        values = scan.at(source, points) if source in scan.grids else np.zeros(len(points))
        title += "" if source in scan.grids else " (not supplied)"
    elif isinstance(source, np.ndarray):
        values = source
    else:
        values = sample(source, points, order=int("cmap" not in style))
    ax.set_axis_off()
    ax.set_title(plain(title))
    extent = (x[0] - 0.5, x[-1] + 0.5, y[0] - 0.5, y[-1] + 0.5)
    style = {"cmap": "gray", "interpolation": "nearest"} | style
    ax.imshow(values.reshape(len(y), len(x)), origin="lower", extent=extent, **style)


def overlay(
    ax: Axes,
    scan: Scan,
    source: Any,
    title: str,
    limits: Any = None,
    label: str = "",
    zoom: bool = True,
    cmap: str = "viridis",
) -> None:
    """A map over the T1-Gd image, which shows through where the map is NaN. A ``label`` adds a colour bar."""
    section(ax, scan, "t1gd", zoom=zoom)
    ax.images[-1].set_clim(0, 1.5 * ax.images[-1].get_clim()[1])  # dimmed, so that no white shows through
    section(ax, scan, source, title, zoom, cmap=cmap)
    image: Any = ax.images[-1]
    image.set_clim(np.percentile(image.get_array().compressed(), [1, 99]) if limits is None else limits)
    if label:
        colour_bar(ax, image, label)


def regions(ax: Axes, scan: Scan, title: str) -> None:
    """The label map over the T1-Gd image."""
    section(ax, scan, "t1gd")
    colours = ListedColormap(["none", *(COLOURS[REGIONS[label]] for label in range(1, 5))])
    section(ax, scan, "labels", title, cmap=colours, vmin=-0.5, vmax=4.5)
    for place, name in enumerate(["ET", "NC", "ED"]):
        ax.text(0.02, 0.16 - 0.07 * place, name, color=COLOURS[name], weight="bold", transform=ax.transAxes)


def pixels(ax: Axes, meta: pd.DataFrame, values: np.ndarray, title: str, label: str, **style: Any) -> None:
    """One value for each ``row`` and ``column`` of a measured slice."""
    picture = meta.assign(value=values).pivot(index="row", columns="column", values="value")
    image = ax.imshow(picture, interpolation="nearest", **style)
    ax.set_axis_off()
    ax.set_title(title)
    if label:
        colour_bar(ax, image, label)


def z_spectrum(ax: Axes, offsets: np.ndarray, z: np.ndarray, b0: float, title: str) -> None:
    """One voxel's z-spectrum, with its water frequency and the two windows of MTRasym."""
    ax.plot(offsets, z, ".", color=DARK)
    ax.axvline(b0, color=PALETTE[0], linestyle=":")
    for side in (-3, 3):
        ax.axvspan(b0 + side - 0.2, b0 + side + 0.2, color=PALETTE[5], alpha=0.4, linewidth=0)
    expand_limits(ax, xlim=(-4, 4), ylim=(0, 1))
    ax.set(xlabel="Offset (ppm)", ylabel="Z = S / S0", title=title)


def curves(ax: Axes, seconds: np.ndarray, groups: Mapping[str, Any], title: str) -> None:
    """Each group's median perfusion curve, shaded between its quartiles."""
    for name, rows in groups.items():
        low, median, high = np.percentile(rows, [25, 50, 75], axis=0)
        ax.fill_between(seconds, low, high, color=COLOURS[name], alpha=0.25, linewidth=0)
        ax.plot(seconds, median, color=COLOURS[name], label=name)
    label_axes(ax, title, True, "Time from the trough (s)", "Normalised signal")


def clouds(
    ax: Axes, groups: Mapping[str, Any], names: tuple[str, str], title: str, legend: bool = True
) -> None:
    """Up to 500 rows of each group's two columns, as dots."""
    for name, rows in groups.items():
        x, y = np.asarray(rows)[:: len(rows) // 500 + 1].T
        ax.plot(x, y, ".", color=COLOURS[name], markersize=3, markeredgewidth=0, alpha=0.7, label=name)
    ax.set(xlabel=names[0], ylabel=names[1], title=title)
    if legend:
        ax.legend(loc="upper left", markerscale=4, handletextpad=0)


def component(ax: Axes, seconds: np.ndarray, mean: Any, change: np.ndarray, title: str, legend: bool) -> None:
    """A mean curve, and the curves that a higher and a lower score on one component give."""
    for sign, colour, name in [(1, ACCENT, "+1 SD"), (0, GREY, "mean"), (-1, PALETTE[0], "−1 SD")]:
        ax.plot(seconds, mean + sign * change, color=colour, label=name)
    label_axes(ax, title, legend, "Time from the trough (s)", "Normalised signal")


def histogram(ax: Axes, actual: Any, predicted: Any, names: tuple[str, str], title: str) -> None:
    """A bivariate histogram over the middle 99% of the actual values, with the line of equality."""
    limits = np.percentile(actual, [0.5, 99.5])
    colour_bar(ax, ax.hist2d(actual, predicted, bins=40, range=[limits, limits], cmap="Greys")[3], "Voxels")
    ax.plot(limits, limits, ":", color=ACCENT)
    ax.set(xlabel=names[0], ylabel=names[1], title=title)


def correlations(ax: Axes, summaries: Mapping[str, pd.DataFrame], title: str, top: float = 1) -> None:
    """Tables of ``r``, ``low`` and ``high`` with a row a region, side by side."""
    for n, ((name, table), marker) in enumerate(zip(summaries.items(), "osD^v")):
        places = np.arange(len(table)) + 0.15 * (n - (len(summaries) - 1) / 2)
        colour = [DARK, *PALETTE[::4], GREY][n]
        ax.vlines(places, table["low"], table["high"], color=colour)
        ax.plot(places, table["r"], marker, color=colour, label=plain(name))
    ax.axhline(0, color=GREY, linestyle=":")
    ax.set_xticks(range(len(table)), table.index)
    expand_limits(ax, xlim=(-0.5, len(table) - 0.5), ylim=(-0.3, top))
    ax.set(ylabel="Spearman's r, mean over patients", title=title)
    if len(summaries) > 1:
        ax.legend(loc="upper left")
