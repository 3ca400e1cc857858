"""The default index: vectors on their principal axes, in partitions, at two bits an axis, scanned by FAISS."""

import threading
from types import ModuleType
from typing import Any, Self

import faiss
import numpy as np

from paremia.indexes.base import Vectors

_SAMPLE_ROWS = 12_000
_BLOCK = 4_096
# The four levels that lose least on a normal distribution (Max, 1960).
_LEVELS = np.array([-1.510, -0.4528, 0.4528, 1.510], np.float32)
_EDGE = np.float32(0.9816)


class FaissIndex:
    def __init__(self, arrays: dict[str, np.ndarray], index: Any) -> None:
        self._arrays, self._index = arrays, index
        self._axes = arrays["axes"], arrays["axis_scales"]
        self._centroids = arrays["centroids"], arrays["centroid_scales"]
        self._lists = len(arrays["centroids"])
        self._local = threading.local()

    @classmethod
    def build(cls, rows: np.ndarray, vectors: Vectors) -> Self:
        """NumPy trains and encodes, several times faster than FAISS does with the BLAS of its wheels."""
        random = np.random.default_rng(0)
        sample = vectors(np.sort(random.choice(rows, min(len(rows), _SAMPLE_ROWS), replace=False)))
        mean = sample.mean(axis=0)
        axes = _principal_axes(sample - mean, min(512, sample.shape[1] // 16 * 8 or 2), random)
        shift = mean @ axes  # it changes all of a query's scores alike
        lists = max(1, round(1.6 * len(rows) ** 0.5))
        taught = np.sort(random.choice(rows, min(len(rows), 40 * lists), replace=False))
        reduced = np.concatenate([vectors(block) @ axes - shift for block in _blocks(taught)])
        centroids, spread = _centroids(reduced, lists, random), float(reduced.std()) or 1.0
        codes, assigned = np.empty((len(rows), axes.shape[1] // 4), np.uint8), np.empty(len(rows), np.int64)
        for places in _blocks(np.arange(len(rows))):
            reduced = vectors(rows[places]) @ axes - shift
            assigned[places] = (reduced @ centroids.T).argmax(axis=1)
            codes[places] = _codes(reduced, spread)
        arrays = dict(zip(("axes", "axis_scales"), _as_bytes(axes.T), strict=True))
        arrays |= zip(("centroids", "centroid_scales"), _as_bytes(centroids), strict=True)
        return cls(arrays, _fast_scan(rows, codes, assigned, centroids, spread))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        own = {name: values.copy() for name, values in arrays.items() if name != "index"}
        return cls(own, faiss.deserialize_index(arrays["index"]))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {**self._arrays, "index": faiss.serialize_index(self._index)}

    def restriction(self, eligible: np.ndarray) -> Any:
        return faiss.IDSelectorBitmap(np.packbits(eligible, bitorder="little"))

    def candidates(
        self, kernels: ModuleType, queries: np.ndarray, count: int, breadth: float, restriction: Any
    ) -> np.ndarray:
        probes = min(self._lists, int(breadth * self._lists) + 1)
        reduced, lists = kernels.probed(queries, *self._axes, *self._centroids, probes)
        rows, scores = np.empty((len(queries), count), np.int64), np.empty((len(queries), count), np.float32)
        if (settings := getattr(self._local, "settings", None)) is None:
            settings = self._local.settings = faiss.SearchParametersIVF()
        settings.nprobe, settings.sel = probes, restriction
        pointer = faiss.swig_ptr
        self._index.search_preassigned_c(
            len(queries), pointer(reduced), count, pointer(lists), None, pointer(scores), pointer(rows), False, settings
        )
        return rows


def _blocks(rows: np.ndarray) -> list[np.ndarray]:
    return [rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK)]


def _principal_axes(centred: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """A basis of the leading subspace, turned at random so that every axis varies as much as any other."""
    covariance = centred.T @ centred
    covariance += np.eye(len(covariance), dtype=np.float32) * (1e-3 * covariance.trace() / len(covariance) + 1e-9)
    basis = random.standard_normal((len(covariance), count), dtype=np.float32)
    for _ in range(4):
        basis = covariance @ basis
        basis = basis @ np.linalg.inv(np.linalg.cholesky(basis.T.astype(np.float64) @ basis)).T.astype(np.float32)
    return basis @ np.linalg.qr(random.standard_normal((count, count), dtype=np.float32))[0]


def _centroids(vectors: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """Spherical k-means."""
    from scipy import sparse

    assigned = random.permutation(len(vectors)) % count
    for _ in range(8):
        members = sparse.csr_array(
            (np.ones(len(vectors), np.float32), (assigned, np.arange(len(vectors)))), (count, len(vectors))
        )
        centroids = members @ vectors
        centroids /= np.maximum(np.linalg.norm(centroids, axis=1, keepdims=True), 1e-12)
        assigned = np.concatenate([(block @ centroids.T).argmax(axis=1) for block in _blocks(vectors)])
    return centroids


def _codes(vectors: np.ndarray, spread: float) -> np.ndarray:
    edge = _EDGE * spread
    levels = (vectors > -edge).view(np.uint8) + (vectors > 0).view(np.uint8) + (vectors > edge).view(np.uint8)
    return levels[:, 0::4] | levels[:, 1::4] << 2 | levels[:, 2::4] << 4 | levels[:, 3::4] << 6


def _as_bytes(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(127)
    return np.ascontiguousarray(np.rint(matrix / scales[:, None]), np.int8), scales


def _fast_scan(rows: np.ndarray, codes: np.ndarray, assigned: np.ndarray, centroids: np.ndarray, spread: float) -> Any:
    """A product quantiser whose 16 codes for two axes are the pairs of levels."""
    lists, dimensions = centroids.shape
    quantiser = faiss.IndexFlatIP(dimensions)
    quantiser.add(centroids)
    plain = faiss.IndexIVFPQ(quantiser, dimensions, lists, dimensions // 2, 4, faiss.METRIC_INNER_PRODUCT)
    pairs = np.stack([_LEVELS[np.arange(16) & 3], _LEVELS[np.arange(16) >> 2]], axis=1) * np.float32(spread)
    faiss.copy_array_to_vector(np.tile(pairs.ravel(), dimensions // 2), plain.pq.centroids)
    plain.by_residual, plain.is_trained, plain.ntotal = False, True, len(rows)
    order = np.argsort(assigned, kind="stable")
    for number, members in enumerate(np.split(order, np.cumsum(np.bincount(assigned, minlength=lists))[:-1])):
        ids, entries = rows[members].astype(np.int64), codes[members]
        plain.invlists.add_entries(number, len(members), faiss.swig_ptr(ids), faiss.swig_ptr(entries))
    # The converted index points into the plain one, and a copy through bytes owns all its parts.
    return faiss.deserialize_index(faiss.serialize_index(faiss.IndexIVFPQFastScan(plain)))
