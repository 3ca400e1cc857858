"""The default index: short codes in overlapping partitions, which FAISS scans."""

import io
import threading
from types import ModuleType
from typing import Any, Self

import faiss
import numpy as np

from paremia.indexes import caches
from paremia.indexes.base import Vectors, blocks
from paremia.indexes.kernels import nearness
from paremia.indexes.quantising import Quantiser

_SAMPLE_ROWS = 12_000
_MOST_LISTS = 2_048
_BLOCK = 32
_MAPS = ("axes", "leading", "centroids")
# FAISS's numbers for two of its scans. The second reads a partition once for all the queries that probe it.
_QUERY_BY_QUERY, _LIST_BY_LIST = 11, 13


class FaissIndex:
    def __init__(self, arrays: dict[str, np.ndarray]) -> None:
        self._arrays, self._index = arrays, _fast_scan(arrays["lists"], arrays["codebook"])
        self._router = *(arrays[name + part] for name in _MAPS for part in ("", "_scales")), arrays["usual"][0]
        self._local = threading.local()

    @classmethod
    def build(cls, rows: np.ndarray, vectors: Vectors, pieces: int) -> Self:
        """NumPy trains and encodes, several times faster than FAISS does with the BLAS of its wheels."""
        from paremia.indexes.partitions import Partitions

        random = np.random.default_rng(0)

        def drawn(count: int) -> np.ndarray:
            return np.sort(random.choice(rows, min(len(rows), count), replace=False))

        quantiser = Quantiser.learn(vectors(drawn(_SAMPLE_ROWS // pieces)), pieces, random)
        lists = min(len(rows), round(3.2 * len(rows) ** 0.5), _MOST_LISTS)
        sample = np.concatenate([quantiser.led(quantiser.reduced(vectors(some))) for some in blocks(drawn(24 * lists))])
        partitions, codes, homes = Partitions.learn(sample, lists, random), [], []
        sums = np.zeros_like(partitions.centroids)
        for some in blocks(rows, 2_048):
            led = quantiser.led(reduced := quantiser.reduced(vectors(some)))
            found, lengths = partitions.homes(led)
            sums += partitions.uses(found, lengths) @ led
            homes.append(found)
            codes.append(quantiser.codes(reduced, random))
        partitions = Partitions(sums)  # queries are led by the rows that a partition has come to hold
        trials = sample[:: len(sample) // 300 + 1] + quantiser.led(quantiser.shift[None])
        arrays = {"usual": np.array([np.median([nearness(one, partitions.centroids @ one) for one in trials])])}
        for name, matrix in zip(_MAPS, (quantiser.axes.T, quantiser.leading.T, partitions.centroids), strict=True):
            arrays[name], arrays[name + "_scales"] = _as_bytes(matrix)
        arrays["codebook"] = quantiser.codebook
        arrays["lists"] = _lists(rows, np.concatenate(codes), np.concatenate(homes), lists)
        return cls({name: caches.as_loaded(values) for name, values in arrays.items()})

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        return cls(arrays)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self._arrays

    def restriction(self, eligible: np.ndarray) -> Any:
        return faiss.IDSelectorBitmap(np.packbits(eligible, bitorder="little"))

    def candidates(
        self, kernels: ModuleType, queries: np.ndarray, count: int, breadth: float, restriction: Any
    ) -> np.ndarray:
        reduced, lists = kernels.probed(queries, *self._router, breadth)
        rows, scores = np.empty((len(queries), count), np.int64), np.empty((len(queries), count), np.float32)
        if (settings := getattr(self._local, "settings", None)) is None:
            settings = self._local.settings = faiss.SearchParametersIVF()
        settings.nprobe, settings.sel = lists.shape[1], restriction
        self._index.implem = _QUERY_BY_QUERY if len(queries) < 4 else _LIST_BY_LIST  # either suits any thread's call
        pointer = faiss.swig_ptr
        self._index.search_preassigned_c(
            len(queries), pointer(reduced), count, pointer(lists), None, pointer(scores), pointer(rows), False, settings
        )
        return rows


def _as_bytes(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(127)
    return np.ascontiguousarray(np.rint(matrix / scales[:, None]), np.int8), scales


def _lists(rows: np.ndarray, codes: np.ndarray, homes: np.ndarray, count: int) -> np.ndarray:
    """FAISS's inverted lists, serialised. Each repeats some of its rows, so as to fill its last block."""
    groups, lists = 2 * codes.shape[1], faiss.ArrayInvertedLists(count, codes.shape[1])
    order = np.argsort(homes.ravel().astype(np.int16), kind="stable") // homes.shape[1]
    for number, members in enumerate(np.split(order, np.cumsum(np.bincount(homes.ravel(), minlength=count))[:-1])):
        if len(members := np.resize(members, len(members) + -len(members) % _BLOCK)):
            plain = faiss.IndexPQ(groups, groups, 4)
            plain.add_sa_codes(codes[members])
            packed, ids = faiss.IndexPQFastScan(plain, _BLOCK), rows[members].astype(np.int64)
            lists.add_entries(number, len(ids), faiss.swig_ptr(ids), packed.codes.get())
    faiss.write_InvertedLists(lists, faiss.PyCallbackIOWriter((stored := io.BytesIO()).write))
    return np.frombuffer(stored.getbuffer(), np.uint8)


def _fast_scan(stored: np.ndarray, codebook: np.ndarray) -> Any:
    """A product quantiser with one codebook for every four bits. It scans the lists where they lie.

    FAISS's own lists for this index would be copied at every opening.
    """
    lists = faiss.read_InvertedLists(faiss.ZeroCopyIOReader(faiss.swig_ptr(stored), len(stored)))
    groups = 2 * lists.code_size
    dimensions = groups * codebook.shape[1]
    unused = faiss.IndexFlatIP(dimensions)  # the kernels choose the partitions
    index = faiss.IndexIVFPQFastScan(unused, dimensions, lists.nlist, groups, 4, faiss.METRIC_INNER_PRODUCT, _BLOCK)
    faiss.copy_array_to_vector(np.tile(codebook.ravel(), groups), index.pq.centroids)
    index.by_residual, index.is_trained = False, True
    lists.this.disown()
    index.replace_invlists(lists, True)
    return index
