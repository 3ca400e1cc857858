"""`paremia demo`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

import paremia
from paremia.cli.console import printable, progress_bars, say
from paremia.cli.output import cell, draw, plain_table

# Each phrase is searched among the sayings of another language, and through that language's annotations alone.
_PHRASES = (
    ("le pouvoir de la richesse", "fr", "es"),
    ("children resemble their parents", "en", "fr"),
    ("los amigos ayudan en la desgracia", "es", "en"),
)
_STATEMENT = "fr-15"
_EXPRESSION = "peu à peu"


def demo(
    db: Annotated[Path, typer.Argument(metavar="DB", help="Where to keep it.")] = Path("paremia-demo"),
) -> None:
    """Build a sample collection of French, English and Spanish sayings, and show what paremia finds in it."""
    from paremia.cli import drawing

    def command(name: str, *arguments: str) -> str:
        return shlex.join(["paremia", *name.split(), str(db), *arguments])

    def section(name: str, *arguments: str) -> None:
        typer.secho(f"\n$ {printable(command(name, *arguments))}\n", fg="green", bold=True)

    with progress_bars() as progress:
        collection = paremia.demo(db, progress)
    with collection:
        say(f"{db} holds {len(collection):,} traditional sayings, with model-labelled annotations.")
        for phrase, language, other in _PHRASES:
            section("search", phrase, "--language", language, "--in", other, "--where", f"language={other}", "-k", "2")
            draw(
                drawing.hits(
                    collection.search(phrase, 2, language=language, languages=other, where=f"language={other}")
                )
            )
        if _STATEMENT in collection and (similar := collection.similar(_STATEMENT, 2)):
            section("similar", _STATEMENT, "-k", "2")
            draw(cell(f"{_STATEMENT}: {collection.show(_STATEMENT).text}", "bold"), "", drawing.hits(similar))
            section("compare", _STATEMENT, similar[0].id)
            draw(*drawing.comparison(collection.compare(_STATEMENT, similar[0].id)))
        section("match", "--across", "source", "--limit", "4")
        draw(drawing.pairs(collection.match(across="source")[:4]))
        section("mwe near", _EXPRESSION, "--language", "fr", "-k", "3")
        near = collection.expressions_near(_EXPRESSION, 3, language="fr")
        draw(plain_table(("score", "expression", "language"), [(x.score, x.text, x.language) for x in near]))
    say("")
    say("Next:")
    say(f"  {command('serve')}    # the workbench, in your browser")
    say(f"  {command('search', 'a phrase of your own')}")
    say("  paremia ingest my-sayings my-table.xlsx")
