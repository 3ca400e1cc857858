"""What a query may ask for, checked once and made hashable so that its plan can be kept."""

import math
import operator
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple, TypedDict, Unpack

from paremia import limits
from paremia.engine.filters import Filter, parse_filter
from paremia.errors import InputError
from paremia.models.languages import language_code, modern
from paremia.statements import TYPES


class SearchOptions(TypedDict, total=False):
    """Keywords of `search`, `search_many`, `similar` and `match`. `compare` takes the first four."""

    types: str | Iterable[str] | None
    p: float | None
    weights: Mapping[str, float] | None
    languages: str | Iterable[str] | None
    where: str | Iterable[str] | None
    contains: str | None
    exact: bool


class Scoring(NamedTuple):
    """The options that change a pair's score."""

    types: tuple[str, ...] = TYPES
    p: float | None = None
    weights: tuple[tuple[str, float], ...] = ()
    languages: tuple[str, ...] = ()


class Selection(NamedTuple):
    """The options that change which statements may be hits."""

    where: tuple[Filter, ...] = ()
    contains: str = ""


class Options(NamedTuple):
    scoring: Scoring = Scoring()
    selection: Selection = Selection()
    exact: bool = False


_DEFAULT = Options()


def checked_options(**given: Unpack[SearchOptions]) -> Options:
    if not given:
        return _DEFAULT
    if unknown := given.keys() - SearchOptions.__optional_keys__:
        raise TypeError(
            f"Unknown option {unknown.pop()!r}. The options are {', '.join(SearchOptions.__annotations__)}."
        )
    where = given.get("where") or ()
    return _checked(
        _names(given.get("types")),
        given.get("p"),
        tuple((given.get("weights") or {}).items()),
        _names(given.get("languages")),
        (where,) if isinstance(where, str) else tuple(where),
        given.get("contains") or "",
        bool(given.get("exact")),
    )


def checked_k(k: int) -> int:
    if not 1 <= operator.index(k) <= limits.HITS:
        raise InputError(f"k must be between 1 and {limits.HITS:,}, not {k}.")
    return int(k)


def _names(given: str | Iterable[str] | None) -> tuple[str, ...]:
    return tuple(given.split(",") if isinstance(given, str) else given or ())


@lru_cache(256)
def _checked(
    types: tuple[str, ...],
    p: float | None,
    weights: tuple[tuple[str, float], ...],
    languages: tuple[str, ...],
    where: tuple[str, ...],
    contains: str,
    exact: bool,
) -> Options:
    named = {name.strip().lower() for name in types} - {""}
    if unknown := named - set(TYPES):
        raise InputError(f"Unknown annotation type {unknown.pop()!r}. The types are {', '.join(TYPES)}.")
    if p is not None and not 0 <= p <= 1:
        raise InputError(f"p must be between 0 and 1, not {p}.")
    for name, weight in weights:
        if not (math.isfinite(weight) and 0 <= weight <= 1e6):
            raise InputError(f"The weight of {name} must be between 0 and 1,000,000, not {weight}.")
    scoring = Scoring(
        tuple(type for type in TYPES if type in named) or TYPES,
        p,
        tuple(sorted((name.strip().lower(), float(weight)) for name, weight in weights)),
        tuple(modern(language_code(name)) for name in languages if name.strip()),
    )
    return Options(scoring, Selection(tuple(map(parse_filter, where)), contains.strip()), exact)
