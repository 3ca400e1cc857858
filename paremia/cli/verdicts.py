"""`paremia verdicts` and `tune`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import paremia
from paremia.cli import options
from paremia.cli.console import counted, say
from paremia.cli.output import Format, FormatOption, draw, labelled, print_results
from paremia.errors import NotFoundError

if TYPE_CHECKING:
    from paremia.engine.verdicts import Verdict

app = typer.Typer(help="List, record, undo, export and import verdicts.", no_args_is_help=True)


def print_verdicts(output_format: Format, verdicts: Sequence["Verdict"]) -> None:
    from msgspec.structs import asdict, astuple

    from paremia.cli import drawing
    from paremia.engine.verdicts import Verdict

    if output_format is not Format.table:
        print_results(output_format, map(asdict, verdicts), Verdict.__struct_fields__, map(astuple, verdicts))
    elif verdicts:
        draw(drawing.verdicts(verdicts))


@app.command("list")
def list_(
    db: options.Db,
    ids: Annotated[list[str] | None, typer.Argument(metavar="ID", help="Only verdicts on these statements.")] = None,
    reviewer: options.OneReviewer = None,
    cluster: options.Cluster = None,
    output_format: FormatOption = Format.table,
) -> None:
    """List each reviewer's latest verdict on each pair."""
    with paremia.open(db, cluster=cluster) as collection:
        verdicts = collection.verdicts.list(reviewer=reviewer, ids=ids or None)
    print_verdicts(output_format, verdicts)
    say(f"{counted(len(verdicts), 'verdict')}.")


@app.command()
def record(
    db: options.Db,
    a: options.A,
    b: options.B,
    verdict: Annotated[str, typer.Argument(metavar="VERDICT", help="accept, reject or unsure.")],
    relation: Annotated[
        str | None, typer.Option(metavar="NAME", help="`same saying`, `variant`, `same lesson` or `opposite`.")
    ] = None,
    note: Annotated[str, typer.Option(metavar="TEXT", help="A remark to keep with the verdict.")] = "",
    reviewer: options.Reviewer = None,
    cluster: options.Cluster = None,
) -> None:
    """Judge one pair."""
    with paremia.open(db, cluster=cluster) as collection:
        saved = collection.verdicts.record(a, b, verdict, relation=relation, note=note, reviewer=reviewer)
    say(f"Saved {_described(saved)}.")


@app.command()
def undo(
    db: options.Db,
    pair: Annotated[
        tuple[str, str] | None, typer.Option(metavar="ID ID", help="The latest verdict on this pair.")
    ] = None,
    reviewer: options.Reviewer = None,
    cluster: options.Cluster = None,
) -> None:
    """Take back your latest verdict. Your earlier one on that pair, if any, stands again."""
    with paremia.open(db, cluster=cluster) as collection:
        undone = collection.verdicts.undo(reviewer=reviewer, pair=pair)
    if undone is None:
        raise NotFoundError("This reviewer has no such verdict to undo.")
    say(f"Took back {_described(undone)}.")


def _described(verdict: "Verdict") -> str:
    return f"{verdict.reviewer}'s '{verdict.verdict}' on {verdict.a} and {verdict.b}"


@app.command()
def export(
    db: options.Db, output: options.TableOutput, reviewer: options.OneReviewer = None, cluster: options.Cluster = None
) -> None:
    """Write the verdicts as a table that `verdicts import` reads back."""
    with paremia.open(db, cluster=cluster) as collection:
        count = collection.verdicts.export(output, reviewer=reviewer)
    say(f"Wrote {counted(count, 'verdict')} to {output}.")


@app.command("import")
def import_(
    db: options.Db,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A table with `a`, `b` and `verdict`.")],
    reviewer: Annotated[str | None, typer.Option(metavar="NAME", help="The reviewer of rows that name none.")] = None,
    encoding: options.Encoding = None,
    cluster: options.Cluster = None,
) -> None:
    """Import verdicts, all or nothing, beside those already there."""
    with paremia.open(db, cluster=cluster) as collection:
        count = collection.verdicts.ingest(file, reviewer=reviewer, encoding=encoding)
    say(f"Imported {counted(count, 'new verdict')}.")


def tune(
    db: options.Db,
    apply: Annotated[bool, typer.Option("--apply", help="Make the result the collection's defaults.")] = False,
    reviewer: options.OneReviewer = None,
    cluster: options.Cluster = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Learn p and the weights from the verdicts, and show the cross-validated gain."""
    with paremia.open(db, cluster=cluster) as collection:
        tuned = collection.tune(apply=apply, reviewer=reviewer)
    if output_format is Format.table:
        rows = [("verdicts", f"{tuned.accepted:,} accepted pairs, {tuned.rejected:,} rejected"), ("p", tuned.p)]
        gain = f"{tuned.before:.1%} before, {tuned.after:.1%} after ({100 * (tuned.after - tuned.before):+z.1f} points)"
        draw(labelled([*rows, *tuned.weights.items(), ("right order", gain)]))
        say("Right order: how often an accepted pair outscores a rejected one, on verdicts held out from the fit.")
    else:
        flat = {name: value for name, value in vars(tuned).items() if name != "weights"} | tuned.weights
        print_results(output_format, [vars(tuned)], list(flat), [list(flat.values())])
    say(
        "These are now the collection's defaults."
        if apply
        else "Nothing has changed. --apply makes these the defaults."
    )
