"""The LMDB environment of a collection: shared within a process, grown as needed, and the only commit point."""

import os
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

import lmdb

from paremia.errors import StorageError, unmasked

T = TypeVar("T")
Transaction = Any

FIRST_MAP_BYTES = 256 << 20
_READERS = 1024
_LOCK_BYTES = 64 * (_READERS + 64)
_open: dict[tuple[int, int, int], "Store"] = {}
_opening = threading.RLock()  # the garbage collector may close one handle in the midst of opening another


def _new_lock() -> None:
    global _opening
    _opening = threading.RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_new_lock)


class Store:
    """One database, whose tables are key prefixes. Keys are short names, integers or digests, never users' text."""

    @classmethod
    def open(cls, folder: Path) -> "Store":
        """LMDB allows one environment a folder and a process, so handles share it. Pair each call with `close`."""
        with _opening:
            try:
                status = folder.stat()
                key = (os.getpid(), status.st_dev, status.st_ino)
                data = folder / "data.mdb"
                inode = data.stat().st_ino if data.exists() else None
                store = _open.get(key)
                if store is None or store._inode != inode:
                    store = _open[key] = cls(folder, key)
            except (OSError, lmdb.Error) as error:
                raise _failure(folder, error) from error
            store._users += 1
            return store

    def __init__(self, folder: Path, key: tuple[int, int, int]) -> None:
        self.folder = folder
        self._key = key
        self._users = 0
        self._transactions: dict[object, int] = {}  # the thread of each
        self._resizing = 0
        self._lock = threading.Lock()
        self._idle = threading.Condition(self._lock)
        self._data = folder / "data.mdb"
        self.frozen = _is_frozen(self._data)
        if not self.frozen:
            _reserve(folder / "lock.mdb")
        self._env = lmdb.open(
            str(folder), FIRST_MAP_BYTES, readonly=self.frozen, lock=not self.frozen, max_readers=_READERS,
            max_spare_txns=0, create=False, mode=0o777,
        )  # fmt: skip
        try:
            self._inode = self._data.stat().st_ino
            self._env.reader_check()
            # Touching the map past the end of a cut file would kill the process. A sound file is seldom short.
            if (self._env.info()["last_pgno"] + 1) * self._env.stat()["psize"] > self._data.stat().st_size:
                self.verify()
        except BaseException:
            self._env.close()
            raise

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

        def copy(_: Transaction) -> None:
            (folder / "data.mdb").unlink(missing_ok=True)
            self._env.copy(str(folder), compact=True)

        self.read(copy)

    def recover(self) -> None:
        """Clear up after killed processes. Call it before reading what a write will build on.

        A dead reader pins its pages. A writer that died at the very end of its commit has left that commit hidden from
        readers until somebody next takes LMDB's write lock.
        """
        self.write(lambda _: self._env.reader_check())

    def verify(self) -> None:
        """Walk every page without native code. The open transaction keeps writers from reusing them meanwhile."""
        from lmdb.verify import VerifyError, verify

        def walk(transaction: Transaction) -> tuple[list[str], bool]:
            try:
                problems = verify(str(self._data), subdir=False)
            except VerifyError as error:
                problems = [str(error)]
            return problems, transaction.id() == self._env.info()["last_txnid"]

        for _ in range(5):  # a commit just as the walk begins can look like damage
            problems, undisturbed = self.read(walk)
            if not problems:
                return
            if undisturbed:
                break
        raise StorageError(f"{self._data} is damaged ({problems[0]}). Restore the collection from a backup.")

    def _run(self, write: bool, job: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        if self._key[0] != os.getpid():
            raise StorageError("A collection cannot cross a fork. Start processes with 'spawn' and open it in each.")
        token = object()
        while True:
            try:
                with self._lock:
                    if self._resizing:  # let the resize through, but never wait for a long reader that holds it up
                        self._idle.wait_for(lambda: not self._resizing, timeout=0.25)
                    self._transactions[token] = threading.get_ident()
                with self._env.begin(write=write) as transaction:
                    return job(transaction, *arguments)
            except lmdb.MapFullError:
                size = self._env.info()["map_size"] * 4
            except lmdb.MapResizedError:
                size = 0  # adopts the size that another process chose
            except lmdb.Error as error:
                raise _failure(self.folder, error) from error
            except SystemError as error:
                raise unmasked(error) from error.__cause__
            finally:
                self._transactions.pop(token, None)
                if self._resizing:
                    with self._lock:
                        self._idle.notify_all()
            if threading.get_ident() in list(self._transactions.values()):
                raise StorageError(f"{self.folder} must grow, which it cannot do from inside another call. Try again.")
            self._when_idle(self._env.set_mapsize, size)

    def _when_idle(self, action: Callable[..., None], *arguments: Any) -> None:
        """Resizing or closing the map would pull it from under other threads' transactions."""
        own = {threading.get_ident()}
        with self._lock:
            self._resizing += 1
            try:
                self._idle.wait_for(lambda: own.issuperset(list(self._transactions.values())))
                action(*arguments)
            except lmdb.Error as error:
                raise _failure(self.folder, error) from error
            finally:
                self._resizing -= 1
                self._idle.notify_all()


def _is_frozen(data: Path) -> bool:
    """Without the lock file a reader is safe only if nobody at all can write."""
    if not data.exists():
        return False
    return not data.stat().st_mode & 0o222 or (os.name != "nt" and bool(os.statvfs(data).f_flag & os.ST_RDONLY))


def _reserve(lock_file: Path) -> None:
    """LMDB maps a sparse lock file, and filling one of its holes on a full disk would kill the process."""
    if hasattr(os, "posix_fallocate") and not (lock_file.exists() and lock_file.stat().st_size):
        with lock_file.open("ab") as file:
            os.posix_fallocate(file.fileno(), 0, _LOCK_BYTES)


def _failure(folder: Path, error: Exception) -> StorageError:
    if "already open" in str(error):
        return StorageError(f"{folder} was open when this process forked. Start processes with 'spawn'.")
    if isinstance(error, lmdb.InvalidError | lmdb.CorruptedError | lmdb.PageNotFoundError):
        return StorageError(f"{folder / 'data.mdb'} is damaged ({error}). Restore the collection from a backup.")
    return StorageError(
        f"Cannot use the collection {folder} ({error}). Check that the folder is writable and the disk not full."
    )


def scan(transaction: Transaction, prefix: bytes, start: bytes = b"") -> Iterator[tuple[bytes, bytes]]:
    """The keys and values of one table, in key order, from `prefix + start` on."""
    cursor = transaction.cursor()
    if cursor.set_range(prefix + start):
        for key, value in cursor:
            if not key.startswith(prefix):
                return
            yield key, value
