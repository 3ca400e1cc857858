"""An import that may be a collection's first: the collection comes to exist only if the import succeeds."""

import shutil
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from paremia.engine import opening, writer
from paremia.engine.importing import ImportReport
from paremia.files import sync


def ingest_into(
    path: Path, files: Sequence[Path], settings: Mapping[str, Any], *, dry_run: bool = False, **rules: Any
) -> ImportReport:
    """`settings` are keywords of `paremia.open`, and `rules` those of `Collection.ingest`."""

    def ingest(folder: Path, rehearsal: bool = False) -> ImportReport:
        chosen = {**settings, "cluster": None} if rehearsal else settings
        with opening.open(folder, create=True, **chosen) as collection:
            return collection.ingest(*files, dry_run=rehearsal or dry_run, **rules)

    def release(folder: Path, remove: bool) -> None:
        if settings.get("cluster"):
            from paremia.engine.cluster import coordinator

            coordinator.release(folder, settings["cluster"], remove)

    if (path / "data.mdb").exists() or path.is_file() or any(path.glob("[!.]*")):
        settings = {**settings, "index": None} if dry_run else settings
        return ingest(path)
    # A folder that the user made cannot be moved into place afterwards.
    if dry_run or path.exists() or path.is_symlink():
        with tempfile.TemporaryDirectory() as scratch:
            report = ingest(Path(scratch), rehearsal=True)
        return report if dry_run else ingest(path)
    # Removing a collection after a failure could take another process's work with it, so it is built aside.
    aside = path.with_name(f".{path.name}.new")
    with writer.turn(aside):
        try:
            if not path.exists():
                release(aside / path.name, remove=True)  # what a killed import left
                shutil.rmtree(aside / path.name, ignore_errors=True)
                report = ingest(aside / path.name)
                release(aside / path.name, remove=False)
                if not path.exists():
                    (aside / path.name).rename(path)
                    sync(path.parent)
                    return report
        finally:
            release(aside / path.name, remove=True)
            shutil.rmtree(aside, ignore_errors=True)
    return ingest(path)
