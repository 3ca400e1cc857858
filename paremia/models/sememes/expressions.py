"""Expressions, their constituents, and the spelling under which two of them count as the same."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from paremia.errors import InputError

Lexicon = Mapping[str, Sequence[str]]
"""The sememes of each word, over all its senses."""

MAX_WORDS = 64

_IDEOGRAPHS = "\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"
_PIECE = re.compile(rf"[{_IDEOGRAPHS}]|[^\s{_IDEOGRAPHS}]+")


@dataclass(frozen=True, eq=False)
class Constituent:
    """A word of an expression. It may lack a vector, sememes, or both."""

    word: str
    vector: np.ndarray | None = None
    sememes: Sequence[str] = ()

    @property
    def known(self) -> bool:
        return self.vector is not None or len(self.sememes) > 0


@dataclass(frozen=True)
class Example:
    """An expression with its own sememes, to learn from or to measure on."""

    text: str
    words: tuple[str, ...]
    sememes: tuple[str, ...]
    rule: str | None = None

    def check(self, needs_sememes: bool = True) -> None:
        # As its own only constituent, an expression would read its answer from the lexicon.
        if not 2 <= len(self.words) <= MAX_WORDS:
            raise InputError(
                f"The example '{self.text}' needs 2 to {MAX_WORDS} words, in `w1`, `w2`… or between spaces."
            )
        if needs_sememes and not self.sememes:
            raise InputError(f"The example '{self.text}' has no sememes.")


def normalise(text: str) -> str:
    """One spelling for composed and decomposed accents, and for straight and curly apostrophes."""
    return unicodedata.normalize("NFC", text).replace("\u2019", "'")


def pieces(text: str) -> tuple[str, ...]:
    """The smallest written units that carry a meaning: each ideograph, and each word of any other script."""
    return tuple(_PIECE.findall(normalise(text).casefold()))


def identity(words: Sequence[str]) -> str:
    """The same string for every way to cut one expression into words."""
    return " ".join(pieces(" ".join(words)))
