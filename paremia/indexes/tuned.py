"""An index of one view of one segment, with the effort that it needs, which it measures when it is built."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TypeVar

import numpy as np

from paremia.indexes import caches, tiers
from paremia.indexes.base import Index, index_kind
from paremia.indexes.segment import Segment
from paremia.indexes.views import Table, View

T = TypeVar("T")
_TRIALS = 400
_MOST_CANDIDATES = 1_000
_BREADTHS = np.geomspace(0.004, 1, 39).tolist()
_COUNTS = np.geomspace(30, _MOST_CANDIDATES, 15).astype(int).tolist()
_RECALL_OF_BREADTH, _RECALL = 0.991, 0.987


@dataclass(frozen=True)
class Tuned:
    """`count` candidates from a share `breadth` of the index hold nearly all of a query's true best ten."""

    index: Index
    view: View
    count: int
    breadth: float


def path_of(folder: Path, segment: Segment, view: View, kind: str) -> Path:
    return folder / caches.FOLDER / f"{segment.name}.{view.key}.{kind}"


def load(path: Path, view: View) -> Tuned | None:
    if (arrays := caches.load(path)) is None:
        return None
    count, breadth = arrays.pop("effort").tolist()
    return Tuned(index_kind(path.suffix[1:]).from_arrays(arrays), view, int(count), breadth)


def build(path: Path, segment: Segment, view: View) -> Tuned:
    rows = np.flatnonzero(np.diff(view.table.bounds)[segment.patterns])
    table = view.row_table
    index = index_kind(path.suffix[1:]).build(rows, lambda some: _folded(segment, view, table, some), view.pieces)
    count, breadth = _effort(index, segment, view, rows)
    caches.save(path, {**index.to_arrays(), "effort": np.array([count, breadth])})
    return Tuned(index, view, count, breadth)


def _folded(segment: Segment, view: View, table: Table, rows: np.ndarray) -> np.ndarray:
    return tiers.compiled().folded(segment.codes, segment.starts, segment.patterns, *table, rows, view.dimensions)


def _as_queries(segment: Segment, view: View, rows: np.ndarray) -> np.ndarray:
    """One vector a slot. Where a slot meets several annotations, as a phrase does, the rows lend each in turn."""
    table, parts = view.table, []
    groups = table.line_patterns * len(view.slots) + view.line_slots
    _, firsts, sizes = np.unique(np.sort(groups), return_index=True, return_counts=True)
    for turn in range(min(sizes.max(), len(rows))):
        lines = np.argsort(groups, kind="stable")[firsts + turn % sizes]
        single = table.keeping(np.isin(np.arange(len(groups)), lines))._replace(weights=np.ones(len(lines)))
        parts.append(_folded(segment, view, single, rows[turn :: sizes.max()].copy()))
    vectors = np.concatenate(parts)
    codes = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
    codes.flags.writeable = False
    return codes


def _effort(index: Index, segment: Segment, view: View, rows: np.ndarray) -> tuple[int, float]:
    """Stored rows serve as trial queries, and a thorough search gives their true neighbours."""
    kernels, table = tiers.compiled(), view.table
    trials = np.random.default_rng(1).choice(rows, min(len(rows), _TRIALS), replace=False)
    codes = _as_queries(segment, view, trials)
    queries = kernels.aimed(codes, view.slots[:, [1, 1, 2]].copy(), np.sqrt(view.shares), view.dimensions)
    scored = np.diff(table.bounds)[segment.patterns] > 0

    @cache
    def scores(count: int, breadth: float) -> np.ndarray:
        """Each trial's second to eleventh best: the best is the row itself."""
        found = np.full((len(trials), 11), -np.inf)
        candidates = index.candidates(kernels, queries, count, breadth, None)
        for line, query, some in zip(found, codes, candidates, strict=True):
            best = kernels.best_rows(*segment.arrays, scored, *table, query, kernels.distinct(some), 11)[1]
            line[: len(best)] = best
        return found[:, 1:]

    def recall(count: int, breadth: float) -> float:
        return float((scores(count, breadth) >= tenth).mean())

    for thorough in (0.25, 1.0):  # the first is truth enough if far less would do
        tenth = scores(2 * _MOST_CANDIDATES, thorough)[:, -1:]
        narrower = _BREADTHS[: bisect_right(_BREADTHS, thorough)]
        breadth = _least(narrower, lambda breadth: recall(_MOST_CANDIDATES, breadth) >= _RECALL_OF_BREADTH)
        if breadth <= thorough / 2.5:
            break
    if recall(_MOST_CANDIDATES, breadth) < _RECALL:  # asking for every row makes the planner scan instead
        return segment.rows, 1.0
    return _least(_COUNTS, lambda count: recall(count, breadth) >= _RECALL), breadth


def _least(ladder: list[T], enough: Callable[[T], bool]) -> T:
    return ladder[min(bisect_left(ladder, True, key=enough), len(ladder) - 1)]
