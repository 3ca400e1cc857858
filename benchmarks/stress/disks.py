"""Writes that the system refuses: each gives its result or our own error, and the collection stays sound."""

import contextlib
import ctypes
import os
import random
import resource
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import paremia
from benchmarks.stress.ledger import KINDS, Run, State, Write, apart, next_write
from paremia import StorageError
from paremia.ingest.rows import RowReader

_LARGEST_SMALL_DISK = 256 << 20


def full_disk(run: Run, rng: random.Random) -> dict[str, int]:
    """Fills the small disk if one is given, and in any case caps the size of files, which needs no privilege."""
    counts = _with_little_room(run, rng, run.folder / "capped", _capped_files, "capped")
    if run.small_disk:
        assert shutil.disk_usage(run.small_disk).total <= _LARGEST_SMALL_DISK, "--small-disk is too large to fill"
        folder = run.small_disk / run.folder.parent.name
        try:
            counts |= _with_little_room(run, rng, folder / "filled", _filled_disk, "filled")
        finally:
            shutil.rmtree(folder)
    return counts


@contextlib.contextmanager
def _capped_files(folder: Path, room: int) -> Iterator[None]:
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
    yield


@contextlib.contextmanager
def _filled_disk(folder: Path, room: int) -> Iterator[None]:
    ballast = folder.with_name("ballast")
    ballast.write_bytes(bytes(max(0, shutil.disk_usage(folder).free - room)))
    yield
    ballast.unlink()


def _with_little_room(run: Run, rng: random.Random, folder: Path, squeeze: Callable, name: str) -> dict[str, int]:
    state = run.start(folder, rng)
    counts: Counter[str] = Counter()

    def squeezed(write: Write, room: int) -> bool:
        with squeeze(folder, room):
            return _attempt(run, folder, state, write)

    for number in range(run.count(100, 8)):
        write = next_write(rng, state, KINDS[number % len(KINDS)])
        if number % 5 == 0:
            (folder / "lock.mdb").unlink(missing_ok=True)  # as in a restored backup
        accepted = apart(squeezed, write, rng.choice([0, int(2 ** rng.uniform(12, 22))]))
        counts[f"{name}: {'accepted' if accepted else 'refused'}"] += 1
        with paremia.open(folder) as collection:
            state = run.verify(collection, write.after if accepted else state)
    return dict(counts)


def _attempt(run: Run, folder: Path, state: State, write: Write) -> bool:
    """Whether the write was accepted. An export and a backup are tried too, and are whole or absent."""
    try:
        collection = paremia.open(folder)
    except StorageError:
        return False
    with collection:
        accepted = False
        with contextlib.suppress(StorageError):
            write.apply(collection)
            accepted, state = True, write.after
        run.verify(collection, state)
        for target in (folder.with_name("export.csv"), folder.with_name("export.xlsx"), folder.with_name("backup")):
            try:
                collection.export(target) if target.suffix else collection.backup(target)
            except StorageError:
                assert not target.exists() and not any(target.parent.glob(f".*{target.name}"))
                continue
            if target.suffix:
                assert {row.fields["id"] for row in RowReader().read([target])} == state.statements.keys()
                target.unlink()
            else:
                with contextlib.suppress(StorageError), paremia.open(target) as copy:  # it needs room for its lock
                    run.verify(copy, state)
                shutil.rmtree(target)
        return accepted


def read_only(run: Run, rng: random.Random) -> dict[str, int]:
    """Write permission is taken from everything, from folders alone, and from each part in turn."""
    folder = run.folder / "read-only"
    state = run.start(folder, rng)
    counts: Counter[str] = Counter()

    def as_a_user(write: Write, must_open: bool) -> bool:
        _obey_permissions()
        if must_open:
            with paremia.open(folder) as collection:
                run.verify(collection, state)
        return _attempt(run, folder, state, write)

    for pattern in ["**/*", "**/", "data.mdb", "lock.mdb", "write.lock", "segments", "indexes"][: run.count(70, 2)]:
        for kind in KINDS:
            write = next_write(rng, state, kind)
            locked = {*folder.glob(pattern), *([folder] if "*" in pattern else [])}
            for path in locked:
                path.chmod(path.stat().st_mode & ~0o222)
            accepted = apart(as_a_user, write, pattern != "lock.mdb")
            for path in filter(Path.exists, locked):
                path.chmod(path.stat().st_mode | 0o200)
            assert not (accepted and pattern == "**/*" and write.after != state)
            counts["accepted" if accepted else "refused"] += 1
            with paremia.open(folder) as collection:
                state = run.verify(collection, write.after if accepted else state)
    return dict(counts)


def _obey_permissions() -> None:
    """Permissions do not bind root, so this process gives up its Linux capabilities."""
    if os.geteuid() == 0:
        header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, none) == 0
