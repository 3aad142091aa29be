"""DeepLIFT through captum, guarded against the ways in which it goes silently wrong."""

import warnings
from copy import deepcopy
from typing import Any

import numpy as np

from ..errors import InputError, needs_extra
from ..waiting import progress
from .network import NetworkClassifier, as_images, threads_for

with needs_extra("maldi"):
    import torch
    from captum.attr import DeepLift


class Spacer(torch.nn.Module):
    """Copies its input. captum mixes up the gradients of an activation and a pool that share a tensor."""

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        return values.clone()


def deeplift(
    model: NetworkClassifier, intensity: Any, label: Any, reference: np.ndarray | None = None
) -> np.ndarray:
    """How much each point adds to one class's logit, averaged over some spectra, a batch at a time.

    Args:
        model: A fitted classifier whose network is a flat ``torch.nn.Sequential``.
        intensity: ``(n, points)``, dense, sparse or on disk. One row gives that pixel's own attributions.
        label: The class whose logit is explained.
        reference: ``(points,)``, the spectrum to compare with. By default, zeros.

    Returns:
        ``(points,)``. They sum to the mean logit of the spectra less the logit of the reference.

    Raises:
        InputError: There is no spectrum, the class is unknown, or some spectrum's attributions miss its
            change in logit, as when the network has a layer for which captum has no rule.
    """
    count, points = intensity.shape
    if not count or points != model.n_features_in_ or label not in model.classes_:
        raise InputError(
            f"Give spectra of {model.n_features_in_} points, and a class from {model.classes_.tolist()}."
        )
    if not isinstance(model.network_, torch.nn.Sequential):
        raise InputError("deeplift needs a network that is a torch.nn.Sequential of layers.")
    # captum also needs a module of its own for each use of a layer.
    spaced = [part for layer in model.network_ for part in (deepcopy(layer), Spacer())]
    explainer = DeepLift(torch.nn.Sequential(*spaced).eval())
    start = as_images(np.zeros(points) if reference is None else np.asarray(reference), None, model.device_)
    target, total = model.classes_.tolist().index(label), np.zeros(points)
    for rows in progress(model.pieces(np.arange(count)), "DeepLIFT"):
        images = as_images(intensity, rows, model.device_).requires_grad_()
        with warnings.catch_warnings(), threads_for(points):
            warnings.filterwarnings("ignore", "Setting forward, backward hooks")
            shares, gaps = explainer.attribute(images, start, target, return_convergence_delta=True)
        shares = shares.detach().flatten(1)
        if (gaps.abs() > 1e-4 * shares.abs().sum(dim=1).clamp(min=1)).any():
            raise InputError(
                f"DeepLIFT's attributions miss the change in output by {gaps.abs().max():.2g}. Build the network "
                "as one flat Sequential, with layers that captum has rules for, such as LeakyReLU and MaxPool2d."
            )
        total += shares.sum(dim=0).cpu().numpy()
    return total / count
