"""`paremia.open`."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from paremia.engine.cluster.roster import is_sharded
from paremia.engine.collection import AnyPath, Collection
from paremia.engine.database import Database
from paremia.engine.manifest import Settings, read_manifest
from paremia.errors import InputError
from paremia.indexes.base import index_kind
from paremia.ingest.embedding import Embedder
from paremia.ingest.presets import ModelChoice


def open(
    path: AnyPath,
    *,
    create: bool = False,
    preset: str | None = None,
    models: AnyPath | None = None,
    encoders: Sequence[str] | None = None,
    index: str | None = None,
    expressions: bool = True,
    cluster: Any = None,
) -> Collection:
    """Open the collection in a folder or, with `create`, start one if there is none.

    `preset`, `models` and `encoders` choose a new collection's models, and must agree with an existing one's.
    `cluster` is a Dask client, a scheduler's address or `local`. A collection started on one is split into shards.
    """
    wanted = (preset, os.fspath(models) if models else None, encoders)

    def settings() -> Settings:
        choice = ModelChoice().changed(*wanted)
        index_kind(index or "faiss")
        return Settings(choice, Embedder(choice).fingerprints, index or "faiss", expressions=expressions)

    with contextlib.ExitStack() as opened:
        workers = None
        if cluster is not None:  # first, so that a wrong address leaves no empty collection behind
            from paremia.engine.cluster.workers import Workers

            workers = opened.enter_context(contextlib.closing(Workers(cluster)))
        database = opened.enter_context(contextlib.closing(Database(Path(path), settings if create else None)))
        stored = database.store.read(read_manifest).settings
        if stored.models.changed(*wanted) != stored.models:
            raise InputError(
                f"{path} was embedded with other models (preset {stored.models.preset}). "
                f"Move it to the new ones first, with 'paremia reembed {path}' and the same options."
            )
        if workers:
            from paremia.engine.cluster.collection import on_cluster

            collection = on_cluster(database, workers, create)
        elif database.store.read(is_sharded):
            raise InputError(
                f"{path} is split into shards, which a Dask cluster serves. Add --cluster with its scheduler's "
                "address, or --cluster local if it was made that way. In Python, pass cluster= to paremia.open."
            )
        else:
            collection = Collection(database)
        if index and index != stored.index:
            collection.configure(index=index)
        opened.pop_all()
    return collection
