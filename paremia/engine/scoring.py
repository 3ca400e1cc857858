"""The score: which vectors of two statements are compared, and with what weights.

score(q, s) = Σ_shared w · cos(q[part], s[part]) / √(W_shared · W_all)
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from paremia.engine.manifest import Settings
from paremia.engine.options import Scoring
from paremia.errors import InputError
from paremia.indexes.segment import Layout
from paremia.indexes.views import Table
from paremia.ingest.embedding import PHRASE
from paremia.statements import TYPES

Places = dict[str, dict[str, dict[str, tuple[int, int]]]]


class Term(NamedTuple):
    """One part of a score, and where its two vectors lie."""

    model: str
    type: str
    language: str
    query_language: str
    weight: float
    offset: int
    query_offset: int
    size: int


@lru_cache(4096)
def places(layout: Layout) -> Places:
    """The offset and size of each vector of a row, by type, language and model."""
    found: Places = {}
    offset = 0
    for name, size in layout:
        model, type, language = name.split(".")
        found.setdefault(type, {}).setdefault(language, {})[model] = (offset, size)
        offset += size
    return found


def parts_used(layouts: Iterable[Layout]) -> frozenset[tuple[str, str]]:
    """Each model and type for which some of these rows have a vector."""
    return frozenset((model, type) for layout in layouts for model, type, _ in (name.split(".") for name, _ in layout))


def named_weights(settings: Settings, scoring: Scoring) -> dict[str, float]:
    """The weight of each model and each type. A query's p overrides the collection's weights for the classic models."""
    weights = {**settings.models.weights(settings.p), **dict.fromkeys(TYPES, 1.0)}
    for name, _ in scoring.weights:
        if name not in weights:
            raise InputError(f"Nothing is called {name!r}. A weight is for one of {', '.join(weights)}.")
    weights |= settings.weights
    if scoring.p is not None:
        classic = weights["wikiri"] + weights["word2vec"]
        weights |= {"wikiri": classic * scoring.p, "word2vec": classic * (1 - scoring.p)}
    return weights | dict(scoring.weights)


@dataclass(frozen=True, eq=False)
class Formula:
    """The score under one query's options, in one collection."""

    weights: dict[tuple[str, str], float]
    order: Sequence[str]
    searched_languages: Sequence[str]

    @classmethod
    def of(
        cls, settings: Settings, order: Sequence[str], used: frozenset[tuple[str, str]], scoring: Scoring
    ) -> "Formula":
        named = named_weights(settings, scoring)
        weights = {
            (model, type): named[model] * named[type]
            for type in scoring.types
            for model in settings.fingerprints
            if (model, type) in used
        }
        if not any(named[model] * named[type] for model in settings.fingerprints for type in scoring.types):
            raise InputError("These weights leave nothing to compare: every selected part weighs 0.")
        return cls(weights, order, scoring.languages)

    def terms(self, query: Layout, stored: Layout) -> tuple[Term, ...]:
        """The parts that the two share. None at all means that the stored statement is not a hit."""
        shared = []
        for (model, type), weight in self.weights.items():
            ours = places(query).get(type) or places(query).get(PHRASE, {})
            theirs = places(stored).get(type, {})
            allowed = [name for name in theirs if name in self.searched_languages or not self.searched_languages]
            if not (ours and allowed):
                continue
            common = [name for name in allowed if name in ours]
            language, query_language = min(common or allowed, key=self._rank), min(common or ours, key=self._rank)
            if model in ours[query_language] and model in theirs[language]:
                offset, size = theirs[language][model]
                query_offset = ours[query_language][model][0]
                shared.append(Term(model, type, language, query_language, weight, offset, query_offset, size))
        scale = math.sqrt(sum(term.weight for term in shared) * sum(self.weights.values()))
        return tuple(term._replace(weight=term.weight / scale) for term in shared) if scale else ()

    def _rank(self, language: str) -> tuple[int, str]:
        return self.order.index(language) if language in self.order else len(self.order), language


def as_table(terms: Sequence[Sequence[Term]]) -> Table:
    """Each pattern's terms in the form that the kernels take."""
    lines = [term for pattern in terms for term in pattern]
    table = np.array([(term.offset, term.query_offset, term.size) for term in lines], np.int64).reshape(-1, 3)
    bounds = np.cumsum([0, *map(len, terms)], dtype=np.int64)
    return Table(table, bounds, np.array([term.weight for term in lines], np.float64))
