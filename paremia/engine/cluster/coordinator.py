"""A sharded collection's coordinator: it finds the shards, reads them at one commit, and commits for them all."""

import contextlib
import secrets
import socket
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from msgspec.structs import replace

from paremia.engine.cluster import disks, shard
from paremia.engine.cluster.disks import Address
from paremia.engine.cluster.roster import Commit, Roster, Whole, is_sharded, read_commit, write_roster
from paremia.engine.cluster.shard import Edit, Overtaken, Prepared, Shard
from paremia.engine.cluster.workers import LOCAL, Future, Opaque, Workers, unwrapped
from paremia.engine.database import Database
from paremia.engine.manifest import Settings
from paremia.engine.snapshot import Snapshot
from paremia.errors import ClusterError, ParemiaError
from paremia.progress import Progress

T = TypeVar("T")
QUERY_PRIORITY = 10


def split(database: Database, workers: Workers) -> None:
    """Give a collection that has never held a statement one shard on each worker."""
    with database.turn():
        manifest = database.snapshot().manifest
        if database.store.read(is_sharded) or manifest.next_number:
            return
        settings, name = replace(manifest.settings, expressions=False), secrets.token_hex(8)
        homes = []
        for number, worker in enumerate(workers.addresses()):
            address = _address(database, name, number)
            if not (made := workers.ask(shard.create, address, settings, among=[worker])):
                raise ClusterError(f"The worker {worker} did not answer. Run the command again.")
            workers.ask(disks.serve, [address.resource], among=[worker])
            homes.append(made[worker])
        database.store.write(write_roster, Roster(name, tuple(homes)), settings)


def release(folder: Path, cluster: Any, remove: bool = False) -> None:
    """Have the workers close a collection's shards, so that it can be moved, or delete them. Failure is let pass."""
    with contextlib.suppress(ParemiaError), contextlib.closing(Database(folder)) as database:
        if not database.store.read(is_sharded):
            return
        roster = database.store.read(read_commit).roster
        addresses = [_address(database, roster.name, number) for number in range(len(roster.homes))]
        if cluster == LOCAL:  # its workers have ended, and their disk is this one
            shard.release(addresses, remove)
        else:
            with contextlib.closing(Workers(cluster)) as workers:
                workers.ask(shard.release, addresses, remove)


def _address(database: Database, name: str, number: int) -> Address:
    return Address(socket.gethostname(), str(database.folder), name, number)


class Shards:
    """All the shards, as of the coordinator's last commit."""

    def __init__(self, database: Database, workers: Workers) -> None:
        self.database, self.workers = database, workers
        commit: Commit = database.store.read(read_commit)
        self.roster, self.manifest, self.settings = commit.roster, commit.manifest, commit.manifest.settings
        self.numbers = range(len(self.roster.homes))
        self.addresses = [_address(database, self.roster.name, number) for number in self.numbers]
        self._missing_since: dict[int, float] = {}
        self._used: set[int] = set()

    def scorer(self) -> Snapshot:
        """A snapshot with no statement, which scores pairs as the whole collection does."""
        return shard.View(Snapshot(self.database.folder, self.manifest), self.roster.whole)

    def submit(self, number: int, method: Callable[..., Any], *arguments: Any, priority: int = 0) -> Future:
        """Run a method of `Shard` on the worker that serves this one."""
        self._used.add(number)
        target = Opaque(Shard(self.addresses[number], self.roster.published, self.roster.whole))
        passed = [value if isinstance(value, self.workers.dask.Future) else Opaque(value) for value in arguments]
        resources = {self.addresses[number].resource: 1}
        return self.workers.submit(_call, method, target, *passed, resources=resources, priority=priority)

    def gather(self, futures: Sequence[Future], tick: Callable[[], None] = lambda: None) -> list[Any]:
        def both() -> None:
            self.watch()
            tick()

        return self.workers.gather(futures, both)

    def read(self, job: Callable[..., T], *arguments: Any) -> list[T]:
        """Each shard's answer to `job(transaction, snapshot, *arguments)`."""
        return self.read_some(job, dict.fromkeys(self.numbers, arguments))

    def read_some(self, job: Callable[..., T], arguments: Mapping[int, Sequence[Any]]) -> list[T]:
        return self.gather(
            [self.submit(number, Shard.read, job, *own, priority=QUERY_PRIORITY) for number, own in arguments.items()]
        )

    def by_shard(self, ids: Sequence[str]) -> dict[int, list[str]]:
        grouped = defaultdict(list)
        for id in ids:
            grouped[self.roster.shard_of(id)].append(id)
        return grouped

    def place(self, crowd: bool = True) -> list[int]:
        """Hand each shard that nobody serves to a worker whose disk has it. Returns the shards left without one.

        Unless `crowd` is set, a worker that already serves one gets no other.
        """
        served = {
            worker: [address.number for address in self.addresses if address.resource in about["resources"]]
            for worker, about in self.workers.present().items()
        }
        load = Counter({worker: len(numbers) for worker, numbers in served.items()})
        orphans = [address for address in self.addresses if not any(address.number in own for own in served.values())]
        found = self.workers.ask(disks.on_disk, orphans) if orphans and served else {}
        missing = []
        for address in orphans:
            able = [
                worker for worker in sorted(found) if address.number in found[worker] and (crowd or not load[worker])
            ]
            chosen = min(able, key=load.__getitem__, default="")
            if chosen and self.workers.ask(disks.serve, [address.resource], among=[chosen]):
                load[chosen] += 1
            else:
                missing.append(address.number)
        return missing

    def watch(self) -> None:
        """Dask holds a shard's tasks until some worker serves it. Give up on one that stays away."""
        now, patience = time.monotonic(), self.workers.patience
        waited = now - min(self._missing_since.values(), default=now)
        missing = self.place(crowd=waited > patience / 3)  # a restarted worker gets its own shard back first
        self._missing_since = {number: self._missing_since.get(number, now) for number in missing}
        if lost := [n for n, since in self._missing_since.items() if n in self._used and now - since > patience]:
            named = " and ".join(f"shard {number} (made at {self.roster.homes[number]})" for number in lost)
            raise ClusterError(
                f"Cannot reach {named} of {self.database.folder}: no worker of this cluster has it on its disk. "
                "Start a worker there."
            )


