"""Which term a written form belongs to, in a table that is used straight from the disk."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from xxhash import xxh3_64_intdigest

from paremia.models.terms import fold, modernised, skeleton

ROW_BITS = 20
_ROW_MASK = np.uint64((1 << ROW_BITS) - 1)
_LOOSE, _SKELETON = "~", "#"


def _keys(texts: Sequence[str]) -> np.ndarray:
    return np.fromiter((xxh3_64_intdigest(text.encode()) for text in texts), np.uint64, len(texts)) & ~_ROW_MASK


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
        missing = [place for place in np.flatnonzero(rows < 0).tolist() if 2 < len(words[place]) < 30]
        guesses = [(place, guess) for place in missing for guess in self._guesses(words[place])]
        if guesses:
            found = self.exact([guess for _, guess in guesses]).tolist()
            for (place, _), row in zip(reversed(guesses), reversed(found), strict=True):
                if row >= 0:
                    rows[place] = row
        return rows

    def _guesses(self, word: str) -> Iterator[str]:
        if word.isdigit():
            return
        folded = fold(word)
        spellings = [folded, *modernised(folded, self.language)]
        for spelling in spellings:
            yield from (spelling, _LOOSE + spelling)
        for spelling in spellings:
            bare = skeleton(spelling, self.language)
            yield from (bare, _LOOSE + bare, _SKELETON + bare)
