"""The best rows of one segment under one score: by an exact scan, or by an index and an exact rerank."""

import threading
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType

import numpy as np

from paremia.indexes import tuned
from paremia.indexes.segment import Segment
from paremia.indexes.tuned import Tuned
from paremia.indexes.views import Table, View

INDEXED_ROWS = 10_000
"""A smaller segment is always scanned."""
SCANS_PER_BUILD = 200
"""Building an index costs about as much as this many scans, so a view gets one once it has had as many."""
_MOST_STRAIN = 1.12
_HELD_INDEXES = 12

Best = tuple[np.ndarray, np.ndarray, np.ndarray]
"""Rows, their scores, and the cosine of each of their terms."""


class Indexes:
    """The indexes of one segment, read or built when first needed."""

    def __init__(self, folder: Path, segment: Segment) -> None:
        self.folder, self.segment = folder, segment
        self._held: dict[Path, Tuned | None] = {}
        self._scanned: Counter[Path] = Counter()
        self.building = threading.Lock()

    def get(self, view: View, kind: str) -> Tuned | None:
        path = tuned.path_of(self.folder, self.segment, view, kind)
        return self._held.get(path) or self._hold(path, tuned.load(path, view))

    def ensure(self, view: View, kind: str) -> Path | None:
        """Returns the file if it had to be built."""
        path = tuned.path_of(self.folder, self.segment, view, kind)
        if self.segment.rows < INDEXED_ROWS or tuned.load(path, view):
            return None
        tuned.build(path, self.segment, view)
        return path

    def after_scans(self, view: View, kind: str, rows: int) -> Tuned | None:
        """Count rows that are about to be scanned for want of this index, and build it once that would have paid."""
        path = tuned.path_of(self.folder, self.segment, view, kind)
        self._scanned[path] += rows
        if self._scanned[path] < SCANS_PER_BUILD * self.segment.rows or not self.building.acquire(blocking=False):
            return None
        try:
            return self.get(view, kind) or self._hold(path, tuned.build(path, self.segment, view))
        finally:
            self.building.release()

    def _hold(self, path: Path, found: Tuned | None) -> Tuned | None:
        if found:
            self._held = dict([*self._held.items(), (path, found)][-_HELD_INDEXES:])
        return found


@dataclass(frozen=True)
class _Route:
    """How to ask an index for one k."""

    tuned: Tuned
    weights: np.ndarray
    count: int
    breadth: float
    restriction: object


class Search:
    """`kind` is None for exact search. `usual` gives the same score at the default weights, whose index may serve."""

    def __init__(
        self,
        indexes: Indexes,
        table: Table,
        eligible: np.ndarray,
        kind: str | None,
        usual: Callable[[], Table] | None = None,
    ) -> None:
        self._indexes, self._table, self._usual = indexes, table, usual
        self._segment = segment = indexes.segment
        scored = np.diff(table.bounds) > 0
        self._eligible = eligible if scored.all() else eligible & scored[segment.patterns]
        self._arguments = (*segment.arrays, self._eligible, *table)
        self.size = int(np.count_nonzero(self._eligible))
        self._kind = kind if segment.rows >= INDEXED_ROWS else None
        self._routes: dict[int, _Route | None] = {}
        self._scans = 0
        self._own: Tuned | None = None

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.flatnonzero(self._eligible)

    @cached_property
    def _view(self) -> View:
        return View.of(self._table)

    def cost(self, k: int, queries: int) -> int:
        """The rows that these queries will score. It settles how they will be answered."""
        if self._kind and k not in self._routes:
            self._settle(self._kind, k, queries)
        route = self._routes.get(k)
        return queries * (route.count if route else self.size)

    def run(self, kernels: ModuleType, queries: np.ndarray, k: int) -> list[Best]:
        arguments, best_rows = self._arguments, kernels.best_rows
        if not (route := self._routes.get(k)):
            return [best_rows(*arguments, query, self._rows, k) for query in queries]
        aimed = kernels.aimed(queries, self._view.slots, route.weights, self._dimensions)
        candidates = route.tuned.index.candidates(kernels, aimed, route.count, route.breadth, route.restriction)
        found = []
        for place in range(len(queries)):
            best = best_rows(*arguments, queries[place], kernels.distinct(candidates[place]), k)
            found.append(best if len(best[0]) == k else best_rows(*arguments, queries[place], self._rows, k))
        return found

    def _settle(self, kind: str, k: int, queries: int) -> None:
        if self.size <= min(2 * k + 500, self._segment.rows // 10):
            self._routes[k] = None
            return
        view, indexes = self._view, self._indexes
        self._dimensions = view.dimensions
        found = indexes.get(view, kind)
        if not found and self._usual and (usual := View.of(self._usual())).strain(view) <= _MOST_STRAIN:
            view, found = usual, indexes.get(usual, kind)
        if not (found := found or indexes.after_scans(view, kind, queries * self.size)):
            return
        route = self._route(found, self._segment.rows, k)
        if route or not INDEXED_ROWS <= 2 * self.size <= self._segment.rows:
            self._routes[k] = route
        elif own := self._own_index(kind, queries):
            self._routes[k] = self._route(own, self.size, k)

    def _own_index(self, kind: str, queries: int) -> Tuned | None:
        """A filter may leave too few rows for the segment's index, yet many to scan. They get their own."""
        self._scans += queries
        if not self._own and self._scans >= SCANS_PER_BUILD and self._indexes.building.acquire(blocking=False):
            try:
                self._own = tuned.in_memory(kind, self._segment, self._view, self._rows)
            finally:
                self._indexes.building.release()
        return self._own

    def _route(self, found: Tuned, rows: int, k: int) -> _Route | None:
        """None where a scan is cheaper. A filter's best rows lie as deep as the best of a larger k would."""
        strain = found.view.strain(self._view) ** 4
        depth = max(k / 11, 0.5)
        count = max(int(found.count * strain * depth**0.8), 2 * k)
        breadth = min(1.0, found.breadth * strain * (depth * rows / self.size) ** 0.4)
        if self.size < min(500, rows // 10) + 2 * count + breadth * rows / 2:
            return None
        restriction = found.index.restriction(self._eligible) if self.size < 0.99 * rows else None
        return _Route(found, self._view.shares / np.sqrt(found.view.shares), count, breadth, restriction)
