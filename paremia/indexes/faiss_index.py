"""The default index: vectors on their principal axes, at two bits each, in overlapping partitions that FAISS scans."""

import threading
from types import ModuleType
from typing import Any, Self

import faiss
import numpy as np

from paremia.indexes.base import Vectors, blocks
from paremia.indexes.kernels import nearness

_SAMPLE_ROWS = 12_000
_MOST_AXES = 768
_MOST_LISTS = 2_048
# The four levels that lose least on a normal distribution (Max, 1960).
_LEVELS = np.array([-1.510, -0.4528, 0.4528, 1.510], np.float32)
_EDGE = np.float32(0.9816)


class FaissIndex:
    def __init__(self, arrays: dict[str, np.ndarray], index: Any) -> None:
        self._arrays, self._index = arrays, index
        self._router = *(arrays[name] for name in ("axes", "axis_scales", "centroids", "scales")), arrays["usual"][0]
        self._local = threading.local()

    @classmethod
    def build(cls, rows: np.ndarray, vectors: Vectors, pieces: int) -> Self:
        """NumPy trains and encodes, several times faster than FAISS does with the BLAS of its wheels."""
        from paremia.indexes.partitions import HOMES, Partitions

        random = np.random.default_rng(0)
        sample = vectors(np.sort(random.choice(rows, min(len(rows), _SAMPLE_ROWS // pieces), replace=False)))
        mean, width = sample.mean(axis=0), sample.shape[1] // pieces
        kept = min(_MOST_AXES // pieces, max(width // 2, min(width, 256))) // 4 * 4
        axes = _principal_axes((sample - mean).reshape(-1, width), kept, random)
        shift = (mean.reshape(pieces, width) @ axes).ravel()  # it changes all of a query's scores alike

        def reduced(some: np.ndarray) -> np.ndarray:
            return (vectors(some).reshape(-1, width) @ axes).reshape(len(some), -1) - shift

        lists = min(len(rows), round(3.2 * len(rows) ** 0.5), _MOST_LISTS)
        taught = np.sort(random.choice(rows, min(len(rows), 24 * lists), replace=False))
        sample = np.concatenate([reduced(block) for block in blocks(taught)])
        partitions, spread = Partitions.learn(sample, lists, random), float(sample[:2_000].std()) or 1.0
        centroids = partitions.centroids
        spread *= 1 + 2 * float(np.mean(sample[:2_000] == -shift))  # rows with absent pieces have longer ones
        codes, homes = np.empty((len(rows), len(shift) // 4), np.uint8), np.empty((len(rows), HOMES), np.int64)
        for places in blocks(np.arange(len(rows))):
            block = reduced(rows[places])
            homes[places], absent = partitions.homes(block)[0], block == -shift
            # No level is zero, so an absent piece takes the two nearest at random, which is right on average.
            block[absent] += random.uniform(-1, 1, np.count_nonzero(absent)) * _LEVELS[2] * spread
            codes[places] = _codes(block, spread)
        trials = sample[:: len(sample) // 300 + 1] + shift
        arrays = dict(zip(("axes", "axis_scales"), _as_bytes(axes.T), strict=True))
        arrays |= zip(("centroids", "scales"), _as_bytes(centroids), strict=True)
        arrays["usual"] = np.array([np.median([nearness(one, centroids @ one) for one in trials])])
        return cls(arrays, _fast_scan(rows, codes, homes, lists, spread))

    @classmethod
    def from_arrays(cls, arrays: dict[str, np.ndarray]) -> Self:
        own = {name: values.copy() for name, values in arrays.items() if name != "index"}
        stored = arrays["index"]  # FAISS copies the lists out of it, and there is nothing else of any size
        return cls(own, faiss.read_index(faiss.ZeroCopyIOReader(faiss.swig_ptr(stored), len(stored))))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {**self._arrays, "index": faiss.serialize_index(self._index)}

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
        pointer = faiss.swig_ptr
        self._index.search_preassigned_c(
            len(queries), pointer(reduced), count, pointer(lists), None, pointer(scores), pointer(rows), False, settings
        )
        return rows


def _principal_axes(centred: np.ndarray, count: int, random: np.random.Generator) -> np.ndarray:
    """A basis of the leading subspace, turned at random so that every axis varies as much as any other."""
    covariance = centred.T @ centred
    basis = random.standard_normal((len(covariance), count), dtype=np.float32)
    for _ in range(2):
        basis = np.linalg.qr(covariance @ (covariance @ basis))[0]
    return basis @ np.linalg.qr(random.standard_normal((count, count), dtype=np.float32))[0]


def _codes(vectors: np.ndarray, spread: float) -> np.ndarray:
    edge = _EDGE * spread
    levels = (vectors > -edge).view(np.uint8) + (vectors > 0).view(np.uint8) + (vectors > edge).view(np.uint8)
    return levels[:, 0::4] | levels[:, 1::4] << 2 | levels[:, 2::4] << 4 | levels[:, 3::4] << 6


def _as_bytes(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    scales = np.maximum(np.abs(matrix).max(axis=1), 1e-12) / np.float32(127)
    return np.ascontiguousarray(np.rint(matrix / scales[:, None]), np.int8), scales


def _fast_scan(rows: np.ndarray, codes: np.ndarray, homes: np.ndarray, lists: int, spread: float) -> Any:
    """A product quantiser whose 16 codes for two axes are the pairs of levels."""
    dimensions = 4 * codes.shape[1]
    quantiser = faiss.IndexFlatIP(dimensions)  # empty, since the kernels choose the partitions
    plain = faiss.IndexIVFPQ(quantiser, dimensions, lists, dimensions // 2, 4, faiss.METRIC_INNER_PRODUCT)
    pairs = np.stack([_LEVELS[np.arange(16) & 3], _LEVELS[np.arange(16) >> 2]], axis=1) * np.float32(spread)
    faiss.copy_array_to_vector(np.tile(pairs.ravel(), dimensions // 2), plain.pq.centroids)
    plain.by_residual, plain.is_trained, plain.ntotal = False, True, homes.size
    assigned = homes.ravel()
    order = np.argsort(assigned, kind="stable") // homes.shape[1]
    for number, members in enumerate(np.split(order, np.cumsum(np.bincount(assigned, minlength=lists))[:-1])):
        ids, entries = rows[members].astype(np.int64), codes[members]
        plain.invlists.add_entries(number, len(members), faiss.swig_ptr(ids), faiss.swig_ptr(entries))
    index = faiss.IndexIVFPQFastScan(plain)
    index.orig_invlists, index.referenced_objects = None, [quantiser]  # so that it outlives the plain one
    return index
