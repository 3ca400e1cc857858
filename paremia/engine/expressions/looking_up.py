"""The reader's side: the expressions nearest to any expression."""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from itertools import islice
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from paremia.engine.expressions.records import SEMEMES, Record, decode_record, open_segment
from paremia.engine.expressions.uses import Matcher, Reader, by_row, live_numbers
from paremia.engine.manifest import EXPRESSIONS, STATEMENTS, USES, Settings, decode_statement, numbered
from paremia.engine.snapshot import Snapshot
from paremia.errors import InputError, ModelError, NotFoundError
from paremia.indexes.lookup import Lookup
from paremia.indexes.segment import Segment, SegmentFile
from paremia.indexes.store import Transaction
from paremia.ingest.embedding import Embedder
from paremia.models.arrays import quantise
from paremia.models.sememes.multilingual import StarterModel

NAMED_STATEMENTS = 20


@dataclass(frozen=True)
class Near:
    """One of a collection's expressions, as a hit. `score` is the cosine of its composed vector with the query's."""

    text: str
    language: str
    score: float
    constituents: list[str]
    sememes: list[str]
    """Its likeliest sememes, best first."""
    shared: list[str]
    """Those of them that are among the query's likeliest too."""
    predicted: bool
    """Whether a model gave the sememes, and not a lexicon."""
    degree: float | None
    """From 0 (an idiom) to 3 (literal), estimated from the constituents."""
    count: int
    """How many statements use it."""
    statements: list[str]
    """The ids of the first `NAMED_STATEMENTS` of those."""

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)


def lookup_of(snapshot: Snapshot, segment: Segment) -> Lookup:
    return Lookup(snapshot.folder, segment, snapshot.settings.index)


def build_index(snapshot: Snapshot) -> list[str]:
    """The name of the expressions' index, if it had to be built."""
    file = snapshot.manifest.phrasebook.file
    return [file.name] if file and lookup_of(snapshot, open_segment(snapshot, file)).build() else []


class _Book:
    """The expressions as one commit sees them."""

    def __init__(self, transaction: Transaction, snapshot: Snapshot, file: SegmentFile, embedder: Embedder) -> None:
        segment = open_segment(snapshot, file)
        self._lookup, self._rows = lookup_of(snapshot, segment), file.rows
        self._alive = np.zeros(snapshot.manifest.next_number, bool)
        for shelf in snapshot.shelves:
            self._alive[shelf.segment.numbers[shelf.alive]] = True
        self._later: dict[int, bytes] = {}
        if len(uncovered := live_numbers(snapshot, snapshot.manifest.phrasebook.covered)):
            passages = Reader(embedder).passages(transaction, uncovered)
            self._later = dict(by_row(Matcher(segment.numbers, segment.positions).uses(passages)))

    def nearest(self, transaction: Transaction, codes: np.ndarray, k: int) -> Iterator[tuple[Record, float, Any]]:
        """Records, cosines and uses, best first. A collocation that no statement uses any more is passed over."""
        seen: set[int] = set()
        while True:
            rows, cosines = self._lookup.nearest(codes, min(k, self._rows))
            for row, cosine in zip(rows.tolist(), cosines.tolist(), strict=True):
                if row not in seen:
                    seen.add(row)
                    record = decode_record(transaction.get(numbered(EXPRESSIONS, row)))
                    uses = np.frombuffer(transaction.get(numbered(USES, row), b"") + self._later.get(row, b""), "<u4")
                    if len(uses := uses[self._alive[uses]]) or record.listed:
                        yield record, cosine, uses
            if k >= self._rows:
                return
            k *= 4


_books: WeakKeyDictionary[Snapshot, _Book] = WeakKeyDictionary()


def near(
    transaction: Transaction,
    snapshot: Snapshot,
    embedders: Callable[[Settings], Embedder],
    expression: str,
    language: str | None,
    k: int,
) -> list[Near]:
    embedder, phrasebook = embedders(snapshot.settings), snapshot.manifest.phrasebook
    model = StarterModel(embedder.classic)
    spoken = model.spoken(expression, language)
    if not any(map(str.isalnum, expression)):
        raise InputError("Give an expression: some words, separated by spaces.")
    remedy = f"Run 'paremia mwe index {snapshot.folder}'."
    if not phrasebook.fingerprint and len(snapshot):
        raise NotFoundError(f"The expressions of this collection have not been sought yet. {remedy}")
    if phrasebook.file is None:
        return []
    if phrasebook.fingerprint != model.composer.about.checksum:
        raise ModelError(f"The composition model has changed since these expressions were composed. {remedy}")
    if (book := _books.get(snapshot)) is None:
        book = _books[snapshot] = _Book(transaction, snapshot, phrasebook.file, embedder)

    [(_, _, query)] = model.compose([spoken])
    found = list(islice(book.nearest(transaction, quantise(model.composer.vectors(query))[0], k), k))
    found.sort(key=lambda hit: (-hit[1], hit[0].text))
    degrees: dict[int, float | None] = {}
    for places, _, composition in model.compose([(record.text, record.language) for record, _, _ in found]):
        degrees.update(zip(places, composition.degrees(), strict=True))
    names, [asked] = model.composer.about.sememes, query.likeliest(SEMEMES)
    return [
        Near(
            text=record.text,
            language=record.language,
            score=cosine,
            constituents=record.constituents,
            sememes=[names[number] for number in record.sememes],
            shared=[names[number] for number in record.sememes if number in asked],
            predicted=True,
            degree=degrees[place],
            count=len(uses),
            statements=[
                decode_statement(transaction.get(numbered(STATEMENTS, number))).id
                for number in uses[:NAMED_STATEMENTS].tolist()
            ],
        )
        for place, (record, cosine, uses) in enumerate(found)
    ]
