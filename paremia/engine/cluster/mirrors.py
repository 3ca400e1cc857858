"""An ordinary collection's vectors on every worker: mapped where they lie, or copied to other machines."""

import contextlib
import secrets
import shutil
import socket
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from paremia.engine import views
from paremia.engine.cluster import disks
from paremia.engine.cluster.roster import Whole
from paremia.engine.cluster.shard import View
from paremia.engine.cluster.workers import Future, Workers
from paremia.engine.manifest import Manifest
from paremia.engine.snapshot import SEGMENTS, Snapshot
from paremia.errors import ClusterError

_PIECE_BYTES = 8 << 20
_opening = threading.Lock()


class Mirror(NamedTuple):
    """An ordinary collection's vector and index files. They never change, so workers need not open its LMDB.

    `pieces` names the file of each piece that is sent to workers on other machines.
    """

    name: str
    host: str
    folder: str
    manifest: Manifest
    pieces: list[str]


_mirrors: dict[str, Snapshot] = {}


@contextlib.contextmanager
def mirrored(snapshot: Snapshot, workers: Workers) -> Iterator[tuple[Mirror, list[Future]]]:
    mirror = Mirror(secrets.token_hex(8), socket.gethostname(), str(snapshot.folder), snapshot.manifest, [])
    workers.addresses()
    pieces = []
    if not all(workers.ask(disks.sees, mirror.host, mirror.folder).values()):
        for file in snapshot.manifest.segments:
            indexes = (snapshot.folder / views.INDEXES).glob(f"{file.name}.*")
            for path in [snapshot.folder / SEGMENTS / file.name, *indexes]:
                with path.open("rb") as source:
                    while piece := source.read(_PIECE_BYTES):
                        pieces.append(workers.hold(piece))
                        mirror.pieces.append(path.relative_to(snapshot.folder).as_posix())
    try:
        yield mirror, pieces
    finally:
        with contextlib.suppress(ClusterError):
            workers.ask(_forget, mirror.name)


def opened(mirror: Mirror, pieces: list[bytes]) -> Snapshot:
    with _opening:
        if mirror.name not in _mirrors:
            snapshot = Snapshot(_folder_of(mirror, pieces), mirror.manifest)
            whole = Whole(len(snapshot), snapshot.parts, mirror.manifest.languages, tuple(snapshot.fields))
            _mirrors[mirror.name] = View(snapshot, whole)
        return _mirrors[mirror.name]


def _folder_of(mirror: Mirror, pieces: list[bytes]) -> Path:
    from distributed import get_worker

    if disks.sees(mirror.host, mirror.folder):
        return Path(mirror.folder)
    if not pieces:
        raise ClusterError(f"A worker on {socket.gethostname()} joined during the match. Run it again.")
    folder = Path(get_worker().local_directory, mirror.name)
    shutil.rmtree(folder, ignore_errors=True)
    for name, piece in zip(mirror.pieces, pieces, strict=True):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        with (folder / name).open("ab") as file:
            file.write(piece)
    return folder


def _forget(name: str, dask_worker: Any) -> None:
    _mirrors.pop(name, None)
    shutil.rmtree(Path(dask_worker.local_directory, name), ignore_errors=True)
