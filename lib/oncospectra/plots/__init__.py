"""Drawing that the notebooks share. Each function that draws takes the axes first."""

from collections.abc import Iterable, Mapping
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler
from matplotlib.ticker import PercentFormatter
lazy from matplotlib import pyplot as plt

from ..scores import Evaluation
from ..spectra import Spectra, class_order
from .limits import expand_limits as expand_limits

DPI = 96
# Okabe and Ito's colour-blind-safe set, with the healthy class's blue first.
PALETTE = ["#0072B2", "#E69F00", "#CC79A7", "#009E73", "#D55E00", "#56B4E9", "#B8A900", "#444444"]
GREY, DARK, ACCENT = "#999999", "#333333", PALETTE[4]


def use_style() -> None:
    """Set the collection's look: legible at laptop width, on white in either theme."""
    pd.set_option("display.max_colwidth", None)
    mpl.rcParams.update(
        {
            "axes.prop_cycle": cycler(color=PALETTE),
            "axes.spines.right": False,
            "axes.spines.top": False,
            "axes.titlesize": 10.5,
            "figure.dpi": DPI,
            "figure.facecolor": "white",
            "figure.titlesize": 11.5,
            "font.size": 9.5,
            "legend.fontsize": 9,
            "legend.frameon": False,
            "lines.linewidth": 1.3,
        }
    )


def plain(text: Any) -> str:
    """A user's text, safe from being read as a formula or hidden from a legend."""
    text = str(text).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text


def mosaic(figure: Figure, layout: str) -> Any:
    """Add axes by a layout such as ``"AA;BC"``. Returns the one axes, or a list in the letters' order."""
    found = [ax for _, ax in sorted(figure.subplot_mosaic(layout).items())]
    return found[0] if len(found) == 1 else found


def axes(layout: str = "A", size: tuple[float, float] = (9, 3.4), title: str | None = None) -> Any:
    """A new figure for a notebook cell, as :func:`mosaic` returns it."""
    figure = plt.figure(figsize=size, layout="constrained")
    if title:
        figure.suptitle(plain(title))
    return mosaic(figure, layout)


def colours(classes: Iterable[Any]) -> dict[Any, str]:
    """One colour a class. Pass all the classes, so that a subset keeps its colours."""
    return {label: PALETTE[i % len(PALETTE)] for i, label in enumerate(class_order(list(classes)))}


def colour_bar(ax: Axes, mappable: Any, label: str) -> None:
    """A colour bar beside ``ax``. In a panel it is made once, so give the image fixed limits."""
    if not ax.child_axes:
        ax.figure.colorbar(mappable, cax=ax.inset_axes((1.03, 0, 0.04, 1)), label=label)


def percent_axis(axis: Any) -> None:
    """Show shares on ``ax.xaxis`` or ``ax.yaxis`` as percentages."""
    axis.set_major_formatter(PercentFormatter(1, decimals=0))


def label_axes(ax: Axes, title: str | None, legend: bool, xlabel: str, ylabel: str) -> None:
    """Name the axes, and add a title and a legend if asked."""
    ax.set(xlabel=xlabel, ylabel=ylabel)
    if title:
        ax.set_title(plain(title))
    if legend:
        ax.legend(loc="best")


def traces(
    ax: Axes,
    axis: np.ndarray,
    curves: Mapping[str, np.ndarray],
    title: str | None = None,
    ylabel: str = "Intensity (counts)",
    xlabel: str = "Raman shift (cm⁻¹)",
) -> None:
    """Named curves over one axis, in neutral colours, since they are not classes."""
    for (name, curve), colour in zip(curves.items(), [GREY, DARK, ACCENT, PALETTE[3], PALETTE[5]] * 9):
        ax.plot(axis, curve, color=colour if len(curves) > 1 else DARK, label=plain(name), linewidth=1.1)
    label_axes(ax, title, len(curves) > 1, xlabel, ylabel)


