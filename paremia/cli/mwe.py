"""The commands for multiword expressions."""

import csv
import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from paremia.cli.console import progress_bars, say
from paremia.errors import InputError

app = typer.Typer(help="Multiword expressions: their sememes, and how literal they are.", no_args_is_help=True)


class Format(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"


FormatOption = Annotated[Format, typer.Option("--format", help="How to print the results.")]
ModelOption = Annotated[Path, typer.Option("--model", metavar="DIR", help="A folder that `mwe train` wrote.")]
ExpressionArgument = Annotated[str | None, typer.Argument(help="Words separated by spaces.", show_default=False)]
QueriesOption = Annotated[Path | None, typer.Option(metavar="FILE", help="A table of expressions, in column `text`.")]


@app.command()
def sememes(
    model: ModelOption,
    expression: ExpressionArgument = None,
    queries: QueriesOption = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many sememes to list.")] = 10,
    output_format: FormatOption = Format.table,
) -> None:
    """Predict an expression's sememes from its words."""
    from paremia.models.sememes import load_model

    expressions = _expressions(expression, queries)
    with progress_bars() as progress:
        predictions = load_model(model).predict(expressions, k, progress)
    _report_unknown(word for prediction in predictions for word in prediction.unknown)
    _print(
        output_format,
        ({**vars(x), "sememes": [vars(sememe) for sememe in x.sememes]} for x in predictions),
        ("query", "sememe", "score"),
        ((x.query, sememe.name, sememe.score) for x in predictions for sememe in x.sememes),
    )


@app.command()
def degree(
    model: ModelOption,
    expression: ExpressionArgument = None,
    queries: QueriesOption = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Estimate how literal an expression is, from 0 (an idiom) to 3 (the sum of its words)."""
    from paremia.engine.composition import degrees
    from paremia.models.sememes import load_model

    expressions = _expressions(expression, queries)
    with progress_bars() as progress:
        results = degrees(load_model(model), expressions, progress)
    _report_unknown(word for result in results for word in result.unknown)
    rows = ((result.query, result.degree, result.lexicon_degree) for result in results)
    _print(output_format, map(asdict, results), ("query", "degree", "lexicon_degree"), rows)


@app.command()
def train(
    examples: Annotated[Path, typer.Argument(help="A table with `sememes`, and `text` or `w1`, `w2`…")],
    dev: Annotated[Path, typer.Option(metavar="FILE", help="Held-out examples, which decide when to stop.")],
    lexicon: Annotated[
        Path,
        typer.Option(metavar="FILE", help="A table of `word` and `sememes`, `openhownet`, or OpenHowNet's folder."),
    ],
    vectors: Annotated[Path, typer.Option(metavar="FILE", help="Word vectors: .npz, or word2vec's text format.")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="DIR", help="Where to save the model.")],
    method: Annotated[
        str,
        typer.Option(
            metavar="NAME",
            help="analogy, add, mul, tim, rntn, rae, scas-s, scas or scmsa. The last two take +r or +r-full.",
        ),
    ] = "analogy",
    objective: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="sememes, similarity or both. By default both for analogy, else sememes."),
    ] = None,
    epochs: Annotated[int | None, typer.Option(min=1, help="The most passes. By default the method's own.")] = None,
    learning_rate: Annotated[float | None, typer.Option(help="The peak rate. By default the method's own.")] = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same model on one machine.")] = 0,
) -> None:
    """Train a composition model."""
    from paremia.engine.composition import train_model

    with progress_bars() as progress:
        model = train_model(
            examples,
            dev,
            lexicon,
            vectors,
            output,
            method=method.lower(),
            objective=objective,
            epochs=epochs,
            learning_rate=learning_rate,
            seed=seed,
            progress=progress,
            report=say,
        )
    best = max(model.dev_scores)
    score = f"mean cosine {best:.3f}" if model.objective == "similarity" else f"MAP {100 * best:.1f}"
    say(f"Saved the model in {output}. Epoch {model.dev_scores.index(best) + 1} did best on the dev set: {score}.")


@app.command()
def evaluate(
    examples: Annotated[Path, typer.Argument(help="A table like those of `mwe train`.")],
    model: ModelOption,
    output_format: FormatOption = Format.table,
) -> None:
    """Measure sememe prediction: in all, on expressions unseen in training, by degree and by rule."""
    from paremia.engine.composition import read_examples
    from paremia.models import sememes as composition

    measures = [asdict(x) for x in composition.evaluate(composition.load_model(model), read_examples(examples))]
    _print(output_format, measures, list(measures[0]), (list(measure.values()) for measure in measures))


def _expressions(expression: str | None, queries: Path | None) -> list[str]:
    if queries is not None and expression is None:
        from paremia.engine.composition import read_expressions

        return read_expressions(queries)
    if queries is None and expression and expression.strip():
        return [expression]
    raise InputError("Give either an expression, in quotation marks, or --queries FILE.")


def _report_unknown(words: Iterable[str]) -> None:
    if unknown := list(dict.fromkeys(words)):
        more = f" and {len(unknown) - 10:,} more" if len(unknown) > 10 else ""
        say(f"The model has neither a vector nor sememes for: {', '.join(unknown[:10])}{more}.")


def _print(
    output_format: Format, objects: Iterable[Mapping[str, Any]], header: Sequence[str], rows: Iterable[Sequence[Any]]
) -> None:
    if output_format is Format.json:
        for item in objects:
            print(json.dumps(item, ensure_ascii=False))
    elif output_format is Format.csv:
        from paremia.ingest.cells import guard

        writer = csv.writer(sys.stdout, lineterminator="\n")
        writer.writerow(header)
        writer.writerows([guard(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)
    else:
        from rich.console import Console
        from rich.table import Table

        table = Table(*header, box=None)
        for row in rows:
            table.add_row(*("-" if x is None else f"{x:.2f}" if isinstance(x, float) else str(x) for x in row))
        Console(markup=False, emoji=False, highlight=False).print(table)
