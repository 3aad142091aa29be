"""A PyTorch network as a scikit-learn classifier."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from ..errors import needs_extra
from ..io.scratch import batches
from ..scores import Evaluation
from .pixels import dense

with needs_extra("maldi"):
    import torch

SHORT_SPECTRUM = 20_000


def as_images(intensity: Any, rows: Any, device: Any) -> torch.Tensor:
    """Some spectra as one-channel images one pixel high: ``(rows, 1, 1, points)``."""
    return torch.from_numpy(dense(intensity, rows))[:, None, None, :].to(device)


@contextmanager
def threads_for(points: int) -> Iterator[None]:
    """Use one thread on short spectra, where more would spend longer waiting for each other than working."""
    before = torch.get_num_threads()
    torch.set_num_threads(1 if points < SHORT_SPECTRUM else before)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class NetworkClassifier(ClassifierMixin, BaseEstimator):
    """Train a network with Adam on class-weighted cross-entropy, making one batch dense at a time.

    Args:
        build: ``build(points, classes)`` returns a new ``torch.nn.Module`` that maps spectra, as images of
            shape ``(batch, 1, 1, points)``, to logits, ``(batch, classes)``.
        epochs: Passes over the training spectra.
        batch_size: Spectra a step. Long ones pass through a few at a time, and their gradients are added.
        learning_rate: Adam's step size.
        random_state: Seeds the starting weights and the order of the spectra.
        device: A PyTorch device. By default a CUDA GPU where there is one, and otherwise the CPU.

    Attributes:
        network_: The trained module.
        history_: A row an epoch: the mean ``loss``, and the balanced accuracy on each watched set.
    """

    def __init__(
        self,
        build: Callable[[int, int], torch.nn.Module],
        epochs: int = 5,
        batch_size: int = 16,
        learning_rate: float = 0.001,
        random_state: int = 0,
        device: str | None = None,
    ) -> None:
        self.build = build
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.random_state = random_state
        self.device = device

    def fit(self, X: Any, y: Any, watch: dict[str, Any] | None = None, progress: Callable = iter) -> Self:
        """Train on ``X``, ``(n, points)``, dense, sparse or on disk.

        ``watch`` maps names to :class:`~oncospectra.Spectra` that are scored after each epoch, and never
        trained on. ``progress`` wraps the epochs, to show a bar.
        """
        X, y = validate_data(self, X, y, accept_sparse="csr")
        check_classification_targets(y)
        self.classes_, codes, counts = np.unique(y, return_inverse=True, return_counts=True)
        self.device_ = self.device or ("cuda" if torch.cuda.is_available() else "cpu")
        weights = torch.as_tensor(counts.mean() / counts, dtype=torch.float32, device=self.device_)
        shuffler, history = np.random.default_rng(self.random_state), []
        with torch.random.fork_rng(), threads_for(X.shape[1]):
            torch.manual_seed(self.random_state)
            network: Any = self.build(X.shape[1], len(counts))
            # With each point's channels side by side in memory, convolution and pooling are vectorised.
            self.network_ = network.to(self.device_, memory_format=torch.channels_last)
            adam = torch.optim.Adam(self.network_.parameters(), self.learning_rate, fused=True)
            for _ in progress(range(self.epochs)):
                loss = self.train_epoch(X, codes, shuffler.permutation(len(y)), weights, adam)
                history.append({"loss": loss} | {name: self._score(s) for name, s in (watch or {}).items()})
        self.history_ = pd.DataFrame(history, index=pd.RangeIndex(1, self.epochs + 1, name="epoch"))
        return self

    def train_epoch(self, X: Any, codes: np.ndarray, order: np.ndarray, weights: Any, adam: Any) -> float:
        """One pass of :meth:`fit` over the rows in ``order``. Returns the mean loss."""
        self.network_.train()
        total = 0.0
        for batch in np.split(order, range(self.batch_size, len(order), self.batch_size)):
            adam.zero_grad()
            for rows in self.pieces(batch):  # the whole batch, unless the spectra are very long
                logits = self.network_(as_images(X, rows, self.device_))
                truth = torch.as_tensor(codes[rows], device=self.device_)
                loss = torch.nn.functional.cross_entropy(logits, truth, weights, reduction="sum")
                (loss / len(batch)).backward()  # adds up how the loss changes with each weight
                total += loss.item()
            adam.step()
        return total / len(order)

    def pieces(self, rows: np.ndarray) -> list[np.ndarray]:
        """Cut ``rows`` into runs whose layers stay small: on a CPU that is faster than one large pass."""
        return batches(rows, self.n_features_in_ * (4 if self.device_ == "cpu" else 1))

    def logits(self, X: Any) -> np.ndarray:
        """The network's outputs, ``(n, classes)``, in the order of ``classes_``."""
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", reset=False)
        self.network_.eval()
        with torch.no_grad(), threads_for(X.shape[1]):
            runs = self.pieces(np.arange(X.shape[0]))
            return torch.cat([self.network_(as_images(X, rows, self.device_)) for rows in runs]).cpu().numpy()

    def predict_proba(self, X: Any) -> np.ndarray:
        """The softmax of the logits, ``(n, classes)``."""
        return softmax(self.logits(X).astype(float), axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """The class with the largest logit, ``(n,)``."""
        best = self.logits(X).argmax(axis=1)
        return self.classes_[best]

    def _score(self, spectra: Any) -> float:
        return Evaluation(
            spectra.labels, self.predict(spectra.intensity), np.arange(len(spectra))
        ).balanced_accuracy
