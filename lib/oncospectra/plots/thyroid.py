"""Drawing for the thyroid study. Each function takes the axes first, except :func:`maps`, which makes its own."""

from string import ascii_uppercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from ..spectra import Spectra
from . import DARK, GREY, axes, colour_bar, colours, mean_spectra, plain, scatter, traces, write_cells


def typical(ax: Axes, spectra: Spectra, rows: list[int], shifts: list[int]) -> None:
    """The spectra in ``rows``, one of each class, with lines at ``shifts``."""
    mean_spectra(ax, spectra[rows], f"{spectra.source}: typical spectra", "Intensity (counts)")
    shifts = [shift for shift in shifts if spectra.axis[0] <= shift <= spectra.axis[-1]]
    ax.vlines(shifts, 0, 1, GREY, linewidth=0.6, transform=ax.get_xaxis_transform())
    ax.secondary_xaxis("top").set_ticks(shifts)


def net(ax: Axes, prototypes: np.ndarray, pca: Any, colour: str) -> None:
    """A map's ``(size, size, points)`` prototypes on the first two components, joined to their grid neighbours."""
    grid = (prototypes - pca.mean_) @ pca.components_[:2].T
    ax.add_collection(LineCollection([*grid, *grid.swapaxes(0, 1)], colors=colour, linewidths=0.9, zorder=3))
    ax.plot(*grid.reshape(-1, 2).T, "s", color=colour, markersize=4, markeredgecolor=DARK, zorder=4)
    ax.locator_params(nbins=5)


def nets(ax: Axes, model: Any, spectra: Spectra, pca: Any, title: str) -> None:
    """Every class's map, over faint spectra."""
    scatter(ax, pca.transform(spectra.intensity), spectra.labels, title, legend=False)
    for dots in ax.lines:
        dots.set_alpha(0.35)
    for label, som in zip(model.classes_, model.maps_):
        net(ax, som.get_weights(), pca, colours(spectra.classes)[label])


def maps(model: Any, training: Spectra) -> None:
    """A row for each of the first six classes: its U-matrix, with the spectra each prototype wins, and its prototypes."""
    shown = list(colours(training.classes).items())[:6]
    layout = ";".join(
        ascii_uppercase[2 * row] + 2 * ascii_uppercase[2 * row + 1] for row in range(len(shown))
    )
    found = axes(layout, size=(9, 2.7 * len(shown)), title=training.source)
    for (label, colour), left, right in zip(shown, found[::2], found[1::2]):
        som = model.maps_[list(model.classes_).index(label)]
        with np.errstate(invalid="ignore"):  # a class of one spectrum has no distances to scale
            gaps = np.nan_to_num(som.distance_map(scaling="mean"))
        colour_bar(left, left.imshow(gaps, cmap="Greys", vmin=0, vmax=1), "Relative gap")
        won = som.activation_response(training.intensity[training.labels == label])
        write_cells(left, won, "{:.0f}", dark=gaps > 0.6)
        left.set(title=plain(f"U-matrix: {label}"), xticks=[], yticks=[])
        right.plot(training.axis, np.vstack(som.get_weights()).T, color=colour, linewidth=0.5)
        right.set(title=plain(f"Prototypes: {label}"), xlabel=training.axis_name, ylabel="Intensity (counts)")


def distances(
    ax: Axes, model: Any, test: Spectra, classes: list[Any], title: str, legend: bool = True
) -> None:
    """Each spectrum's distance to the first class's map against that to the nearest other, and the line of a tie."""
    first, *others = (label for label in classes if label in model.classes_)
    found, own = model.distances(test.intensity), model.classes_ == first
    for label, colour in colours(classes).items():
        rows = found[test.labels == label]
        ax.plot(rows[:, own], rows[:, ~own].min(axis=1), "o", color=colour, markersize=4, label=plain(label))
    ends = np.quantile(found, [0, 1])
    ax.axline((ends[0], ends[0]), (ends[1] + 1e-9, ends[1] + 1e-9), color=DARK, linewidth=0.8)
    other = f"the {others[0]} map" if len(others) == 1 else "the nearest other map"
    ax.set(
        xlabel=plain(f"Distance to the {first} map"), ylabel=plain(f"Distance to {other}"), title=plain(title)
    )
    ax.locator_params(nbins=5)
    if legend:
        ax.legend(loc="best")


def learning(ax: Axes, errors: Any, step: int) -> None:
    """A table's columns of errors at each step of training, with ``step`` marked."""
    traces(ax, errors.index, errors, "Quantisation error", "Mean distance to the nearest prototype", "Step")
    ax.axvline(step, color=DARK, linestyle=":")
    ax.set_ylim(bottom=0)
    ax.legend(loc="lower center", ncols=2)
