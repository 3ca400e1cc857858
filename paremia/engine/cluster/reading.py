"""Questions put to every shard, and their answers merged into what one collection would say."""

import dataclasses
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from paremia.engine import exporting, searching, upkeep
from paremia.engine.cluster.coordinator import Shards
from paremia.engine.cluster.disks import SHARDS
from paremia.engine.hits import Hit
from paremia.engine.manifest import decode_statement
from paremia.engine.options import Options, Selection
from paremia.engine.sheets import write_table
from paremia.engine.snapshot import Snapshot
from paremia.errors import NotFoundError
from paremia.indexes.segment import Layout
from paremia.indexes.store import Transaction
from paremia.ingest.embedding import Embedded
from paremia.statements import Statement

_PAGE = 20_000
_QUERIES = 2_560


def stored(shards: Shards, ids: Sequence[str]) -> dict[str, tuple[Statement, Embedded]]:
    """These statements with their vectors. All must exist."""
    answers = shards.read_some(_stored, {number: [own] for number, own in shards.by_shard(ids).items()})
    found = {id: value for answer in answers for id, value in answer.items()}
    for id in ids:
        if id not in found:
            raise NotFoundError(f"No statement has the id {id!r}.")
    return found


def _stored(transaction: Transaction, snapshot: Snapshot, ids: list[str]) -> dict[str, tuple[Statement, Embedded]]:
    found = {}
    for shelf, row, statement in filter(None, (snapshot.find(transaction, id) for id in ids)):
        layout, codes = shelf.segment.vector(row)
        found[statement.id] = statement, (layout, codes.tobytes())
    return found


def statements_by_id(shards: Shards, ids: Sequence[str]) -> dict[str, Statement]:
    answers = shards.read_some(searching.statements_by_id, {n: [own] for n, own in shards.by_shard(ids).items()})
    return {id: statement for answer in answers for id, statement in answer.items()}


def by_phrases(
    shards: Shards, phrases: list[str], languages: Sequence[str | None], k: int, options: Options
) -> list[list[Hit]]:
    if options.selection.contains and not any(map(str.strip, phrases)):
        return [[Hit(0.0, found) for found in Listing(shards, options.selection, k)]] * len(phrases)
    embedder = shards.database.embedder(shards.settings)
    return _by_vectors(shards, searching.embedded_phrases(embedder, phrases, languages), k, options)


def by_statements(shards: Shards, ids: list[str], k: int, options: Options) -> list[list[Hit]]:
    found = stored(shards, ids)
    answers = _by_vectors(shards, [found[id][1] for id in ids], k + 1, options)
    return [[hit for hit in hits if hit.id != id][:k] for id, hits in zip(ids, answers, strict=True)]


def _by_vectors(shards: Shards, vectors: Sequence[Embedded], k: int, options: Options) -> list[list[Hit]]:
    return [
        sorted(chain(*lists), key=lambda hit: (-hit.score, hit.id))[:k]
        for start in range(0, len(vectors), _QUERIES)
        for lists in zip(*shards.read(searching.by_vectors, vectors[start : start + _QUERIES], k, options), strict=True)
    ]


class Listing:
    """The selected statements, in the order in which they were first imported, fetched a page at a time."""

    def __init__(self, shards: Shards, selection: Selection, limit: int | None = None) -> None:
        self._shards, self._selection = shards, selection
        listed = shards.read(positions, selection, limit)
        self._owners = np.repeat(shards.numbers, [len(own) for own in listed])[np.argsort(np.concatenate(listed))]
        self._owners = self._owners[:limit]
        self._places = [np.flatnonzero(self._owners == number) for number in shards.numbers]

    def __iter__(self) -> Iterator[Statement]:
        for start in range(0, len(self._owners), _PAGE):
            page = slice(start, start + _PAGE)
            records = [iter(own) for own in self._shards.read_some(_records, self._windows(page))]
            yield from (decode_statement(next(records[owner])) for owner in self._owners[page].tolist())

    def vectors(self, page: slice, name: str, size: int) -> np.ndarray:
        windows = {number: [*window, name, size] for number, window in self._windows(page).items()}
        vectors = np.empty((len(self._owners[page]), size), np.float32)
        for number, rows in enumerate(self._shards.read_some(_vectors, windows)):
            vectors[self._owners[page] == number] = rows
        return vectors

    def _windows(self, page: slice) -> dict[int, Sequence[object]]:
        """The part of each shard's own list that a page of the whole list holds."""
        return {
            number: (self._selection, slice(*np.searchsorted(places, [page.start, page.stop]).tolist()))
            for number, places in enumerate(self._places)
        }


def stored_integers(snapshot: Snapshot, selection: Selection, name: str) -> np.ndarray:
    """The `positions` or the `numbers` of the selected statements, in order."""
    shelves, rows = snapshot.ordered(selection)
    values = np.empty(len(rows), np.int64)
    for number, shelf in enumerate(snapshot.shelves):
        values[shelves == number] = getattr(shelf.segment, name)[rows[shelves == number]]
    return values


def positions(_: Transaction, snapshot: Snapshot, selection: Selection, limit: int | None = None) -> np.ndarray:
    return stored_integers(snapshot, selection, "positions")[: None if limit is None or limit < 0 else limit]


def _records(transaction: Transaction, snapshot: Snapshot, selection: Selection, window: slice) -> list[bytes]:
    shelves, rows = (values[window].tolist() for values in snapshot.ordered(selection))
    return [snapshot.shelves[shelf].record(transaction, row) for shelf, row in zip(shelves, rows, strict=True)]


def _vectors(
    _: Transaction, snapshot: Snapshot, selection: Selection, window: slice, name: str, size: int
) -> np.ndarray:
    shelves, rows = snapshot.ordered(selection)
    return exporting.vectors_of(snapshot, shelves[window], rows[window], name, size)


def _layouts(_: Transaction, snapshot: Snapshot) -> list[Layout]:
    return list(snapshot.layouts)


def export(shards: Shards, path: Path, selection: Selection) -> int:
    listing = Listing(shards, selection)
    if path.suffix.lower() == ".npz":
        ids = [statement.id for statement in listing]
        return exporting.write_vectors(path, ids, chain(*shards.read(_layouts)), listing.vectors)
    return write_table(path, *exporting.statement_table(listing, listing), other_formats=[".npz"])


def info(shards: Shards) -> upkeep.Info:
    own, infos = shards.database.read(upkeep.info), shards.read(upkeep.info)
    sources, languages, annotations = (
        sum((Counter(getattr(one, name)) for one in infos), Counter[str]())
        for name in ("sources", "languages", "annotations")
    )
    coordinator = sum(path.stat().st_size for path in shards.database.folder.glob("*") if path.name != SHARDS)
    return dataclasses.replace(
        own,
        statements=sum(one.statements for one in infos),
        without_vector=sum(one.without_vector for one in infos),
        sources=dict(sources.most_common()),
        languages=dict(languages.most_common()),
        annotations=dict(sorted(annotations.items())),
        fields=list(shards.roster.whole.fields),
        segments=sum(one.segments for one in infos),
        bytes=coordinator + sum(one.bytes for one in infos),
    )
