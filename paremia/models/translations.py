"""Which English terms translate a term, as sparse tables with one row for each term of the other language."""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

_LONGEST_SENTENCE = 80


def stochastic(table: sparse.csr_array) -> sparse.csr_array:
    """Rows that sum to one, or stay empty."""
    return scaled(table, 1 / np.maximum(table.sum(axis=1), 1e-12))


def scaled(table: sparse.csr_array, by_row: np.ndarray) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(by_row.astype(np.float32)) @ table, dtype=np.float32)


def table_of(rows: np.ndarray, columns: np.ndarray, values: np.ndarray, shape: tuple[int, int]) -> sparse.csr_array:
    return sparse.csr_array((values.astype(np.float32).ravel(), (rows.ravel(), columns.ravel())), shape=shape)


def from_parallel_text(
    pairs: Sequence[tuple[Sequence[int], Sequence[int]]], shape: tuple[int, int], rounds: int = 6
) -> sparse.csr_array:
    """How often two terms are linked, by IBM Model 1 run both ways, with a preference for like positions.

    A link counts as the geometric mean of its two posteriors, so only what both directions believe survives.
    """
    pairs = [pair for pair in pairs if all(0 < len(side) <= _LONGEST_SENTENCE for side in pair)]
    if not pairs:
        return sparse.csr_array(shape, dtype=np.float32)
    lengths = np.array([[len(side) for side in pair] for pair in pairs])
    cells = lengths.prod(axis=1)
    sentence = np.repeat(np.arange(len(pairs)), cells)
    places = np.divmod(np.arange(cells.sum()) - (np.cumsum(cells) - cells)[sentence], lengths[sentence, 1])
    tokens = [(np.cumsum(lengths[:, side]) - lengths[:, side])[sentence] + places[side] for side in (0, 1)]
    terms = [np.concatenate([pair[side] for pair in pairs])[tokens[side]] for side in (0, 1)]
    nearness = np.exp(-4 * np.abs((places[0] + 0.5) / lengths[sentence, 0] - (places[1] + 0.5) / lengths[sentence, 1]))
    distinct, link = np.unique(terms[0].astype(np.int64) * shape[1] + terms[1], return_inverse=True)
    ends = np.divmod(distinct, shape[1])
    agreed = np.ones(len(link))
    for given in (0, 1):
        probability = np.ones(len(distinct))
        for _ in range(rounds):
            posterior = probability[link] * nearness
            posterior /= np.bincount(tokens[1 - given], posterior)[tokens[1 - given]]
            counts = np.bincount(link, posterior)
            probability = counts / (np.bincount(ends[given], counts)[ends[given]] + 2)
        agreed *= np.sqrt(posterior)
    counts = np.bincount(link, agreed)
    kept = counts > 0.02 * np.bincount(ends[0], counts)[ends[0]]
    return table_of(ends[0][kept], ends[1][kept], counts[kept], shape)
