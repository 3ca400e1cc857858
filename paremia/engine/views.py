"""Which indexes a segment gets when it is written. Any other is built once queries have shown a need for it."""

from collections.abc import Iterator

from paremia.engine.options import Scoring
from paremia.engine.planner import terms_on
from paremia.engine.scoring import as_table, places
from paremia.engine.snapshot import Shelf, Snapshot
from paremia.errors import InputError
from paremia.indexes import caches, search
from paremia.indexes.segment import Layout
from paremia.indexes.views import View
from paremia.ingest.embedding import PHRASE
from paremia.progress import Progress

INDEXES = caches.FOLDER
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


def build_usual(snapshot: Snapshot, shelf: Shelf, progress: Progress) -> list[str]:
    """Returns the names of the files that were missing or damaged."""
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
    built = []
    for done, view in enumerate(views.values()):
        progress("Indexing", done, len(views))
        built.append(shelf.indexes.ensure(view, snapshot.settings.index))
    return [path.name for path in built if path]
