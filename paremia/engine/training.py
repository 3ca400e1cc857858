"""`paremia.train` and `paremia.align`."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from paremia.errors import InputError
from paremia.ingest.corpora import documents
from paremia.ingest.parallel import read_pairs
from paremia.models import alignment, finishing, training
from paremia.models.classic import STARTER
from paremia.models.languages import language_code, modern
from paremia.models.lexicon import Lexicon
from paremia.models.training import Recipe, Trained
from paremia.models.word_model import WordModel
from paremia.progress import Progress, silent

AnyPath = str | os.PathLike[str]


class Aligned(NamedTuple):
    """How many terms the language has, and for how many a translation was found."""

    terms: int
    translated: int


def train(
    *corpus: AnyPath,
    language: str,
    output: AnyPath,
    word2vec_file: AnyPath | None = None,
    cluster: Any = None,
    progress: Progress = silent,
    **recipe: Any,
) -> Path:
    """Train WikiRI and Word2Vec into `output/<language>`, and return that folder. Further keywords make a `Recipe`."""
    language = modern(language_code(language))
    settings = Recipe(word2vec_file=Path(word2vec_file) if word2vec_file else None, **recipe)
    folder = Path(output) / language
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {output}: {error.strerror}.") from error
    texts = documents(map(Path, corpus), progress)
    if cluster is None:
        trained = training.train(texts, language, settings, progress)
    else:
        from paremia.engine.cluster import training as distributed

        trained = distributed.train(cluster, texts, language, settings, progress)
    return saved(trained, folder)


def saved(trained: Trained, folder: Path) -> Path:
    """Ready for use on its own, and for `align`."""
    trained.save(folder)
    finishing.standing_alone(Lexicon.of(trained)).save(folder)
    return folder


def align(
    folder: AnyPath,
    *,
    language: str,
    words: AnyPath | Iterable[AnyPath] = (),
    parallel: AnyPath | Iterable[AnyPath] = (),
    progress: Progress = silent,
) -> Aligned:
    """Move `folder/<language>` into the space of `folder/en` or, if there is none, of the starter models.

    `words` and `parallel` are tables of translated words and sentences, with columns for the language and `en`.
    """
    language = modern(language_code(language))
    if language == "en":
        raise InputError("The other languages are aligned with English, which stays as it is.")
    listed, sentences = (_pairs(files, language) for files in (words, parallel))
    if not (listed or sentences):
        raise InputError("Give a word list (--words) or parallel text (--parallel), or both.")
    own = Path(folder) / "en"
    hub = WordModel(own if own.is_dir() else STARTER / "en")
    lexicon, english = Lexicon.of(Trained.load(Path(folder) / language)), hub.finished()
    progress("Aligning", 0, None)
    table = alignment.translations(lexicon, Lexicon.of_finished(english), listed, sentences)
    finishing.aligned(lexicon, table, english).save(Path(folder) / language, hub.about.space)
    return Aligned(len(lexicon.terms), int((table.sum(axis=1) > 0.5).sum()))


def _pairs(files: AnyPath | Iterable[AnyPath], language: str) -> list[tuple[str, str]]:
    paths = [files] if isinstance(files, str | os.PathLike) else files
    return [pair for path in paths for pair in read_pairs(Path(path), language)]
