"""Partitions that overlap. A statement has several topics, and its neighbours may share any of them."""

from typing import Self

import numpy as np
from scipy import sparse

from paremia.indexes.base import blocks

HOMES = 3
_ROUNDS = 2


class Partitions:
    def __init__(self, directions: np.ndarray) -> None:
        self.centroids = directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-12)
        self._likeness = self.centroids @ self.centroids.T

    @classmethod
    def learn(cls, sample: np.ndarray, count: int, random: np.random.Generator) -> Self:
        """Like k-means, but each centroid moves towards what the other homes of its rows leave unexplained."""
        learned = cls(sample[random.integers(len(sample), size=(HOMES, count))].sum(axis=0))
        for _ in range(_ROUNDS):
            homes, lengths = map(np.concatenate, zip(*map(learned.homes, blocks(sample)), strict=True))
            uses = learned.uses(homes, lengths).tocsr()
            shared = (uses @ uses.T).toarray()
            np.fill_diagonal(shared, -1e-6)  # a centroid without rows stays where it is
            learned = cls(uses @ sample - shared @ learned.centroids)
        return learned

    def uses(self, homes: np.ndarray, lengths: np.ndarray) -> sparse.csc_array:
        """Partitions by rows: how far each row lies along the centroids of its homes."""
        starts = np.arange(len(homes) + 1) * HOMES
        return sparse.csc_array((lengths.ravel(), homes.ravel(), starts), (len(self.centroids), len(homes)))

    def homes(self, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Matching pursuit: each vector's nearest centroid, then the nearest to the rest of it, with the lengths."""
        products, lines = vectors @ self.centroids.T, np.arange(len(vectors))
        homes, lengths = np.empty((len(vectors), HOMES), np.int64), np.empty((len(vectors), HOMES), np.float32)
        for turn in range(HOMES):
            if turn:
                explained = self._likeness.take(homes[:, turn - 1], axis=0)
                explained *= lengths[:, turn - 1, None]
                products -= explained
            homes[:, turn] = products.argmax(axis=1)
            lengths[:, turn] = products[lines, homes[:, turn]]
        return homes, lengths
