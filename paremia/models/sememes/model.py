"""A trained composition model. It runs on NumPy alone."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from paremia.errors import InputError, ModelError
from paremia.models.sememes.degrees import expected_degrees
from paremia.models.sememes.expressions import MAX_WORDS, Constituent
from paremia.models.sememes.inputs import Inputs
from paremia.models.sememes.methods import METHODS
from paremia.models.sememes.ops import unit
from paremia.models.sememes.pairs import cut, sememe_matrix
from paremia.models.sememes.precedents import Precedents
from paremia.models.sememes.predictions import Prediction, likeliest
from paremia.models.sememes.space import Space
from paremia.models.sememes.vocabulary import Vocabulary
from paremia.progress import Progress, silent

Expression = str | Sequence[Constituent]
"""Words separated by spaces, for the model to look up, or constituents that the caller has looked up."""

_CHUNK = 1024


@dataclass(frozen=True)
class Composed:
    """One row an expression."""

    vectors: np.ndarray
    """Unit vectors. Zeros where no constituent is known."""
    probabilities: np.ndarray
    """One column for each of the model's sememes. Zeros where no constituent is known."""
    known: np.ndarray
    """Whether any constituent has a vector or a sememe."""


@dataclass(frozen=True, eq=False, repr=False)
class CompositionModel:
    method: str
    objective: str
    sememes: tuple[str, ...]
    rules: tuple[str, ...]
    """The combination rules met in training, commonest first."""
    weights: dict[str, np.ndarray]
    precedents: Precedents | None
    vocabulary: Vocabulary
    space: Space | None
    """Present for the objective `both`. Otherwise an expression's vector is the network's own."""
    threshold: float
    """The probability above which a sememe counts as predicted, tuned for F1 on the dev set."""
    trained_on: frozenset[str]
    """The identities of the training expressions."""
    dev_scores: tuple[float, ...]
    """One an epoch: MAP, or the mean cosine for the objective `similarity`."""

    @property
    def word_dimensions(self) -> int:
        return self.vocabulary.vectors.dimensions

    @property
    def dimensions(self) -> int:
        """The length of a composed vector."""
        return self.space.dimensions if self.space else self.word_dimensions

    @cached_property
    def sememe_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.sememes)}

    def compose(self, expressions: Sequence[Expression], rules: Sequence[str | None] | None = None) -> Composed:
        """Vectors and sememe probabilities. A rule that is absent or new counts as the commonest."""
        constituents = self._constituents(expressions)
        size = len(constituents)
        if rules is not None and len(rules) != size:
            raise InputError(f"There are {len(rules)} rules for {size} expressions.")
        vectors = np.zeros((size, self.dimensions), np.float32)
        probabilities = np.zeros((size, len(self.sememes)), np.float32)
        known = np.zeros(size, bool)
        for span in _spans(size):
            part = self._compose(constituents[span], None if rules is None else rules[span])
            vectors[span], probabilities[span], known[span] = part.vectors, part.probabilities, part.known
        return Composed(vectors, probabilities, known)

    def embed(self, expressions: Sequence[Expression], progress: Progress = silent) -> np.ndarray:
        """The vectors of `compose`, without holding every probability in memory."""
        constituents = self._constituents(expressions)
        vectors = np.zeros((len(constituents), self.dimensions), np.float32)
        for span in _spans(len(constituents)):
            vectors[span] = self._compose(constituents[span], None).vectors
            progress("Composing", span.stop, len(constituents))
        return vectors

    def predict(self, expressions: Sequence[Expression], k: int = 10, progress: Progress = silent) -> list[Prediction]:
        """Each expression's k likeliest sememes and its estimated degree, from its constituents alone."""
        self.check_predicts_sememes()
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}.")
        constituents = self._constituents(expressions)
        predictions = []
        for span in _spans(len(constituents)):
            part = self._compose(constituents[span], None)
            offered = ((name for word in words for name in word.sememes) for words in constituents[span])
            union = sememe_matrix(offered, self.sememe_numbers).toarray() > 0
            rows = zip(part.probabilities, part.known, expected_degrees(part.probabilities, union), strict=True)
            for expression, words, (scores, known, degree) in zip(
                expressions[span], constituents[span], rows, strict=True
            ):
                predictions.append(
                    Prediction(
                        query=expression if isinstance(expression, str) else " ".join(word.word for word in words),
                        sememes=likeliest(self.sememes, scores, k) if known else [],
                        degree=None if np.isnan(degree) else float(degree),
                        unknown=[word.word for word in words if word.word and not word.known],
                    )
                )
            progress("Predicting", span.stop, len(constituents))
        return predictions

    def check_predicts_sememes(self) -> None:
        if self.objective == "similarity":
            raise ModelError("This model learnt similarity alone. Train it with the objective 'sememes' or 'both'.")

    def _constituents(self, expressions: Sequence[Expression]) -> list[Sequence[Constituent]]:
        if isinstance(expressions, str):
            raise InputError("Pass a list of expressions, not one string.")
        found = iter(self.vocabulary.constituents(text.split() for text in expressions if isinstance(text, str)))
        constituents = [next(found) if isinstance(expression, str) else expression for expression in expressions]
        if longest := next((len(words) for words in constituents if len(words) > MAX_WORDS), 0):
            raise InputError(f"An expression may have {MAX_WORDS} words at most, and one has {longest}.")
        return [words or [Constituent("")] for words in constituents]

    def _compose(self, expressions: Sequence[Sequence[Constituent]], rules: Sequence[str | None] | None) -> Composed:
        method = METHODS[self.method]
        numbers = [self.rules.index(rule) if rule in self.rules else 0 for rule in rules or [None] * len(expressions)]
        pairs = cut(expressions, numbers, self.sememe_numbers, self.word_dimensions)
        informed = pairs.vectors.any(1) | (np.diff(pairs.sememes.indptr) > 0)
        known = np.bincount(pairs.expression, informed[pairs.left] | informed[pairs.right]) > 0
        vectors, logits = Inputs(pairs, self.precedents).run(
            method.network, self.weights, self.objective != "similarity"
        )
        if logits is None or self.objective == "similarity":
            probabilities = np.zeros((len(vectors), len(self.sememes)), np.float32)
        else:
            # Weighting the positives by k multiplies the learnt odds by k.
            probabilities = expit(logits - np.float32(np.log(method.positive_weight)))
            vectors = self.space.place(vectors, logits) if self.space else vectors
        return Composed(unit(vectors) * known[:, None], probabilities * known[:, None], known)


def _spans(size: int) -> Iterator[slice]:
    return (slice(start, min(start + _CHUNK, size)) for start in range(0, size, _CHUNK))
