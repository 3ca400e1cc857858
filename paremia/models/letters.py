"""The spelling model of the deep preset: it rewards shared letters, in any language and script."""

from collections.abc import Sequence

import numpy as np

from paremia.models.arrays import bag_sums
from paremia.models.chunks import bags_of_words
from paremia.models.classic import Classic
from paremia.models.spelling import letter_vectors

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
        distinct, owners, places = bags_of_words(texts, language)
        if model := self._classic.languages.get(language):
            rows = model.forms.rows(distinct)
            weights = _HALF_WEIGHT_FREQUENCY / (_HALF_WEIGHT_FREQUENCY + model.frequencies[rows] * (rows >= 0))
        else:
            weights = np.minimum([len(word) for word in distinct], 5) / 5
        vectors = letter_vectors(distinct, _DIMENSIONS, 1)[:, 0] * weights[:, None].astype(np.float32)
        return {"spelling": bag_sums(owners, places, vectors, len(texts))}
