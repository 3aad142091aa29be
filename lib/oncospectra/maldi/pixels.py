"""Arithmetic on images that are too large to hold as one dense array."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from ..errors import InputError
from ..io.scratch import batches, stack_on_disk
from ..spectra import Spectra
from ..waiting import progress


def dense(intensity: Any, rows: Any) -> np.ndarray:
    """Some rows of a dense, sparse or on-disk matrix, as a new ``float32`` array."""
    block = intensity[rows]
    return np.array(block.toarray() if sparse.issparse(block) else block, dtype=np.float32)


def map_pixels(
    function: Callable[[np.ndarray], np.ndarray], spectra: Spectra, where: Any = slice(None)
) -> Spectra:
    """Apply ``function`` to a few pixels at a time, and keep the result sparse and on disk.

    Args:
        function: From a dense ``(pixels, points)`` array to another of that shape.
        spectra: The image.
        where: A Boolean mask or indices of the pixels to keep. By default, all.

    Raises:
        InputError: ``function`` changes the shape, or gives NaN or infinite values.
    """

    def apply(rows: np.ndarray) -> np.ndarray:
        block = function(dense(spectra.intensity, rows))
        if np.shape(block) != (len(rows), points):
            raise InputError(
                f"The function must keep the shape {len(rows), points}, not give {np.shape(block)}."
            )
        return block

    kept, points = np.arange(len(spectra))[where], spectra.axis.size
    blocks = map(apply, progress(batches(kept, points), "Pixels"))
    return spectra.replace(intensity=stack_on_disk(blocks, points), meta=spectra.meta.iloc[kept])


def rebin(spectra: Spectra, edges: np.ndarray) -> Spectra:
    """Sum each pixel's intensity between ``edges``, as ``numpy.histogram`` would.

    The new axis holds the bins' centres. A note says how many points lay outside the edges.

    Raises:
        InputError: The edges do not ascend, or hold none of the axis.
    """
    edges = np.asarray(edges, dtype=float)
    if edges.size < 2 or (np.diff(edges) <= 0).any():
        raise InputError("Give two or more bin edges, in ascending order.")
    inside = np.flatnonzero((spectra.axis >= edges[0]) & (spectra.axis <= edges[-1]))
    if not inside.size:
        raise InputError(
            f"No point lies in the bins: the axis is {spectra.axis[0]:g} to {spectra.axis[-1]:g}."
        )
    bins = np.searchsorted(edges[1:-1], spectra.axis[inside], side="right")
    shape = (spectra.axis.size, edges.size - 1)
    adder = sparse.csr_array((np.ones(inside.size, dtype=np.float32), (inside, bins)), shape=shape)
    stored = spectra.intensity.size // len(spectra)  # a sparse matrix counts only its non-zero values
    runs = batches(np.arange(len(spectra)), stored)
    blocks = (sparse.csr_array(spectra.intensity[rows]) @ adder for rows in progress(runs, "Rebinning"))
    outside = spectra.axis.size - inside.size
    notes = [f"{outside:,} points outside {edges[0]:g} to {edges[-1]:g} were left out."] if outside else []
    return spectra.replace(
        axis=(edges[:-1] + edges[1:]) / 2,
        intensity=stack_on_disk(blocks, shape[1]),
        notes=(*spectra.notes, *notes),
    )


def ion_intensity(spectra: Spectra, mass: float, tolerance: float) -> np.ndarray:
    """Each pixel's summed intensity within ``tolerance`` of ``mass``: the values of an ion image, ``(n,)``."""
    low = np.searchsorted(spectra.axis, mass - tolerance)
    high = np.searchsorted(spectra.axis, mass + tolerance, side="right")
    return np.asarray(spectra.intensity[:, low:high].sum(axis=1))


def correlation(spectra: Spectra, image: np.ndarray) -> np.ndarray:
    """Pearson's r over the pixels between ``image``, ``(n,)``, and every point. A constant point gets 0."""
    centred = np.asarray(image, dtype=float) - np.mean(image, dtype=float)
    total, squares, products = np.zeros((3, spectra.axis.size))
    for rows in progress(batches(np.arange(len(spectra)), spectra.axis.size), "Correlating"):
        block = sparse.csr_array(spectra.intensity[rows], dtype=float)
        total += block.sum(axis=0)
        squares += block.power(2).sum(axis=0)
        products += centred[rows] @ block
    spread = np.sqrt(np.maximum(squares - total**2 / len(spectra), 0) * (centred @ centred))
    return np.divide(products, spread, out=np.zeros_like(spread), where=spread > 0)
