"""WikiRI (Vu, Villaneau, Saïd and Marteau, 2015): random indexing with documents as concepts."""

from collections.abc import Mapping
from itertools import chain

import numpy as np
from scipy import linalg, sparse

from paremia.models.corpus import term_rows

INDEX_DIMENSIONS = 10_000
NONZEROS = 26


def occurrences(part: str, row_of: Mapping[str, int], terms: int) -> sparse.csr_array:
    """log(1 + f) for each term and each concept of a part."""
    sections = term_rows(part, row_of)
    rows = np.fromiter(chain.from_iterable(sections), np.int32)
    concepts = np.repeat(np.arange(len(sections), dtype=np.int32), [len(section) for section in sections])
    counts = sparse.csr_array((np.ones(len(rows), np.float32), (rows, concepts)), shape=(terms, len(sections)))
    return counts.log1p()


def add_concepts(sums: np.ndarray, counts: sparse.csr_array, part_number: int, seed: int) -> None:
    """Add Σ_j log(1 + f_ij) · c_j over one part's concepts to each term's sum.

    The index vectors c_j depend on the seed and the part alone, so parts may be added anywhere and in any order.
    """
    concepts = counts.shape[1]
    random = np.random.default_rng([seed, part_number])
    places = np.array([random.choice(sums.shape[1], NONZEROS, replace=False) for _ in range(concepts)], np.int32)
    signs = np.tile(np.array([1, -1], np.float32), concepts * NONZEROS // 2)
    starts = np.arange(concepts + 1, dtype=np.int32) * NONZEROS
    added = counts @ sparse.csr_array((signs, places.ravel(), starts), shape=(concepts, sums.shape[1]))
    offsets = np.repeat(np.arange(len(sums)) * sums.shape[1], np.diff(added.indptr))
    np.add.at(sums.reshape(-1), offsets + added.indices, added.data)


def reduce_dimensions(sums: np.ndarray, counts: np.ndarray, dimensions: int, seed: int) -> np.ndarray:
    """Term directions, less their centroid over the corpus, on their leading singular vectors. Overwrites `sums`.

    The paper's icf factor sets only a term's length, that is its weight in a sentence, which is stored apart.
    """
    sums /= np.maximum(np.sqrt(np.einsum("ij,ij->i", sums, sums)), 1e-9)[:, None]
    trust = np.log1p(counts).astype(np.float32)[:, None]
    sums -= (trust.T @ sums) / trust.sum()
    basis = np.random.default_rng(seed).standard_normal((sums.shape[1], dimensions + 64), dtype=np.float32)
    for _ in range(4):
        basis = linalg.qr(sums.T @ (trust**2 * (sums @ basis)), mode="economic")[0]
    reduced = sums @ basis
    weighted = trust * reduced
    return reduced @ np.linalg.eigh(weighted.T @ weighted)[1][:, ::-1][:, :dimensions]
