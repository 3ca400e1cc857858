"""Segments: immutable files of vectors and of the columns that filters read, used through memory maps.

A file is its arrays end to end, each aligned to 64 bytes, then a MessagePack table of contents.
"""

import contextlib
import mmap
import os
import secrets
import tempfile
import time
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import xxhash

from paremia.errors import StorageError
from paremia.files import sync

Layout = tuple[tuple[str, int], ...]
"""The name and size of each vector of a row, in stored order."""

CHECKED_VECTOR_BYTES = 32 << 20
_WRITE_BYTES = 16 << 20  # Linux caches large writes in huge pages, through which scattered rows are read faster


class Entry(NamedTuple):
    """One row. `number` is permanent and never reused; `position` keeps an edited row's place in exports."""

    number: int
    position: int
    id: str
    layout: Layout
    codes: bytes
    fields: dict[str, str]
    wording: bytes


class SegmentFile(msgspec.Struct, frozen=True):
    """What a commit records of a segment. `dead` holds the rows deleted since, as 32-bit integers."""

    name: str
    rows: int
    contents_start: int
    contents_checksum: int
    dead: bytes = b""

    @property
    def live(self) -> int:
        return self.rows - len(self.dead) // 4


class _Contents(msgspec.Struct):
    layouts: list[Layout]
    arrays: dict[str, tuple[int, int, int]]  # start, bytes, checksum
    stamp: int = 0  # the file's time of modification, which any later write would move


class Column(NamedTuple):
    """Row `rows[i]` has the value `values[codes[i]]`."""

    rows: np.ndarray
    codes: np.ndarray
    values: list[str]


def id_key(id: str) -> int:
    return xxhash.xxh3_64_intdigest(id.encode("utf-8", "surrogatepass"))


