"""From documents to one language's raw WikiRI and Word2Vec vectors."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from paremia.errors import InputError, ModelError
from paremia.files import replacing
from paremia.models import corpus, wikiri, word2vec
from paremia.models.forms import ROW_BITS
from paremia.models.lemmas import lemma
from paremia.models.terms import words
from paremia.progress import Progress

_MOST_COUNTED_FORMS = 5_000_000


@dataclass(frozen=True)
class Recipe:
    """`min_count` is 3 by default, and 1 for a corpus of under 100,000 words."""

    dimensions: int = 256
    terms: int = 70_000
    min_count: int | None = None
    epochs: int = 5
    cbow: bool = False
    threads: int = 1
    seed: int = 0
    word2vec_file: Path | None = None

    def __post_init__(self) -> None:
        if not (
            2 <= self.dimensions <= 1024 and 1 <= self.terms < 1 << ROW_BITS and min(self.epochs, self.threads) > 0
        ):
            raise InputError(
                "Training takes 2 to 1,024 dimensions, up to a million terms, and at least one epoch and thread."
            )
        if self.word2vec_file:  # a wrong file is refused now, not after hours of WikiRI
            word2vec.read(self.word2vec_file, limit=1)


class Vocabulary(NamedTuple):
    """Terms and forms both run from the commonest down."""

    terms: list[str]
    counts: np.ndarray
    row_of: dict[str, int]


class Trained(NamedTuple):
    """What training gives, and alignment starts from. `vectors` are WikiRI's, then Word2Vec's."""

    language: str
    vocabulary: Vocabulary
    vectors: tuple[np.ndarray, np.ndarray]

    def save(self, folder: Path) -> None:
        terms, counts, row_of = self.vocabulary
        described = np.frombuffer(json.dumps([self.language, terms, row_of]).encode(), np.uint8)
        with replacing(folder / "trained.npz") as scratch:
            folder.mkdir(parents=True, exist_ok=True)
            np.savez(scratch, json=described, counts=counts, wikiri=self.vectors[0], word2vec=self.vectors[1])

    @classmethod
    def load(cls, folder: Path) -> "Trained":
        try:
            with np.load(folder / "trained.npz") as saved:
                language, terms, row_of = json.loads(saved["json"].tobytes())
                return cls(language, Vocabulary(terms, saved["counts"], row_of), (saved["wikiri"], saved["word2vec"]))
        except (OSError, ValueError, KeyError) as error:
            raise ModelError(f"{folder} holds no trained model ({error}). Run 'paremia train' first.") from error


def count_in(counts: Counter[str], more: Mapping[str, int]) -> None:
    """Forms seen once are let go when there are too many, so that typing errors cannot fill the memory."""
    counts.update(more)
    if len(counts) > _MOST_COUNTED_FORMS:
        for form, _ in counts.most_common()[_MOST_COUNTED_FORMS // 2 :]:
            del counts[form]


def vocabulary_of(forms: Counter[str], lemmas: Mapping[str, str], recipe: Recipe) -> Vocabulary:
    counts: Counter[str] = Counter()
    for form, count in forms.items():
        counts[lemmas[form]] += count
    least = recipe.min_count or (3 if counts.total() >= 100_000 else 1)
    terms = _commonest_first([term for term, count in counts.items() if count >= least], counts)[: recipe.terms]
    if len(terms) < 2:
        raise InputError("The corpus has too few words to train on.")
    row = {term: place for place, term in enumerate(terms)}
    kept = _commonest_first([form for form in forms if lemmas[form] in row], forms)
    return Vocabulary(terms, np.array([counts[term] for term in terms]), {form: row[lemmas[form]] for form in kept})


def _commonest_first(listed: list[str], counts: Counter[str]) -> list[str]:
    return sorted(sorted(listed), key=counts.__getitem__, reverse=True)


def train(documents: Iterable[str], language: str, recipe: Recipe, progress: Progress) -> Trained:
    with tempfile.TemporaryDirectory(prefix="paremia-") as scratch:
        spool, forms = corpus.Spool(Path(scratch)), Counter[str]()
        for group in corpus.parts(documents):
            part, counts = corpus.extract(group, language)
            spool.add(part)
            count_in(forms, counts)
        vocabulary = vocabulary_of(forms, {form: lemma(form, language) for form in forms}, recipe)
        reduced = wikiri_vectors(spool, vocabulary, recipe, progress)
        return Trained(language, vocabulary, (reduced, word_vectors(spool, language, vocabulary, recipe, progress)))


def wikiri_vectors(spool: corpus.Spool, vocabulary: Vocabulary, recipe: Recipe, progress: Progress) -> np.ndarray:
    sums = np.zeros((len(vocabulary.terms), wikiri.INDEX_DIMENSIONS), np.float32)
    for number, part in enumerate(spool):
        counts = wikiri.occurrences(part, vocabulary.row_of, len(sums))
        wikiri.add_concepts(sums, counts, wikiri.index_places(counts.shape[1], number, recipe.seed))
        progress("WikiRI", number + 1, spool.count)
    return wikiri.reduce_dimensions(sums, vocabulary.counts, recipe.dimensions, recipe.seed)


def word_vectors(
    parts: Iterable[str], language: str, vocabulary: Vocabulary, recipe: Recipe, progress: Progress
) -> np.ndarray:
    """Word2Vec, trained on the parts or taken from the recipe's file. There a term is the mean of its forms."""
    if recipe.word2vec_file is None:
        settings = {name: getattr(recipe, name) for name in ("dimensions", "epochs", "cbow", "threads", "seed")}
        return word2vec.train(parts, vocabulary.row_of, vocabulary.counts, progress=progress, **settings)
    listed, vectors = word2vec.read(recipe.word2vec_file)
    rows = np.array([vocabulary.row_of.get(" ".join(words(word, language)), -1) for word in listed])
    if not (rows >= 0).any():
        raise InputError(f"{recipe.word2vec_file} has none of the corpus's words.")
    sums = np.zeros((len(vocabulary.terms), vectors.shape[1]), np.float32)
    np.add.at(sums, rows[rows >= 0], vectors[rows >= 0])
    return sums
