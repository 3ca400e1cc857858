"""One committed state of a collection, opened: its segments, which rows are alive, and what queries have cached."""

from collections.abc import Callable, Iterator
from functools import cached_property, lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from paremia.engine import filters
from paremia.engine.manifest import STATEMENTS, Manifest, Settings, decode_statement, numbered
from paremia.engine.options import Scoring, Selection
from paremia.engine.scoring import Formula, parts_used
from paremia.errors import NotFoundError
from paremia.indexes.search import Indexes
from paremia.indexes.segment import Layout, Segment, SegmentFile, id_key
from paremia.indexes.store import Transaction
from paremia.statements import Statement

SEGMENTS = "segments"


class Shelf:
    """A segment as one commit sees it. What does not depend on deletes passes from each commit's shelf to the next."""

    def __init__(self, folder: Path, file: SegmentFile, earlier: "Shelf | None" = None) -> None:
        self.file = file
        self.segment: Segment = earlier.segment if earlier else Segment(folder / SEGMENTS, file)
        segment = self.segment
        self.indexes: Indexes = earlier.indexes if earlier else Indexes(folder, segment)
        self.totals: np.ndarray = earlier.totals if earlier else np.bincount(segment.patterns)
        self.passing: Callable[[filters.Filter], np.ndarray] = (
            earlier.passing if earlier else lru_cache(32)(partial(filters.passing, segment))
        )
        dead = np.frombuffer(file.dead, np.uint32)
        self.alive = np.ones(file.rows, bool)
        self.alive[dead] = False
        self.counts = self.totals - np.bincount(segment.patterns[dead], minlength=len(self.totals))

    def eligible(self, selection: Selection) -> np.ndarray:
        eligible = self.alive
        for filter in selection.where:
            eligible = eligible & self.passing(filter)
        if selection.contains:
            eligible = eligible & self.segment.containing(filters.sought_wording(selection.contains))
        return eligible

    def record(self, transaction: Transaction, row: int) -> bytes:
        return transaction.get(numbered(STATEMENTS, int(self.segment.numbers[row])))

    def located(self, transaction: Transaction, row: int) -> "Located":
        return Located(self, row, decode_statement(self.record(transaction, row)))


class Located(NamedTuple):
    shelf: Shelf
    row: int
    statement: Statement


class Snapshot:
    def __init__(self, folder: Path, manifest: Manifest, earlier: "Snapshot | None" = None) -> None:
        self.folder, self.manifest, self.settings = folder, manifest, manifest.settings
        self.generation = b"%d" % manifest.generation
        known = {shelf.file.name: shelf for shelf in earlier.shelves} if earlier else {}
        self.shelves: list[Shelf] = [
            shelf if (shelf := known.get(file.name)) and shelf.file == file else Shelf(folder, file, shelf)
            for file in manifest.segments
        ]
        self.plans: dict[object, Any] = {}

    def __len__(self) -> int:
        return sum(file.live for file in self.manifest.segments)

    @cached_property
    def layouts(self) -> dict[Layout, int]:
        """How many live statements have each layout."""
        counts: dict[Layout, int] = {}
        for shelf in self.shelves:
            for layout, count in zip(shelf.segment.layouts, shelf.counts.tolist(), strict=True):
                if count:
                    counts[layout] = counts.get(layout, 0) + count
        return counts

    @cached_property
    def parts(self) -> frozenset[tuple[str, str]]:
        return parts_used(self.layouts)

    @cached_property
    def fields(self) -> list[str]:
        names = [name for shelf in self.shelves for name in shelf.segment.column_names]
        return list(dict.fromkeys(["id", "source", "language", *names]))

    def formula(self, scoring: Scoring) -> Formula:
        return Formula.of(self.settings, self.manifest.languages, self.parts, scoring)

    def usual_formula(self, scoring: Scoring) -> Formula:
        """The same at the preset's own weights, for which indexes are built."""
        settings = Settings(self.settings.models, self.settings.fingerprints)
        return Formula.of(settings, self.manifest.languages, self.parts, scoring._replace(p=None, weights=()))

    def check(self, selection: Selection) -> None:
        """A misspelt field would otherwise just find nothing."""
        for filter in selection.where if self.shelves else ():
            filters.field_named(filter.field, self.fields)

    def find(self, transaction: Transaction, id: str) -> Located | None:
        key = id_key(id)
        for shelf in self.shelves:
            for row in shelf.segment.rows_with_key(key):
                if shelf.alive[row] and (found := shelf.located(transaction, row)).statement.id == id:
                    return found
        return None

    def locate(self, transaction: Transaction, id: str) -> Located:
        if found := self.find(transaction, id):
            return found
        raise NotFoundError(f"No statement has the id {id!r}.")

    def ordered(self, selection: Selection) -> tuple[np.ndarray, np.ndarray]:
        """The shelf and the row of each selected statement, in the order in which they were first imported."""
        self.check(selection)
        rows = [np.flatnonzero(shelf.eligible(selection)) for shelf in self.shelves]
        if not rows:
            return np.empty(0, np.int64), np.empty(0, np.int64)
        positions = [shelf.segment.positions[found] for shelf, found in zip(self.shelves, rows, strict=True)]
        order = np.argsort(np.concatenate(positions), kind="stable")
        return np.repeat(np.arange(len(rows)), [len(found) for found in rows])[order], np.concatenate(rows)[order]

    def statements(
        self, transaction: Transaction, selection: Selection, window: slice = slice(None)
    ) -> Iterator[Located]:
        for shelf, row in zip(*(values[window].tolist() for values in self.ordered(selection)), strict=True):
            yield self.shelves[shelf].located(transaction, row)
