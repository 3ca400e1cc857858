"""Views: a segment's rows as one kind of query sees them, so that a score is one inner product.

A query's vectors each have a slot. A row's vector in the view holds, in each slot, the weighted sum of the row's unit
vectors that this slot is compared with. So a phrase, which meets three annotations, needs the room of one, and absent
annotations and the choice of languages are settled before any index sees the row.
"""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import xxhash


class Table(NamedTuple):
    """A score as the kernels take it. `kernels` describes the arrays."""

    terms: np.ndarray
    bounds: np.ndarray
    weights: np.ndarray

    @property
    def line_patterns(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    def keeping(self, lines: np.ndarray) -> "Table":
        bounds = np.concatenate([[0], np.cumsum(lines)])[self.bounds]
        return Table(self.terms[lines], bounds, self.weights[lines])


@dataclass(frozen=True)
class View:
    """`table` is the score for a query laid out as the view is. Views of one `shape` differ only in their `shares`."""

    table: Table
    line_slots: np.ndarray
    slots: np.ndarray
    shares: np.ndarray
    shape: str

    @classmethod
    def of(cls, table: Table) -> "View":
        table = table.keeping(table.weights > 0)
        lines = defaultdict(list)
        for line, (_, query_offset, size) in enumerate(table.terms.tolist()):
            lines[query_offset, size].append(line)
        patterns, described = table.line_patterns, []
        for (query_offset, size), own in lines.items():
            weight = np.bincount(patterns[own], table.weights[own]).max()
            fold = sorted(
                (int(patterns[at]), int(table.terms[at, 0]), f"{table.weights[at] / weight:.3f}") for at in own
            )
            described.append((fold, size, query_offset, weight, own))
        terms, line_slots, slots, start = table.terms.copy(), np.zeros(len(patterns), np.int64), [], 0
        described.sort()
        for slot, (_, size, query_offset, _, own) in enumerate(described):
            terms[own, 1], line_slots[own] = start, slot
            slots.append((query_offset, start, size))
            start += size
        weights = np.array([slot[3] for slot in described])
        shape = repr([slot[:2] for slot in described])
        scaled = Table(terms, table.bounds, table.weights / weights.sum())
        return cls(scaled, line_slots, np.array(slots, np.int64), weights / weights.sum(), shape)

    @property
    def key(self) -> str:
        return xxhash.xxh3_64_hexdigest(f"{self.shape}{self.shares.round(3).tolist()}".encode())

    @property
    def dimensions(self) -> int:
        return int(self.slots[:, 2].sum())

    @property
    def pieces(self) -> int:
        """How many times the same models follow one another: three for a statement with three annotations."""
        sizes, shares = self.slots[:, 2], self.shares.round(3)
        return max(
            pieces
            for pieces in range(1, len(sizes) + 1)
            if len(sizes) % pieces == 0
            and not any(np.ptp(x.reshape(pieces, -1), axis=0).any() for x in (sizes, shares))
        )

    @property
    def row_table(self) -> Table:
        """What makes a row's vector. Rows and queries each carry the root of a slot's share."""
        return self.table._replace(weights=self.table.weights / np.sqrt(self.shares)[self.line_slots])

    def strain(self, other: "View") -> float:
        """By what factor an index of this view errs more on the other's queries than on its own."""
        return float(np.sqrt((other.shares**2 / self.shares).sum())) if other.shape == self.shape else np.inf
