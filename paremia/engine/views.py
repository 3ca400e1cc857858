"""Which indexes a segment gets when it is written. Any other is built once queries have shown a need for it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from paremia.engine.options import Scoring
from paremia.engine.planner import terms_on
from paremia.engine.scoring import as_table, places
from paremia.engine.snapshot import Shelf, Snapshot
from paremia.errors import InputError
from paremia.indexes import caches, search
from paremia.indexes.segment import Layout, SegmentFile
from paremia.indexes.views import View
from paremia.ingest.embedding import PHRASE
from paremia.processes import Helpers
from paremia.progress import Progress

INDEXES = caches.FOLDER
HELPED_ROWS = 20_000
_COMMON_SHARE = 0.2


def _usual_layouts(snapshot: Snapshot) -> Iterator[Layout]:
    """Those of the commonest statements, and of a phrase in each language that is searched."""
    by_count = sorted(snapshot.layouts, key=snapshot.layouts.__getitem__, reverse=True)
    common = [layout for layout in by_count[1:] if snapshot.layouts[layout] >= _COMMON_SHARE * len(snapshot)]
    yield from (*by_count[:1], *common)
    models = max(
        (by for layout in by_count for found in places(layout).values() for by in found.values()), key=len, default={}
    )
    for language in snapshot.manifest.languages[:3]:
        yield tuple((f"{model}.{PHRASE}.{language}", size) for model, (_, size) in models.items())


def _usual_views(snapshot: Snapshot, shelf: Shelf) -> list[View]:
    if shelf.file.rows < search.INDEXED_ROWS:
        return []
    try:
        formula = snapshot.usual_formula(Scoring())
    except InputError:  # the default weights select nothing
        return []
    views = {}
    for layout in _usual_layouts(snapshot):
        table = as_table(terms_on(shelf, formula, layout))
        if 10 * shelf.totals[table.bounds[1:] > table.bounds[:-1]].sum() >= search.INDEXED_ROWS:
            view = View.of(table)
            views[view.key] = view
    return list(views.values())


def build_usual(snapshot: Snapshot, shelf: Shelf, progress: Progress) -> list[str]:
    """Returns the names of the files that were missing or damaged."""
    views, built = _usual_views(snapshot, shelf), []
    for done, view in enumerate(views):
        progress("Indexing", done, len(views))
        built.append(shelf.indexes.ensure(view, snapshot.settings.index))
    return [path.name for path in built if path]


def _mark(snapshot: Snapshot, shelf: Shelf) -> Path:
    return snapshot.folder / INDEXES / f"{shelf.file.name}.due"


def postpone(snapshot: Snapshot, shelf: Shelf) -> None:
    """Leave the indexes to `building_due`. If this writer is stopped before then, the next one finds the mark."""
    if shelf.file.rows >= search.INDEXED_ROWS:
        (snapshot.folder / INDEXES).mkdir(exist_ok=True)
        _mark(snapshot, shelf).touch()


@contextmanager
def building_due(snapshot: Snapshot, progress: Progress, helped: bool) -> Iterator[None]:
    """Build the postponed indexes. If `helped`, other processes build the large ones while the block runs."""
    large = (shelf for shelf in snapshot.shelves if shelf.file.rows >= search.INDEXED_ROWS)
    due = [shelf for shelf in large if _mark(snapshot, shelf).exists()]
    with Helpers() as helpers:
        started = []
        for shelf in due:
            if helped and shelf.file.rows >= HELPED_ROWS:
                place = snapshot.folder, shelf.file, snapshot.settings.index
                started += [helpers.start(_ensure, *place, view) for view in _usual_views(snapshot, shelf)]
            else:
                build_usual(snapshot, shelf, progress)
        yield
        for done, wait in enumerate(started):
            progress("Indexing", done, len(started))
            wait()
    for shelf in due:
        _mark(snapshot, shelf).unlink()


def _ensure(folder: Path, file: SegmentFile, kind: str, view: View) -> None:
    Shelf(folder, file).indexes.ensure(view, kind)
