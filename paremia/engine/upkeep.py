"""Describing, configuring, checking and re-embedding a collection."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from msgspec.structs import replace

from paremia.engine import expressions, views
from paremia.engine.database import Database
from paremia.engine.manifest import (
    FORMAT,
    STATEMENTS,
    Manifest,
    Phrasebook,
    Settings,
    decode_statement,
    numbered,
    read_manifest,
)
from paremia.engine.options import Scoring, checked_options
from paremia.engine.scoring import named_weights, places
from paremia.engine.snapshot import Shelf, Snapshot
from paremia.engine.verdicts import standing
from paremia.engine.writer import Draft, Version
from paremia.errors import StorageError
from paremia.indexes.base import index_kind
from paremia.indexes.segment import SegmentFile
from paremia.indexes.store import Transaction, scan
from paremia.ingest.embedding import Embedder
from paremia.progress import Progress
from paremia.statements import Statement, annotation_name


@dataclass(frozen=True)
class Info:
    """`annotations` counts those that have vectors, texts that stand in for a literal one included."""

    statements: int
    without_vector: int
    sources: dict[str, int]
    languages: dict[str, int]
    annotations: dict[str, int]
    fields: list[str]
    verdicts: int
    expressions: int
    preset: str
    models: dict[str, str]
    p: float
    weights: dict[str, float]
    index: str
    segments: int
    bytes: int
    format: int = FORMAT


def info(transaction: Transaction, snapshot: Snapshot) -> Info:
    settings, phrasebook = snapshot.settings, snapshot.manifest.phrasebook
    annotations: Counter[str] = Counter()
    for layout, count in snapshot.layouts.items():
        annotations.update({annotation_name(type, name): count for type, by in places(layout).items() for name in by})
    return Info(
        statements=len(snapshot),
        without_vector=snapshot.layouts.get((), 0),
        sources=_tally(snapshot, "source"),
        languages=_tally(snapshot, "language"),
        annotations=dict(sorted(annotations.items())),
        fields=snapshot.fields,
        verdicts=len(standing(transaction)),
        expressions=phrasebook.file.rows if phrasebook.file else 0,
        preset=settings.models.preset,
        models=settings.fingerprints,
        p=settings.p,
        weights={name: round(weight, 6) for name, weight in named_weights(settings, Scoring()).items()},
        index=settings.index,
        segments=len(snapshot.shelves),
        bytes=sum(map(_size, snapshot.folder.rglob("*"))),
    )


def _size(path: Path) -> int:
    try:
        return path.stat().st_size
    except FileNotFoundError:  # a writer has just swept it
        return 0


def _tally(snapshot: Snapshot, field: str) -> dict[str, int]:
    tally: Counter[str] = Counter()
    for shelf in snapshot.shelves:
        rows, codes, values = shelf.segment.column(field)
        tally += Counter(
            dict(zip(values, np.bincount(codes[shelf.alive[rows]], minlength=len(values)).tolist(), strict=True))
        )
    return dict(tally.most_common())


def configure(database: Database, p: float | None, weights: Mapping[str, float] | None, index: str | None) -> None:
    with database.turn(), database.draft() as draft:
        draft.revise(settings=configured(draft.snapshot, p, weights, index))


def configured(snapshot: Snapshot, p: float | None, weights: Mapping[str, float] | None, index: str | None) -> Settings:
    settings = snapshot.settings
    scoring = checked_options(p=p, weights=weights).scoring
    snapshot.formula(scoring)
    index_kind(index or settings.index)
    kept = {
        name: weight for name, weight in settings.weights.items() if p is None or name not in ("wikiri", "word2vec")
    }
    chosen = kept if weights is None else dict(scoring.weights)
    return replace(settings, p=settings.p if p is None else p, weights=chosen, index=index or settings.index)


def with_models(
    old: Settings, preset: str | None, models: str | None, encoders: Sequence[str] | None
) -> tuple[Settings, Embedder]:
    choice = old.models.changed(preset, models, encoders)
    embedder = Embedder(choice)
    same_models = embedder.fingerprints.keys() == old.fingerprints.keys()
    weights = {name: weight for name, weight in old.weights.items() if same_models or name not in old.fingerprints}
    settings = replace(old, models=choice, fingerprints=embedder.fingerprints, weights=weights)
    return settings, embedder


def reembed(
    database: Database, preset: str | None, models: str | None, encoders: Sequence[str] | None, progress: Progress
) -> int:
    with database.turn():
        manifest = database.store.read(read_manifest)
        settings, embedder = with_models(manifest.settings, preset, models, encoders)
        sound = [Shelf(database.folder, file) for file in manifest.segments if _is_sound(database.folder, file)]
        base = replace(manifest, segments=(), phrasebook=Phrasebook())
        with database.draft(progress, Snapshot(database.folder, base)) as draft:
            draft.revise(settings=settings)
            count = _embed_again(draft, embedder, manifest, np.empty(0, np.int64), sound)
        database.tidy(progress)
    return count


def _embed_again(draft: Draft, embedder: Embedder, manifest: Manifest, kept: np.ndarray, old: list[Shelf]) -> int:
    """Store anew, from LMDB alone, every statement whose number is not `kept`. The `old` shelves know their order."""
    positions = np.arange(manifest.next_number)
    for shelf in old:
        positions[shelf.segment.numbers] = shelf.segment.positions
    wanted = np.ones(manifest.next_number, bool)
    wanted[kept] = False
    numbers = np.flatnonzero(wanted)
    count, total = 0, sum(file.live for file in manifest.segments) - len(kept)
    for start in range(0, len(numbers), embedder.batch):
        stored = draft.store.read(_records, numbers[start : start + embedder.batch].tolist())
        vectors = embedder.embed([embedder.texts(statement) for statement in stored.values()])
        draft.put(list(map(Version, stored.values(), vectors, positions[list(stored)].tolist())))
        draft.keys |= dict.fromkeys(numbered(STATEMENTS, number) for number in stored)
        draft.progress("Embedding", count := count + len(stored), total)
    return count


def _records(transaction: Transaction, numbers: list[int]) -> dict[int, Statement]:
    found = ((number, transaction.get(numbered(STATEMENTS, number))) for number in numbers)
    return {number: decode_statement(record) for number, record in found if record is not None}


def _is_sound(folder: Path, file: SegmentFile) -> bool:
    try:
        Shelf(folder, file).segment.verify()
    except StorageError:
        return False
    return True


def check(database: Database, progress: Progress) -> list[str]:
    folder = database.folder
    repairs: list[str] = []
    database.store.verify()
    if database.store.frozen:
        database.read(_check_records)
        return repairs
    with database.turn():
        manifest = database.store.read(read_manifest)
        if broken := [file for file in manifest.files if not _is_sound(folder, file)]:
            sound = tuple(file for file in manifest.segments if file not in broken)
            with database.draft(progress, Snapshot(folder, replace(manifest, segments=sound))) as draft:
                kept = [
                    np.empty(0, np.int64),
                    *(shelf.segment.numbers[shelf.alive] for shelf in draft.snapshot.shelves),
                ]
                draft.revise(phrasebook=Phrasebook())
                _embed_again(draft, database.embedder(manifest.settings), manifest, np.concatenate(kept), [])
            repairs += [f"Made the vector file {file.name} again from the statements." for file in broken]
        database.tidy(progress)
        database.read(_check_records)
        snapshot = Snapshot(folder, database.store.read(read_manifest))
        rebuilt = [name for shelf in snapshot.shelves for name in views.build_usual(snapshot, shelf, progress)]
        repairs += [f"Built the index {name} again." for name in rebuilt + expressions.build_index(snapshot)]
    return repairs


def _check_records(transaction: Transaction, snapshot: Snapshot) -> None:
    """LMDB and the segments must name the same statements, and every record must decode."""
    try:
        standing(transaction)
        stored = sum(
            int.from_bytes(key[1:]) < snapshot.manifest.next_number for key, _ in scan(transaction, STATEMENTS)
        )
        agree = stored == len(snapshot)
        for shelf in snapshot.shelves:
            shelf.segment.verify()
            _, codes, ids = shelf.segment.column("id")
            rows = np.flatnonzero(shelf.alive).tolist()
            agree &= all(shelf.located(transaction, row).statement.id == ids[codes[row]] for row in rows)
    except (msgspec.DecodeError, TypeError, UnicodeError):
        agree = False
    if not agree:
        raise StorageError(
            f"The records in {snapshot.folder / 'data.mdb'} are damaged. Restore the collection from a backup."
        )