class SegmentWriter:
    """Streams rows to a new file. Only ids and columns are held in memory."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / secrets.token_hex(8)
        self._file = self.path.open("xb", buffering=_WRITE_BYTES)
        self._wording = tempfile.SpooledTemporaryFile(1 << 22, dir=str(folder))  # noqa: SIM115
        self._codes_hash = xxhash.xxh3_64()
        self._integers = {name: array("q") for name in ("numbers", "positions", "patterns")}
        self._starts, self._wording_starts = array("q", [0]), array("q", [0])
        self._layouts: dict[Layout, int] = {}
        self._columns: dict[str, tuple[array[int], array[int], dict[str, int]]] = {}
        self._arrays: dict[str, tuple[int, int, int]] = {}
        self.ids: list[str] = []

    def add(self, entry: Entry) -> None:
        self._file.write(entry.codes)
        self._codes_hash.update(entry.codes)
        self._wording.write(entry.wording)
        self._starts.append(self._starts[-1] + len(entry.codes))
        self._wording_starts.append(self._wording_starts[-1] + len(entry.wording))
        self._integers["numbers"].append(entry.number)
        self._integers["positions"].append(entry.position)
        self._integers["patterns"].append(self._layouts.setdefault(entry.layout, len(self._layouts)))
        for name, value in entry.fields.items():
            if name not in self._columns:
                self._columns[name] = (array("i"), array("i"), {})
            rows, codes, values = self._columns[name]
            rows.append(len(self.ids))
            codes.append(values.setdefault(value, len(values)))
        self.ids.append(entry.id)

    def finish(self) -> SegmentFile:
        """Write the rest and put it all on the disk."""
        self._arrays["codes"] = (0, self._starts[-1], self._codes_hash.intdigest())
        keys = np.fromiter(map(id_key, self.ids), np.uint64, len(self.ids))
        key_rows = np.argsort(keys, kind="stable")
        ranks = np.argsort(sorted(range(len(self.ids)), key=self.ids.__getitem__))
        derived = {"keys": keys[key_rows], "key_rows": key_rows, "ranks": ranks}
        for name, values in {
            **self._integers,
            **derived,
            "starts": self._starts,
            "spans": self._wording_starts,
        }.items():
            self._append(name, [np.asarray(values).tobytes()])
        for name, (rows, codes, distinct) in self._columns.items():
            self._append(f"column:{name}", [msgspec.msgpack.encode((rows.tobytes(), codes.tobytes(), list(distinct)))])
        self._wording.seek(0)
        self._append("wording", iter(lambda: self._wording.read(1 << 22), b""))
        stamp = int(time.time()) // 2 * 2 - 2  # past, and even, for file systems that count in twos
        contents = msgspec.msgpack.encode(_Contents(list(self._layouts), self._arrays, stamp))
        start = self._file.tell()
        self._file.write(contents)
        self._file.flush()
        os.fsync(self._file.fileno())
        self.close()
        _restamp(self.path, stamp)
        sync(self.path.parent)
        return SegmentFile(self.path.name, len(self.ids), start, xxhash.xxh3_64_intdigest(contents))

    def close(self) -> None:
        with contextlib.closing(self._file):
            self._wording.close()

    def _append(self, name: str, pieces: Iterable[bytes]) -> None:
        self._file.write(bytes(-self._file.tell() % 64))
        start, digest = self._file.tell(), xxhash.xxh3_64()
        for piece in pieces:
            self._file.write(piece)
            digest.update(piece)
        self._arrays[name] = (start, self._file.tell() - start, digest.intdigest())


class Segment:
    """A finished file. Each array is checked when first used; large vectors only if the file has been touched."""

    def __init__(self, folder: Path, file: SegmentFile) -> None:
        self.name, self.rows, self.path = file.name, file.rows, folder / file.name
        try:
            with self.path.open("rb") as opened:
                opened.seek(file.contents_start)
                contents, modified = opened.read(), os.fstat(opened.fileno()).st_mtime
                if xxhash.xxh3_64_intdigest(contents) != file.contents_checksum:
                    raise damaged(self.path)
                self._map = mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ)
        except FileNotFoundError:
            raise damaged(self.path) from None
        except OSError as error:
            raise StorageError(f"Cannot read {self.path}: {error.strerror or error}.") from error
        decoded = msgspec.msgpack.decode(contents, type=_Contents)
        self.layouts, self._arrays = decoded.layouts, decoded.arrays
        self._checked: set[str] = set()
        if modified != decoded.stamp:
            self.verify()
            _restamp(self.path, decoded.stamp)
        elif self._arrays["codes"][1] > CHECKED_VECTOR_BYTES:
            self._checked.add("codes")
        self.codes = np.frombuffer(self._bytes("codes"), np.int8)
        self.numbers, self.patterns, self.starts, self.ranks = map(
            self._integers, ("numbers", "patterns", "starts", "ranks")
        )

    @property
    def arrays(self) -> tuple[np.ndarray, ...]:
        """What the kernels read."""
        return self.codes, self.starts, self.patterns, self.ranks

    def verify(self) -> None:
        self._checked = set()
        for name in self._arrays:
            self._bytes(name)

    @cached_property
    def positions(self) -> np.ndarray:
        return self._integers("positions")

    @cached_property
    def _keys(self) -> tuple[memoryview, memoryview]:
        return self._bytes("keys").cast("Q"), self._bytes("key_rows").cast("q")

    def rows_with_key(self, key: int) -> list[int]:
        """The rows whose id has this `id_key`."""
        keys, rows = self._keys
        at, found = bisect_left(keys, key), []
        while at < self.rows and keys[at] == key:
            found.append(rows[at])
            at += 1
        return found

    def vector(self, row: int) -> tuple[Layout, np.ndarray]:
        return self.layouts[self.patterns[row]], self.codes[self.starts[row] : self.starts[row + 1]]

    def vectors(self, rows: np.ndarray, offset: int, size: int) -> np.ndarray:
        """One vector from each of several rows that share a layout."""
        return np.lib.stride_tricks.sliding_window_view(self.codes, size)[self.starts[rows] + offset]

    @property
    def column_names(self) -> list[str]:
        return [name.removeprefix("column:") for name in self._arrays if name.startswith("column:")]

    def column(self, name: str) -> Column:
        stored = f"column:{name}"
        rows, codes, values = msgspec.msgpack.decode(self._bytes(stored)) if stored in self._arrays else (b"", b"", [])
        return Column(np.frombuffer(rows, np.int32), np.frombuffer(codes, np.int32), values)

    def containing(self, wording: bytes) -> np.ndarray:
        """Whether each row's wording holds these bytes."""
        self._bytes("wording")
        spans, found = self._bytes("spans").cast("q"), np.zeros(self.rows, bool)
        start, size, _ = self._arrays["wording"]
        at = start
        while (at := self._map.find(wording, at, start + size)) >= 0:
            row = bisect_left(spans, at - start + 1) - 1
            found[row] = True
            at = start + spans[row + 1]
        return found

    def wordings(self, rows: Iterable[int]) -> Iterator[bytes]:
        wording, spans = self._bytes("wording"), self._bytes("spans").cast("q")
        return (bytes(wording[spans[row] : spans[row + 1]]) for row in rows)

    def _integers(self, name: str) -> np.ndarray:
        return np.frombuffer(self._bytes(name), np.int64)

    def _bytes(self, name: str) -> memoryview:
        start, size, checksum = self._arrays[name]
        view = memoryview(self._map)[start : start + size]
        if name not in self._checked:
            if xxhash.xxh3_64_intdigest(view) != checksum:
                raise damaged(self.path)
            self._checked.add(name)
        return view


def _restamp(path: Path, stamp: int) -> None:
    with contextlib.suppress(OSError):  # then each opening verifies the whole file
        os.utime(path, (stamp, stamp))


def damaged(path: Path) -> StorageError:
    return StorageError(
        f"The vector file {path} is missing or damaged. The statements and verdicts are safe: "
        f"run 'paremia check {path.parents[1]}' to make it again."
    )
