"""`paremia compare` and `match`."""

from pathlib import Path
from typing import Annotated

import typer

import paremia
from paremia.cli import options
from paremia.cli.console import counted, progress_bars, say
from paremia.cli.output import Format, FormatOption, draw, print_csv, print_json, print_results

_TABLE_PAIRS = 50


def compare(
    db: options.Db,
    a: options.A,
    b: options.B,
    types: options.Types = None,
    p: options.P = None,
    weights: options.Weights = None,
    languages: options.In = None,
    cluster: options.Cluster = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Take one pair's score apart: its parts, and the words that carry it."""
    from paremia.cli import drawing

    chosen = options.search_options(types, p, weights, languages)
    with paremia.open(db, cluster=cluster) as collection:
        compared = collection.compare(a, b, **chosen)
    if output_format is Format.json:
        print_json([compared.to_dict()])
    elif output_format is Format.csv:
        pair = (compared.a.id, compared.b.id, compared.score)
        rows = [(*pair, x.model, x.type, x.query_language, x.language, x.cosine, x.weight) for x in compared.parts]
        print_csv(("a", "b", "score", "model", "type", "a_language", "b_language", "cosine", "weight"), rows)
    else:
        draw(*drawing.comparison(compared, options.selected_types(chosen)))
    if compared.score is None:
        say("These two share no selected part, so they have no score.")


def match(
    db: options.Db,
    k: options.Best = 5,
    across: options.Across = None,
    min_score: options.MinScore = None,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write every pair: .csv, .tsv, .xlsx, .jsonl or .graphml."),
    ] = None,
    limit: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help=f"Print only the best N. By default {_TABLE_PAIRS} in a table, else all."
        ),
    ] = None,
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
    """Find every statement's best matches, and list each pair once."""
    from itertools import islice

    from paremia.cli import drawing
    from paremia.engine.exporting import pair_table, write_matches
    from paremia.engine.sheets import FORMATS

    if output:  # a long run must not end on a name that cannot be written
        options.check_output(output, (*FORMATS, ".graphml"))
    chosen = options.search_options(types, p, weights, languages, where, contains, exact)
    with paremia.open(db, cluster=cluster) as collection, progress_bars() as progress:
        matches = collection.match(k, across=across, min_score=min_score, progress=progress, **chosen)
    summary = (
        f"{counted(len(matches), 'pair')}, {int(matches.mutual.sum()):,} mutual. Families: {len(matches.families):,}."
    )
    if output:
        write_matches(matches, output)
        say(f"Wrote {output}: {summary}")
        return
    if output_format is Format.table:
        limit = limit or _TABLE_PAIRS
        draw(drawing.pairs(matches[:limit]))
    else:
        header, rows = pair_table(islice(matches, limit))
        print_results(output_format, (dict(zip(header, row, strict=True)) for row in rows), header, rows)
    cut = f" These are the best {limit:,}: -o FILE writes them all." if limit and limit < len(matches) else ""
    say(summary + cut)
