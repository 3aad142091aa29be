"""Drawing for the glioblastoma Raman study."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from ..models.bands import BandFilter
from ..scores import Evaluation
from ..spectra import Spectra
from . import (
    ACCENT,
    GREY,
    PALETTE,
    axes,
    colour_bar,
    colours,
    intervals,
    percent_axis,
    plain,
    scatter,
    traces,
    write_cells,
)
from .repeats import repeats

SCALED_PCS = ("PC 1 (scaled)", "PC 2 (scaled)")
FAMILIES = {
    "Figure 3: amide bands": "amide",
    "Figure 4: cholesterol, lipids, protein": "cholesterol|lipid|protein",
    "Figure 5: carotenoids": "carotenoid",
    "Figure 6: water and haemoglobin": "water|haemoglobin",
}


def background_removal(spectra: Spectra, fits: Mapping[str, np.ndarray], title: str) -> None:
    """The first spectrum with each fitted background, what each leaves and, given a ``"true"`` one, its error."""
    axis, spectrum, first = spectra.axis, spectra.intensity[0], {name: fit[0] for name, fit in fits.items()}
    panes = axes("AB;AC" if "true" in fits else "AB", (9, 4.4 if "true" in fits else 3.4), title)
    traces(panes[0], axis, {"spectrum": spectrum, **first}, "The fitted background")
    truth = first.pop("true", None)
    for fit, line in zip(first.values(), panes[0].lines[1:]):
        panes[1].plot(axis, spectrum - fit, color=line.get_color(), linewidth=0.8)
        if truth is not None:
            panes[2].plot(axis, fit - truth, color=line.get_color())
    for ax, name in zip(panes[1:], ["The spectrum less each fit", "Each fit less the true background"]):
        ax.axhline(0, color=GREY, linewidth=0.6)
        ax.set(title=name, xlabel=spectra.axis_name, ylabel="Counts")


def f_test(ax: Axes, axis: np.ndarray, bands: BandFilter, title: str) -> None:
    """Each point's F statistic, the threshold, and the bands that pass it."""
    kept = [(axis[start], axis[min(stop, len(axis) - 1)] - axis[start]) for start, stop in bands.bands_]
    ax.broken_barh(
        kept, (0, 1), transform=ax.get_xaxis_transform(), color=PALETTE[3], alpha=0.25, linewidth=0
    )
    traces(ax, axis, {"F": bands.scores_}, title, ylabel="F statistic")
    ax.axhline(bands.threshold_, color=ACCENT, linestyle="--")


def band_families(spectra: Spectra, table: pd.DataFrame, most: int = 5) -> None:
    """The paper's figures 3 to 6: class means, with standard errors, in each family's widest bands."""
    title = f"{spectra.source}: up to {most} bands of each family (* p < 0.05, ** p < 0.001)"
    palette = {plain(label): colour for label, colour in colours(spectra.classes).items()}
    legend: list[Any] = []
    for ax, (family, words) in zip(axes("AB;CD", (9.6, 6), title), FAMILIES.items()):
        means = {}
        for band in (
            table[table["assignment"].str.contains(words)].nlargest(most, "points").sort_index().itertuples()
        ):
            name = f"{band.assignment}\n{band.low:.0f}-{band.high:.0f} {'*' * ((band.p < 0.05) + (band.p < 0.001))}"
            means[name] = spectra.intensity[:, (band.low <= spectra.axis) & (spectra.axis <= band.high)].mean(
                axis=1
            )
        if means:
            long = (
                pd.DataFrame(means)
                .assign(label=[plain(x) for x in spectra.labels])
                .melt("label", var_name="band")
            )
            style = {"errorbar": "se", "palette": palette, "saturation": 1, "err_kws": {"linewidth": 1}}
            sns.barplot(
                long, y="band", x="value", hue="label", hue_order=list(palette), ax=ax, legend=False, **style
            )
            legend = legend or list(ax.containers)
        else:
            ax.text(0.5, 0.5, "No band of this family passed the filter.", ha="center")
        ax.locator_params(axis="x", nbins=4)
        ax.set(title=family, ylabel="", xlabel="Mean normalised intensity")
    ax.figure.legend(legend, list(palette), loc="outside lower center", ncols=4)


