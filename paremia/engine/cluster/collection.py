"""Collections that work on a cluster: a sharded one, and an ordinary one whose matching is shared out."""

import contextlib
import secrets
import shutil
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
from msgspec.structs import replace

from paremia.engine import explaining, tuning, upkeep
from paremia.engine.backups import backup
from paremia.engine.cluster import edits, reading
from paremia.engine.cluster.coordinator import Coordinator, Shards, split
from paremia.engine.cluster.importing import import_rows
from paremia.engine.cluster.matching import match_shards, match_whole
from paremia.engine.cluster.roster import is_sharded, write_roster
from paremia.engine.cluster.shard import Shard
from paremia.engine.cluster.workers import Workers
from paremia.engine.collection import AnyPath, Collection
from paremia.engine.database import Database
from paremia.engine.explaining import Comparison
from paremia.engine.hits import Hit
from paremia.engine.importing import ImportReport, ImportRules
from paremia.engine.matching import Matches, Request
from paremia.engine.options import Options, Scoring, Selection
from paremia.errors import InputError
from paremia.indexes.segment import Layout
from paremia.ingest.rows import Row, clean_id
from paremia.progress import Progress, silent
from paremia.statements import Statement


def on_cluster(database: Database, workers: Workers, create: bool) -> Collection:
    """With `create`, a collection that has never held a statement becomes a sharded one."""
    if create and not (database.store.read(is_sharded) or database.snapshot().manifest.next_number):
        split(database, workers)
    return (ShardedCollection if database.store.read(is_sharded) else WholeCollection)(database, workers)


class _Clustered(Collection):
    def __init__(self, database: Database, workers: Workers) -> None:
        super().__init__(database)
        self._workers = workers

    def close(self) -> None:
        try:
            self._workers.close()
        finally:
            super().close()


class WholeCollection(_Clustered):
    """An ordinary collection. A query is quicker here than its trip to a worker, so only matching goes there."""

    def _import(self, rows: Iterable[Row], rules: ImportRules, progress: Progress) -> ImportReport:
        report = super()._import(rows, rules, progress)
        report.notes.append(
            f"{self.path.name} is not sharded, so this machine did the import. "
            "To shard it, export it and ingest that file into a new collection with --cluster."
        )
        return report

    def _match(self, request: Request, progress: Progress) -> Matches:
        return match_whole(self._database, self._workers, request, progress)


class ShardedCollection(_Clustered):
    """The folder holds the settings, the verdicts and the list of shards. The statements are on the workers' disks."""

    def __init__(self, database: Database, workers: Workers) -> None:
        super().__init__(database, workers)
        self._coordinator = Coordinator(database, workers)

    def __len__(self) -> int:
        return self._coordinator.shards().roster.whole.statements

    def _import(self, rows: Iterable[Row], rules: ImportRules, progress: Progress) -> ImportReport:
        with self._coordinator.writing(progress) as write:
            return import_rows(write, rows, rules, progress)

    def _delete(self, ids: list[str]) -> None:
        with self._coordinator.writing(silent) as write:
            own = write.shards.by_shard(ids)
            write.commit([edits.Delete(own.get(number, [])) for number in write.shards.numbers])

    def show(self, id: str) -> Statement:
        return self._coordinator.read(reading.stored, [clean_id(id)])[clean_id(id)][0]

    def _statements(self, ids: Iterable[str]) -> dict[str, Statement]:
        return self._coordinator.read(reading.statements_by_id, list(ids))

    def _listing(self, selection: Selection, limit: int | None) -> list[Statement]:
        return self._coordinator.read(lambda shards: list(reading.Listing(shards, selection, limit)))

    def _search(self, phrases: list[str], languages: Sequence[str | None], k: int, options: Options) -> list[list[Hit]]:
        return self._coordinator.read(reading.by_phrases, phrases, languages, k, options)

    def _similar(self, ids: list[str], k: int, options: Options) -> list[list[Hit]]:
        return self._coordinator.read(reading.by_statements, ids, k, options)

    def _compare(self, a: str, b: str, scoring: Scoring) -> Comparison:
        def compared(shards: Shards) -> Comparison:
            (first, one), (second, other) = map(reading.stored(shards, [a, b]).__getitem__, (a, b))
            vectors = [_as_array(*one), _as_array(*other)]
            return explaining.compared(shards.scorer(), self._database.embedder, first, second, vectors, scoring)

        return self._coordinator.read(compared)

    def _match(self, request: Request, progress: Progress) -> Matches:
        with self._coordinator.still() as shards:
            return match_shards(shards, request, progress)

    def _tune(self, reviewer: str | None) -> tuning.Tuning:
        with self._coordinator.still() as shards:
            verdicts = [verdict for verdict in self.verdicts.list(reviewer=reviewer) if verdict.status == "current"]
            found = reading.stored(shards, sorted({id for verdict in verdicts for id in (verdict.a, verdict.b)}))
        return tuning.tuned(shards.scorer(), lambda id: _as_array(*found[id][1]), verdicts)

    def configure(
        self, *, p: float | None = None, weights: Mapping[str, float] | None = None, index: str | None = None
    ) -> None:
        with self._coordinator.writing(silent) as write:
            settings = upkeep.configured(write.shards.scorer(), p, weights, index)
            write.commit([edits.Configure(settings) for _ in write.shards.numbers], settings)

    def _reembed(
        self, preset: str | None, models: str | None, encoders: Sequence[str] | None, progress: Progress
    ) -> int:
        with self._coordinator.writing(progress) as write:
            settings, _ = upkeep.with_models(write.shards.settings, preset, models, encoders)
            prepared = write.commit([edits.Reembed(settings) for _ in write.shards.numbers], settings)
        return sum(one.statements for one in prepared)

    def expressions_near(self, *_: Any, **__: Any) -> NoReturn:
        raise InputError(
            "A sharded collection keeps no list of expressions. "
            "Export the statements of interest with a filter, and ingest them into an ordinary collection."
        )

    index_expressions = expressions_near

    def info(self) -> upkeep.Info:
        return self._coordinator.read(reading.info)

    def _export(self, path: Path, selection: Selection) -> int:
        with self._coordinator.still() as shards:
            return reading.export(shards, path, selection)

    def check(self, *, progress: Progress = silent) -> list[str]:
        repairs = super().check(progress=progress)
        with self._coordinator.still() as shards, self._workers.reports(progress) as (reporter, tick):
            futures = [shards.submit(n, Shard.maintain, upkeep.check, reporter(n)) for n in shards.numbers]
            found = shards.gather(futures, tick)
        return repairs + [f"Shard {number}: {repair}" for number, own in enumerate(found) for repair in own]

    def backup(self, path: AnyPath) -> None:
        """Each worker copies its shard into the same folder on its own machine."""
        target = Path(path).resolve()
        backup(self._database, target)
        try:
            with contextlib.closing(Database(target)) as copy, self._coordinator.still() as shards:
                # Under a new name, the copy can never be taken for the owner of the original's shards.
                roster = replace(shards.roster, name=secrets.token_hex(8))
                copy.store.write(write_roster, roster, shards.settings)
                places = [address._replace(coordinator=str(target), name=roster.name) for address in shards.addresses]
                shards.gather([shards.submit(place.number, Shard.maintain, backup, place.inside) for place in places])
        except BaseException:
            shutil.rmtree(target, ignore_errors=True)
            raise


def _as_array(layout: Layout, codes: bytes) -> tuple[Layout, np.ndarray]:
    return layout, np.frombuffer(codes, np.int8)
