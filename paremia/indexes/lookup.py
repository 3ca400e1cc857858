"""Nearest rows by cosine, in a segment whose rows each hold one vector."""

from pathlib import Path

import numpy as np

from paremia.indexes import tiers
from paremia.indexes.search import Indexes, Search
from paremia.indexes.segment import Segment
from paremia.indexes.views import Table, View


class Lookup:
    def __init__(self, folder: Path, segment: Segment, kind: str) -> None:
        ((_, size),) = segment.layouts[0]
        self._table = Table(np.array([[0, 0, size]], np.int64), np.array([0, 1], np.int64), np.ones(1))
        self._indexes, self._kind = Indexes(folder, segment), kind
        self._search = Search(self._indexes, self._table, np.ones(segment.rows, bool), kind)

    def build(self) -> bool:
        """Whether the index had to be built. A small segment needs none."""
        return bool(self._indexes.ensure(View.of(self._table), self._kind))

    def nearest(self, codes: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows nearest to a vector of bytes, and their exact cosines."""
        query = np.frombuffer(codes.tobytes(), np.int8)[None]
        rows, cosines, _ = self._search.run(tiers.choose(self._search.cost(k, 1)), query, k)[0]
        return rows, cosines
