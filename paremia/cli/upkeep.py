"""`paremia info`, `export`, `delete`, `configure`, `check` and `backup`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import paremia
from paremia.cli import options
from paremia.cli.console import counted, progress_bars, say, some_of
from paremia.cli.output import Format, FormatOption, draw, labelled, print_results
from paremia.cli.verdicts import print_verdicts

if TYPE_CHECKING:
    from paremia.engine.upkeep import Info


def info(db: options.Db, cluster: options.Cluster = None, output_format: FormatOption = Format.table) -> None:
    """Describe a collection: its statements, models and defaults."""
    with paremia.open(db, cluster=cluster) as collection:
        about = collection.info()
    if output_format is Format.table:
        draw(labelled(_described(about)))
        return
    rows = []
    for name, value in vars(about).items():
        if isinstance(value, dict):
            rows += [(f"{name}.{key}", item) for key, item in value.items()]
        else:
            rows.append((name, " ".join(value) if isinstance(value, list) else value))
    print_results(output_format, [vars(about)], ("name", "value"), rows)


def _described(about: "Info") -> list[tuple[str, object]]:
    def tally(counts: Mapping[str, int]) -> str | None:
        return some_of([f"{name} ({count:,})" for name, count in counts.items()], 12) or None

    lacking = f", {about.without_vector:,} with no vector" if about.without_vector else ""
    return [
        ("statements", f"{about.statements:,}{lacking}"),
        ("sources", tally(about.sources)),
        ("languages", tally(about.languages)),
        ("annotations", tally(about.annotations)),
        ("fields", some_of(about.fields, 30)),
        ("verdicts", f"{about.verdicts:,}"),
        ("expressions", f"{about.expressions:,}"),
        ("preset", about.preset),
        ("models", ", ".join(f"{name} ({mark})" for name, mark in about.models.items())),
        *_defaults(about),
        ("on disk", f"{about.bytes / 1e6:,.1f} MB, {counted(about.segments, 'segment')}, format {about.format}"),
    ]


def _defaults(about: "Info") -> list[tuple[str, object]]:
    weights = ", ".join(f"{name}={weight:g}" for name, weight in about.weights.items())
    return [("p", f"{about.p:g}"), ("weights", weights), ("index", about.index)]


def export(
    db: options.Db,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="A .csv, .tsv, .xlsx, .jsonl or .npz file.")
    ],
    where: options.Where = None,
    contains: options.Contains = None,
    cluster: options.Cluster = None,
) -> None:
    """Write the statements as a table or, to a .npz file, their vectors."""
    with paremia.open(db, cluster=cluster) as collection:
        count = collection.export(output, where=where, contains=contains)
    say(f"Wrote {counted(count, 'statement')} to {output}.")


def delete(
    db: options.Db,
    ids: Annotated[list[str], typer.Argument(metavar="ID", help="The statements' ids.")],
    cluster: options.Cluster = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Delete statements, and list the verdicts on them, which are kept."""
    with paremia.open(db, cluster=cluster) as collection:
        count = collection.delete(ids)
        affected = collection.verdicts.list(ids=ids)
    say(f"Deleted {counted(count, 'statement')}.")
    if affected:
        say(f"Kept {counted(len(affected), 'verdict')} on what was deleted:")
    print_verdicts(output_format, affected)


def configure(
    db: options.Db,
    p: options.P = None,
    weights: Annotated[
        list[str] | None,
        typer.Option("--weight", metavar="NAME=W", help="Repeatable. Together they replace the stored weights."),
    ] = None,
    index: options.Index = None,
    cluster: options.Cluster = None,
) -> None:
    """Change a collection's default p and weights, or its kind of index."""
    with paremia.open(db, cluster=cluster) as collection:
        if p is not None or weights or index:
            collection.configure(p=p, weights=options.parsed_weights(weights), index=index)
        draw(labelled(_defaults(collection.info())))


def check(db: options.Db, cluster: options.Cluster = None) -> None:
    """Verify a collection, and repair whatever can be derived again."""
    with paremia.open(db, cluster=cluster) as collection, progress_bars() as progress:
        repairs = collection.check(progress=progress)
        count = len(collection)
    for repair in repairs:
        say(repair)
    print(f"The collection is sound: {counted(count, 'statement')}, {counted(len(repairs), 'repair')}.")


def backup(
    db: options.Db,
    target: Annotated[Path | None, typer.Argument(metavar="FOLDER", help="A new folder for the copy.")] = None,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", metavar="DIR", help="The same, as an option.")
    ] = None,
    cluster: options.Cluster = None,
) -> None:
    """Copy a collection to a new folder, even while it is in use."""
    folder = target or output
    if folder is None or (target and output):
        raise paremia.InputError(f"Name one new folder for the copy, as in: paremia backup {db} {db}-backup")
    with paremia.open(db, cluster=cluster) as collection:
        collection.backup(folder)
    say(f"Copied the collection to {folder}. The copy opens like any other.")
