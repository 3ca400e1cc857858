"""Every command, in the order of `paremia --help`."""

from collections.abc import Callable
from typing import Annotated

import typer

from paremia.cli import demo, importing, models, mwe, pairs, review, search, upkeep, verdicts

app = typer.Typer(
    help="Semantic search for proverbs, maxims and multiword expressions. Start with `paremia demo`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode="markdown",
    context_settings={"help_option_names": ["-h", "--help"]},
)

_PANELS: dict[str, list[Callable[..., None]]] = {
    "Start": [demo.demo, importing.ingest, review.serve],
    "Search": [search.search, search.similar, search.show, pairs.compare, pairs.match],
    "Judge": [review.review, verdicts.tune],
    "Keep": [upkeep.info, upkeep.export, upkeep.delete, upkeep.configure, upkeep.check, upkeep.backup],
    "Models": [models.train, models.align, models.reembed],
}
for panel, commands in _PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel)(command)
app.add_typer(verdicts.app, name="verdicts", rich_help_panel="Judge")
app.add_typer(mwe.app, name="mwe", rich_help_panel="Search")


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"paremia {version('paremia')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass
