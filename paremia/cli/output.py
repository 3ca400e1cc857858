"""Results on standard output: as a table for people, or as JSON or CSV for programs."""

import codecs
import io
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from paremia.cli.console import printable

if TYPE_CHECKING:
    from rich.console import RenderableType
    from rich.table import Table
    from rich.text import Text

ABSENT = "-"
_PIPED_WIDTH = 120
_UNESCAPED_CONTROLS = re.compile("[\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the results.")]


def print_results(
    output_format: Format, objects: Iterable[Mapping[str, Any]], header: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    """`objects` are the JSON lines, and `rows` make the CSV or the table. Only one of the two is consumed."""
    if output_format is Format.json:
        print_json(objects)
    elif output_format is Format.csv:
        print_csv(header, rows)
    else:
        draw(plain_table(header, rows))


def print_json(objects: Iterable[Mapping[str, Any]]) -> None:
    """One line each. Where the stream cannot hold every character, escapes keep them."""
    escaped = codecs.lookup(sys.stdout.encoding or "utf-8").name != "utf-8"
    for item in objects:
        line = json.dumps(item, ensure_ascii=escaped)
        print(_UNESCAPED_CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", line))


def print_csv(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """A file or a pipe gets UTF-8 whatever the locale, since CSV has no escapes."""
    from paremia.engine.sheets import write_delimited

    if sys.stdout.isatty():
        header = list(map(printable, header))
        rows = ([printable(value) if isinstance(value, str) else value for value in row] for row in rows)
    elif isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    write_delimited(sys.stdout, header, rows)


def cell(value: object, style: str = "") -> "Text":
    """A value as text that is neither markup nor a terminal's command."""
    from rich.text import Text

    if value is None:
        return Text(ABSENT, "dim")
    if isinstance(value, bool):
        return Text("yes" if value else "no", style)
    return Text(f"{value:z.2f}" if isinstance(value, float) else printable(str(value)), style)


def new_table(show_header: bool = True) -> "Table":
    from rich import box
    from rich.table import Table

    return Table(box=box.SIMPLE_HEAD, show_header=show_header, show_edge=False, pad_edge=False, collapse_padding=True)


def plain_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> "Table":
    table, listed = new_table(), list(rows)
    for place, title in enumerate(header):
        numeric = any(type(row[place]) in (int, float) for row in listed)
        table.add_column(cell(title), justify="right" if numeric else "left", overflow="fold")
    for row in listed:
        table.add_row(*map(cell, row))
    return table


def labelled(rows: Iterable[tuple[str, object]]) -> "Table":
    """One name and its value a line."""
    table = new_table(show_header=False)
    table.add_column(style="dim", overflow="fold")
    table.add_column(overflow="fold")
    for name, value in rows:
        table.add_row(cell(name), cell(value))
    return table


def width() -> int:
    import shutil

    return shutil.get_terminal_size((_PIPED_WIDTH, 24)).columns


def draw(*renderables: "RenderableType") -> None:
    from rich.console import Console

    console = Console(width=width(), markup=False, emoji=False, highlight=False)
    with console.capture() as captured:
        for renderable in renderables:
            console.print(renderable)
    print("\n".join(map(str.rstrip, captured.get().splitlines())), flush=True)
