"""The commands for multiword expressions."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

import paremia
from paremia.cli.console import counted, progress_bars, say, some_of
from paremia.cli.options import Columns, Db, Encoding, K, Sheet, parsed_columns
from paremia.cli.output import Format, FormatOption, print_results
from paremia.errors import InputError

app = typer.Typer(help="Multiword expressions: their neighbours, sememes and literalness.", no_args_is_help=True)

ModelOption = Annotated[
    Path | None,
    typer.Option("--model", metavar="DIR", help="A folder that `mwe train` wrote. By default the starter model."),
]
ExpressionArgument = Annotated[str | None, typer.Argument(help="Words separated by spaces.", show_default=False)]
QueriesOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="A list of expressions, or a table with `text` and `language`.")
]
LanguageOption = Annotated[
    str | None, typer.Option(metavar="L", help="The expression's language. By default, guessed from its words.")
]
_SHOWN = 3


@app.command()
def near(
    db: Db,
    expression: ExpressionArgument = None,
    k: K = 10,
    language: LanguageOption = None,
    queries: QueriesOption = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    output_format: FormatOption = Format.table,
) -> None:
    """List the collection's expressions that are nearest to any expression."""
    asked = _expressions(expression, queries, language, columns, encoding, sheet)
    with paremia.open(db) as collection:
        results = [(text, collection.expressions_near(text, k, language=its) if text else []) for text, its in asked]
    hits = [(text, hit) for text, found in results for hit in found]
    if output_format is Format.table:
        header = ["query", "score", "expression", "language", "degree", "shared sememes", "statements"]
        rows = [
            [text, x.score, x.text, x.language, x.degree, _in_english(x.shared), _some_ids(x.statements, x.count)]
            for text, x in hits
        ]
        if queries is None:
            header, rows = header[1:], [row[1:] for row in rows]
    else:
        header = ["query", "text", "language", "score", "degree", "shared", "predicted", "count", "statements"]
        rows = [
            [
                text,
                x.text,
                x.language,
                x.score,
                x.degree,
                " ".join(x.shared),
                x.predicted,
                x.count,
                "; ".join(x.statements),
            ]
            for text, x in hits
        ]
    if hits or output_format is not Format.table:
        objects = ({"query": text, "hits": [hit.to_dict() for hit in found]} for text, found in results)
        print_results(output_format, objects, header, rows)
    if not hits:
        say(f"No expression recurs in this collection yet. List your own with: paremia mwe index {db} FILE")
    elif not any(hit.shared for _, hit in hits):
        say("None of these shares a sememe with the query. Are its words spelt right, and is its --language?")
    elif output_format is Format.table:
        say("Sememes and degrees (0 for an idiom, 3 if literal) are predicted.")


@app.command()
def index(
    db: Db,
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Expressions of your own: lists, or tables with `text`."),
    ] = None,
    language: Annotated[str | None, typer.Option(metavar="L", help="The language of those that state none.")] = None,
    forget: Annotated[bool, typer.Option("--forget", help="Drop the expressions that were listed before.")] = False,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
) -> None:
    """Find the collection's expressions afresh, and add any of your own."""
    listed = [spoken for file in files or () for spoken in _expressions(None, file, language, columns, encoding, sheet)]
    with paremia.open(db) as collection, progress_bars() as progress:
        count = collection.index_expressions(listed, forget=forget, progress=progress)
    say(f"{db} has {counted(count, 'expression')}.")


@app.command()
def sememes(
    expression: ExpressionArgument = None,
    queries: QueriesOption = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    model: ModelOption = None,
    language: LanguageOption = None,
    k: Annotated[int, typer.Option("-k", min=1, help="How many sememes to list.")] = 10,
    output_format: FormatOption = Format.table,
) -> None:
    """Predict an expression's sememes from its words."""
    from paremia.engine.composition import predict

    asked = _expressions(expression, queries, language, columns, encoding, sheet)
    with progress_bars() as progress:
        predictions = predict([x[0] for x in asked], k, model=model, language=[x[1] for x in asked], progress=progress)
    print_results(
        output_format,
        ({**vars(x), "sememes": [vars(sememe) for sememe in x.sememes]} for x in predictions),
        ("query", "sememe", "score"),
        ((x.query, sememe.name, sememe.score) for x in predictions for sememe in x.sememes),
    )
    _report("The model has neither a vector nor sememes for", (word for x in predictions for word in x.unknown))
    _report("These words' own sememes are predicted too", (word for x in predictions for word in x.predicted))


@app.command()
def degree(
    expression: ExpressionArgument = None,
    queries: QueriesOption = None,
    columns: Columns = None,
    encoding: Encoding = None,
    sheet: Sheet = None,
    model: ModelOption = None,
    language: LanguageOption = None,
    output_format: FormatOption = Format.table,
) -> None:
    """Estimate how literal an expression is, from 0 (an idiom) to 3 (the sum of its words)."""
    from paremia.engine.composition import degrees

    asked = _expressions(expression, queries, language, columns, encoding, sheet)
    with progress_bars() as progress:
        results = degrees([x[0] for x in asked], model=model, language=[x[1] for x in asked], progress=progress)
    rows = ((result.query, result.degree, result.lexicon_degree) for result in results)
    print_results(output_format, map(asdict, results), ("query", "degree", "lexicon_degree"), rows)
    _report("The model has neither a vector nor sememes for", (word for x in results for word in x.unknown))
    if model is None:
        say("The starter model knows no idiom, so its degree is a weak guide.")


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
    model: Annotated[Path, typer.Option(metavar="DIR", help="A folder that `mwe train` wrote.")],
    output_format: FormatOption = Format.table,
) -> None:
    """Measure sememe prediction: in all, on expressions unseen in training, by degree and by rule."""
    from paremia.engine.composition import read_examples
    from paremia.models import sememes as composition

    measures = [asdict(x) for x in composition.evaluate(composition.load_model(model), read_examples(examples))]
    print_results(output_format, measures, list(measures[0]), (list(measure.values()) for measure in measures))


def _expressions(
    expression: str | None,
    queries: Path | None,
    language: str | None,
    columns: list[str] | None,
    encoding: str | None,
    sheet: str | None,
) -> list[tuple[str, str | None]]:
    if queries is not None and expression is None:
        from paremia.ingest.queries import read_queries

        rows = read_queries(queries, parsed_columns(columns), encoding, sheet)
        return [(row.text, row.language or language) for row in rows]
    if queries is None and expression and expression.strip():
        return [(expression, language)]
    raise InputError("Give either an expression, in quotation marks, or --queries FILE.")


def _report(message: str, words: Iterable[str]) -> None:
    if distinct := list(dict.fromkeys(words)):
        say(f"{message}: {some_of(distinct)}.")


def _in_english(sememes: list[str]) -> str | None:
    return ", ".join(name.partition("|")[0] for name in sememes) or None


def _some_ids(ids: list[str], count: int) -> str | None:
    return ", ".join(ids[:_SHOWN]) + (f" +{count - _SHOWN:,}" if count > _SHOWN else "") or None
