"""WikiRI (Vu, Villaneau, Saïd and Marteau, 2015): random indexing with documents as concepts."""

from collections.abc import Mapping
from itertools import chain

import numpy as np
from scipy import linalg, sparse

from paremia.models.corpus import term_rows

INDEX_DIMENSIONS = 10_000
NONZEROS = 26
ROUNDS = 4


def occurrences(part: str, row_of: Mapping[str, int], terms: int) -> sparse.csr_array:
    """log(1 + f) for each term and each concept of a part."""
    sections = term_rows(part, row_of)
    rows = np.fromiter(chain.from_iterable(sections), np.int32)
    concepts = np.repeat(np.arange(len(sections), dtype=np.int32), [len(section) for section in sections])
    counts = sparse.csr_array((np.ones(len(rows), np.float32), (rows, concepts)), shape=(terms, len(sections)))
    return counts.log1p()


def index_places(concepts: int, part_number: int, seed: int) -> np.ndarray:
    """Where each index vector c_j of a part is +1 and -1, by turns.

    They depend on the seed and the part alone, so parts may be added anywhere and in any order.
    """
    random = np.random.default_rng([seed, part_number])
    return np.array([random.choice(INDEX_DIMENSIONS, NONZEROS, replace=False) for _ in range(concepts)], np.int16)


def add_concepts(sums: np.ndarray, counts: sparse.csr_array, places: np.ndarray) -> None:
    """Add Σ_j log(1 + f_ij) · c_j over one part's concepts to each term's sum."""
    concepts = len(places)
    signs = np.tile(np.array([1, -1], np.float32), concepts * NONZEROS // 2)
    starts = np.arange(concepts + 1, dtype=np.int32) * NONZEROS
    indices = places.ravel().astype(np.int32)
    added = counts @ sparse.csr_array((signs, indices, starts), shape=(concepts, INDEX_DIMENSIONS))
    offsets = np.repeat(np.arange(len(sums)) * INDEX_DIMENSIONS, np.diff(added.indptr))
    np.add.at(sums.reshape(-1), offsets + added.indices, added.data)


def reduce_dimensions(sums: np.ndarray, counts: np.ndarray, dimensions: int, seed: int) -> np.ndarray:
    """Term directions, less their centroid over the corpus, on their leading singular vectors. Overwrites `sums`.

    The paper's icf factor sets only a term's length, that is its weight in a sentence, which is stored apart.
    Each step on `sums` works row by row or adds up over rows, so a cluster runs the same steps on blocks of terms.
    """
    trust = trust_in(counts)
    sums -= (trust.T @ directions(sums)) / trust.sum()
    basis = first_basis(dimensions, seed)
    for _ in range(ROUNDS):
        basis = orthonormal(pulled(sums, trust, basis))
    return on_leading_axes(sums @ basis, trust, dimensions)


def trust_in(counts: np.ndarray) -> np.ndarray:
    """How much each term has to say in the centroid and the axes, as a column."""
    return np.log1p(counts).astype(np.float32)[:, None]


def directions(sums: np.ndarray) -> np.ndarray:
    """Scales each row to length one, in place."""
    sums /= np.maximum(np.sqrt(np.einsum("ij,ij->i", sums, sums)), 1e-9)[:, None]
    return sums


def first_basis(dimensions: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).standard_normal((INDEX_DIMENSIONS, dimensions + 64), dtype=np.float32)


def pulled(centred: np.ndarray, trust: np.ndarray, basis: np.ndarray) -> np.ndarray:
    """One step of the power method, which turns a basis towards the leading singular vectors."""
    return centred.T @ (trust**2 * (centred @ basis))


def orthonormal(basis: np.ndarray) -> np.ndarray:
    return linalg.qr(basis, mode="economic")[0]


def on_leading_axes(reduced: np.ndarray, trust: np.ndarray, dimensions: int) -> np.ndarray:
    weighted = trust * reduced
    return reduced @ np.linalg.eigh(weighted.T @ weighted)[1][:, ::-1][:, :dimensions]
