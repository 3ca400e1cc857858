"""Many texts of one language as arrays, in which runs of terms are counted and matched."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import islice

import numpy as np
import regex
from xxhash import xxh3_64_intdigest

from paremia.models.chunks import END, Splitter, text_numbers
from paremia.models.function_words import PARTICLES, are_function_words
from paremia.models.terms import tidy, words
from paremia.models.word_model import WordModel

PAUSE = END + 1
"""The piece that stands for any punctuation. Every later piece is a word."""

_WORD = r"[\p{L}\p{M}\d]+(?:'\p{L}+)*(?:-(?=\p{L}))?"
_PIECE = regex.compile(rf"({_WORD})|[^\p{{L}}\p{{M}}\d]+")
_FRENCH_PIECE = regex.compile(rf"(?i)((?:[ldjmtsnc]|\p{{L}}*qu)'(?=\p{{L}})|{_WORD})|[^\p{{L}}\p{{M}}\d]+")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Tokens:
    """One entry a token: its piece, which is a word as written, and the number of its text."""

    pieces: np.ndarray
    texts: np.ndarray


def _split(pattern: regex.Pattern, chunk: str) -> list[str]:
    return [chunk] if chunk.isascii() and chunk.isalpha() else pattern.findall(tidy(chunk))


class Tokeniser:
    """Its arrays have one entry a piece, and grow as texts are read.

    `terms` holds a hash that all forms of a word share, and `lowered` the same piece in lower case.
    """

    def __init__(self, model: WordModel) -> None:
        self.model, self.language = model, model.about.language
        self.terms = np.array([1, 2], np.uint64)
        self.lowered = np.array([END, PAUSE], np.int32)
        self.function, self.particle = np.ones(2, bool), np.zeros(2, bool)
        self._splitter = Splitter(partial(_split, _FRENCH_PIECE if self.language == "fr" else _PIECE))
        self.written = self._splitter.written
        self._splitter.numbers[""] = PAUSE
        self.written.append("")

    def read(self, texts: Sequence[str]) -> Tokens:
        """Each text is followed by `END`. Punctuation inside it leaves one `PAUSE`, and none at its edges."""
        pieces = self._splitter.read(texts)
        self._describe_new_pieces()
        pieces = pieces[(pieces != PAUSE) | (np.roll(pieces, 1) > PAUSE)]
        pieces = pieces[(pieces != PAUSE) | (np.roll(pieces, -1) > PAUSE)]
        return Tokens(pieces, text_numbers(pieces))

    def spell(self, pieces: Sequence[int]) -> str:
        return " ".join([self.written[piece] for piece in pieces]).replace("' ", "'").replace("- ", "-")

    def runs(self, tokens: Tokens, longest: int) -> Iterator[tuple[int, np.ndarray]]:
        """For each length from 1, a key for the run of that many terms that begins at each token."""
        terms = keys = self.terms[tokens.pieces]
        for length in range(1, longest + 1):
            yield length, keys.view(np.int64)
            keys = keys[:-1] * _MULTIPLIER + terms[length:]

    def keys(self, texts: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The key and the length of each text as one run."""
        tokens = self.read(texts)
        ends = np.flatnonzero(tokens.pieces == END)
        lengths = np.diff(ends, prepend=-1) - 1
        keys = np.zeros(len(texts), np.int64)
        for length, found in self.runs(tokens, int(lengths.max(initial=0))):
            keys[lengths == length] = found[ends[lengths == length] - length]
        return keys, lengths

    def _describe_new_pieces(self) -> None:
        known = len(self.terms)
        # The list grows while it is read, by the lower-case forms that are new too.
        lowered = [self._splitter.numbers[piece.lower()] for piece in islice(self.written, known, None)]
        split = [words(piece, self.language) for piece in self.written[known:]]
        distinct = list({word for parts in split for word in parts})
        rows, terms = self.model.forms.rows(distinct), self.model.terms
        term_of = {word: terms[row] if row >= 0 else word for word, row in zip(distinct, rows.tolist(), strict=True)}
        function = {distinct[place] for place in np.flatnonzero(are_function_words(distinct, rows, self.model))}
        particles = PARTICLES.get(self.language, ())
        spelt = (" ".join([self.language, *map(term_of.__getitem__, parts)]).encode() for parts in split)
        self.terms = np.append(self.terms, np.fromiter(map(xxh3_64_intdigest, spelt), np.uint64))
        self.lowered = np.append(self.lowered, np.array(lowered, np.int32))
        self.function = np.append(self.function, np.fromiter(map(function.issuperset, split), bool))
        self.particle = np.append(self.particle, np.array([self.written[at] in particles for at in lowered], bool))
