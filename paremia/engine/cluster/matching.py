"""All-pairs matching on a cluster. Vectors go from worker to worker, and only each statement's best links come back."""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from paremia.engine import filters, matching
from paremia.engine.cluster import mirrors
from paremia.engine.cluster.coordinator import Shards, holding_writers
from paremia.engine.cluster.reading import positions, stored_integers
from paremia.engine.cluster.shard import Shard
from paremia.engine.cluster.workers import Future, Opaque, Workers
from paremia.engine.database import Database
from paremia.engine.matching import Matches, Member, Request
from paremia.engine.options import Options, Selection
from paremia.engine.searching import Query
from paremia.engine.snapshot import Snapshot
from paremia.indexes.store import Transaction
from paremia.progress import Progress

Links = tuple[np.ndarray, ...]
"""Sources, targets and scores. The ends are places in a list of members."""
Bundle = list[tuple[list[int], Options]]

_BUNDLE = 2_048


def match_shards(shards: Shards, request: Request, progress: Progress) -> Matches:
    """Each bundle of statements is read on its own shard, sought on all of them, and cut to its best on any worker."""
    if request.across and shards.roster.whole.statements:
        request = request._replace(across=filters.field_named(request.across, list(shards.roster.whole.fields)))
    selection = request.options.selection
    listed = [list(map(Member._make, own)) for own in shards.read(_members, request)]
    members = [member for own in listed for member in own]
    next(matching.blocks(members, request), None)  # refuses too many pairs
    firsts = np.cumsum([0, *map(len, listed)]).tolist()

    def bundles() -> Iterator[Future]:
        for source, own in enumerate(listed):
            for bundle in _bundles(own, request):
                queries = shards.submit(source, Shard.read, _queries, selection, bundle, firsts[source])
                found = [
                    shards.submit(target, Shard.read, _links, selection, queries, request.k, firsts[target])
                    for target in shards.numbers
                ]
                yield shards.workers.submit(_best, found, request.k)

    links = _collected(shards.workers.in_order(bundles(), shards.watch), len(members), progress)
    order = np.argsort(np.concatenate(shards.read(positions, selection)))
    place = np.argsort(order)
    links = [(place[sources], place[targets], scores) for sources, targets, scores in links]
    return matching.paired([members[at] for at in order.tolist()], links, request)


def match_whole(database: Database, workers: Workers, request: Request, progress: Progress) -> Matches:
    """An ordinary collection: every worker searches all of it, for a share of the statements."""
    with holding_writers(database):
        snapshot = database.snapshot()
        if request.across and snapshot.shelves:
            request = request._replace(across=filters.field_named(request.across, snapshot.fields))
        members = list(map(Member._make, database.read(_members, request)))
        with mirrors.mirrored(snapshot, workers) as (mirror, pieces):
            futures = (
                workers.submit(_match_bundle, Opaque((mirror, request, bundle)), pieces)
                for bundle in _bundles(members, request)
            )
            links = _collected(workers.in_order(futures), len(members), progress)
    return matching.paired(members, links, request)


def _bundles(members: list[Member], request: Request) -> Iterator[Bundle]:
    """Small blocks travel together, since going across a field with many values makes a great many."""
    bundle: Bundle = []
    size = 0
    for places, options in matching.blocks(members, request):
        bundle.append((places, options))
        if (size := size + len(places)) >= _BUNDLE:
            yield bundle
            bundle, size = [], 0
    if bundle:
        yield bundle


def _collected(results: Iterable[Links], total: int, progress: Progress) -> list[Links]:
    links, done = [], 0
    for found in results:
        links.append(found)
        progress("Matching", done := done + len(np.unique(found[0])), total)
    progress("Matching", total, total)
    return links


def _members(transaction: Transaction, snapshot: Snapshot, request: Request) -> list[tuple[str, ...]]:
    """As plain tuples, which cross the network several times faster."""
    selected = snapshot.statements(transaction, request.options.selection)
    return [tuple(matching.member_of(found.statement, request.across)) for found in selected]


def _queries(_: Transaction, snapshot: Snapshot, selection: Selection, bundle: Bundle, first: int) -> list[Any]:
    shelves, rows = snapshot.ordered(selection)
    blocks = []
    for places, options in bundle:
        located = zip(shelves[places].tolist(), rows[places].tolist(), strict=True)
        vectors = (snapshot.shelves[shelf].segment.vector(row) for shelf, row in located)
        blocks.append((np.array(places) + first, [(layout, codes.tobytes()) for layout, codes in vectors], options))
    return blocks


def _links(_: Transaction, view: Snapshot, selection: Selection, blocks: list[Any], k: int, first: int) -> Links:
    """Each query's best k + 1 here, as one of them may be itself."""
    if (key := ("numbers", selection)) not in view.plans:
        numbers = stored_integers(view, selection, "numbers")
        view.plans[key] = numbers, np.argsort(numbers)
    numbers, by_number = view.plans[key]
    links = []
    for places, vectors, options in blocks:
        queries = [Query(layout, np.frombuffer(codes, np.int8)) for layout, codes in vectors]
        sources, found, scores = matching.best_numbers(view, queries, k + 1, options)
        links.append((places[sources], first + by_number[np.searchsorted(numbers, found, sorter=by_number)], scores))
    return tuple(map(np.concatenate, zip(*links, strict=True)))


def _best(links: list[Links], k: int) -> Links:
    """Each source's best k, and any that tie with the last: only the ids can part those."""
    sources, targets, scores = map(np.concatenate, zip(*links, strict=True))
    order = np.lexsort((-scores, sources))
    order = order[(sources != targets)[order]]
    sources, targets, scores = sources[order], targets[order], scores[order]
    last = np.minimum(np.searchsorted(sources, sources) + k, np.searchsorted(sources, sources, "right")) - 1
    kept = scores >= scores[last]
    return sources[kept], targets[kept], scores[kept]


def _match_bundle(job: Opaque, pieces: list[bytes]) -> Links:
    mirror, request, bundle = job.value
    view, selection = mirrors.opened(mirror, pieces), request.options.selection
    queries = _queries(None, view, selection, bundle, 0)
    return _best([_links(None, view, selection, queries, request.k, 0)], request.k)
