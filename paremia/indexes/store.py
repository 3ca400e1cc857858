"""The LMDB environment of a collection: shared within a process, grown as needed, and the only commit point."""

import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import lmdb

from paremia.errors import StorageError

T = TypeVar("T")
Transaction = Any

FIRST_MAP_BYTES = 256 << 20
_open: dict[tuple[int, int, int], "Store"] = {}
_opening = threading.Lock()


class Store:
    """One database, whose tables are key prefixes. Keys are short names, integers or digests, never users' text."""

    @classmethod
    def open(cls, folder: Path) -> "Store":
        """LMDB allows one environment a folder and a process, so handles share it. Pair each call with `close`."""
        with _opening:
            status = folder.stat()
            key = (os.getpid(), status.st_dev, status.st_ino)
            if key not in _open or not _open[key]._still_there():
                _open[key] = cls(folder, key)
            _open[key]._users += 1
            return _open[key]

    def __init__(self, folder: Path, key: tuple[int, int, int]) -> None:
        self.folder = folder
        self._key = key
        self._users = 0
        self._transactions = 0
        self._resizing = 0
        self._lock = threading.Lock()
        self._idle = threading.Condition(self._lock)
        data = folder / "data.mdb"
        # Without the lock file a reader is safe only if nobody at all can write.
        self.frozen = data.exists() and not data.stat().st_mode & 0o222
        try:
            self._env = lmdb.open(
                str(folder), FIRST_MAP_BYTES, readonly=self.frozen, lock=not self.frozen, max_readers=1024,
                max_spare_txns=0, create=False, mode=0o777,
            )  # fmt: skip
            self._env.reader_check()
        except lmdb.Error as error:
            raise self._failure(error) from error
        self._inode = data.stat().st_ino
        # LMDB maps its file, and touching a page past the end of a cut one would kill the process.
        pages = self._env.stat()
        if (pages["branch_pages"] + pages["leaf_pages"] + pages["overflow_pages"]) * pages[
            "psize"
        ] > data.stat().st_size:
            self._env.close()
            raise StorageError(f"{data} has been cut short. Restore the collection from a backup.")

    def _still_there(self) -> bool:
        data = self.folder / "data.mdb"
        return data.exists() and data.stat().st_ino == self._inode

    def close(self) -> None:
        with _opening:
            self._users -= 1
            if self._users == 0 and self._key[0] == os.getpid():
                if _open.get(self._key) is self:
                    del _open[self._key]
                self._when_idle(self._env.close)

    def read(self, job: Callable[..., T], *arguments: Any) -> T:
        """Run `job(transaction, *arguments)` on one snapshot."""
        return self._run(False, job, arguments)

    def write(self, job: Callable[..., T], *arguments: Any) -> T:
        """Run `job(transaction, *arguments)` and commit it durably. It runs again if the map has to grow."""
        return self._run(True, job, arguments)

    def copy(self, folder: Path) -> None:
        """A compact copy of the last commit, made by LMDB itself."""
        self.read(lambda _: self._env.copy(str(folder), compact=True))

    def _run(self, write: bool, job: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        if self._key[0] != os.getpid():
            raise StorageError("A collection cannot cross a fork. Start processes with 'spawn' and open it in each.")
        while True:
            with self._lock:
                if self._resizing:  # let the resize through, but never wait for a long reader that holds it up
                    self._idle.wait_for(lambda: not self._resizing, timeout=0.05)
                self._transactions += 1
            try:
                with self._env.begin(write=write) as transaction:
                    return job(transaction, *arguments)
            except lmdb.MapFullError:
                size = self._env.info()["map_size"] * 4
            except lmdb.MapResizedError:
                size = 0  # adopts the size that another process chose
            except lmdb.Error as error:
                raise self._failure(error) from error
            finally:
                with self._lock:
                    self._transactions -= 1
                    if self._resizing and not self._transactions:
                        self._idle.notify_all()
            self._when_idle(self._env.set_mapsize, size)

    def _when_idle(self, action: Callable[..., None], *arguments: Any) -> None:
        """Resizing or closing the map would pull it from under this process's open transactions."""
        with self._lock:
            self._resizing += 1
            try:
                self._idle.wait_for(lambda: not self._transactions)
                action(*arguments)
            except lmdb.Error as error:
                raise self._failure(error) from error
            finally:
                self._resizing -= 1
                self._idle.notify_all()

    def _failure(self, error: Exception) -> StorageError:
        if "already open" in str(error):
            return StorageError(f"{self.folder} was open when this process forked. Start processes with 'spawn'.")
        return StorageError(
            f"Cannot use the collection {self.folder} ({error}). Check that the folder is writable and the disk not full."
        )


def scan(transaction: Transaction, prefix: bytes, start: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
    """The keys and values of one table, in key order, from `prefix + start` on."""
    cursor = transaction.cursor()
    if cursor.set_range(prefix + start):
        for key, value in cursor:
            if not key.startswith(prefix):
                return
            yield key, value
