"""Finds each term's English translations, and each English term's near synonyms.

Three witnesses speak: a word list, parallel text, and guesses from the vectors and the spelling. Each is trusted by how
much it has seen of the term.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse, special

from paremia.errors import InputError
from paremia.models.arrays import best, unit
from paremia.models.lexicon import Lexicon
from paremia.models.translations import from_parallel_text, scaled, stochastic, table_of

Pairs = Sequence[tuple[str, str]]


class Odds(NamedTuple):
    """The log-odds that two terms mean the same, as a weighted sum of their cosines."""

    teacher: float
    wikiri: float
    word2vec: float
    spelling: float
    constant: float


# The first two are logistic fits to Wiktionary's French and English pairs.
_TAUGHT = Odds(7.5, 1.3, 9.2, 1.5, -9.05)
_UNTAUGHT = Odds(0.0, 1.8, 7.3, 3.9, -4.6)
_SYNONYMS = Odds(6.6, 1.7, 6.0, 1.8, -4.8)
_TRUST = {"guesses": 1.0, "parallel": 1.5, "list": 0.7, "doubt": 0.1}
_BLOCK = 1_024
_FEWEST_ANCHORS = 10


class Candidates(NamedTuple):
    """For each term, some likely English terms, and their cosines in the order of `Odds`."""

    columns: np.ndarray
    cosines: np.ndarray
    taught: np.ndarray
    frequency_gaps: np.ndarray
    width: int

    def likelihoods(self, odds: Odds, untaught: Odds) -> sparse.csr_array:
        with_teacher, without = (self.cosines @ np.array(o[:4], np.float32) + o.constant for o in (odds, untaught))
        chances = special.expit(np.where(self.taught, with_teacher, without) - 0.2 * np.abs(self.frequency_gaps))
        chances[:, 1:][self.columns[:, 1:] == self.columns[:, :-1]] = 0
        rows = np.broadcast_to(np.arange(len(chances))[:, None], chances.shape)
        kept = chances > 0.02
        return table_of(rows[kept], self.columns[kept], chances[kept], (len(chances), self.width))


def rotation(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    """The map that keeps angles and brings the rows nearest to their targets (orthogonal Procrustes)."""
    left, _, right = np.linalg.svd(source.T @ target, full_matrices=False)
    return left @ right


def translations(lexicon: Lexicon, english: Lexicon, listed: Pairs, parallel: Pairs) -> sparse.csr_array:
    """Rows sum to less than one, by the doubt that is left."""
    shape = (len(lexicon.terms), len(english.terms))
    sides = [lexicon.rows([own for own, _ in parallel]), english.rows([other for _, other in parallel])]
    links = from_parallel_text(list(zip(*sides, strict=True)), shape)
    entries = _listed(lexicon, english, listed)
    anchors = scaled(links, 1 / (links.sum(axis=1) + 2)) + stochastic(entries)
    if np.count_nonzero(anchors.sum(axis=1)) < _FEWEST_ANCHORS:
        raise InputError(
            f"Alignment needs at least {_FEWEST_ANCHORS} translated words that both models know. Thousands are best."
        )
    guesses = sparse.csr_array(shape, dtype=np.float32)
    for _ in range(2):  # the first guesses, which spelling helps, make the second rotation better
        known = anchors + scaled(guesses, 1 / (1 + guesses.sum(axis=1)))
        turned = [
            unit(own @ rotation(own, known @ other))
            for own, other in zip(lexicon.meanings, english.meanings, strict=True)
        ]
        guesses = candidates(lexicon, english, turned).likelihoods(_TAUGHT, _UNTAUGHT)
    return weighed(guesses, links, _by_likeness(entries, turned, english))


def weighed(guesses: sparse.csr_array, links: sparse.csr_array, entries: sparse.csr_array) -> sparse.csr_array:
    table = (
        scaled(guesses, _TRUST["guesses"] / (1 + guesses.sum(axis=1)))
        + scaled(links, _TRUST["parallel"] / (2 + links.sum(axis=1)))
        + _TRUST["list"] * stochastic(entries)
    )
    return scaled(table, 1 / (table.sum(axis=1) + _TRUST["doubt"]))


def synonyms(english: Lexicon) -> sparse.csr_array:
    """Rows sum to less than one. It takes a teacher to tell a synonym from a word of the same topic."""
    table = candidates(english, english, english.meanings).likelihoods(_SYNONYMS, _SYNONYMS)
    table = table - sparse.diags_array(table.diagonal())
    return scaled(table, 1 / (1 + table.sum(axis=1)))


def candidates(lexicon: Lexicon, english: Lexicon, turned: Sequence[np.ndarray]) -> Candidates:
    teachers = [
        np.zeros((len(side.terms), 1), np.float32) if side.taught is None else side.taught
        for side in (lexicon, english)
    ]
    if lexicon.taught is None or english.taught is None:
        teachers = [np.zeros((len(teacher), 1), np.float32) for teacher in teachers]
    ours, theirs = [teachers[0], *turned, lexicon.letters], [teachers[1], *english.meanings, english.letters]
    columns, cosines = [], []
    for start in range(0, len(lexicon.terms), _BLOCK):
        products = [own[start : start + _BLOCK] @ other.T for own, other in zip(ours, theirs, strict=True)]
        alike = _UNTAUGHT.wikiri * products[1] + _UNTAUGHT.word2vec * products[2] + _UNTAUGHT.spelling * products[3]
        found = [best(alike, 8)[0], *([best(products[0], 12)[0]] if products[0].any() else [best(alike, 12)[0]])]
        columns.append(np.sort(np.concatenate(found, axis=1)))
        cosines.append(np.stack([np.take_along_axis(product, columns[-1], axis=1) for product in products], axis=2))
    chosen = np.concatenate(columns)
    taught = teachers[0].any(axis=1, keepdims=True) & np.take(teachers[1].any(axis=1), chosen)
    gaps = np.log(english.frequencies[chosen] / lexicon.frequencies[:, None])
    return Candidates(chosen, np.concatenate(cosines), taught, gaps, len(english.terms))


def _listed(lexicon: Lexicon, english: Lexicon, pairs: Pairs) -> sparse.csr_array:
    """The entries that are one term on each side."""
    entries = [(own, other.removeprefix("to ")) for own, other in pairs]
    entries = [entry for entry in entries if " " not in entry[0].strip() and " " not in entry[1].strip()]
    sides = zip(lexicon.rows([own for own, _ in entries]), english.rows([other for _, other in entries]), strict=True)
    found = np.array(sorted({(own[0], other[0]) for own, other in sides if len(own) == len(other) == 1}), np.int64)
    rows, columns = found.reshape(-1, 2).T
    return table_of(rows, columns, np.ones(len(rows)), (len(lexicon.terms), len(english.terms)))


def _by_likeness(entries: sparse.csr_array, turned: Sequence[np.ndarray], english: Lexicon) -> sparse.csr_array:
    """A word list gives rare senses the same room as common ones. The vectors tell which are in use."""
    rows, columns = entries.nonzero()
    cosines = np.einsum("ij,ij->i", turned[-1][rows], english.meanings[-1][columns])
    return table_of(rows, columns, np.exp(5 * cosines) * english.frequencies[columns] ** 0.3, entries.shape)
