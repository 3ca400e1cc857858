"""One all-or-nothing change to a collection.

A draft stages records under unpublished numbers and streams vectors to new segments. Nothing of it is seen until
`publish`, one short commit. Whatever a failed or killed draft leaves behind is swept by the next.
"""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from filelock import FileLock

from paremia.engine import views
from paremia.engine.filters import wording_of
from paremia.engine.manifest import STATEMENTS, Manifest, encode, numbered, read_manifest, write_manifest
from paremia.engine.snapshot import SEGMENTS, Located, Shelf, Snapshot
from paremia.errors import StorageError
from paremia.indexes.segment import Entry, SegmentFile, SegmentWriter
from paremia.indexes.store import Store, Transaction, scan
from paremia.ingest.embedding import Embedded
from paremia.progress import Progress, silent
from paremia.statements import Statement

SEGMENT_ROWS = 2_000_000
_ALWAYS_MERGED_ROWS = 128
_MERGE_RATIO = 3
_DEAD_SHARE = 0.25
_BATCH = 5_000


class Version(NamedTuple):
    """A statement to store. `position` is that of the version it replaces, if any."""

    statement: Statement
    vectors: Embedded
    position: int | None = None


class Change(msgspec.Struct):
    """A prepared commit: the next manifest, the numbers of the records it retires, and keys to set or unset."""

    manifest: Manifest
    retired: bytes
    keys: dict[bytes, bytes | None]


@contextlib.contextmanager
def turn(folder: Path) -> Iterator[None]:
    """Writers take turns, across threads and processes. The system frees the lock of one that dies."""
    try:
        with FileLock(folder / "write.lock", poll_interval=0.01):
            yield
    except OSError as error:
        raise StorageError(
            f"Cannot write to {folder}: {error.strerror or error}. The collection is as it was."
        ) from error


class Draft:
    """Use it only during a `turn`. One that `postpones` leaves its indexes to be built after the commit."""

    postpones = False

    def __init__(self, store: Store, snapshot: Snapshot, progress: Progress = silent) -> None:
        self.store, self.snapshot, self.progress = store, snapshot, progress
        self.manifest = snapshot.manifest
        self.keys: dict[bytes, bytes | None] = {}
        self._next = self.manifest.next_number
        self._writer: SegmentWriter | None = None
        self._written: list[SegmentFile] = []
        self._dead: dict[Shelf, set[int]] = defaultdict(set)
        self._held: list[tuple[bytes, bytes]] = []

    def put(self, versions: Sequence[Version]) -> None:
        for statement, (layout, codes), position in versions:
            number, self._next = self._next, self._next + 1
            self._held.append((numbered(STATEMENTS, number), encode(statement)))
            place = number if position is None else position
            self._add(Entry(number, place, statement.id, layout, codes, statement.fields(), wording_of(statement)))
        if len(self._held) >= _BATCH:  # fewer ride in the publishing commit
            self.store.write(lambda transaction: transaction.cursor().putmulti(self._held))
            self._held = []

    def remove(self, located: Located) -> None:
        self._dead[located.shelf].add(located.row)

    def revise(self, **changes: object) -> None:
        """Change fields of the manifest."""
        self.manifest = msgspec.structs.replace(self.manifest, **changes)

    def rewrite(self, shelves: Sequence[Shelf]) -> None:
        """Move the live rows of some segments to a new one."""
        self.revise(segments=tuple(file for file in self.manifest.segments if file not in [s.file for s in shelves]))
        for shelf in shelves:
            shelf.segment.verify()
            live = np.flatnonzero(shelf.alive).tolist()
            for start in range(0, len(live), _BATCH):
                self.store.read(self._copy, shelf, live[start : start + _BATCH])
                self.progress("Merging", start, len(live))

    def _copy(self, transaction: Transaction, shelf: Shelf, rows: list[int]) -> None:
        segment = shelf.segment
        for row, wording in zip(rows, segment.wordings(rows), strict=True):
            statement = shelf.located(transaction, row).statement
            layout, codes = segment.vector(row)
            place = (segment.numbers[row], segment.positions[row])
            self._add(Entry(*place, statement.id, layout, codes.tobytes(), statement.fields(), wording))

    def _add(self, entry: Entry) -> None:
        self._writer = self._writer or SegmentWriter(self.snapshot.folder / SEGMENTS)
        self._writer.add(entry)
        if len(self._writer.ids) == SEGMENT_ROWS:
            self._finish_segment()

    def _finish_segment(self) -> None:
        if self._writer:
            self._written.append(self._writer.finish())
            self._writer = None

    def prepare(self) -> tuple[Change, Snapshot] | None:
        """Put everything but the commit on the disk, indexes included. None if the draft changes nothing."""
        self._finish_segment()
        if not (self._written or self._dead or self.keys or self.manifest != self.snapshot.manifest):
            return None
        dead = {shelf.file.name: np.array(sorted(rows), np.uint32).tobytes() for shelf, rows in self._dead.items()}
        kept = [
            msgspec.structs.replace(file, dead=file.dead + dead.get(file.name, b"")) for file in self.manifest.segments
        ]
        segments = [file for file in [*kept, *self._written] if file.live]
        self.revise(generation=self.manifest.generation + 1, next_number=self._next, segments=tuple(segments))
        following = Snapshot(self.snapshot.folder, self.manifest, self.snapshot)
        used = [name.rpartition(".")[2] for layout in following.layouts for name, _ in layout]
        self.revise(languages=tuple(dict.fromkeys([*self.manifest.languages, *used])))
        following.manifest = self.manifest
        other_index = following.settings.index != self.snapshot.settings.index
        for shelf in following.shelves:
            if self.postpones and shelf.file in self._written:
                views.postpone(following, shelf)
            elif other_index or shelf.file in self._written:
                views.build_usual(following, shelf, self.progress)
        retired = b"".join(shelf.segment.numbers[sorted(rows)].tobytes() for shelf, rows in self._dead.items())
        return Change(self.manifest, retired, {**dict(self._held), **self.keys}), following

    def close(self) -> None:
        with contextlib.suppress(OSError):  # a full disk fails again on the last flush
            if self._writer:
                self._writer.close()