def each_spectrum(
    ax: Axes, spectra: Spectra, title: str | None = None, ylabel: str = "Intensity (counts)", most: int = 30
) -> None:
    """Up to ``most`` spectra of each class, evenly picked, in the class's colour."""
    labels = spectra.labels
    for label, colour in colours(labels).items():
        rows = spectra.intensity[labels == label]
        lines = ax.plot(
            spectra.axis, rows[:: -(-len(rows) // most)].T, color=colour, linewidth=0.6, alpha=0.7
        )
        lines[0].set_label(plain(label))
    label_axes(ax, title, True, spectra.axis_name, ylabel)


def mean_spectra(
    ax: Axes,
    spectra: Spectra,
    title: str | None = None,
    ylabel: str = "Normalised intensity",
    legend: bool = True,
) -> None:
    """Each class's mean spectrum, shaded by one standard error over spectra."""
    labels, axis, shades = spectra.labels, spectra.axis, []
    palette = colours(labels)
    for label, colour in palette.items():
        rows = spectra.intensity[labels == label]
        mean, error = rows.mean(axis=0), rows.std(axis=0) / np.sqrt(max(len(rows) - 1, 1))
        shades.append(np.vstack([np.c_[axis, mean - error], np.c_[axis, mean + error][::-1]]))
        ax.plot(axis, mean, color=colour, label=plain(label), linewidth=1.1)
    # One collection is far quicker than a fill_between for each class.
    ax.add_collection(PolyCollection(shades, facecolors=list(palette.values()), alpha=0.3, linewidths=0))
    label_axes(ax, title, legend, spectra.axis_name, ylabel)


def scatter(
    ax: Axes,
    points: np.ndarray,
    labels: np.ndarray,
    title: str | None = None,
    names: tuple[str, str] = ("PC 1", "PC 2"),
    legend: bool = True,
) -> None:
    """The first two columns of ``points``, coloured by class."""
    dots: Any = {
        "markersize": 5.5 if len(points) < 300 else 3,
        "markeredgecolor": "white",
        "markeredgewidth": 0.4,
    }
    for label, colour in colours(labels).items():
        ax.plot(*points[labels == label, :2].T, "o", color=colour, label=plain(label), **dots)
    ax.locator_params(nbins=5)
    label_axes(ax, title, False, *names)
    if legend:
        ax.legend(frameon=True, handletextpad=0.1)  # unframed, its dots would pass for data


def scree(ax: Axes, shares: np.ndarray, title: str | None = None) -> None:
    """Each principal component's share of the variance, and their running total."""
    numbers = np.arange(1, len(shares) + 1)
    ax.bar(numbers, shares, color=GREY, label="each")
    ax.plot(numbers, np.cumsum(shares), ".-", color=DARK, label="running total")
    ax.locator_params(axis="x", integer=True)
    percent_axis(ax.yaxis)
    label_axes(ax, title, True, "Principal component", "Variance explained")


def write_cells(ax: Axes, values: np.ndarray, form: str, dark: np.ndarray) -> None:
    """Print each value on its cell of an image, in white where the cell is ``dark``."""
    for (row, column), value in np.ndenumerate(values):
        ink = "white" if dark[row, column] else "black"
        ax.text(column, row, form.format(value), ha="center", va="center", color=ink)


def confusion(ax: Axes, result: Evaluation, title: str | None = None) -> None:
    """The confusion matrix as counts, shaded by each row's shares."""
    counts, names = result.confusion.to_numpy(), [plain(label) for label in result.confusion.index]
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    ax.imshow(shares, cmap="Greys", vmin=0, vmax=1.2, aspect="auto")
    write_cells(ax, counts, "{}", dark=shares > 0.6)
    ax.set_xticks(range(len(names)), names, rotation=0 if len(names) < 4 else 40)
    ax.set_yticks(range(len(names)), names)
    label_axes(ax, title, False, "Predicted", "True")


def intervals(
    ax: Axes, rows: Mapping[str, tuple[Evaluation, Any]], title: str | None = None, xlabel: str = ""
) -> None:
    """A dot and a 95% interval for each named ``(result, metric)``. Leaky results are hollow and red."""
    for place, (result, metric) in enumerate(rows.values()):
        colour, score = ACCENT if result.leaky else DARK, result.score(metric)
        dot: Any = {"markevery": [3], "markerfacecolor": "white" if result.leaky else colour}
        ax.plot([*result.interval(metric), np.nan, score], [place] * 4, "o-", color=colour, **dot)
        ax.annotate(
            f"{score:.0%}", (score, place), (0, 5), textcoords="offset points", ha="center", color=colour
        )
    ax.set_yticks(range(len(rows)), [plain(name) for name in rows])
    ax.set(xlim=(-0.04, 1.06), ylim=(len(rows) - 0.5, -0.7))
    percent_axis(ax.xaxis)
    label_axes(ax, title, False, xlabel or "Score, with 95% interval", "")


def scores(
    ax: Axes, results: Mapping[str, Evaluation], title: str | None = None, metric: str = "balanced_accuracy"
) -> None:
    """One score of several results, by :func:`intervals`. A dotted line marks always answering the commonest class."""
    for place, result in enumerate(results.values()):
        floor = result.majority if metric == "accuracy" else 1 / len(result.classes)
        ax.plot([floor, floor], [place - 0.5, place + 0.5], ":", color=GREY)
    name = metric.replace("_", " ").capitalize()
    rows = {label: (result, metric) for label, result in results.items()}
    intervals(ax, rows, title, f"{name}, 95% interval (dotted: guessing)")
