"""One language's terms, with all that is known of each before its vectors are finished."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from paremia.models.arrays import unit, whitening
from paremia.models.forms import Forms
from paremia.models.spelling import letter_vectors
from paremia.models.terms import words
from paremia.models.training import Trained
from paremia.models.word_model import Finished

_LETTER_DIMENSIONS = 256


@dataclass(frozen=True)
class Lexicon:
    """`meanings` holds each model's unit vectors, and `taught` an encoder's, if one teaches. Zeros mean unknown."""

    terms: list[str]
    forms: Forms
    frequencies: np.ndarray
    meanings: tuple[np.ndarray, ...]
    taught: np.ndarray | None = None

    @classmethod
    def of(cls, trained: Trained) -> "Lexicon":
        terms, counts, row_of = trained.vocabulary
        return cls(
            terms, Forms.of(row_of, trained.language), counts / counts.sum(), tuple(map(evened, trained.vectors))
        )

    @classmethod
    def of_finished(cls, model: Finished) -> "Lexicon":
        return cls(model.terms, model.forms, model.frequencies, tuple(unit(model.vectors).transpose(1, 0, 2)))

    @cached_property
    def letters(self) -> np.ndarray:
        return letter_vectors(self.terms, _LETTER_DIMENSIONS, 1)[:, 0]

    def rows(self, texts: Sequence[str]) -> list[list[int]]:
        """Each text as the rows of its known terms."""
        split = [words(text, self.forms.language) for text in texts]
        distinct = list({word for text in split for word in text})
        row_of = dict(zip(distinct, self.forms.rows(distinct).tolist(), strict=True))
        return [[row_of[word] for word in text if row_of[word] >= 0] for text in split]


def evened(vectors: np.ndarray) -> np.ndarray:
    """Directions, centred and whitened. Raw ones crowd round a few axes that tell frequency rather than meaning."""
    vectors = unit(vectors.astype(np.float32))
    known = vectors.any(axis=1)
    vectors[known] -= vectors[known].mean(axis=0)
    return unit(vectors @ whitening(vectors))
