"""`paremia search`, `similar` and `show`."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import paremia
from paremia.cli import options
from paremia.cli.console import counted, say, some_of
from paremia.cli.output import Format, FormatOption, cell, draw, print_csv, print_json
from paremia.errors import InputError

if TYPE_CHECKING:
    from paremia.engine.hits import Hit
    from paremia.engine.options import SearchOptions
    from paremia.engine.searching import Reading
    from paremia.ingest.queries import Query


def search(
    db: options.Db,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="PHRASE", help="A saying, a meaning or a lesson.")
    ] = None,
    k: options.K = 10,
    language: Annotated[
        str | None, typer.Option(metavar="L", help="The phrase's language. By default it is identified.")
    ] = None,
    queries: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A table with `text`, and optionally `id` and `language`.")
    ] = None,
    columns: options.Columns = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    types: options.Types = None,
    p: options.P = None,
    weights: options.Weights = None,
    languages: options.In = None,
    exact: options.Exact = False,
    where: options.Where = None,
    contains: options.Contains = None,
    cluster: options.Cluster = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Find the statements nearest to a phrase, or to each phrase of a table."""
    from paremia.ingest.queries import Query, read_queries

    phrase = " ".join(words or ())
    if queries and phrase.strip():
        raise InputError("Give either a phrase or --queries FILE, not both.")
    if not (queries or phrase.strip() or (contains or "").strip()):
        raise InputError("Give a phrase, --queries FILE or --contains WORDS.")
    asked = read_queries(queries, options.parsed_columns(columns), encoding, sheet) if queries else [Query(phrase)]
    chosen = options.search_options(types, p, weights, languages, where, contains, exact)
    with paremia.open(db, cluster=cluster) as collection:
        stated = [query.language or language for query in asked]
        answers = collection.search_many([query.text for query in asked], k, language=stated, **chosen)
        phrases = [(query.text, code) for query, code in zip(asked, stated, strict=True) if query.text.strip()]
        _report_readings([collection.read_phrase(*pair) for pair in phrases])
    titles = [": ".join(filter(None, (query.id, query.text))) for query in asked] if queries else [""]
    _print_hits(output_format, asked, titles, answers, chosen)
    if not phrases and len(answers[0]) == k:
        say(f"These are the first {k:,}. A larger -k lists any others.")


def similar(
    db: options.Db,
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="One or more statements' ids.")],
    k: options.K = 10,
    types: options.Types = None,
    p: options.P = None,
    weights: options.Weights = None,
    languages: options.In = None,
    exact: options.Exact = False,
    where: options.Where = None,
    contains: options.Contains = None,
    cluster: options.Cluster = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Find the statements nearest to a statement, comparing like type with like type."""
    from paremia.ingest.queries import Query

    chosen = options.search_options(types, p, weights, languages, where, contains, exact)
    with paremia.open(db, cluster=cluster) as collection:
        answers = collection.similar_many(ids, k, **chosen)
        titles = [f"{id}: {collection.show(id).text}" for id in ids]
    _print_hits(output_format, [Query(id) for id in ids], titles, answers, chosen)


def show(
    db: options.Db,
    id: Annotated[str, typer.Argument(metavar="ID", help="A statement's id.")],
    cluster: options.Cluster = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Print a statement with all its annotations and metadata."""
    from paremia.cli import drawing
    from paremia.engine.exporting import statement_table

    with paremia.open(db, cluster=cluster) as collection:
        statement = collection.show(id)
    if output_format is Format.json:
        print_json([statement.to_dict()])
    elif output_format is Format.csv:
        print_csv(*statement_table([statement], [statement]))
    else:
        draw(drawing.statement(statement))


def _report_readings(readings: Sequence["Reading"]) -> None:
    from paremia.models.languages import UNKNOWN

    assumed = Counter(reading.language for reading in readings if reading.identified and reading.language != UNKNOWN)
    if assumed:
        each = (code if len(readings) == 1 else f"{code} for {counted(n, 'phrase')}" for code, n in assumed.items())
        say(f"Assumed language: {', '.join(each)}. --language states it.")
    if unknown := list(dict.fromkeys(word for reading in readings for word in reading.unknown_words)):
        say(f"Known to no word model, so matched by spelling: {some_of(unknown)}.")


def _print_hits(
    output_format: Format,
    asked: Sequence["Query"],
    titles: Sequence[str],
    answers: Sequence[Sequence["Hit"]],
    chosen: "SearchOptions",
) -> None:
    with_ids = any(query.id for query in asked)
    if output_format is Format.json:
        print_json(
            {"query": query.text, **({"id": query.id} if with_ids else {}), "hits": [hit.to_dict() for hit in hits]}
            for query, hits in zip(asked, answers, strict=True)
        )
    elif output_format is Format.csv:
        from paremia.engine.exporting import hit_table

        header, rows = hit_table([query.text for query in asked], answers)
        if with_ids:
            ids = (query.id for query, hits in zip(asked, answers, strict=True) for _ in hits)
            header, rows = ["query_id", *header], ([id, *row] for id, row in zip(ids, rows, strict=True))
        print_csv(header, rows)
    else:
        from paremia.cli import drawing

        for title, hits in zip(titles, answers, strict=True):
            table = [drawing.hits(hits, options.selected_types(chosen))] if hits else []
            if title:
                draw(cell(title, "bold"), "", *table, "")
            elif table:
                draw(*table)
    if empty := [query.id or query.text for query, hits in zip(asked, answers, strict=True) if not hits]:
        which = f" for {some_of(list(map(repr, empty)), 5)}" if len(asked) > 1 else ""
        narrowed = any(chosen.get(name) for name in ("where", "contains", "types", "languages"))
        cause = "No statement fits these options." if narrowed else "The query or the collection has no vector."
        say(f"No hits{which}. {cause}")
