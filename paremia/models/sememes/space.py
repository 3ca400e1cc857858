"""The space of expressions, for a model that has learnt both objectives.

A cosine there is a weighted mean of two: how alike the predicted sememes are, and how alike the predicted use is.
"""

from dataclasses import dataclass

import numpy as np

from paremia.models.sememes.ops import NumpyOps, unit

DIMENSIONS = (384, 128)
"""For the sememes, and for the use."""
SEMEME_WEIGHT = 0.6


@dataclass(frozen=True)
class Space:
    sememe_mean: np.ndarray
    sememe_axes: np.ndarray
    usage_mean: np.ndarray
    usage_axes: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, logits: np.ndarray, sizes: tuple[int, int] = DIMENSIONS) -> "Space":
        """From the network's output on the training expressions."""
        return cls(*_whitening(_profile(logits), sizes[0], 0.3), *_whitening(unit(vectors), sizes[1], 0.5))

    @property
    def dimensions(self) -> int:
        return self.sememe_axes.shape[1] + self.usage_axes.shape[1]

    def place(self, vectors: np.ndarray, logits: np.ndarray) -> np.ndarray:
        sememes = unit((_profile(logits) - self.sememe_mean) @ self.sememe_axes)
        usage = unit((unit(vectors) - self.usage_mean) @ self.usage_axes)
        return np.concatenate([sememes * SEMEME_WEIGHT**0.5, usage * (1 - SEMEME_WEIGHT) ** 0.5], 1)


def _profile(logits: np.ndarray) -> np.ndarray:
    """The root of the distribution over sememes, in which the runners-up count too."""
    return unit(NumpyOps().softmax(logits / 2))


def _whitening(rows: np.ndarray, count: int, power: float) -> tuple[np.ndarray, np.ndarray]:
    """The mean, and the leading axes scaled to even out their variances: fully at power 1, not at all at 0."""
    mean = rows.mean(0)
    centred = rows - mean
    variances, axes = np.linalg.eigh(centred.T @ centred)
    variances, axes = np.maximum(variances[::-1][:count], 0), axes[:, ::-1][:, :count]
    return mean, (axes * (variances / max(variances.mean(), 1e-12) + 0.01) ** (-power / 2)).astype(np.float32)
