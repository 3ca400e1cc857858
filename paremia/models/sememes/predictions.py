"""What a composition model says of an expression."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np


@dataclass(frozen=True)
class ScoredSememe:
    name: str
    score: float


@dataclass(frozen=True)
class Prediction:
    query: str
    sememes: list[ScoredSememe]
    """Best first. Empty where no word is known."""
    degree: float | None
    """From 0 (an idiom) to 3 (literal). None where no word has sememes."""
    unknown: list[str]
    """The words that have neither a vector nor sememes."""
    predicted: list[str] = field(default_factory=list)
    """The words whose own sememes are predicted, because no lexicon lists them."""


def likeliest(names: Sequence[str], scores: np.ndarray, k: int) -> list[ScoredSememe]:
    order = np.argsort(-scores, kind="stable")[:k]
    return [ScoredSememe(names[i], score) for i, score in zip(order, scores[order].tolist(), strict=True)]
