"""Drawing for the nasopharyngeal study. Each function takes the axes first."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from sklearn.metrics import roc_curve

from ..spectra import Spectra, class_order
from . import ACCENT, DARK, GREY, colours, expand_limits, percent_axis, plain


def name_bands(ax: Axes, bands: pd.DataFrame) -> None:
    """A faint line at each band, with its shift and assignment above the axes."""
    for shift in bands["shift"]:
        ax.axvline(shift, color=GREY, linewidth=0.5, zorder=0)
    names = [f"{shift} {name}" for shift, name in zip(bands["shift"], bands["assignment"])]
    ax.secondary_xaxis("top").set_ticks(
        bands["shift"], names, rotation=40, ha="left", rotation_mode="anchor", size=8.5
    )


def p_values(ax: Axes, spectra: Spectra, p: np.ndarray) -> None:
    """Each point's p on a log scale, with the smallest at the top."""
    ax.semilogy(spectra.axis, p, color=DARK, linewidth=0.9)
    ax.invert_yaxis()
    ax.set(xlabel=spectra.axis_name, ylabel="p (smaller is higher)", title=plain(spectra.source))


def loadings(ax: Axes, spectra: Spectra, components: np.ndarray) -> None:
    """Principal components' loadings, one above another."""
    offsets = -np.arange(len(components)) * np.ptp(components)
    ax.hlines(offsets, *spectra.axis[[0, -1]], color=GREY, linewidth=0.5)
    ax.plot(spectra.axis, components.T + offsets, color=DARK, linewidth=0.9)
    ax.set_yticks(offsets, [f"PC {number + 1}" for number in range(len(components))])
    ax.set(xlabel=spectra.axis_name, title="Loadings: what each component adds to the mean spectrum")


def posteriors(ax: Axes, labels: np.ndarray, chances: np.ndarray, threshold: float, title: str) -> None:
    """Each spectrum's probability of the second class, grouped by true class, and the decision threshold."""
    start = 0
    for label, colour in colours(labels).items():
        values = chances[labels == label]
        ax.scatter(start + np.arange(len(values)), values, 24 if len(labels) < 200 else 6, colour)
        start += len(values)
    classes = class_order(labels)
    first = np.sum(labels == classes[0])
    ax.set_xticks([first / 2, (first + start) / 2], [f"truly {plain(label)}" for label in classes])
    ax.axhline(threshold, color=ACCENT, linestyle="--")
    ax.set(ylim=(-0.04, 1.04), ylabel=f"Probability of {plain(classes[1])}", title=plain(title))


def roc(ax: Axes, positive: np.ndarray, chances: np.ndarray, threshold: float, title: str) -> None:
    """The ROC curve, with a dot where ``threshold`` puts the classifier."""
    ax.plot([0, 1], [0, 1], ":", color=GREY)
    ax.plot(*roc_curve(positive, chances)[:2], color=DARK)
    ax.plot(
        np.mean(chances[~positive] > threshold), np.mean(chances[positive] > threshold), "o", color=ACCENT
    )
    ax.set(xlabel="False alarms (1 - specificity)", ylabel="Sensitivity", title=plain(title))
    percent_axis(ax.xaxis)
    percent_axis(ax.yaxis)


def coss(ax: Axes, spectra: Spectra, scores: np.ndarray, threshold: float, title: str) -> None:
    """Each point's COSS, dark where it passes, over the outline of the mean spectrum."""
    mean, kept = spectra.intensity.mean(axis=0), scores > threshold
    outline = np.interp(mean, [mean.min(), mean.max()], [0, max(scores.max(), 1)])
    ax.fill_between(spectra.axis, outline, color=GREY, alpha=0.2, linewidth=0)
    for points, colour in [(~kept, GREY), (kept, DARK)]:
        ax.vlines(spectra.axis[points], 0, scores[points], color=colour, linewidth=1)
    ax.axhline(threshold, color=ACCENT, linestyle="--")
    ax.set(xlabel=spectra.axis_name, ylabel="COSS", title=plain(title))


def errors(ax: Axes, spa: Any, point: int, title: str) -> None:
    """The test errors of the sub-models that held one variable, before and after it is shuffled."""
    normal, permuted = spa.normal_errors_[:, point], spa.permuted_errors_[:, point]
    edges = [(step - 0.5) / 12 for step in range(14)]  # 48 patients leave 12 to test
    ax.hist(normal, edges, color=GREY, alpha=0.6, label=f"unshuffled: mean {normal.mean():.0%}")
    ax.hist(
        permuted,
        edges,
        color=ACCENT,
        histtype="step",
        linewidth=1.8,
        label=f"shuffled: mean {permuted.mean():.0%}",
    )
    ax.set(xlabel="Test error", ylabel="Sub-models", title=plain(title))
    percent_axis(ax.xaxis)
    ax.locator_params(axis="y", integer=True)
    ax.legend(loc="upper right")


def curves(ax: Axes, scores: Mapping[str, np.ndarray], count: int, xlabel: str, title: str) -> None:
    """Named balanced accuracies against the number of components, with ``count`` marked. The last is dark."""
    for (name, values), colour in zip(scores.items(), [ACCENT, DARK][-len(scores) :]):
        ax.plot(np.arange(1, len(values) + 1), values, ".-", color=colour, label=name)
        ax.plot(count, values[count - 1], "o", color=colour, markersize=9)
    expand_limits(ax, ylim=(0.3, 1.02))
    ax.set(xlabel=xlabel, ylabel="Balanced accuracy", title=plain(title))
    ax.locator_params(axis="x", integer=True)
    percent_axis(ax.yaxis)
    if len(scores) > 1:
        ax.legend(loc="lower right")