def publish(transaction: Transaction, change: Change) -> None:
    for number in np.frombuffer(change.retired, np.int64).tolist():
        transaction.delete(numbered(STATEMENTS, number))
    for key, value in change.keys.items():
        if value is None:
            transaction.delete(key)
        else:
            transaction.put(key, value)
    write_manifest(transaction, change.manifest)


def due_for_merge(snapshot: Snapshot) -> list[Shelf]:
    """The smallest segments once they rival the next in size, and any that deletes have hollowed out."""
    by_size = sorted(snapshot.shelves, key=lambda shelf: shelf.file.live)
    count = rows = 0
    for place, shelf in enumerate(by_size, 1):
        if rows and shelf.file.live <= max(_ALWAYS_MERGED_ROWS, _MERGE_RATIO * rows) <= SEGMENT_ROWS:
            count = place
        rows += shelf.file.live
    hollow = [shelf for shelf in by_size[count:] if shelf.file.live < (1 - _DEAD_SHARE) * shelf.file.rows]
    return by_size[:count] + hollow


def sweep(store: Store, folder: Path) -> None:
    """Remove the records and files that the last commit does not name. Readers keep the files that they have mapped."""
    manifest = store.read(read_manifest)
    names = {file.name for file in manifest.files}
    for path in [*(folder / SEGMENTS).glob("*"), *(folder / views.INDEXES).glob("*")]:
        if path.name.partition(".")[0] not in names:
            with contextlib.suppress(OSError):  # Windows keeps a mapped file until its readers move on
                path.unlink()
    first = manifest.next_number.to_bytes(8, "big")

    def drop(transaction: Transaction) -> None:
        cursor = transaction.cursor()
        cursor.set_range(STATEMENTS + first)
        while cursor.key().startswith(STATEMENTS):
            cursor.delete()

    if store.read(lambda transaction: next(scan(transaction, STATEMENTS, first), None)):
        store.write(drop)
