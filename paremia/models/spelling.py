"""Vectors from letters alone: character n-grams, hashed to a few signed coordinates each."""

from collections.abc import Sequence
from itertools import chain
from zlib import crc32

import numpy as np

from paremia.models.arrays import unit
from paremia.models.terms import fold

_COORDINATES = 4


def ngrams(word: str) -> list[int]:
    """Hashes of a word's 3- to 5-grams and of the whole word, blind to accents."""
    marked = f"<{fold(word)}>"
    pieces = [marked[start : start + size] for size in (3, 4, 5) for start in range(len(marked) - size + 1)]
    return [crc32(piece.encode()) for piece in (*pieces, marked)]


def letter_vectors(words: Sequence[str], dimensions: int, models: int) -> np.ndarray:
    """Unit vectors, words by models by dimensions. Each model has its own hash, so that collisions do not add up."""
    hashes = [ngrams(word) for word in words]
    rows = np.repeat(np.arange(len(words)), [len(found) for found in hashes])[:, None]
    draws = np.arange(models * _COORDINATES)
    mixed = (np.fromiter(chain.from_iterable(hashes), np.uint64)[:, None] << np.uint64(8)) + draws.astype(np.uint64)
    for multiplier in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):  # CRCs of similar strings are linearly related
        mixed = mixed * np.uint64(multiplier)
        mixed ^= mixed >> np.uint64(31)
    coordinates = ((mixed >> np.uint64(1)) % np.uint64(dimensions)).astype(np.int64)
    places = (rows * models + draws // _COORDINATES) * dimensions + coordinates
    sums = np.zeros((len(words), models, dimensions), np.float32)
    np.add.at(sums.reshape(-1), places.ravel(), (mixed & np.uint64(1)).astype(np.float32).ravel() * 2 - 1)
    return unit(sums)
