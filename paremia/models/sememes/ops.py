"""The few array operations that NumPy and torch spell differently.

A forward pass uses these and the operators that the two share, so one text serves training and lookup.
"""

from collections.abc import Sequence
from typing import Any, Protocol

import numpy as np

Array = Any
"""A NumPy array or a torch tensor."""


class Ops(Protocol):
    def tanh(self, x: Array) -> Array: ...

    def exp(self, x: Array) -> Array: ...

    def relu(self, x: Array) -> Array: ...

    def softmax(self, x: Array) -> Array:
        """Along the last axis."""

    def join(self, parts: Sequence[Array]) -> Array:
        """End to end along the last axis."""

    def rows(self, table: Array, ids: Array) -> Array:
        """`table[ids]`."""

    def add_at(self, x: Array, columns: Array, values: Array) -> Array:
        """A copy of x with `values[i, j]` added to `x[i, columns[i, j]]`. A row names each column once."""

    def dropout(self, x: Array, rate: float) -> Array:
        """Noise while training; x itself otherwise."""


class NumpyOps:
    def tanh(self, x: Array) -> Array:
        return np.tanh(x)

    def exp(self, x: Array) -> Array:
        return np.exp(x)

    def relu(self, x: Array) -> Array:
        return np.maximum(x, 0)

    def softmax(self, x: Array) -> Array:
        powers = np.exp(x - x.max(-1, keepdims=True))
        return powers / powers.sum(-1, keepdims=True)

    def join(self, parts: Sequence[Array]) -> Array:
        return np.concatenate(parts, -1)

    def rows(self, table: Array, ids: Array) -> Array:
        return table[ids]

    def add_at(self, x: Array, columns: Array, values: Array) -> Array:
        total = x.copy()
        total[np.arange(len(x))[:, None], columns] += values
        return total

    def dropout(self, x: Array, rate: float) -> Array:
        return x


def unit(x: Array) -> Array:
    """Rows scaled to length 1. A zero row stays zero."""
    return x * (((x * x).sum(-1) + 1e-12) ** -0.5)[..., None]