def _call(method: Callable[..., Any], *arguments: Any) -> Any:
    result = method(*map(unwrapped, arguments))
    return Opaque(result) if isinstance(result, list | dict) else result


class Write:
    """One all-or-nothing change to all the shards."""

    def __init__(self, shards: Shards, progress: Progress) -> None:
        self.shards, self.number, self._progress = shards, shards.roster.begun, progress

    def commit(self, edits: Sequence[Edit], settings: Settings | None = None, positions: int = 0) -> list[Prepared]:
        """Prepare each shard's edit and, once all are on their disks, commit them. New rows have used `positions`."""
        shards, roster = self.shards, self.shards.roster
        with shards.workers.reports(self._progress) as (reporter, tick):
            futures = [shards.submit(n, Shard.prepare, self.number, edit, reporter(n)) for n, edit in enumerate(edits)]
            prepared: list[Prepared] = shards.gather(futures, tick)
        if any(one.changes for one in prepared):
            firsts = sorted((first for one in prepared for first in one.languages), key=lambda first: first[0])
            fields = dict.fromkeys(field for one in prepared for field in one.fields)
            whole = Whole(
                sum(one.statements for one in prepared),
                frozenset(part for one in prepared for part in one.parts),
                tuple(dict.fromkeys([*roster.whole.languages, *(language for _, language in firsts)])),
                tuple(fields),
            )
            roster = replace(roster, published=self.number, next_position=roster.next_position + positions, whole=whole)
            shards.database.store.write(write_roster, roster, settings or shards.settings)
        return prepared


class Coordinator:
    def __init__(self, database: Database, workers: Workers) -> None:
        self._database, self._workers = database, workers
        workers.addresses()
        self.shards().place()

    def shards(self) -> Shards:
        return Shards(self._database, self._workers)

    def read(self, job: Callable[..., T], *arguments: Any) -> T:
        """Run `job(shards, *arguments)` on one commit, the last."""
        while True:
            shards = self.shards()
            try:
                return job(shards, *arguments)
            except Overtaken:
                if self.shards().roster.published == shards.roster.published:
                    raise

    @contextlib.contextmanager
    def still(self) -> Iterator[Shards]:
        """For a long read. Shards keep only their last commit, so writers wait until it ends."""
        with holding_writers(self._database):
            yield self.shards()

    @contextlib.contextmanager
    def writing(self, progress: Progress) -> Iterator[Write]:
        with self._database.turn():
            roster = self.shards().roster
            self._database.store.write(write_roster, replace(roster, begun=roster.begun + 1))
            try:
                yield Write(self.shards(), progress)
            finally:
                self.finish(progress)

    def finish(self, progress: Progress) -> None:
        """The outcome is already durable. A shard that misses this learns it from its next task."""
        with contextlib.suppress(ParemiaError), self._workers.reports(progress) as (reporter, tick):
            shards = self.shards()
            reachable = set(shards.numbers) - set(shards.place(crowd=False))
            shards.gather([shards.submit(n, Shard.finish, shards.roster.begun, reporter(n)) for n in reachable], tick)


def holding_writers(database: Database) -> contextlib.AbstractContextManager[None]:
    return contextlib.nullcontext() if database.store.frozen else database.turn()
