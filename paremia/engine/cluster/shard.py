"""One shard as its worker sees it: an ordinary collection that reads and writes in step with a coordinator.

A write is prepared here and kept as `Pending`. It is published once a roster names it, by whichever task comes first.
Every task may run twice, or late: Dask redoes a dead worker's, and a stopped client leaves its own running.
"""

import contextlib
import os
import shutil
import socket
import threading
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace

from paremia.engine import writer
from paremia.engine.cluster.disks import Address
from paremia.engine.cluster.roster import Whole
from paremia.engine.database import Database
from paremia.engine.importing import ImportReport
from paremia.engine.manifest import Settings, encode
from paremia.engine.snapshot import SEGMENTS, Snapshot
from paremia.engine.writer import Change, Draft
from paremia.errors import ClusterError, StorageError
from paremia.indexes.store import Transaction
from paremia.progress import Progress

T = TypeVar("T")
_PUBLISHED_KEY = b"#published"
_PENDING_KEY = b"#pending"
_BEGUN_KEY = b"#begun"
_INBOX = "inbox"

_databases: dict[Path, tuple[int, Database]] = {}
_opening = threading.Lock()


class Overtaken(ClusterError):
    """A shard has published a later write than the one that the caller knows."""


class Prepared(msgspec.Struct):
    """What a shard will hold after a write. `languages` go with the position at which each first appears."""

    changes: bool
    statements: int
    parts: frozenset[tuple[str, str]]
    fields: list[str]
    languages: list[tuple[int, str]]
    report: ImportReport | None


class Pending(msgspec.Struct):
    write: int
    change: Change | None
    prepared: Prepared


class View(Snapshot):
    """A snapshot that scores as the whole collection does."""

    def __init__(self, snapshot: Snapshot, whole: Whole) -> None:
        super().__init__(snapshot.folder, replace(snapshot.manifest, languages=whole.languages), snapshot)
        self.parts, self.fields = whole.parts, list(whole.fields)
        self.ordered = lru_cache(2)(Snapshot(self.folder, self.manifest, snapshot).ordered)  # type: ignore[method-assign]


class Shard(NamedTuple):
    """A shard as of the write numbered `published`."""

    address: Address
    published: int
    whole: Whole

    def __str__(self) -> str:
        return f"Shard {self.address.number} of {self.address.coordinator}"

    def database(self) -> Database:
        if not (folder := self.address.folder()):
            raise ClusterError(f"{self} is no longer on the disk of {socket.gethostname()}.")
        return _opened(folder)

    def read(self, job: Callable[..., T], *arguments: Any) -> T:
        """Run `job(transaction, view, *arguments)`."""

        def on_view(transaction: Transaction, snapshot: Snapshot) -> T:
            self._check(transaction)
            if (view := snapshot.plans.get(self.whole)) is None:
                view = snapshot.plans[self.whole] = View(snapshot, self.whole)
            return job(transaction, view, *arguments)

        with self._naming():
            return self.caught_up().read(on_view)

    def caught_up(self) -> Database:
        database = self.database()
        if database.store.read(_number, _PUBLISHED_KEY) < self.published:
            database.store.write(self._publish)
        return database

    def _publish(self, transaction: Transaction) -> None:
        if (pending := _pending(transaction)) and pending.write == self.published:
            if pending.change:
                writer.publish(transaction, pending.change)
            transaction.put(_PUBLISHED_KEY, b"%d" % pending.write)
            transaction.delete(_PENDING_KEY)

    def _check(self, transaction: Transaction) -> None:
        if (held := _number(transaction, _PUBLISHED_KEY)) != self.published:
            raise (Overtaken if held > self.published else ClusterError)(
                f"{self} stands at write {held}, and its coordinator at write {self.published}. "
                "One of them is an old copy: restore both from the same backup."
            )

    @contextlib.contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise StorageError(f"{self}, on {socket.gethostname()}: {error}.") from error

    def inbox(self, write: int) -> Path:
        return self.database().folder / _INBOX / str(write)

    def receive(self, write: int, number: int, rows: bytes) -> None:
        """Keep rows on the disk, where they outlast this process."""
        with self._naming():
            (inbox := self.inbox(write)).mkdir(parents=True, exist_ok=True)
            (scratch := inbox / f".{number}.{os.getpid()}").write_bytes(rows)
            scratch.replace(inbox / str(number))

    def prepare(self, write: int, edit: "Edit", progress: Progress) -> Prepared:
        """Do all of a write but publish it."""
        _step_aside()
        database = self.caught_up()
        with _turn(database):
            database.store.read(self._check)
            if (pending := database.store.read(_pending)) and pending.write == write:
                return pending.prepared
            if database.store.read(_number, _BEGUN_KEY) > write:
                raise Overtaken(f"{self} has gone on to a later write.")
            database.store.write(_begin, write)
            writer.sweep(database.store, database.folder)
            with contextlib.closing(edit.draft(database, progress)) as draft:
                report = edit.apply(draft, database, self.inbox(write))
                change, following = draft.prepare() or (None, draft.snapshot)
            prepared = _summary(following, change is not None, self.whole, report)
            record = encode(Pending(write, change, prepared))
            database.store.write(lambda transaction: transaction.put(_PENDING_KEY, record))
        return prepared

    def finish(self, write: int, progress: Progress) -> None:
        """Publish a write if it was committed, or else drop it. Without its inbox, one that still runs stops early."""
        _step_aside()
        database = self.caught_up()
        for inbox in (database.folder / _INBOX).glob("*"):
            if inbox.name.isdigit() and int(inbox.name) <= write:
                shutil.rmtree(inbox, ignore_errors=True)
        with _turn(database):
            if database.store.read(_number, _BEGUN_KEY) <= write:
                database.store.read(self._check)
                database.store.write(_begin, write + 1)
                writer.sweep(database.store, database.folder)
                database.tidy(progress)
                writer.sweep(database.store, database.folder)

    def maintain(self, job: Callable[..., T], *arguments: Any) -> T:
        """Run `job(database, *arguments)`, which may rearrange the shard's files but not change its statements."""
        _step_aside()
        with self._naming():
            (database := self.caught_up()).store.read(self._check)
            return job(database, *arguments)


