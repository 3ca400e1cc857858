"""Looking up a word's vector and sememes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

import numpy as np

from paremia.models.sememes.expressions import Constituent, Lexicon, normalise, pieces
from paremia.models.sememes.ops import unit
from paremia.models.sememes.vectors import WordVectors

T = TypeVar("T")


class Vocabulary:
    def __init__(self, lexicon: Lexicon, vectors: WordVectors) -> None:
        self.lexicon: dict[str, Sequence[str]] = {normalise(word): names for word, names in lexicon.items()}
        self.vectors = vectors

    def constituent(self, word: str) -> Constituent:
        """The word as written, else in lower case. What a word of several ideographs lacks, it takes from them."""
        vector, sememes = _find(self.vectors, word), _find(self.lexicon, word)
        parts = pieces(word) if vector is None or not sememes else ()
        if vector is None and (found := [self.vectors[part] for part in parts if part in self.vectors]):
            vector = unit(np.array(found, np.float32)).mean(0)
        if not sememes:
            sememes = tuple(dict.fromkeys(name for part in parts for name in self.lexicon.get(part, ())))
        return Constituent(word, vector, sememes)

    def constituents(self, expressions: Iterable[Sequence[str]]) -> list[list[Constituent]]:
        """Each distinct word is looked up once."""
        seen: dict[str, Constituent] = {}
        return [
            [seen.get(word) or seen.setdefault(word, self.constituent(word)) for word in words] for words in expressions
        ]

    def entry(self, words: Sequence[str]) -> Sequence[str]:
        """The lexicon's sememes for an expression as a whole. Neither training nor prediction reads them."""
        written = " ".join(words)
        ideographic = len(pieces(written)) == sum(map(len, words))
        return _find(self.lexicon, written) or (ideographic and _find(self.lexicon, "".join(words))) or ()

    def reference(self, text: str) -> np.ndarray | None:
        """The vector of an expression as a whole, which word2vec files spell with underscores."""
        vector = _find(self.vectors, text)
        return _find(self.vectors, "_".join(text.split())) if vector is None else vector


def _find(table: Mapping[str, T], word: str) -> T | None:
    word = normalise(word)
    return table[word] if word in table else table.get(word.lower())
