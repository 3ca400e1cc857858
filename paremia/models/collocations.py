"""Collocations: runs of terms that recur, and far more often than their parts would meet by chance."""

import math
from typing import NamedTuple

import numpy as np

from paremia.models.tokens import PAUSE, Tokeniser, Tokens

LONGEST = 4
_LEAST_NPMI = 0.25
_ABSORBED_SHARE = 0.8


class Collocations(NamedTuple):
    texts: list[str]
    keys: np.ndarray
    lengths: np.ndarray
    scores: np.ndarray


def collocations(tokeniser: Tokeniser, tokens: Tokens, limit: int) -> Collocations:
    """The best `limit`, each in its commonest written form.

    NPMI is log(p(xy) / p(x)p(y)) / -log p(xy), and a run's is the lowest over the ways to cut it in two.
    """
    total = max(int((tokens.pieces > PAUSE).sum()), 1)
    least = max(2, int(math.log10(total)) - 3)
    keys = dict(tokeniser.runs(tokens, LONGEST))
    counts = _counts(keys, tokens.pieces > PAUSE, least)
    content, particle = ~tokeniser.function[tokens.pieces], tokeniser.particle[tokens.pieces]
    longer: list[tuple[int, np.ndarray]] = []
    found = []
    for length in range(LONGEST, 1, -1):
        at = np.flatnonzero(counts[length] >= least)
        at = at[content[at] & (content[at + length - 1] | particle[at + 1] & (length == 2))]
        together = counts[length][at] / total
        apart = np.max([counts[cut][at] * (counts[length - cut][at + cut] / total**2) for cut in range(1, length)], 0)
        npmi = np.log(together / apart) / -np.log(np.minimum(together, 0.5))
        at, npmi = at[npmi >= _LEAST_NPMI], npmi[npmi >= _LEAST_NPMI]
        # A run that is hardly ever met outside a longer collocation is only a piece of it.
        inside = np.zeros(len(content), np.int32)
        for size, starts in longer:
            for shift in range(size - length + 1):
                inside[starts + shift] = np.maximum(inside[starts + shift], counts[size][starts])
        longer.append((length, at))
        absorbed = keys[length][at[inside[at] >= _ABSORBED_SHARE * counts[length][at]]]
        free = ~np.isin(keys[length][at], absorbed)
        at, npmi = at[free], npmi[free]
        found.append((at, keys[length][at], np.full(len(at), length), npmi * np.log(counts[length][at])))
    starts, runs, lengths, scores = map(np.concatenate, zip(*found, strict=True))
    pieces = _usual_case(tokeniser, tokens.pieces)
    spellings = np.stack([pieces.take(starts + n, mode="clip") * (n < lengths) for n in range(LONGEST)], axis=1)
    chosen = _commonest(runs, spellings)
    chosen = chosen[np.argsort(-scores[chosen], kind="stable")[:limit]]
    sized = zip(spellings[chosen].tolist(), lengths[chosen].tolist(), strict=True)
    return Collocations([tokeniser.spell(row[:n]) for row, n in sized], runs[chosen], lengths[chosen], scores[chosen])


def _counts(keys: dict[int, np.ndarray], is_word: np.ndarray, least: int) -> dict[int, np.ndarray]:
    """For each length, how often the run at each token occurs. A run is counted only if its two halves recur."""
    counts, possible = {}, is_word
    for length, runs in keys.items():
        # With each place in the low bits of its key, a plain sort does what a far slower indirect one would.
        low = (1 << len(runs).bit_length()) - 1
        ordered = np.sort(runs[possible] & ~low | np.flatnonzero(possible))
        times = np.diff(np.flatnonzero(np.diff(ordered & ~low, prepend=1, append=1)))
        counts[length] = np.zeros(len(runs), np.int32)
        counts[length][ordered & low] = np.repeat(times, times)
        possible = (counts[length][:-1] >= least) & (counts[length][1:] >= least)
    return counts


def _usual_case(tokeniser: Tokeniser, pieces: np.ndarray) -> np.ndarray:
    """A word keeps a capital at the start of a clause only if it usually has one elsewhere."""
    first = np.roll(pieces, 1) <= PAUSE
    elsewhere = np.bincount(pieces[~first], minlength=len(tokeniser.lowered))
    usual = np.where(elsewhere > elsewhere[tokeniser.lowered], np.arange(len(elsewhere)), tokeniser.lowered)
    return np.where(first, usual[pieces], pieces)


def _commonest(runs: np.ndarray, spellings: np.ndarray) -> np.ndarray:
    """For each distinct run, one occurrence of its commonest spelling."""
    mixed = spellings.astype(np.uint64) @ np.random.default_rng(0).integers(1 << 63, size=LONGEST, dtype=np.uint64)
    _, first, times = np.unique(mixed, return_index=True, return_counts=True)
    ranked = first[np.lexsort((first, -times))]
    return ranked[np.unique(runs[ranked], return_index=True)[1]]
