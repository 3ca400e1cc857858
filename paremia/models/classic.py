"""WikiRI and Word2Vec for a set of languages: a text's vector is the weighted sum of its terms'."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import msgspec
import numpy as np
import xxhash

from paremia.errors import ModelError
from paremia.models.arrays import bag_sums
from paremia.models.chunks import bags_of_words
from paremia.models.terms import words
from paremia.models.word_model import MODELS, WordModel

STARTER = Path(__file__).parent / "starter"


def _models_in(folder: Path) -> dict[str, WordModel]:
    models = [WordModel(about.parent) for about in sorted(folder.glob("*/terms.json"))]
    return {model.about.language: model for model in models}


@cache
def _starter_models() -> dict[str, WordModel]:
    if models := _models_in(STARTER):
        return models
    raise ModelError(f"The starter models are missing from {STARTER}. Install paremia again.")


def _terms(rows: np.ndarray) -> np.ndarray:
    """For each word, the place of the first that is the same term. Each unknown word is a term of its own."""
    first: dict[int, int] = {}
    return np.array([first.setdefault(row, at) if row >= 0 else at for at, row in enumerate(rows.tolist())], np.int32)


class Classic:
    @classmethod
    def load(cls, folder: Path | None = None) -> "Classic":
        """The starter models, or a folder's own together with the starter languages that they were aligned with."""
        if folder is None:
            return cls(_starter_models())
        own = _models_in(folder)
        spaces = {model.about.space for model in own.values()}
        if not own:
            raise ModelError(f"{folder} holds no word model. Name the folder that was given to 'paremia train -o'.")
        if len(spaces) > 1:
            raise ModelError(
                f"The languages in {folder} ({', '.join(own)}) lie in different spaces, so they cannot be compared. "
                f"Run 'paremia align {folder} --language L' for each but English."
            )
        return cls({name: model for name, model in _starter_models().items() if model.about.space in spaces} | own)

    def __init__(self, languages: dict[str, WordModel]) -> None:
        self.languages = languages
        described = msgspec.json.encode({name: model.about for name, model in languages.items()}, order="sorted")
        self.fingerprints = {name: xxhash.xxh3_64_hexdigest(name.encode() + described) for name in MODELS}

    def covers(self, language: str) -> bool:
        return language in self.languages

    def fit(self, text: str, language: str) -> float:
        return self.languages[language].fit(text)

    def embed(self, texts: Sequence[str], language: str) -> dict[str, np.ndarray]:
        model = self.languages[language]
        distinct, owners, places = bags_of_words(texts, language)
        rows = model.forms.rows(distinct)
        vectors = model.word_vectors(distinct, rows).reshape(len(distinct), len(MODELS) * model.about.dimensions)
        sums = bag_sums(owners, _terms(rows)[places], vectors, len(texts))
        return dict(
            zip(MODELS, sums.reshape(len(texts), len(MODELS), model.about.dimensions).swapaxes(0, 1), strict=True)
        )

    def unknown_words(self, text: str, language: str) -> list[str]:
        distinct = list(dict.fromkeys(words(text, language)))
        if language not in self.languages:
            return distinct
        return [
            word for word, row in zip(distinct, self.languages[language].forms.rows(distinct), strict=True) if row < 0
        ]

    def word_shares(self, text: str, language: str, name: str) -> tuple[list[str], np.ndarray]:
        """A text's distinct words, and vectors for them that add up to the text's unit vector in one model."""
        model, split = self.languages[language], words(text, language)
        distinct, place, repeats = np.unique(split, return_inverse=True, return_counts=True)
        listed, rows = distinct.tolist(), model.forms.rows(distinct.tolist())
        _, same_term, counts = np.unique(_terms(rows)[place], return_inverse=True, return_counts=True)
        shares = np.bincount(place, counts[same_term] ** -0.5, len(repeats))
        vectors = model.word_vectors(listed, rows)[:, MODELS.index(name)] * shares[:, None]
        return listed, vectors / np.linalg.norm(vectors.sum(axis=0))
