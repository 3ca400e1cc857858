"""Many texts as one array of numbered pieces.

Python splits each distinct run of characters between spaces once, and NumPy handles every occurrence.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from paremia.models.terms import words

END = 0
"""The piece that follows each text."""


class _Numbering(dict[str, int]):
    """Numbers each key when it is first looked up, and tells `added`."""

    def __init__(self, added: Callable[[str], None]) -> None:
        self._added = added

    def __missing__(self, key: str) -> int:
        number = self[key] = len(self)
        self._added(key)
        return number


class Splitter:
    """`written` spells each piece, and grows as texts are read. Looking a piece up in `numbers` adds it too."""

    def __init__(self, split: Callable[[str], Iterable[str]]) -> None:
        self.written: list[str] = []
        self.numbers = numbers = _Numbering(self.written.append)
        self._pieces, self._starts = pieces, starts = [numbers["\0"]], [0, 1]

        def added(chunk: str) -> None:
            pieces.extend(map(numbers.__getitem__, split(chunk)))
            starts.append(len(pieces))

        self._chunks = _Numbering(added)
        self._chunks["\0"] = END

    def read(self, texts: Sequence[str]) -> np.ndarray:
        spaced = " \0 ".join([*(text.replace("\0", " ") for text in texts), ""]).split()
        chunks = np.fromiter(map(self._chunks.__getitem__, spaced), np.int32, len(spaced))
        starts = np.array(self._starts, np.int32)
        firsts = starts[chunks]
        sizes = starts[chunks + 1] - firsts
        places = np.repeat(firsts - np.cumsum(sizes) + sizes, sizes) + np.arange(sizes.sum())
        return np.array(self._pieces, np.int32)[places]


def text_numbers(pieces: np.ndarray) -> np.ndarray:
    ends = pieces == END
    return np.cumsum(ends, dtype=np.int32) - ends


def bags_of_words(texts: Sequence[str], language: str) -> tuple[list[str], np.ndarray, np.ndarray]:
    """The distinct words and, for each word of each text, the text's number and the word's."""
    if len(texts) == 1:  # for one phrase, setting up the arrays takes longer than splitting it
        numbers: dict[str, int] = {}
        places = np.array([numbers.setdefault(word, len(numbers)) for word in words(texts[0], language)], np.int32)
        return list(numbers), np.zeros(len(places), np.int32), places
    splitter = Splitter(lambda chunk: words(chunk, language))
    pieces = splitter.read(texts)
    is_word = pieces != END
    return splitter.written[1:], text_numbers(pieces)[is_word], pieces[is_word] - 1
