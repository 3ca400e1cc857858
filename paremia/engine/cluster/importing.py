"""An import into a sharded collection. This process only reads rows and deals them out: the workers do the rest."""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec import Raw

from paremia.engine.cluster.coordinator import Write
from paremia.engine.cluster.edits import Import
from paremia.engine.cluster.shard import Shard
from paremia.engine.cluster.workers import Future
from paremia.engine.importing import Identities, ImportReport, ImportRules
from paremia.engine.manifest import encode
from paremia.ingest.rows import Row
from paremia.progress import Progress

_BUNDLE_ROWS = 10_000
_BUNDLE_BYTES = 4_000_000
_REMEMBERED_IDS = 10_000


def import_rows(write: Write, rows: Iterable[Row], rules: ImportRules, progress: Progress) -> ImportReport:
    shards = write.shards
    bundles, sources = [0 for _ in shards.numbers], set[str]()
    count = 0

    def sent() -> Iterator[Future]:
        nonlocal count
        for number, bundle in _dealt(rows, write, rules, sources):
            yield shards.submit(number, Shard.receive, write.number, bundles[number], encode(bundle))
            bundles[number] += 1
            progress("Reading", count := count + len(bundle), None)

    for _ in shards.workers.in_order(sent(), shards.watch):
        pass
    prepared = write.commit([Import(own, rules, sources) for own in bundles], positions=count)
    return _merged([one.report for one in prepared if one.report])


def _dealt(rows: Iterable[Row], write: Write, rules: ImportRules, sources: set[str]) -> Iterator[tuple[int, list[Raw]]]:
    """Bundles of encoded `Placed` rows, each with its shard's number. Meanwhile `sources` is filled."""
    roster, identities = write.shards.roster, Identities(rules)
    held: list[list[Raw]] = [[] for _ in roster.homes]
    sizes = [0 for _ in held]
    for position, row in enumerate(rows, roster.next_position):
        # Each shard counts its own repeats and refuses its own duplicates, so here ids can be forgotten.
        if len(identities.places) >= _REMEMBERED_IDS:
            sources |= identities.sources
            identities = Identities(rules)
        number = roster.shard_of(identities.settle(row).fields["id"])
        held[number].append(placed := Raw(encode((position, row))))  # as objects, they would busy the garbage collector
        sizes[number] += len(placed)
        if len(held[number]) == _BUNDLE_ROWS or sizes[number] > _BUNDLE_BYTES:
            yield number, held[number]
            held[number], sizes[number] = [], 0
    sources |= identities.sources
    yield from ((number, bundle) for number, bundle in enumerate(held) if bundle)


def _merged(reports: list[ImportReport]) -> ImportReport:
    return ImportReport(
        added=sum(report.added for report in reports),
        changed=sum(report.changed for report in reports),
        unchanged=sum(report.unchanged for report in reports),
        removed=sum(report.removed for report in reports),
        gone=sorted(id for report in reports for id in report.gone),
        without_vector=sorted(id for report in reports for id in report.without_vector),
        identified=dict(sum((Counter(report.identified) for report in reports), Counter[str]())),
        notes=sorted({note for report in reports for note in report.notes}),
    )