def decision_regions(
    ax: Axes,
    svm: Any,
    points: np.ndarray,
    spectra: Spectra,
    result: Evaluation,
    title: str,
    legend: bool = True,
) -> None:
    """What ``svm`` answers over the first two PCs, others at their mean, with ``result``'s mistakes ringed.

    Each PC is drawn in units of its largest score, so that the axes need never move.
    """
    labels = spectra.labels
    reach, side = np.abs(points).max(axis=0), np.linspace(-1.15, 1.15, 60)
    grid = np.zeros((side.size**2, max(2, points.shape[1])))
    grid[:, :2] = np.stack(np.meshgrid(side, side), axis=-1).reshape(-1, 2)
    answers = np.searchsorted(svm.classes_, svm.predict(grid[:, : points.shape[1]] * reach))
    shades = to_rgba_array([colours(labels)[label] for label in svm.classes_], alpha=0.22)
    regions = (255 * shades).astype(np.uint8)[answers.reshape(side.size, side.size)]
    ax.imshow(regions, extent=(-1.15, 1.15, -1.15, 1.15), origin="lower", aspect="auto")
    shown = np.column_stack([points / reach, np.zeros(len(points))])
    scatter(ax, shown, labels, title, SCALED_PCS, legend=False)
    if len(points) < 300:  # more spokes would hide the points
        hubs = pd.DataFrame(shown[:, :2]).groupby([spectra.patients, labels]).transform("mean")
        spokes = np.stack([shown[:, :2], hubs, np.full(hubs.shape, np.nan)], axis=1).reshape(-1, 2)
        ax.plot(*spokes.T, color=GREY, linewidth=0.6, zorder=1, label="same patient and class")
    wrong = shown[result.rows][result.truth != result.predicted, :2]
    rings: Any = {
        "markersize": 9 if len(points) < 300 else 4,
        "markerfacecolor": "none",
        "markeredgewidth": 0.7,
    }
    ax.plot(*wrong.T, "ko", label="wrong in the test", **rings)
    if legend and not ax.figure.legends:  # a panel keeps its first
        ax.figure.legend(*ax.get_legend_handles_labels(), loc="outside lower center", ncols=5)


def detection(ax: Axes, result: Evaluation, healthy: Any, title: str) -> None:
    """Accuracy, sensitivity and specificity, with every class but ``healthy`` counted as malignant."""
    result = result.against(healthy)
    metrics = {"accuracy": "accuracy", "sensitivity": "malignant", "specificity": str(healthy)}
    intervals(ax, {name: (result, metric) for name, metric in metrics.items()}, title)


def draws_beside_held_out(draws: pd.DataFrame, held_out: pd.DataFrame, title: str) -> None:
    """For each score, its spread over ``draws`` (columns: classifier, score) and a diamond for ``held_out``."""
    for place, (ax, score) in enumerate(zip(axes("ABC", (9.6, 3.2), title), held_out.columns)):
        repeats(ax, draws.xs(score, axis=1, level=1), score.capitalize())
        ax.lines[-1].remove()  # guessing has no one sensitivity or specificity
        ax.plot(held_out[score], range(len(held_out)), "D", color=PALETTE[1], markeredgecolor="black")
        ax.set(xlabel="", xlim=(-0.04, 1.25))
        ax.tick_params(labelleft=place == 0)
    names = ["one draw of the paper's split", "mean of the draws", "patients held out"]
    ax.figure.legend(
        [ax.collections[0], ax.lines[0], ax.lines[-1]], names, loc="outside lower center", ncols=3
    )


def score_map(scores: pd.Series, title: str) -> None:
    """Heat maps of a score indexed by width, threshold and PC count: one map a width."""
    widths = scores.index.unique(0)
    for ax, width in zip(axes("ABCDEF"[: len(widths)], (9, 3.2), title), widths):
        table = scores[width].unstack()
        image = ax.imshow(table, vmin=0.3, vmax=1, cmap="viridis", aspect="auto", origin="lower")
        write_cells(ax, table.to_numpy(), "{:.0%}", dark=table.to_numpy() <= 0.7)
        ax.set_xticks(range(table.shape[1]), table.columns)
        ax.set_yticks(range(len(table)), table.index.map("{:.3g}".format))
        ax.set(title=f"Savitzky-Golay width {width}", xlabel="PC count", ylabel="F threshold")
    colour_bar(ax, image, "Balanced accuracy")
    percent_axis(ax.child_axes[0].yaxis)
