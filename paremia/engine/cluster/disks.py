"""Where a worker keeps its shards, and how it tells Dask that it serves one. All this runs on workers."""

import os
import socket
from pathlib import Path
from typing import Any, NamedTuple

import xxhash

from paremia.errors import StorageError

SHARDS = "shards"
VARIABLE = "PAREMIA_SHARDS"
_TASKS_AT_ONCE = 1_000_000
_NETWORK_SYSTEMS = ("nfs", "cifs", "smb", "lustre", "gpfs", "beegfs", "ceph", "afs", "fuse.sshfs", "fuse.gluster")


class Address(NamedTuple):
    """One shard of the collection whose coordinator lies in the folder `coordinator` of the machine `host`."""

    host: str
    coordinator: str
    name: str
    number: int

    @property
    def resource(self) -> str:
        """The Dask resource that its tasks ask for. Unlike a worker's address, it can pass to another process."""
        return f"paremia-{xxhash.xxh3_64_hexdigest(os.fsencode(self.coordinator) + self.name.encode())}-{self.number}"

    @property
    def inside(self) -> Path:
        return Path(self.coordinator, SHARDS, f"{self.name}-{self.number}")

    @property
    def outside(self) -> Path:
        return Path(os.environ.get(VARIABLE) or Path.home() / ".local/share/paremia/shards", self.inside.name)

    def folder(self) -> Path | None:
        """Where this worker's disk has the shard, if it does."""
        for folder in (self.inside, self.outside):
            if os.path.isfile(folder / "data.mdb"):  # noqa: PTH113 - a folder closed to this worker is not its own
                return folder
        return None

    def new_folder(self) -> Path:
        """On the coordinator's machine a shard lies in the collection's folder, so that they move together."""
        beside = sees(self.host, self.coordinator) and not os.environ.get(VARIABLE)
        folder = self.inside if beside else self.outside
        if system := network_system(folder):
            raise StorageError(
                f"On {socket.gethostname()}, {folder.parent} is a network file system ({system}), where LMDB is not "
                f"safe. Start that worker with {VARIABLE} set to a folder on its own disk."
            )
        return folder


def sees(host: str, folder: str) -> bool:
    return host == socket.gethostname() and os.path.isfile(Path(folder, "data.mdb"))  # noqa: PTH113


def network_system(folder: Path) -> str | None:
    import psutil

    folder = folder.resolve()
    mounts = [mount for mount in psutil.disk_partitions(all=True) if folder.is_relative_to(mount.mountpoint)]
    system = sorted(mounts, key=lambda mount: len(mount.mountpoint))[-1].fstype if mounts else ""
    return system if system.startswith(_NETWORK_SYSTEMS) else None


def on_disk(shards: list[Address]) -> list[int]:
    return [shard.number for shard in shards if (folder := shard.folder()) and not network_system(folder)]


async def serve(resources: list[str], dask_worker: Any) -> None:
    from distributed.core import Status

    await dask_worker.set_resources(**dict.fromkeys(resources, _TASKS_AT_ONCE))
    # The scheduler looks again at tasks that no worker could run only when a worker starts running.
    if dask_worker.status == Status.running:
        dask_worker.status = Status.paused
        dask_worker.status = Status.running
