"""An index of one view of one segment, with the effort that it needs, which it measures when it is built."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from paremia.indexes import caches, tiers
from paremia.indexes.base import Index, index_kind
from paremia.indexes.segment import Segment
from paremia.indexes.views import Table, View

T = TypeVar("T")
_TRIALS, _K = 800, 10
_MOST_CANDIDATES, _THOROUGH_CANDIDATES = 1_000, 1_200
_BREADTHS = np.geomspace(0.002, 1, 90).tolist()
_COUNTS = np.geomspace(30, _MOST_CANDIDATES, 31).astype(int).tolist()
_RECALL = 0.986
_RECALL_OF_ONE_PIECE = 0.991
"""Such an index also serves phrases and unseen expressions, which are harder than its own rows."""
_LOST_TO_BREADTH = 0.7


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
    built = in_memory(path.suffix[1:], segment, view, np.flatnonzero(np.diff(view.table.bounds)[segment.patterns]))
    caches.save(path, {**built.index.to_arrays(), "effort": np.array([built.count, built.breadth])})
    return built


def in_memory(kind: str, segment: Segment, view: View, rows: np.ndarray) -> Tuned:
    index = index_kind(kind).build(rows, partial(_folded, segment, view, view.row_table), view.pieces)
    return Tuned(index, view, *_effort(index, segment, view, rows))


def _folded(segment: Segment, view: View, table: Table, rows: np.ndarray) -> np.ndarray:
    return tiers.compiled().folded(segment.codes, segment.starts, segment.patterns, *table, rows, view.dimensions)


def _as_queries(segment: Segment, view: View, rows: np.ndarray) -> np.ndarray:
    """One vector a slot. Where a slot meets several annotations, as a phrase does, the rows lend each in turn."""
    table, parts = view.table, []
    groups = table.line_patterns * len(view.slots) + view.line_slots
    order = np.argsort(groups, kind="stable")
    _, firsts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    for turn in range(min(sizes.max(), len(rows))):
        lines = order[firsts + turn % sizes]
        single = table.keeping(np.isin(np.arange(len(groups)), lines))._replace(weights=np.ones(len(lines)))
        parts.append(_folded(segment, view, single, rows[turn :: sizes.max()].copy()))
    vectors = np.concatenate(parts)
    codes = np.rint(vectors * (127 / np.abs(vectors).max(axis=1, keepdims=True))).astype(np.int8)
    codes.flags.writeable = False
    return codes


class _Trials:
    """Stored rows as queries. A thorough search gives their true neighbours, and lesser ones are held against it."""

    def __init__(self, index: Index, segment: Segment, view: View, rows: np.ndarray, thorough: float) -> None:
        self._index, self._kernels = index, tiers.compiled()
        drawn = np.random.default_rng(1).choice(rows, min(len(rows), _TRIALS), replace=False)
        codes, slots = _as_queries(segment, view, drawn), view.slots[:, [1, 1, 2]].copy()
        queries = self._kernels.aimed(codes, slots, np.sqrt(view.shares), view.dimensions)
        scored = np.diff(view.table.bounds)[segment.patterns] > 0
        best = partial(self._kernels.best_rows, *segment.arrays, scored, *view.table)
        found = index.candidates(self._kernels, queries, _THOROUGH_CANDIDATES, thorough, None)
        truths = [
            _truth(partial(best, query, self._kernels.distinct(some))) for query, some in zip(codes, found, strict=True)
        ]
        self._queries, self._truths = queries[[bool(truth) for truth in truths]], [truth for truth in truths if truth]
        self._telling = 10 * len(self._truths) >= len(truths)
        self._misses: dict[tuple[int, float], np.ndarray] = {}

    def recall(self, count: int, breadth: float) -> float:
        """A trial that missed nothing at a lesser effort is not run again."""
        if not self._telling:
            return 0.0
        unsolved = np.ones(len(self._queries), bool)
        for (other_count, other_breadth), misses in self._misses.items():
            if other_count <= count and other_breadth <= breadth:
                unsolved &= misses > 0
        misses = self._misses[count, breadth] = np.zeros(len(unsolved))
        if unsolved.any():
            found = self._index.candidates(self._kernels, self._queries[unsolved], count, breadth, None)
            for trial, some in zip(np.flatnonzero(unsolved), found, strict=True):
                misses[trial] = max(_K - len(self._truths[trial].intersection(some.tolist())), 0)
        return 1 - misses.mean() / _K


def _truth(best: Callable[[int], tuple[np.ndarray, ...]]) -> set[int]:
    """The ten best after the row and its copies, with any that tie. A row with ten copies is too easy a trial."""
    rows, scores, _ = best(2 * _K + 1)
    copies = np.count_nonzero(scores == scores[:1])
    if copies > _K or len(rows) < copies + _K:
        return set()
    if (tenth := scores[copies + _K - 1]) == scores[-1]:
        rows, scores, _ = best(_THOROUGH_CANDIDATES)
    return set(rows[copies:][scores[copies:] >= tenth].tolist())


def _effort(index: Index, segment: Segment, view: View, rows: np.ndarray) -> tuple[int, float]:
    wanted = _RECALL_OF_ONE_PIECE if view.pieces == 1 else _RECALL
    for thorough in (0.2, 1.0):  # the first is truth enough if far less would do
        trials = _Trials(index, segment, view, rows, thorough)
        narrower = _BREADTHS[: bisect_right(_BREADTHS, thorough)]
        breadth = _least(narrower, partial(trials.recall, _MOST_CANDIDATES), 1 - _LOST_TO_BREADTH * (1 - wanted))
        if breadth <= thorough / 2.5:
            break
    if trials.recall(_MOST_CANDIDATES, breadth) < wanted:  # asking for every row makes the planner scan instead
        return segment.rows, 1.0
    return _least(_COUNTS, partial(trials.recall, breadth=breadth), wanted), breadth


def _least(ladder: list[T], recall: Callable[[T], float], wanted: float) -> T:
    return ladder[min(bisect_left(ladder, wanted, key=recall), len(ladder) - 1)]
