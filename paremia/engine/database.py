"""A collection's folder, opened: reads see one commit each, and writes take turns."""

import contextlib
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from paremia.engine import expressions, views, writer
from paremia.engine.manifest import FORMAT_KEY, GENERATION_KEY, Manifest, Settings, read_manifest, write_manifest
from paremia.engine.snapshot import SEGMENTS, Snapshot
from paremia.engine.writer import Change, Draft
from paremia.errors import InputError, ModelError, NotFoundError, StorageError, unmasked
from paremia.files import sync
from paremia.indexes.store import Store, Transaction
from paremia.ingest.embedding import Embedder
from paremia.ingest.presets import ModelChoice
from paremia.processes import cores
from paremia.progress import Progress, silent

T = TypeVar("T")
_OWN_FILES = {"data.mdb", "lock.mdb", "write.lock", SEGMENTS, views.INDEXES, ".DS_Store", "lost+found"}


def _found(transaction: Transaction, manifest: Manifest) -> None:
    if transaction.get(FORMAT_KEY) is None:  # another process may have come first
        write_manifest(transaction, manifest)


class _Unopened(NamedTuple):
    generation: bytes
    error: StorageError


class Database:
    def __init__(self, folder: Path, settings: Callable[[], Settings] | None = None) -> None:
        """Where there is no collection yet, `settings` gives those of a new one."""
        self.folder = folder.resolve()
        self._snapshot: Snapshot | None = None
        self._embedder: tuple[ModelChoice, Embedder] | None = None
        missing = NotFoundError(f"There is no collection at {folder}. Make one with: paremia ingest {folder} FILE")
        if not self._has_data():
            if settings is None:
                raise missing
            self._create(settings)
        self._store: Store | None = Store.open(self.folder)
        self._release = weakref.finalize(self, self._store.close)
        try:
            if not self.store.read(lambda transaction: transaction.stat()["entries"]):  # its creation was stopped
                if settings is None:
                    raise missing
                self._create(settings)
            self.store.read(read_manifest)
        except BaseException:
            self.close()
            raise

    def _has_data(self) -> bool:
        data = self.folder / "data.mdb"
        try:
            has_vectors = any((self.folder / SEGMENTS).glob("*"))
            found = data.is_file() and data.stat().st_size > 0
        except OSError as error:
            raise StorageError(f"Cannot read {self.folder}: {error.strerror or error}.") from error
        if has_vectors and not found:
            raise StorageError(f"{self.folder} has lost its data.mdb. Restore the collection from a backup.")
        return found

    def _create(self, settings: Callable[[], Settings]) -> None:
        folder, manifest = self.folder, Manifest(settings())
        if folder.is_file() or {path.name for path in folder.glob("*")} - _OWN_FILES:
            raise InputError(f"{folder} exists and is not a collection. Name a new or empty folder for it.")
        with writer.turn(folder):
            with contextlib.closing(Store.open(folder)) as store:
                store.write(_found, manifest)
            sync(folder)
            sync(folder.parent)

    @property
    def store(self) -> Store:
        if self._store is None:
            raise StorageError(f"The collection {self.folder} is closed.")
        return self._store

    def close(self) -> None:
        self._store = self._snapshot = None
        self._release()

    def read(self, job: Callable[..., T], *arguments: Any) -> T:
        """Run `job(transaction, snapshot, *arguments)` on the last commit."""
        while type(result := self.store.read(self._on_snapshot, job, arguments)) is _Unopened:
            # A writer may since have merged away a file that the commit names.
            if self.store.read(lambda later: later.get(GENERATION_KEY)) == result.generation:
                raise result.error
        return result

    def _on_snapshot(self, transaction: Transaction, job: Callable[..., T], arguments: tuple[Any, ...]) -> Any:
        snapshot, generation = self._snapshot, transaction.get(GENERATION_KEY)
        if snapshot is None or snapshot.generation != generation:
            try:
                snapshot = self._snapshot = Snapshot(self.folder, read_manifest(transaction), snapshot)
            except StorageError as error:
                return _Unopened(generation, error)
        return job(transaction, snapshot, *arguments)

    def snapshot(self) -> Snapshot:
        return self.read(lambda _, snapshot: snapshot)

    def embedder(self, settings: Settings) -> Embedder:
        """The models that made the stored vectors. Vectors of other models never mix with them."""
        held = self._embedder
        if held is None or held[0] != settings.models or held[1].fingerprints != settings.fingerprints:
            try:
                held = self._embedder = (settings.models, Embedder(settings.models))
            except ModelError as error:
                raise ModelError(
                    f"{error} If the models have moved, run 'paremia reembed {self.folder}' "
                    "with their new --models or --encoder."
                ) from error
        if held[1].fingerprints != settings.fingerprints:
            raise ModelError(
                f"The models have changed since {self.folder.name} was embedded. Nothing is lost: "
                f"run 'paremia reembed {self.folder}' to search it by phrase and to add to it again."
            )
        return held[1]

    @contextlib.contextmanager
    def turn(self) -> Iterator[None]:
        """The right to write, with the leftovers of unfinished writes swept before and after."""
        if self.store.frozen:
            raise StorageError(f"The collection {self.folder} is read-only. Make it writable, or work on a backup.")
        with writer.turn(self.folder):
            (self.folder / SEGMENTS).mkdir(exist_ok=True)
            self.store.recover()
            self._sweep()
            try:
                yield
            except SystemError as error:
                raise unmasked(error) from error.__cause__
            finally:
                with contextlib.suppress(StorageError, OSError):
                    self._sweep()

    def _sweep(self) -> None:
        writer.sweep(self.store, self.folder)

    @contextlib.contextmanager
    def draft(self, progress: Progress = silent, base: Snapshot | None = None) -> Iterator[Draft]:
        """During a turn: a draft, published if the block ends well."""
        with contextlib.closing(Draft(self.store, self.snapshot() if base is None else base, progress)) as draft:
            yield draft
            if prepared := draft.prepare():
                self.publish(*prepared)

    def publish(self, change: Change, following: Snapshot | None = None) -> None:
        self.store.write(writer.publish, change)
        self._snapshot = following or self._snapshot

    @contextlib.contextmanager
    def writing(self, progress: Progress = silent) -> Iterator[Draft]:
        """A turn, one draft, and then the upkeep that it has made due."""
        with self.turn():
            with self.draft(progress) as draft:
                draft.postpones = True
                yield draft
            self.tidy(progress)

    def tidy(self, progress: Progress = silent) -> None:
        """The write is already durable, so upkeep that fails is left for a later turn."""
        for_later = contextlib.suppress(StorageError, ModelError, OSError)
        with for_later:
            if due := writer.due_for_merge(self.snapshot()):
                with self.draft(progress) as draft:
                    draft.rewrite(due)
        stale = False
        with for_later:
            stale = expressions.are_due(self.snapshot())
        with for_later, views.building_due(self.snapshot(), progress, helped=stale and cores() > 1):
            if stale:
                with for_later, self.draft(progress) as draft:
                    expressions.refresh(draft, self.embedder(draft.snapshot.settings))
