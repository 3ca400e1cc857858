"""Phrases and statements in, hits out."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from paremia import limits
from paremia.engine import planner
from paremia.engine.hits import Hit
from paremia.engine.manifest import STATEMENTS, Settings
from paremia.engine.options import Options, Selection
from paremia.engine.snapshot import Shelf, Snapshot
from paremia.errors import InputError
from paremia.indexes.segment import Layout
from paremia.indexes.store import Transaction
from paremia.ingest.embedding import Embedded, Embedder
from paremia.models.languages import UNKNOWN, language_code, modern
from paremia.statements import Statement

Embedders = Callable[[Settings], Embedder]
_BLOCK = 256


class Query(NamedTuple):
    """A query's vectors, and the stored row to leave out of its hits."""

    layout: Layout
    codes: np.ndarray
    shelf: Shelf | None = None
    row: int = -1


class Reading(NamedTuple):
    """How a phrase is understood. `identified` says that its language was not stated."""

    language: str
    identified: bool
    unknown_words: list[str]


def language_of(embedder: Embedder, phrase: str, stated: str | None) -> str:
    if len(phrase) > limits.CELL_CHARACTERS:
        raise InputError(f"A phrase may hold {limits.CELL_CHARACTERS:,} characters at most.")
    if not stated:
        return embedder.identify(phrase, searchable=True)
    language = language_code(stated)
    if not embedder.covers(language):
        raise InputError(
            f"No model of this collection covers {language!r}, only {', '.join(embedder.classic.languages)}. "
            "Look for its wording with --contains, or move to the deep preset with 'paremia reembed'."
        )
    return language


def reading(embedder: Embedder, phrase: str, stated: str | None) -> Reading:
    language = language_of(embedder, phrase, stated)
    return Reading(language, not stated, embedder.classic.unknown_words(phrase, modern(language)))


def embedded_phrases(embedder: Embedder, phrases: Sequence[str], languages: Sequence[str | None]) -> list[Embedded]:
    settled = [language_of(embedder, phrase, stated) for phrase, stated in zip(phrases, languages, strict=True)]
    for phrase, language in zip(phrases, settled, strict=True):
        if len(phrases) == 1 and language != UNKNOWN:  # in a batch, one foreign phrase just has no hits
            language_of(embedder, phrase, language)
    return embedder.embed_phrases(phrases, settled)


def by_phrases(
    transaction: Transaction,
    snapshot: Snapshot,
    embedders: Embedders,
    phrases: Sequence[str],
    languages: Sequence[str | None],
    k: int,
    options: Options,
) -> list[list[Hit]]:
    if options.selection.contains and not any(map(str.strip, phrases)):
        found = snapshot.statements(transaction, options.selection, slice(k))
        return [[Hit(0.0, one.statement) for one in found]] * len(phrases)
    hits = []
    for start in range(0, len(phrases), 10 * _BLOCK):
        block = slice(start, start + 10 * _BLOCK)
        vectors = embedded_phrases(embedders(snapshot.settings), phrases[block], languages[block])
        hits += by_vectors(transaction, snapshot, vectors, k, options)
    return hits


def by_vectors(
    transaction: Transaction, snapshot: Snapshot, vectors: Sequence[Embedded], k: int, options: Options
) -> list[list[Hit]]:
    queries = [Query(layout, np.frombuffer(codes, np.int8)) for layout, codes in vectors]
    return answer(transaction, snapshot, queries, k, options)


def by_statements(
    transaction: Transaction, snapshot: Snapshot, ids: list[str], k: int, options: Options
) -> list[list[Hit]]:
    queries = []
    for id in ids:
        shelf, row, _ = snapshot.locate(transaction, id)
        queries.append(Query(*shelf.segment.vector(row), shelf, row))
    return answer(transaction, snapshot, queries, k, options)


def nearest(
    snapshot: Snapshot, queries: Sequence[Query], k: int, options: Options
) -> Iterable[tuple[int, list[planner.Found]]]:
    """Each query's place in the list, with its best rows on each shelf. Queries of one layout share a plan."""
    by_layout: dict[Layout, list[int]] = defaultdict(list)
    for place, query in enumerate(queries):
        by_layout[query.layout].append(place)
    for layout, places in by_layout.items():
        plan = planner.plan(snapshot, layout, options)
        for start in range(0, len(places), _BLOCK):
            block = places[start : start + _BLOCK]
            joined = b"".join([queries[place].codes.data for place in block])
            codes = np.frombuffer(joined, np.int8).reshape(len(block), -1)
            yield from zip(block, plan.run(codes, k + (queries[block[0]].shelf is not None)), strict=True)


def answer(
    transaction: Transaction, snapshot: Snapshot, queries: Sequence[Query], k: int, options: Options
) -> list[list[Hit]]:
    answers: list[list[Hit]] = [[]] * len(queries)
    get = transaction.get
    for place, founds in nearest(snapshot, queries, k, options):
        hits, (_, _, own_shelf, own_row) = [], queries[place]
        least = _least_score(founds, k + 1) if len(founds) > 1 else -np.inf
        for plan, rows, scores, all_cosines in founds:
            own = own_row if plan.shelf is own_shelf else -1
            numbers, terms, patterns = plan.numbers, plan.terms, plan.patterns
            hits += [
                Hit(score, get(STATEMENTS + numbers[row].to_bytes(8)), terms[patterns[row]], cosines)
                for row, score, cosines in zip(rows.tolist(), scores.tolist(), all_cosines, strict=True)
                if row != own and score >= least
            ]
        if len(founds) > 1:  # a shelf has settled its own ties, and reading an id decodes the record
            tied = len({hit.score for hit in hits}) < len(hits)
            hits.sort(key=lambda hit: (-hit.score, tied and hit.id))
        answers[place] = hits[:k]
    return answers


def _least_score(founds: Sequence[planner.Found], count: int) -> float:
    """The lowest of the best scores on all shelves."""
    return min(sorted([score for found in founds for score in found[2].tolist()])[-count:], default=-np.inf)


def statements_by_id(transaction: Transaction, snapshot: Snapshot, ids: Iterable[str]) -> dict[str, Statement]:
    """Those of the statements that exist."""
    return {id: found.statement for id in ids if (found := snapshot.find(transaction, id))}


def listing(transaction: Transaction, snapshot: Snapshot, selection: Selection, limit: int | None) -> list[Statement]:
    return [found.statement for found in snapshot.statements(transaction, selection, slice(limit))]
