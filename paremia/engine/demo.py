"""The sample collection: traditional sayings, with model-labelled annotations in French, English and Spanish."""

from pathlib import Path

from paremia.engine import opening
from paremia.engine.collection import AnyPath, Collection
from paremia.errors import InputError, ModelError
from paremia.ingest.rows import RowReader
from paremia.progress import Progress, silent

SAYINGS = Path(__file__).with_name("demo.tsv")


def demo(path: AnyPath = "paremia-demo", progress: Progress = silent) -> Collection:
    """Open the sample collection, building it first if need be. What was changed in it since stays as it is."""
    collection = opening.open(path, create=True)
    try:
        if not len(collection):
            collection.ingest(SAYINGS, progress=progress)
        elif _is_sample(collection):
            _follow_models(collection, progress)
        else:
            raise InputError(f"{path} holds another collection. Name a new folder for the demo.")
    except BaseException:
        collection.close()
        raise
    return collection


def _is_sample(collection: Collection) -> bool:
    rows = (row.fields for row in RowReader(encoding="utf-8").read([SAYINGS]))
    return any(row["id"] in collection and collection.show(row["id"]).text == row["text"] for row in rows)


def _follow_models(collection: Collection, progress: Progress) -> None:
    """An upgrade of paremia may bring new starter models."""
    try:
        collection.read_phrase("", "en")
    except ModelError:
        collection.reembed(progress=progress)
