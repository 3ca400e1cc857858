"""Expressions as arrays. Every network composes two sides, so n words make n - 1 pairs: one for each cut."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from paremia.errors import InputError
from paremia.models.sememes.expressions import Constituent, identity
from paremia.models.sememes.ops import unit


@dataclass(frozen=True)
class Pairs:
    """`left` and `right` are rows of a table of distinct sides: `texts`, `vectors` and `sememes`."""

    texts: list[str]
    vectors: np.ndarray
    sememes: sparse.csr_array
    left: np.ndarray
    right: np.ndarray
    rule: np.ndarray
    expression: np.ndarray
    """The number of the expression that each pair is a cut of, in rising order."""

    def __len__(self) -> int:
        return len(self.left)

    def batch(self, rows: np.ndarray) -> dict[str, np.ndarray]:
        left, right = self.left[rows], self.right[rows]
        return {
            "left": self.vectors[left],
            "right": self.vectors[right],
            "left_sememes": self.sememes[left].toarray(),
            "right_sememes": self.sememes[right].toarray(),
            "rule": self.rule[rows],
        }

    def mean_over_cuts(self, values: np.ndarray) -> np.ndarray:
        """One row an expression, from one row a pair."""
        cuts = np.bincount(self.expression)
        if len(cuts) == len(self):
            return values
        shares = (1 / cuts[self.expression]).astype(np.float32)
        return sparse.csr_array((shares, (self.expression, np.arange(len(self))))) @ values


def sememe_matrix(sets: Iterable[Iterable[str]], numbers: Mapping[str, int]) -> sparse.csr_array:
    """One row of ones a set. Sememes without a number are left out."""
    columns: list[int] = []
    starts = [0]
    for names in sets:
        columns += sorted({numbers[name] for name in names if name in numbers})
        starts.append(len(columns))
    content = (np.ones(len(columns), np.float32), np.array(columns, np.int32), np.array(starts, np.int32))
    return sparse.csr_array(content, shape=(len(starts) - 1, len(numbers)))


def cut(
    expressions: Sequence[Sequence[Constituent]], rules: Sequence[int], numbers: Mapping[str, int], dimensions: int
) -> Pairs:
    """Cut each expression at every gap between words. A single word stands on both sides.

    A side of several words has their mean direction and the union of their sememes.
    """
    sides: dict[tuple[Constituent, ...], int] = {}
    cuts = []
    for number, constituents in enumerate(expressions):
        words = tuple(constituents)
        if not words:
            raise InputError(f"Expression {number + 1} has no words.")
        for halves in [(words[:gap], words[gap:]) for gap in range(1, len(words))] or [(words, words)]:
            cuts.append((*(sides.setdefault(half, len(sides)) for half in halves), rules[number], number))
    vectors = np.zeros((len(sides), dimensions), np.float32)
    for side, row in sides.items():
        for word in side:
            if word.vector is not None:
                vectors[row] += _direction(word.word, word.vector, dimensions)
    left, right, rule, expression = np.array(cuts, np.int64).reshape(-1, 4).T
    return Pairs(
        texts=[identity([word.word for word in side]) for side in sides],
        vectors=unit(vectors),
        sememes=sememe_matrix(((name for word in side for name in word.sememes) for side in sides), numbers),
        left=left,
        right=right,
        rule=rule,
        expression=expression,
    )


def _direction(word: str, vector: np.ndarray, dimensions: int) -> np.ndarray:
    values = np.asarray(vector, np.float32)
    if values.shape != (dimensions,):
        raise InputError(f"The vector of '{word}' has {values.size} values, and the model takes {dimensions}.")
    length = float(values @ values) ** 0.5
    if not np.isfinite(length):
        raise InputError(f"The vector of '{word}' holds NaN or infinity.")
    return values / length if length else values
