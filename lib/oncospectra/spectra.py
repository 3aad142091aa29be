"""The one container: spectra on a shared axis, with a row of facts about each."""

import dataclasses
import re
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from .errors import InputError

# Names for the class to list first, and then for those that stand in when it is missing.
HEALTHY = re.compile(
    r"(normal|healthy|control|ctrl)|(benign|stroma$|negative|non[-_ ]?(?:tumo|cancer|malig))", re.I
)


def class_order(labels: Any) -> list[Any]:
    """The distinct labels: the healthy class first, as tables and colours expect, then the rest sorted."""

    def rank(label: Any) -> tuple[int, bool, Any]:
        name = HEALTHY.match(str(label))
        return name.lastindex or 0 if name else 3, isinstance(label, str), label

    return sorted(pd.unique(np.asarray(labels)).tolist(), key=rank)


@dataclasses.dataclass(frozen=True, eq=False, repr=False)
class Spectra:
    """Spectra that share an axis.

    Args:
        axis: ``(points,)``. It is sorted ascending, and the intensities with it.
        intensity: ``(n, points)``: an array, a SciPy sparse matrix or a ``numpy.memmap``.
        meta: One row a spectrum. :func:`evaluate` needs ``label`` and ``patient`` (the unit held out).
        name: What figures call these data.
        simulated: Whether figures must say so.
        axis_name: The axis label, with its unit.
        notes: What a reader assumed or changed, shown in the display.

    Raises:
        InputError: The shapes disagree, the axis repeats a value, or a value is NaN or infinite.
    """

    axis: np.ndarray
    intensity: Any
    meta: pd.DataFrame = None
    name: str = ""
    simulated: bool = False
    axis_name: str = "Raman shift (cm⁻¹)"
    notes: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        axis, intensity = np.asarray(self.axis, dtype=float), _as_matrix(self.intensity)
        count = intensity.shape[0]
        meta = pd.DataFrame(index=range(count)) if self.meta is None else pd.DataFrame(self.meta)
        if axis.ndim != 1 or intensity.ndim != 2 or intensity.shape[1] != axis.size:
            raise InputError(
                f"The axis has shape {axis.shape} and the intensities {intensity.shape}: "
                "give a row a spectrum and a column an axis point."
            )
        if len(meta) != count:
            raise InputError(f"meta has {len(meta)} rows for {count} spectra: give one row a spectrum.")
        if not np.isfinite(axis).all():
            raise InputError("The axis holds NaN or infinite values.")
        if (np.diff(axis) <= 0).any():
            order = np.argsort(axis)
            axis, intensity = axis[order], intensity[:, order]
            if (repeated := axis[1:][np.diff(axis) == 0]).size:
                raise InputError(f"The axis repeats {repeated[0]:g}: average the repeated points first.")
        if not isinstance(intensity, np.memmap):  # checking one would read it all from disk
            require_finite(intensity)
        tidy = {"axis": axis, "intensity": intensity, "meta": meta.reset_index(drop=True)}
        vars(self).update(tidy, notes=tuple(self.notes))

    def __len__(self) -> int:
        return len(self.meta)

    def __getitem__(self, rows: Any) -> Self:
        """The spectra that an index, a slice, a list of indices or a Boolean mask picks."""
        if isinstance(rows, str):
            raise InputError(f"Square brackets pick spectra. For a column, use spectra.meta[{rows!r}].")
        rows = np.atleast_1d(np.arange(len(self))[rows])
        return self.replace(intensity=self.intensity[rows], meta=self.meta.iloc[rows])

    @property
    def labels(self) -> np.ndarray:
        """Each spectrum's class."""
        return self._column("label", "Add them with spectra.assign(label=...), or with a sample sheet.")

    @property
    def patients(self) -> np.ndarray:
        """Each spectrum's patient, the unit that is held out."""
        return self._column(
            "patient",
            "Without them no score can be trusted. Add them with spectra.assign(patient=...). If each "
            "spectrum really is its own patient, say so: spectra.assign(patient=range(len(spectra))).",
        )

    @property
    def classes(self) -> list[Any]:
        """The distinct labels, the healthy class first."""
        return class_order(self.labels)

    @property
    def source(self) -> str:
        """The name for a figure's title, which says whether the data are simulated."""
        return f"{self.name or 'Spectra'}{' (simulated)' if self.simulated else ''}"

    def replace(self, **fields: Any) -> Self:
        """A copy with other fields, such as ``intensity``."""
        return dataclasses.replace(self, **fields)

    def assign(self, **columns: Any) -> Self:
        """A copy with columns of ``meta`` added or replaced. Values go by position, whatever their index."""
        columns = {name: v.to_numpy() if isinstance(v, pd.Series) else v for name, v in columns.items()}
        return self.replace(meta=self.meta.assign(**columns))

    def crop(self, low: float, high: float) -> Self:
        """The points from ``low`` to ``high``, both included."""
        keep = slice(np.searchsorted(self.axis, low), np.searchsorted(self.axis, high, side="right"))
        if self.axis[keep].size < 2:
            raise InputError(
                f"The crop {low:g} to {high:g} leaves fewer than two points: "
                f"the axis runs from {self.axis[0]:g} to {self.axis[-1]:g}."
            )
        return self.replace(axis=self.axis[keep], intensity=self.intensity[:, keep])

    def _column(self, name: str, mend: str) -> np.ndarray:
        if name not in self.meta:
            raise InputError(f"These spectra have no {name} column, so no {name}s. {mend}")
        codes, cells = pd.factorize(self.meta[name].to_numpy(dtype=object, na_value=""))
        values = np.asarray([cell.strip() if isinstance(cell, str) else cell for cell in cells])
        blank = np.append(values.astype(object) == "", True)[codes]  # a missing date has the code -1
        if blank.any():
            raise InputError(f"{blank.sum()} spectra have no {name} (first: row {blank.argmax()}). {mend}")
        return values[codes]

    def __repr__(self) -> str:
        span = f", {self.axis[0]:.1f} to {self.axis[-1]:.1f}" if self.axis.size else ""
        lines = [f"{self.source}: {len(self):,} spectra of {self.axis.size:,} points; {self.axis_name}{span}"]
        if "patient" in self.meta:
            lines[0] += f"; {self.meta['patient'].nunique()} patients"
        for label in class_order(self.meta["label"].dropna()) if "label" in self.meta else []:
            rows = self.meta[self.meta["label"] == label]
            patients = f", {rows['patient'].nunique()} of the patients" if "patient" in rows else ""
            lines.append(f"  {label}: {len(rows):,} spectra{patients}")
        return "\n".join([*lines, *(f"Note: {note}" for note in self.notes)])


def require_finite(intensity: Any) -> None:
    """Raise :class:`InputError`, naming the first such spectrum, if any value is NaN or infinite."""
    bad = np.flatnonzero(~np.isfinite(intensity.sum(axis=1)))
    if bad.size:
        raise InputError(
            f"{bad.size} of the spectra hold NaN or infinite values (first: row {bad[0]}). "
            "Interpolate the gaps, or leave those spectra out."
        )


def _as_matrix(values: Any) -> Any:
    if isinstance(values, np.memmap):
        return values
    matrix = sparse.csr_array(values) if sparse.issparse(values) else np.atleast_2d(np.asarray(values))
    return matrix if matrix.dtype.kind == "f" else matrix.astype(float)
