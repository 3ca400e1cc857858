"""Projections to a few dimensions, for word vectors and for sets of sememes."""

import numpy as np
from scipy import sparse


def mean_direction(vectors: np.ndarray) -> np.ndarray:
    """The mean of the rows that are not zero."""
    return vectors.sum(0) / np.float32(max(vectors.any(1).sum(), 1))


def centred(vectors: np.ndarray, mean: np.ndarray | None = None) -> np.ndarray:
    """Rows less a mean, by default their own. A zero row stands for no vector, and stays zero."""
    return (vectors - (mean_direction(vectors) if mean is None else mean)) * vectors.any(1, keepdims=True)


def principal_axes(scatter: np.ndarray, count: int) -> np.ndarray:
    """The leading eigenvectors as `count` columns, with zero columns where there are fewer."""
    axes = np.linalg.eigh(scatter)[1][:, ::-1][:, :count]
    return np.pad(axes, ((0, 0), (0, count - axes.shape[1]))).astype(np.float32)


def sememe_space(sets: sparse.csr_array, count: int) -> np.ndarray:
    """One row a sememe, such that summed rows approximate the cosine of sets weighted by rarity."""
    rarity = np.log((sets.shape[0] + 2) / (sets.sum(0) + 1)).astype(np.float32)
    weighted = sets * rarity
    weighted = weighted * (1 / np.sqrt((weighted * weighted).sum(1) + 1e-9))[:, None]
    return rarity[:, None] * principal_axes((weighted.T @ weighted).toarray(), count)