class Edit:
    """What a write does to one shard."""

    def draft(self, database: Database, progress: Progress) -> Draft:
        return Draft(database.store, database.snapshot(), progress)

    def apply(self, draft: Draft, database: Database, inbox: Path) -> ImportReport | None:
        return None


def create(address: Address, settings: Settings) -> str:
    """Make an empty shard on this worker's disk, and say where."""
    folder = address.new_folder()
    Database(folder, lambda: settings).close()
    return f"{socket.gethostname()}:{folder.relative_to(address.coordinator) if folder == address.inside else folder}"


def release(addresses: list[Address], remove: bool) -> None:
    """Close those of the shards that this worker's disk has, and delete them if asked."""
    for folder in filter(None, map(Address.folder, addresses)):
        with _opening:
            if folder in _databases:
                _databases.pop(folder)[1].close()
        if remove:
            shutil.rmtree(folder, ignore_errors=True)


def _opened(folder: Path) -> Database:
    """Shards stay open between tasks, with their indexes loaded."""
    with _opening:
        for known, (inode, _) in list(_databases.items()):
            if _inode(known) != inode:  # deleted, or restored from a backup
                _databases.pop(known)[1].close()
        if folder not in _databases:
            _databases[folder] = _inode(folder), Database(folder)
        return _databases[folder][1]


def _inode(folder: Path) -> int:
    with contextlib.suppress(OSError):
        return (folder / "data.mdb").stat().st_ino
    return -1


@contextlib.contextmanager
def _turn(database: Database) -> Iterator[None]:
    """Not `Database.turn`, which would sweep away the files of a pending write."""
    with writer.turn(database.folder):
        (database.folder / SEGMENTS).mkdir(exist_ok=True)
        database.store.recover()
        yield


def _step_aside() -> None:
    """Leave the worker's thread to queries."""
    from distributed import secede

    with contextlib.suppress(ValueError):  # not in a task
        secede()


def _number(transaction: Transaction, key: bytes) -> int:
    return int(transaction.get(key) or 0)


def _pending(transaction: Transaction) -> Pending | None:
    record = transaction.get(_PENDING_KEY)
    return msgspec.msgpack.decode(record, type=Pending) if record else None


def _begin(transaction: Transaction, write: int) -> None:
    """From now on earlier writes are refused, and the one left pending can never be published."""
    transaction.put(_BEGUN_KEY, b"%d" % write)
    transaction.delete(_PENDING_KEY)


def _summary(snapshot: Snapshot, changes: bool, whole: Whole, report: ImportReport | None) -> Prepared:
    languages = []
    for shelf in snapshot.shelves:
        segment = shelf.segment
        for pattern, layout in enumerate(segment.layouts):
            new = [language for name, _ in layout if (language := name.rpartition(".")[2]) not in whole.languages]
            if new and shelf.counts[pattern]:
                first = int(np.min(segment.positions[(segment.patterns == pattern) & shelf.alive]))
                languages += [(first, language) for language in new]
    return Prepared(changes, len(snapshot), snapshot.parts, snapshot.fields, languages, report)
