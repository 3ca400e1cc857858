"""Copying a collection that is in use."""

import contextlib
import secrets
import shutil
from pathlib import Path

from paremia.engine import views, writer
from paremia.engine.database import Database
from paremia.engine.manifest import read_manifest
from paremia.engine.snapshot import SEGMENTS
from paremia.errors import InputError, StorageError
from paremia.files import sync
from paremia.indexes.segment import Segment


def backup(database: Database, target: Path) -> None:
    """Takes a writer's turn, so that no file is merged away under it. Searches and verdicts go on meanwhile."""
    if target.is_file() or any(target.glob("*")):
        raise InputError(f"{target} already exists. Name a new folder for the backup.")
    target = target.resolve()
    if target.is_relative_to(database.folder):
        raise InputError("A backup cannot lie inside its collection.")
    scratch = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    with contextlib.nullcontext() if database.store.frozen else writer.turn(database.folder):
        try:
            _copy(database, scratch)
            for path in [*scratch.rglob("*"), scratch]:
                sync(path)
            if target.exists():
                target.rmdir()
            scratch.rename(target)
            sync(target.parent)
        except OSError as error:
            raise StorageError(f"Cannot write the backup {target}: {error.strerror or error}.") from error
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def _copy(database: Database, scratch: Path) -> None:
    for name in (SEGMENTS, views.INDEXES):
        (scratch / name).mkdir(parents=True)
    if not database.store.frozen:
        database.store.recover()
    database.store.copy(scratch)
    for file in database.store.read(read_manifest).files:
        original = Segment(database.folder / SEGMENTS, file)
        original.verify()
        for path in [original.path, *(database.folder / views.INDEXES).glob(f"{file.name}.*")]:
            shutil.copyfile(path, scratch / path.relative_to(database.folder))
        Segment(scratch / SEGMENTS, file).verify()
