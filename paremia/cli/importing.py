"""`paremia ingest`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import paremia
from paremia.cli import options
from paremia.cli.console import counted, progress_bars, say, some_of
from paremia.cli.output import Format, FormatOption, print_results
from paremia.errors import InputError

if TYPE_CHECKING:
    from paremia.engine.importing import ImportReport

_COUNTS = ("added", "changed", "unchanged", "removed")


def ingest(
    db: Annotated[Path, typer.Argument(metavar="DB", help="The collection's folder. It is made if need be.")],
    files: Annotated[
        list[Path] | None, typer.Argument(metavar="FILE", help="CSV, TSV, XLSX, ODS, JSON Lines, TEI or plain text.")
    ] = None,
    language: Annotated[str | None, typer.Option(metavar="L", help="The language of rows that state none.")] = None,
    annotation_language: Annotated[
        str | None, typer.Option(metavar="L", help="The language of columns such as a bare `lesson`.")
    ] = None,
    columns: options.Columns = None,
    source: Annotated[
        str | None, typer.Option(metavar="NAME", help="The source of rows that state none. By default the file's name.")
    ] = None,
    id_prefix: Annotated[str, typer.Option(metavar="TEXT", help="Put this before every id.")] = "",
    update: Annotated[bool, typer.Option("--update", help="Let rows change another source's statements.")] = False,
    sync: Annotated[
        bool, typer.Option("--sync", help="Remove the statements that are gone from their source.")
    ] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would happen, and change nothing.")] = False,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    sentences: Annotated[bool, typer.Option("--sentences", help="Read books: each sentence is a statement.")] = False,
    expressions: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own list of expressions, for `mwe near`.")
    ] = None,
    preset: options.Preset = None,
    models: options.Models = None,
    encoders: options.Encoders = None,
    index: options.Index = None,
    cluster: options.Cluster = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Import tables of sayings, all or nothing."""
    from paremia.engine.founding import ingest_into
    from paremia.ingest.queries import read_queries

    if not (files or expressions):
        raise InputError(f"Name the files to import, as in: paremia ingest {db} sayings.xlsx")
    listed = read_queries(expressions, encoding=encoding) if expressions else []
    if files:
        with progress_bars() as progress:
            report = ingest_into(
                db,
                files,
                {"preset": preset, "models": models, "encoders": encoders, "index": index, "cluster": cluster},
                columns=options.parsed_columns(columns),
                encoding=encoding,
                sheet=sheet,
                sentences=sentences,
                language=language,
                annotation_language=annotation_language,
                source=source,
                id_prefix=id_prefix,
                update=update,
                sync=sync,
                dry_run=dry_run,
                progress=progress,
            )
        _print_report(report, output_format, dry_run)
    if dry_run:
        say("This was a dry run: nothing has changed.")
    elif listed:
        with paremia.open(db, cluster=cluster) as collection, progress_bars() as progress:
            given = [(entry.text, entry.language or language) for entry in listed if entry.text]
            count = collection.index_expressions(given, progress=progress)
        say(f"The collection has {counted(count, 'expression')}.")


def _print_report(report: "ImportReport", output_format: Format, dry_run: bool) -> None:
    counts = [getattr(report, name) for name in _COUNTS]
    if output_format is Format.table:
        shown = zip(counts, _COUNTS, strict=True)
        print(", ".join(f"{count:,} {name}" for count, name in shown if count or name != "removed") + ".")
    else:
        print_results(output_format, [vars(report)], _COUNTS, [counts])
    for note in report.notes:
        say(note)
    if report.identified:
        assumed = ", ".join(f"{code} for {counted(count, 'row')}" for code, count in report.identified.items())
        say(f"Assumed language: {assumed}. A `language` column or --language states it.")
    if report.without_vector:
        say(
            f"Stored with no vector, so found only by --contains: {some_of(report.without_vector)}. "
            "Annotate them in French, English or Spanish, or use the deep preset."
        )
    if report.removed:
        say(f"Gone from their source, so --sync {'would remove' if dry_run else 'removed'}: {some_of(report.gone)}.")
    elif report.gone:
        say(f"Gone from their source, but kept: {some_of(report.gone)}. --sync removes them.")
