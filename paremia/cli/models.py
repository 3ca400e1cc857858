"""`paremia train`, `align` and `reembed`."""

from pathlib import Path
from typing import Annotated

import typer

import paremia
from paremia.cli import options
from paremia.cli.console import counted, progress_bars, say


def train(
    corpus: Annotated[
        list[Path], typer.Argument(metavar="CORPUS", help="JSON Lines, folders of text, or MediaWiki dumps.")
    ],
    language: Annotated[str, typer.Option(metavar="L", help="The corpus's language.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The models' folder. Each language has one in it.")
    ],
    dimensions: Annotated[int, typer.Option(min=1, metavar="N", help="The length of a vector.")] = 256,
    terms: Annotated[int, typer.Option(min=1, metavar="N", help="How many of the commonest terms to keep.")] = 70_000,
    min_count: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Drop rarer terms. By default it suits the corpus.")
    ] = None,
    epochs: Annotated[int, typer.Option(min=1, metavar="N", help="Word2Vec's passes over the corpus.")] = 5,
    cbow: Annotated[bool, typer.Option("--cbow", help="Train Word2Vec as CBOW, not skip-gram.")] = False,
    threads: Annotated[int, typer.Option(min=1, metavar="N", help="With more than one, runs differ a little.")] = 1,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="The seed of the random numbers.")] = 0,
    word2vec_file: Annotated[
        Path | None,
        typer.Option("--word2vec-file", metavar="FILE", help="Take Word2Vec from a standard word2vec file."),
    ] = None,
    cluster: options.Cluster = None,
) -> None:
    """Train WikiRI and Word2Vec for one language."""
    with progress_bars() as progress:
        folder = paremia.train(
            *corpus,
            language=language,
            output=output,
            dimensions=dimensions,
            terms=terms,
            min_count=min_count,
            epochs=epochs,
            cbow=cbow,
            threads=threads,
            seed=seed,
            word2vec_file=word2vec_file,
            cluster=cluster,
            progress=progress,
        )
    say(f"Saved the models in {folder}. Use them with --models {output}.")
    if folder.name != "en":
        say(f"To search across languages, first run: paremia align {output} --language {folder.name} --words FILE")


def align(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder that `train` wrote.")],
    language: Annotated[str, typer.Option(metavar="L", help="The language to align with English.")],
    words: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A table of words, in columns L and `en`. Repeatable.")
    ] = None,
    parallel: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="A table of sentences, in columns L and `en`. Repeatable.")
    ] = None,
) -> None:
    """Align a language's models with English, so that it can be searched from the others."""
    with progress_bars() as progress:
        aligned = paremia.align(
            folder, language=language, words=words or (), parallel=parallel or (), progress=progress
        )
    say(f"Aligned {counted(aligned.terms, 'term')}, of which {aligned.translated:,} had a translation.")


def reembed(
    db: options.Db,
    preset: options.Preset = None,
    models: options.Models = None,
    encoders: options.Encoders = None,
    cluster: options.Cluster = None,
) -> None:
    """Move a collection to another preset or to new models, keeping its statements and verdicts."""
    with paremia.open(db, cluster=cluster) as collection, progress_bars() as progress:
        count = collection.reembed(preset=preset, models=models, encoders=encoders, progress=progress)
    say(f"Embedded {counted(count, 'statement')} again.")
