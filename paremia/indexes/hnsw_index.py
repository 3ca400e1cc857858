"""The second index: an hnswlib graph on the whole vectors."""

import json
from types import ModuleType
from typing import Any, Self

import numpy as np

from paremia.errors import require
from paremia.indexes.base import Vectors, blocks

hnswlib = require("hnswlib", "hnsw")

_WIDEST_BEAM = 4_000


class HnswIndex:
    def __init__(self, graph: Any) -> None:
        self._graph = graph

    @classmethod
    def build(cls, rows: np.ndarray, vectors: Vectors, pieces: int) -> Self:
        graph = hnswlib.Index("ip", vectors(rows[:1]).shape[1])
        graph.init_index(len(rows), M=16, ef_construction=200, random_seed=0)
        for block in blocks(rows, 4_096):
            graph.add_items(vectors(block), block)
        return cls(graph)

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        state = json.loads(arrays["settings"].tobytes()) | arrays
        return cls(hnswlib.Index(params=state))

    def to_arrays(self) -> dict[str, np.ndarray]:
        """Not `save_index`, which neither notices a full disk nor opens every path."""
        (state,) = self._graph.__getstate__()
        arrays = {name: value for name, value in state.items() if isinstance(value, np.ndarray)}
        settings = json.dumps({name: value for name, value in state.items() if name not in arrays})
        return {**arrays, "settings": np.frombuffer(settings.encode(), np.uint8)}

    def restriction(self, eligible: np.ndarray) -> Any:
        """The share of rows that pass. A wider beam is much faster than a filter written in Python."""
        return float(eligible.mean())

    def candidates(
        self, kernels: ModuleType, queries: np.ndarray, count: int, breadth: float, restriction: Any
    ) -> np.ndarray:
        """hnswlib's beam is the larger of `ef` and k, so asking for the whole beam needs no shared setting."""
        beam = min(self._graph.element_count, max(int(count / (restriction or 1)), int(breadth * _WIDEST_BEAM)))
        try:
            return self._graph.knn_query(queries, beam, num_threads=1)[0].view(np.int64)
        except RuntimeError:  # the graph reaches fewer rows than that, and the caller scans instead
            return np.full((len(queries), 1), -1)
