"""Turns a query's layout and options into one search for each segment, and keeps the plan for the next query."""

from collections.abc import Sequence

import numpy as np

from paremia.engine.options import Options
from paremia.engine.scoring import Formula, Term, as_table
from paremia.engine.snapshot import Shelf, Snapshot
from paremia.indexes import tiers
from paremia.indexes.search import Search
from paremia.indexes.segment import Layout
from paremia.indexes.views import Table

_KEPT_PLANS = 64


def terms_on(shelf: Shelf, formula: Formula, layout: Layout) -> list[tuple[Term, ...]]:
    """The score's terms for each of a segment's patterns."""
    return [formula.terms(layout, stored) for stored in shelf.segment.layouts]


class ShelfPlan:
    def __init__(self, snapshot: Snapshot, shelf: Shelf, formula: Formula, layout: Layout, options: Options) -> None:
        self.shelf, self.terms = shelf, terms_on(shelf, formula, layout)
        self.numbers, self.patterns = shelf.segment.numbers.data, shelf.segment.patterns.data

        def usual() -> Table:
            return as_table(terms_on(shelf, snapshot.usual_formula(options.scoring), layout))

        kind = None if options.exact else snapshot.settings.index
        self.search = Search(shelf.indexes, as_table(self.terms), shelf.eligible(options.selection), kind, usual)


Found = tuple[ShelfPlan, np.ndarray, np.ndarray, np.ndarray]
"""One shelf's best rows for a query, their scores, and their cosines."""


class Plan:
    def __init__(self, snapshot: Snapshot, layout: Layout, options: Options) -> None:
        snapshot.check(options.selection)
        formula = snapshot.formula(options.scoring)
        shelves = (ShelfPlan(snapshot, shelf, formula, layout, options) for shelf in snapshot.shelves)
        self.shelves = [shelf for shelf in shelves if shelf.search.size]

    def run(self, queries: np.ndarray, k: int) -> Sequence[Sequence[Found]]:
        """For each query, its best k on each shelf."""
        cost = 0
        for shelf in self.shelves:
            cost += shelf.search.cost(k, len(queries))
        kernels = tiers.choose(cost)
        found = [[(shelf, *best) for best in shelf.search.run(kernels, queries, k)] for shelf in self.shelves]
        return list(zip(*found, strict=True)) or [()] * len(queries)


def plan(snapshot: Snapshot, layout: Layout, options: Options) -> Plan:
    if (found := snapshot.plans.get((layout, options))) is None:
        if len(snapshot.plans) >= _KEPT_PLANS:
            snapshot.plans = {}
        found = snapshot.plans[layout, options] = Plan(snapshot, layout, options)
    return found
