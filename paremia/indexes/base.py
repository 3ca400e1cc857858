"""What every kind of index does: given vectors, suggest rows whose inner product with them is among the largest."""

from collections.abc import Callable
from types import ModuleType
from typing import Any, Protocol, Self

import numpy as np

from paremia.errors import InputError

KINDS = ("faiss", "hnsw")

Vectors = Callable[[np.ndarray], np.ndarray]
"""Gives the vectors of some rows, so that an index can be built in blocks."""


def blocks(rows: np.ndarray, size: int = 512) -> list[np.ndarray]:
    """Small enough, by default, for the work on one to stay in the processor's cache."""
    return [rows[start : start + size] for start in range(0, len(rows), size)]


class Index(Protocol):
    @classmethod
    def build(cls, rows: np.ndarray, vectors: Vectors, pieces: int) -> Self:
        """Each vector is made of this many `pieces` of the same kind, end to end."""

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self: ...

    def to_arrays(self) -> dict[str, np.ndarray]: ...

    def restriction(self, eligible: np.ndarray) -> Any:
        """A mask of rows, in the form that `candidates` takes."""

    def candidates(
        self, kernels: ModuleType, queries: np.ndarray, count: int, breadth: float, restriction: Any
    ) -> np.ndarray:
        """About `count` rows for each query, with repeats and -1, from about a share `breadth` of the index."""


def index_kind(name: str) -> type[Index]:
    if name == "faiss":
        from paremia.indexes.faiss_index import FaissIndex

        return FaissIndex
    if name == "hnsw":
        from paremia.indexes.hnsw_index import HnswIndex

        return HnswIndex
    raise InputError(f"There is no index {name!r}. The indexes are {' and '.join(KINDS)}.")
