"""Which term a written form belongs to, in a table that is used straight from the disk."""

from collections.abc import Mapping, Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from paremia.models.terms import fold, modernised, skeleton

ROW_BITS = 20
_ROW_MASK = np.uint64((1 << ROW_BITS) - 1)
_LOOSE, _SKELETON = "~", "#"


def _keys(texts: Sequence[str]) -> np.ndarray:
    return np.fromiter(map(xxh3_64_intdigest, map(str.encode, texts)), np.uint64, len(texts)) & ~_ROW_MASK


class Forms:
    """A sorted array of 64-bit entries: 44 bits of a spelling's hash, then its term's row."""

    def __init__(self, table: np.ndarray, language: str) -> None:
        self.table, self.language = table, language

    @classmethod
    def of(cls, row_of: Mapping[str, int], language: str) -> "Forms":
        """`row_of` lists the commonest forms first: they win a spelling that several forms share."""
        rows = dict(row_of)
        for form, row in row_of.items():
            if (folded := fold(form)) not in row_of:
                rows.setdefault(_LOOSE + folded, row)
            if (bare := skeleton(form, language)) != folded:
                rows.setdefault(_SKELETON + bare, row)
        return cls(np.sort(_keys(list(rows)) | np.array(list(rows.values()), np.uint64)), language)

    def exact(self, words: Sequence[str]) -> np.ndarray:
        """Each word's row, or -1."""
        keys = _keys(words)
        found = self.table.take(self.table.searchsorted(keys), mode="clip") ^ keys
        return np.where(found <= _ROW_MASK, found.view(np.int64), -1)

    def rows(self, words: Sequence[str]) -> np.ndarray:
        """The same, but a word with missing accents or an old spelling takes the row of its modern form."""
        rows = self.exact(words)
        missing = [
            at for at in np.flatnonzero(rows < 0).tolist() if 2 < len(words[at]) < 30 and not words[at].isdigit()
        ]
        if missing:
            folded = [(place, fold(words[place])) for place in missing]
            guessed = [(place, guess) for place, word in folded for guess in (word, *modernised(word, self.language))]
            places, spellings = zip(*guessed, strict=True)
            self._fill(rows, places, spellings, ("", _LOOSE))
            self._fill(rows, places, skeleton("\n".join(spellings), self.language).split("\n"), ("", _LOOSE, _SKELETON))
        return rows

    def _fill(self, rows: np.ndarray, places: Sequence[int], spellings: Sequence[str], marks: Sequence[str]) -> None:
        """A place without a row takes that of its first spelling that is known under any mark."""
        found = self.exact([mark + spelling for spelling in spellings for mark in marks])
        for at in np.flatnonzero(found >= 0).tolist():
            if rows[place := places[at // len(marks)]] < 0:
                rows[place] = found[at]
