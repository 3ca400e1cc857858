"""Which statements use which expressions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from paremia.engine.manifest import STATEMENTS, decode_statement, numbered
from paremia.engine.snapshot import Snapshot
from paremia.indexes.store import Transaction
from paremia.ingest.embedding import Embedder
from paremia.models.sememes.multilingual import StarterModel
from paremia.models.tokens import Tokeniser, Tokens
from paremia.statements import split_annotation_name

BATCH = 10_000
_SIEVE_BITS = 22


class Passage(NamedTuple):
    """Some statements' distinct texts in one language. The statement `numbers[i]` has the text `texts[i]`."""

    tokeniser: Tokeniser
    tokens: Tokens
    texts: np.ndarray
    numbers: np.ndarray


def live_numbers(snapshot: Snapshot, first: int = 0) -> np.ndarray:
    """Those of the live statements from `first` on, in rising order."""
    found = [shelf.segment.numbers[shelf.alive & (shelf.segment.numbers >= first)] for shelf in snapshot.shelves]
    return np.sort(np.concatenate([np.empty(0, np.int64), *found]))


class Reader:
    """Reads the texts that the collection embeds, in the languages that have a composition model."""

    def __init__(self, embedder: Embedder) -> None:
        self._embedder, self.model = embedder, StarterModel(embedder.classic)
        self.tokenisers = {language: Tokeniser(model) for language, model in self.model.models.items()}

    def passages(self, transaction: Transaction, numbers: np.ndarray) -> list[Passage]:
        by_name: dict[str, dict[int, str]] = defaultdict(dict)
        for number in numbers.tolist():
            statement = decode_statement(transaction.get(numbered(STATEMENTS, number)))
            for name, text in self._embedder.texts(statement).items():
                by_name[name][number] = text
        passages = []
        for language, tokeniser in self.tokenisers.items():
            if found := [held for name, held in by_name.items() if split_annotation_name(name)[1] == language]:
                places: dict[str, int] = {}
                texts = np.array([places.setdefault(text, len(places)) for held in found for text in held.values()])
                owners = np.fromiter(chain.from_iterable(found), np.int64)
                passages.append(Passage(tokeniser, tokeniser.read(list(places)), texts, owners))
        return passages


class Matcher:
    """Finds runs of terms by their keys, which are in rising order."""

    def __init__(self, keys: np.ndarray, lengths: np.ndarray) -> None:
        self._keys, self._lengths = keys, set(np.unique(lengths).tolist())
        # Most runs are no expression, and a table of bits turns them away for a tenth of a binary search.
        self._sieve = np.zeros(1 << _SIEVE_BITS, bool)
        self._sieve[self._slots(keys)] = True

    @staticmethod
    def _slots(keys: np.ndarray) -> np.ndarray:
        return keys & ((1 << _SIEVE_BITS) - 1)

    def uses(self, passages: Iterable[Passage]) -> np.ndarray:
        """One integer a use: the expression's row, above 32 bits of the statement's number."""
        return np.concatenate([np.empty(0, np.int64), *(found for x in passages for found in self._uses(x))])

    def _uses(self, passage: Passage) -> Iterator[np.ndarray]:
        by_text = passage.numbers[np.argsort(passage.texts)]
        sizes = np.bincount(passage.texts)
        ends = np.cumsum(sizes)
        for length, runs in passage.tokeniser.runs(passage.tokens, max(self._lengths, default=0)):
            if length in self._lengths:
                at = np.flatnonzero(self._sieve[self._slots(runs)])
                rows = self._keys.searchsorted(runs[at])
                same = self._keys.take(rows, mode="clip") == runs[at]
                rows, texts = rows[same], passage.tokens.texts[at[same]]
                counts = sizes[texts]
                places = np.repeat(ends[texts] - np.cumsum(counts), counts) + np.arange(counts.sum())
                yield np.repeat(rows << 32, counts) | by_text[places]


def by_row(uses: np.ndarray) -> Iterator[tuple[int, bytes]]:
    """Each used row, and the numbers of its statements as they are stored: 32 bits each, in rising order."""
    uses.sort()
    uses = uses[np.diff(uses, prepend=-1) > 0]
    starts = np.flatnonzero(np.diff(uses >> 32, prepend=-1))
    numbers, bounds = uses.astype("<u4").tobytes(), (4 * np.append(starts, len(uses))).tolist()
    for row, start, end in zip((uses[starts] >> 32).tolist(), bounds, bounds[1:], strict=False):
        yield row, numbers[start:end]
