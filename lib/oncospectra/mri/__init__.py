"""Perfusion and CEST MRI. Names load on first use, so those that handle arrays alone need no extra."""

lazy from .anatomy import bias_field, brain_mask, register
lazy from .cest import correct_b0, estimate_b0
lazy from .regression import GaussianSVR, QuickSVR, spearman_by

__all__ = [
    "GaussianSVR",
    "QuickSVR",
    "bias_field",
    "brain_mask",
    "correct_b0",
    "estimate_b0",
    "register",
    "spearman_by",
]
