"""What training and lookup ask of a composition method."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from paremia.models.sememes.ops import Array, Ops

Arrays = Mapping[str, Array]


@dataclass(frozen=True)
class Output:
    vectors: Array
    """The expressions in the space of the word vectors."""
    logits: Array | None
    """One score a sememe, unless only the vectors were asked for."""
    penalty: Array = 0.0
    """A loss of the method's own."""


class Network(Protocol):
    def initial_weights(self, sememe_vectors: np.ndarray, rules: int, random: np.random.Generator) -> dict[str, Array]:
        """`sememe_vectors` holds a starting point for each sememe, in the space of the word vectors."""

    def forward(self, ops: Ops, weights: Arrays, batch: Arrays, with_logits: bool) -> Output: ...


def noise(random: np.random.Generator, *shape: int, gain: float = 1.0) -> np.ndarray:
    """A random matrix, or a stack of them, that multiplies its input's spread by `gain`."""
    return random.standard_normal(shape, np.float32) * np.float32(gain / shape[-2] ** 0.5)
