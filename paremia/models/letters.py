"""The spelling model of the deep preset: it rewards shared letters, in any language and script."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from paremia.models.arrays import bag_sums
from paremia.models.classic import Classic
from paremia.models.spelling import letter_vectors
from paremia.models.terms import words

_DIMENSIONS = 512
_HALF_WEIGHT_FREQUENCY = 0.002


class Letters:
    """Where a word model knows how common a word is, common ones weigh less. Elsewhere short ones do."""

    def __init__(self, classic: Classic) -> None:
        self._classic = classic
        self.fingerprints = {"spelling": classic.fingerprints["wikiri"][::-1]}

    def covers(self, language: str) -> bool:
        return True

    def embed(self, texts: Sequence[str], language: str) -> dict[str, np.ndarray]:
        split = [words(text, language) for text in texts]
        place_of = {word: place for place, word in enumerate(dict.fromkeys(chain.from_iterable(split)))}
        distinct = list(place_of)
        if model := self._classic.languages.get(language):
            rows = model.forms.rows(distinct)
            weights = _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + model.frequencies[rows] * (rows >= 0))
        else:
            weights = np.minimum([len(word) for word in distinct], 5) / 5
        vectors = letter_vectors(distinct, _DIMENSIONS, 1)[:, 0] * weights[:, None].astype(np.float32)
        return {"spelling": bag_sums([[place_of[word] for word in text] for text in split], vectors)}
