"""Vectors on their principal axes, at one or two bits an axis, in the four-bit codes that FAISS scans fastest."""

from dataclasses import dataclass
from itertools import product
from typing import Self

import numpy as np

_BITS = 1_152
_BITS_OF_UNEVEN_ROWS = 1_536
_ROUTING_AXES = 576
# The levels that lose least on a normal distribution, and the edges between them (Max, 1960).
_LEVELS = {1: np.array([-0.7979, 0.7979], np.float32), 2: np.array([-1.510, -0.4528, 0.4528, 1.510], np.float32)}
_EDGES = {1: [0.0], 2: [-0.9816, 0.0, 0.9816]}


@dataclass(frozen=True)
class Quantiser:
    """All pieces of a vector share the `axes`, which are turned at random so that each varies as much as any other.

    `leading` takes a piece from there to the axes that vary most, and is empty if there are few anyway. `shift` is the
    mean row: taking it away changes all of a query's scores alike.
    """

    axes: np.ndarray
    leading: np.ndarray
    shift: np.ndarray
    bits: int
    spread: float

    @classmethod
    def learn(cls, sample: np.ndarray, pieces: int, random: np.random.Generator) -> Self:
        """A long row does best with many axes at one bit. But a sign tells no length, which absent pieces change."""
        mean, width = sample.mean(axis=0), sample.shape[1] // pieces
        absent = 1 - float(sample.reshape(-1, width).any(axis=1).mean())
        even = absent < 0.02
        bits = 1 if even and sample.shape[1] >= _BITS else 2
        budget = max(_BITS if even else _BITS_OF_UNEVEN_ROWS, sample.shape[1] // 3)
        kept = min(budget // bits // pieces, max(width // bits, min(width, 256))) // 8 * 8
        centred = (sample - mean).reshape(-1, width)
        turn = np.linalg.qr(random.standard_normal((kept, kept), dtype=np.float32))[0]
        axes = np.linalg.eigh(centred.T @ centred)[1][:, ::-1][:, :kept] @ turn
        spread = (float((centred[:2_000] @ axes).std()) or 1.0) * (1 + 2 * absent)
        leading = turn[: _ROUTING_AXES // pieces].T if kept * pieces > _ROUTING_AXES else np.empty((kept, 0))
        return cls(axes, leading, (mean.reshape(pieces, width) @ axes).ravel(), bits, spread)

    @property
    def codebook(self) -> np.ndarray:
        """What each of the 16 values of four bits stands for."""
        return np.array(list(product(_LEVELS[self.bits], repeat=4 // self.bits)))[:, ::-1] * np.float32(self.spread)

    def reduced(self, vectors: np.ndarray) -> np.ndarray:
        reduced = (vectors.reshape(-1, len(self.axes)) @ self.axes).reshape(len(vectors), -1)
        reduced -= self.shift
        return reduced

    def led(self, reduced: np.ndarray) -> np.ndarray:
        if not self.leading.size:
            return reduced
        return (reduced.reshape(-1, len(self.leading)) @ self.leading).reshape(len(reduced), -1)

    def codes(self, reduced: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """No level is zero, so an absent piece takes the two nearest at random, which is right on average."""
        if (absent := reduced == -self.shift).any():
            reduced = reduced.copy()
            reduced[absent] += random.uniform(-1, 1, absent.sum()) * np.abs(self.codebook).min()
        levels = np.zeros(reduced.shape, np.uint8)
        for edge in _EDGES[self.bits]:
            levels += reduced > edge * self.spread
        digits = np.stack([levels & (1 << bit) for bit in range(self.bits)], axis=2)
        return np.packbits(digits.reshape(len(reduced), -1), axis=1, bitorder="little")
