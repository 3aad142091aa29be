"""MALDI imaging: batch-wise arithmetic, a network classifier and DeepLIFT. Names load on first use."""

lazy from .attribution import deeplift
lazy from .network import NetworkClassifier
lazy from .pixels import correlation, ion_intensity, map_pixels, rebin

__all__ = [
    "NetworkClassifier",
    "correlation",
    "deeplift",
    "ion_intensity",
    "map_pixels",
    "rebin",
]
