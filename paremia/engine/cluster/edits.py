"""The writes that a shard can prepare. The rules of each are those of an ordinary collection."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from paremia.engine.cluster.shard import Edit
from paremia.engine.database import Database
from paremia.engine.importing import Identities, Importer, ImportReport, ImportRules
from paremia.engine.manifest import Settings
from paremia.engine.options import Selection
from paremia.engine.writer import Draft, Version
from paremia.indexes.store import Transaction
from paremia.ingest.embedding import Embedder
from paremia.ingest.rows import Row
from paremia.progress import Progress

Placed = tuple[int, Row]
"""A row, and the position in the whole collection that it takes if it is new."""

_decode_rows = msgspec.msgpack.Decoder(list[Placed]).decode


class _PlacingDraft(Draft):
    positions: dict[str, int]

    def put(self, versions: Sequence[Version]) -> None:
        super().put(
            [
                version._replace(position=self.positions[version.statement.id]) if version.position is None else version
                for version in versions
            ]
        )


@dataclass
class Import(Edit):
    """Imports the `bundles` files of the inbox. `sources` are those of the rows of all shards."""

    bundles: int
    rules: ImportRules
    sources: set[str]

    def draft(self, database: Database, progress: Progress) -> Draft:
        return _PlacingDraft(database.store, database.snapshot(), progress)

    def apply(self, draft: Draft, database: Database, inbox: Path) -> ImportReport:
        assert isinstance(draft, _PlacingDraft)
        identities = Identities(self.rules)
        importer = Importer(draft, database.embedder(draft.snapshot.settings), self.rules)
        for number in range(self.bundles):
            placed = [(at, identities.settle(row)) for at, row in _decode_rows((inbox / str(number)).read_bytes())]
            draft.positions = {row.fields["id"]: at for at, row in placed}
            importer.apply(row for _, row in placed)
        return importer.finish(self.sources)


@dataclass
class Delete(Edit):
    ids: list[str]

    def apply(self, draft: Draft, database: Database, inbox: Path) -> None:
        for found in draft.store.read(lambda transaction: [draft.snapshot.locate(transaction, id) for id in self.ids]):
            draft.remove(found)


@dataclass
class Configure(Edit):
    settings: Settings

    def apply(self, draft: Draft, database: Database, inbox: Path) -> None:
        draft.revise(settings=self.settings)


@dataclass
class Reembed(Edit):
    settings: Settings

    def apply(self, draft: Draft, database: Database, inbox: Path) -> None:
        draft.revise(settings=self.settings)
        embedder = database.embedder(self.settings)
        shelves, rows = draft.snapshot.ordered(Selection())
        for start in range(0, len(rows), embedder.batch):
            block = zip(
                shelves[start : start + embedder.batch].tolist(),
                rows[start : start + embedder.batch].tolist(),
                strict=True,
            )
            draft.put(draft.store.read(_embedded_again, draft, embedder, block))
            draft.progress("Embedding", min(start + embedder.batch, len(rows)), len(rows))


def _embedded_again(
    transaction: Transaction, draft: Draft, embedder: Embedder, block: Iterator[tuple[int, int]]
) -> list[Version]:
    stored = [draft.snapshot.shelves[shelf].located(transaction, row) for shelf, row in block]
    for located in stored:
        draft.remove(located)
    vectors = embedder.embed([embedder.texts(located.statement) for located in stored])
    return [
        Version(statement, fresh, int(shelf.segment.positions[row]))
        for (shelf, row, statement), fresh in zip(stored, vectors, strict=True)
    ]
