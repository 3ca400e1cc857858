"""The workloads of the throughput benchmark: paremia's call, and the same query as one vector for the peers."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from benchmarks import workloads
from benchmarks.peers import Keep, Rows
from paremia.engine import searching
from paremia.engine.expressions import looking_up
from paremia.engine.expressions.records import open_segment
from paremia.engine.options import checked_options
from paremia.models.arrays import quantise, unit
from paremia.models.sememes.multilingual import StarterModel
from paremia.statements import TYPES

K = 10
BATCH = 100


class Case(NamedTuple):
    """`ask` takes a slice of the queries. `rows_of` reads one of its answers. `own` is the row to leave out of each."""

    name: str
    queries: np.ndarray
    ask: Callable
    rows_of: Callable
    own: np.ndarray | None = None
    keep: Keep | None = None
    batch: int = 1
    whole: Callable | None = None
    """The same call from the user's text, where `ask` starts from vectors."""


def statement_cases(collection, statements, count, seed):
    """A peer's row joins a statement's unit vectors, each times the root of its share of the weight that is present."""
    database, first = collection._database, int(statements[0]["id"][1:])
    snapshot = database.snapshot()
    settings, (segment,) = snapshot.settings, (shelf.segment for shelf in snapshot.shelves)
    sizes = {name.split(".")[0]: size for layout in segment.layouts for name, size in layout}
    parts = [(model, type) for type in TYPES for model in sizes]
    ends = np.cumsum([sizes[model] for model, _ in parts])
    spans = {part: slice(end - sizes[part[0]], end) for part, end in zip(parts, ends, strict=True)}

    def weights(p=0.7, types=TYPES, **_):
        by_part = [settings.models.weights(p)[model] * (type in types) / len(types) for model, type in parts]
        return np.repeat(np.array(by_part, np.float32), np.diff(ends, prepend=0))

    def joined(layout, codes):
        vectors, offset = np.zeros((len(codes), ends[-1]), np.float32), 0
        for name, size in layout:
            model, type, _ = name.split(".")
            for each in [type] if type in TYPES else TYPES:
                vectors[:, spans[model, each]] = unit(codes[:, offset : offset + size].astype(np.float32))
            offset += size
        return vectors

    roots = np.sqrt(weights())
    columns = {name: np.array([int(row[name]) for row in statements]) for name in ("half", "percent")}
    rows = Rows(segment.rows, int(ends[-1]), columns)
    for pattern, layout in enumerate(segment.layouts):
        alike = np.flatnonzero(segment.patterns == pattern)
        for some in np.array_split(alike, len(alike) // 5_000 + 1):
            codes = segment.vectors(some, 0, sum(size for _, size in layout))
            rows.vectors[some] = unit(joined(layout, codes) * roots)

    complete = np.flatnonzero(np.diff(segment.starts) == ends[-1])
    own = np.random.default_rng(seed).choice(complete, count, replace=count > len(complete))
    ids = [statements[row]["id"] for row in own]
    phrases = workloads.phrases(count, seed=seed)
    embedded = database.embedder(settings).embed_phrases(phrases, ["en"] * count)

    def rows_of(hits):
        return [int(hit.id[1:]) - first for hit in hits]

    def similar(name, batch=1, keep=None, **options):
        def ask(some):
            if batch > 1:
                return collection.similar_many(ids[some], K, **options)
            return [collection.similar(ids[some.start], K, **options)]

        queries = rows.vectors[own] * weights(**options) / roots**2
        return Case(name, queries, ask, rows_of, own, keep and Keep(keep, columns[keep] == 0), batch)

    def search(name, batch=1):
        def ask(some):
            return database.read(searching.by_vectors, embedded[some], K, checked_options())

        def whole(some):
            return collection.search_many(phrases[some], K, language="en")

        queries = np.concatenate([joined(layout, np.frombuffer(codes, np.int8)[None]) for layout, codes in embedded])
        return Case(name, queries * roots, ask, rows_of, batch=batch, whole=whole)

    return rows, [
        similar("Statement"),
        similar("Filter keeps 50%", keep="half", where="half=0"),
        similar("Filter keeps 1%", keep="percent", where="percent=0"),
        similar("Statements in batches", BATCH),
        search("Phrase"),
        search("Phrases in batches", BATCH),
        similar("Lesson only", types=["lesson"]),
        similar("p = 0", p=0),
        similar("p = 1", p=1),
    ]


def expression_cases(collection, unseen):
    """Queries are expressions that the collection does not list."""
    database = collection._database
    snapshot = database.snapshot()
    segment = open_segment(snapshot, snapshot.manifest.phrasebook.file)
    lookup, model = looking_up.lookup_of(snapshot, segment), StarterModel(database.embedder(snapshot.settings).classic)
    rows = Rows(segment.rows, segment.layouts[0][0][1], {})
    rows.vectors[:] = unit(segment.codes.reshape(rows.vectors.shape).astype(np.float32))
    composed = [model.compose([(text, "en")]) for text in unseen]
    codes = np.concatenate([quantise(model.composer.vectors(one)) for [(_, _, one)] in composed])

    def ask(some):
        return [lookup.nearest(codes[some.start], K)[0]]

    def whole(some):
        return [collection.expressions_near(unseen[some.start], K, language="en")]

    return rows, [Case("Expression lookup", unit(codes.astype(np.float32)), ask, list, whole=whole)]
