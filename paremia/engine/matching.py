"""Every statement's best matches, as pairs and families."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

import msgspec
import numpy as np

from paremia.engine import filters, searching
from paremia.engine.options import Options
from paremia.engine.searching import Query
from paremia.engine.snapshot import Snapshot
from paremia.errors import InputError
from paremia.indexes.store import Transaction
from paremia.models.terms import normalise
from paremia.progress import Progress
from paremia.statements import Statement

FAMILY_SCORE = 0.25
_NEARLY_BEST = 0.85
_NEAR_COPY_SCORE = 0.85
_MOST_LINKS = 100_000_000
_BLOCK = 2_048


class Request(NamedTuple):
    k: int
    across: str | None
    min_score: float | None
    options: Options


class Member(NamedTuple):
    """What a list of pairs shows of a statement. `group` is its value in the field that pairs go across."""

    id: str
    text: str
    source: str
    group: str


class Pair(msgspec.Struct, frozen=True):
    """`mutual` says that each is the other's best match. `family` numbers the one both are in, largest first."""

    a: str
    b: str
    score: float
    mutual: bool
    family: int | None
    a_text: str
    b_text: str
    a_source: str
    b_source: str


@dataclass(frozen=True)
class Matches(Sequence[Pair]):
    """Pairs, best first, held as arrays. `family_of` is 0 for a statement in no family."""

    members: list[Member]
    ends: np.ndarray
    scores: np.ndarray
    mutual: np.ndarray
    family_of: np.ndarray

    def __len__(self) -> int:
        return len(self.scores)

    @overload
    def __getitem__(self, place: int) -> Pair: ...
    @overload
    def __getitem__(self, place: slice) -> list[Pair]: ...
    def __getitem__(self, place: int | slice) -> Pair | list[Pair]:
        if isinstance(place, slice):
            return [self[at] for at in range(len(self))[place]]
        first, second = self.ends[place].tolist()
        a, b = self.members[first], self.members[second]
        family = int(self.family_of[first]) if self.family_of[first] == self.family_of[second] else 0
        score, mutual = float(self.scores[place]), bool(self.mutual[place])
        return Pair(a.id, b.id, score, mutual, family or None, a.text, b.text, a.source, b.source)

    @property
    def families(self) -> list[list[Member]]:
        """Family n is at place n - 1."""
        grouped: list[list[Member]] = [[] for _ in range(self.family_of.max(initial=0) + 1)]
        for member, family in zip(self.members, self.family_of.tolist(), strict=True):
            grouped[family].append(member)
        return grouped[1:]


def member_of(statement: Statement, across: str | None) -> Member:
    text = statement.text or next(iter(statement.annotations.values()))
    return Member(statement.id, text, statement.source, normalise(statement.fields().get(across or "", "")))


def blocks(members: list[Member], request: Request) -> Iterator[tuple[list[int], Options]]:
    """The members in blocks that share their options: going across a field is a filter against one's own value."""
    if len(members) * min(request.k, len(members)) > _MOST_LINKS:
        raise InputError(f"That would be more than {_MOST_LINKS:,} pairs. Lower k, or select statements with a filter.")
    groups = defaultdict(list)
    for place, member in enumerate(members):
        groups[member.group].append(place)
    for value, places in groups.items():
        options = request.options
        if request.across:
            where = (*options.selection.where, filters.Filter(request.across, "!=", value))
            options = options._replace(selection=options.selection._replace(where=where))
        for start in range(0, len(places), _BLOCK):
            yield places[start : start + _BLOCK], options


def best_numbers(snapshot: Snapshot, queries: Sequence[Query], k: int, options: Options) -> tuple[np.ndarray, ...]:
    """Links from each query to its best statements on each shelf: the query's place, a record's number, the score."""
    places, numbers, scores = [np.empty(0, np.int64)], [np.empty(0, np.int64)], [np.empty(0)]
    for place, founds in searching.nearest(snapshot, queries, k, options):
        for plan, rows, found_scores, _ in founds:
            places.append(np.full(len(rows), place))
            numbers.append(plan.shelf.segment.numbers[rows])
            scores.append(found_scores)
    return np.concatenate(places), np.concatenate(numbers), np.concatenate(scores)


def match(transaction: Transaction, snapshot: Snapshot, request: Request, progress: Progress) -> Matches:
    if request.across and snapshot.shelves:
        request = request._replace(across=filters.field_named(request.across, snapshot.fields))
    members, rows = [], []
    for shelf, row, statement in snapshot.statements(transaction, request.options.selection):
        members.append(member_of(statement, request.across))
        rows.append((shelf, row))
    numbers = np.array([shelf.segment.numbers[row] for shelf, row in rows], np.int64)
    by_number = np.argsort(numbers)
    links, done = [], 0
    for places, options in blocks(members, request):
        queries = [Query(*shelf.segment.vector(row), shelf, row) for shelf, row in map(rows.__getitem__, places)]
        sources, found, scores = best_numbers(snapshot, queries, request.k, options)
        links.append((np.array(places)[sources], by_number[np.searchsorted(numbers, found, sorter=by_number)], scores))
        progress("Matching", done := done + len(places), len(members))
    return paired(members, links, request)


def paired(members: list[Member], links: Sequence[tuple[np.ndarray, ...]], request: Request) -> Matches:
    """Cut each member's links to its best k, with ties by id, and fold those that go both ways into one pair."""
    empty = (np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0))
    sources, targets, scores = map(np.concatenate, zip(empty, *links, strict=True))
    id_rank = np.argsort(sorted(range(len(members)), key=lambda place: members[place].id))
    order = np.lexsort((id_rank[targets], -scores, sources))
    order = order[(sources != targets)[order]]
    place = np.arange(len(order)) - np.searchsorted(sources[order], sources[order])
    kept = (place < request.k) & (scores[order] >= (-np.inf if request.min_score is None else request.min_score))
    sources, targets, scores, is_best = (
        sources[order[kept]],
        targets[order[kept]],
        scores[order[kept]],
        place[kept] == 0,
    )
    ends = np.where(id_rank[sources] < id_rank[targets], [sources, targets], [targets, sources]).T
    _, first, pair, ways = np.unique(
        ends[:, 0] * len(members) + ends[:, 1], return_index=True, return_inverse=True, return_counts=True
    )
    ends, scores, bests = ends[first], scores[first], np.bincount(pair, is_best, len(first))
    # Joining along every link would chain most of a collection into one family.
    highest = np.zeros(len(members))
    np.maximum.at(highest, ends, scores[:, None])
    close = (bests > 0) & (ways == 2) & (scores >= np.maximum(FAMILY_SCORE, _NEARLY_BEST * highest[ends].max(axis=1)))
    kin = close | (scores >= _NEAR_COPY_SCORE)
    order = np.lexsort((id_rank[ends[:, 1]], id_rank[ends[:, 0]], -scores))
    return Matches(members, ends[order], scores[order], bests[order] == 2, _families(ends[kin], len(members)))


def _families(links: np.ndarray, count: int) -> np.ndarray:
    from scipy import sparse

    if not len(links):
        return np.zeros(count, np.int64)
    graph = sparse.coo_array((np.ones(len(links)), (links[:, 0], links[:, 1])), shape=(count, count))
    component = sparse.csgraph.connected_components(graph, directed=False)[1]
    sizes = np.bincount(component)
    return np.where(sizes > 1, np.argsort(np.argsort(-sizes, kind="stable")) + 1, 0)[component]
