"""Filters on a statement's fields, and search for wording."""

import operator
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import regex

from paremia.errors import InputError
from paremia.indexes.segment import Segment
from paremia.models.terms import fold, normalise
from paremia.statements import Statement

_FILTER = re.compile(r"([^=!<>]+)(!=|<=|>=|==?(?![<>]\s*\d)|<(?!>)|>)(.*)", re.DOTALL)
_NUMBER = re.compile(r"[-+]?\d+(?:\s\d{3})*(?:[.,]\d+)?(?:[eE][-+]?\d+)?")
_DATE = re.compile(r"\d{4}-\d\d")
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_BETWEEN_WORDS = regex.compile(r"[^\p{L}\p{N}\p{M}\n]+")
_ASCII_BETWEEN_WORDS = bytes(code if chr(code).isalnum() or code == 10 else 32 for code in range(256))


class Filter(NamedTuple):
    field: str
    comparison: str
    value: str

    def holds(self, stored: str) -> bool:
        """Equality ignores case. Order is numeric when the filter's value is a number, and then only numbers pass."""
        if self.comparison not in _ORDERS:
            return (normalise(stored) == self.value) == (self.comparison != "!=")
        if _NUMBER.fullmatch(self.value):
            number = stored[:4] if _DATE.match(stored) else stored
            return bool(_NUMBER.fullmatch(number)) and _ORDERS[self.comparison](_number(number), _number(self.value))
        return bool(stored) and _ORDERS[self.comparison](normalise(stored), self.value)


def _number(text: str) -> float:
    return float("".join(text.split()).replace(",", "."))


def parse_filter(text: str) -> Filter:
    found = _FILTER.fullmatch(text)
    if not found:
        raise InputError(f"Cannot read the filter {text!r}. Write it like source=Calila, source!=Calila or year<1400.")
    return Filter(found[1].strip(), found[2], normalise(found[3]).strip())


def field_named(name: str, fields: list[str]) -> str:
    """The collection's spelling of a field's name."""
    for field in [name] if name in fields else fields:
        if fold(field) == fold(name):
            return field
    raise InputError(f"No statement has a field {name!r}. The fields are {', '.join(fields)}.")


def passing(segment: Segment, filter: Filter) -> np.ndarray:
    """Whether each row passes. A row that lacks the field has the empty value."""
    passes = np.full(segment.rows, filter.holds(""))
    for name in segment.column_names:
        if fold(name) == fold(filter.field):
            column = segment.column(name)
            passes[column.rows] = np.array([filter.holds(value) for value in column.values], bool)[column.codes]
    return passes


def plain_wording(text: str) -> bytes:
    """Text without case, accents or punctuation."""
    text = fold(text)
    if text.isascii():
        return b" ".join(filter(None, text.encode().translate(_ASCII_BETWEEN_WORDS).split(b" ")))
    return _BETWEEN_WORDS.sub(" ", text).strip(" ").encode()


def sought_wording(text: str) -> bytes:
    if wording := plain_wording(text.replace("\n", " ")):
        return wording
    raise InputError(f"There is no letter or digit to look for in {text!r}.")


def wording_of(statement: Statement) -> bytes:
    """One line for the text and one for each annotation, so that no match spans two of them."""
    texts = (statement.text, *statement.annotations.values())
    return plain_wording("".join([text.replace("\n", " ") + "\n" for text in texts]))
