"""The few operations on rows of vectors that every model needs."""

from collections import Counter

import numpy as np


def unit(vectors: np.ndarray) -> np.ndarray:
    """Rows of length one. A zero row stays zero."""
    return vectors / np.maximum(np.sqrt(np.einsum("...i,...i->...", vectors, vectors)), 1e-12)[..., None]


def whitening(vectors: np.ndarray, power: float = 1.0) -> np.ndarray:
    """The symmetric map that evens out the variances of centred vectors: fully at power 1, not at all at 0."""
    variances, axes = np.linalg.eigh((vectors.T @ vectors).astype(np.float64))
    variances = np.maximum(variances / max(variances.mean(), 1e-12), 0) + 0.01
    return ((axes * variances ** (-power / 2)) @ axes.T).astype(np.float32)


def quantise(vectors: np.ndarray) -> np.ndarray:
    """Directions as bytes. The vector that paremia stores, compares and exports is this one, scaled to length one."""
    largest = np.maximum(np.abs(vectors).max(axis=1, keepdims=True, initial=0), 1e-12)
    return np.rint(vectors * (127 / largest)).astype(np.int8)


def best(scores: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """The columns of each row's highest scores, and those scores, in no order."""
    count = min(count, scores.shape[1])
    columns = np.argpartition(scores, -count, axis=1)[:, -count:]
    return columns, np.take_along_axis(scores, columns, axis=1)


def bag_sums(owners: np.ndarray, rows: np.ndarray, vectors: np.ndarray, bags: int) -> np.ndarray:
    """For each bag, the sum of its rows' vectors. Bag `owners[i]` holds `rows[i]`, and n repeats count √n times.

    Rows are added in the order in which a bag first holds them, so that its sum does not depend on the other bags.
    """
    if bags == 1:  # a single query must not wait for SciPy to load
        counted = Counter(rows.tolist())
        weights = np.sqrt(np.array(list(counted.values()), np.float32))
        return (weights[:, None] * vectors[list(counted)]).sum(axis=0, keepdims=True)
    from scipy import sparse

    _, firsts, repeats = np.unique(owners.astype(np.int64) * len(vectors) + rows, return_index=True, return_counts=True)
    weights = np.zeros(len(rows), np.float32)
    weights[firsts] = np.sqrt(repeats)
    first = weights > 0
    owners, rows, weights = owners[first], rows[first], weights[first]
    return sparse.csr_array((weights, rows, owners.searchsorted(np.arange(bags + 1))), (bags, len(vectors))) @ vectors
