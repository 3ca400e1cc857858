"""The tools that a user could pick instead, on ready-made vectors and one thread.

A peer's `ladders(keep)` gives lists of settings, each of rising effort. A setting is a name and a function from
queries and k to their rows. `keep` is None or a filter: a column, which must be 0, and the rows that pass.
"""

import os
from typing import NamedTuple

import faiss
import numpy as np

FACTORS = (1, 1.5, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128)
BEAMS = (11, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024, 1536, 2048, 4096)
_BLOCK = 5_000


class Keep(NamedTuple):
    column: str
    rows: np.ndarray


class Rows:
    """The vectors, held once by FAISS for all of its recipes, and the columns that filters read."""

    def __init__(self, count, dimensions, columns):
        self.flat, self.columns = faiss.IndexFlatIP(dimensions), columns
        self.flat.codes.resize(count * dimensions * 4)
        self.flat.ntotal = count
        self.vectors = faiss.rev_swig_ptr(self.flat.get_xb(), count * dimensions).reshape(count, dimensions)

    def spans(self):
        return [slice(start, start + _BLOCK) for start in range(0, len(self.vectors), _BLOCK)]


def _selector(keep):
    return keep and faiss.IDSelectorBitmap(np.packbits(keep.rows, bitorder="little"))


def _searching(index, settings):
    return lambda queries, k: index.search(queries, k, params=settings)[1]


class FaissFlat:
    def __init__(self, rows, folder):
        self.rows = rows

    def ladders(self, keep):
        yield [("exact", _searching(self.rows.flat, faiss.SearchParameters(sel=_selector(keep))))]


class FaissFastScan:
    """`[IVFn,]PQmx4fs,RFlat`, with `axes` dimensions to a code. FAISS's flat fast scan takes no filter."""

    def __init__(self, rows, folder, partitioned, axes=4):
        count, dimensions = rows.vectors.shape
        self.lists = partitioned and 2 ** round(np.log2(1.6 * count**0.5))
        recipe = f"IVF{self.lists}," * bool(self.lists) + f"PQ{dimensions // axes}x4fs"
        self.recipe, self.base = recipe, faiss.index_factory(dimensions, recipe, faiss.METRIC_INNER_PRODUCT)
        taught = np.random.default_rng(0).permutation(count)[: max(40 * self.lists, 10_000)]
        self.base.train(rows.vectors[taught])
        self.base.add(rows.vectors)
        self.index = faiss.IndexRefine(self.base, rows.flat)

    def ladders(self, keep):
        probes = np.unique(np.geomspace(self.lists / 32, self.lists, 11).round().clip(1)) if self.lists else [0]
        for nprobe in map(int, probes if self.lists or not keep else []):
            base = faiss.SearchParametersIVF(nprobe=nprobe, sel=_selector(keep)) if nprobe else None
            yield [
                (
                    f"{self.recipe}, nprobe {nprobe}, k_factor {factor}",
                    _searching(self.index, faiss.IndexRefineSearchParameters(k_factor=factor, base_index_params=base)),
                )
                for factor in FACTORS
            ]


class FaissHnsw:
    def __init__(self, rows, folder):
        self.index = faiss.IndexHNSWFlat(rows.vectors.shape[1], 16, faiss.METRIC_INNER_PRODUCT)
        self.index.hnsw.efConstruction = 200
        self.index.add(rows.vectors)

    def ladders(self, keep):
        settings = {ef: faiss.SearchParametersHNSW(efSearch=ef, sel=_selector(keep)) for ef in BEAMS}
        yield [(f"ef {ef}", _searching(self.index, one)) for ef, one in settings.items()]


class Hnswlib:
    def __init__(self, rows, folder):
        import hnswlib

        self.index = hnswlib.Index("ip", rows.vectors.shape[1])
        self.index.init_index(len(rows.vectors), M=16, ef_construction=200, random_seed=0)
        self.index.add_items(rows.vectors, num_threads=faiss.omp_get_max_threads())

    def ladders(self, keep):
        passes = keep and keep.rows.tolist().__getitem__

        def search(queries, k, ef):
            self.index.set_ef(ef)
            return self.index.knn_query(queries, k, num_threads=1, filter=passes)[0]

        yield [(f"ef {ef}", lambda queries, k, ef=ef: search(queries, k, ef)) for ef in BEAMS]


class Lance:
    def __init__(self, rows, folder, kind):
        import lancedb
        import pyarrow as pa

        count, dimensions = rows.vectors.shape
        vectors = pa.FixedSizeListArray.from_arrays(pa.array(rows.vectors.ravel()), dimensions)
        columns = {"row": np.arange(count), "vector": vectors, **rows.columns}
        self.table = lancedb.connect(folder / kind).create_table("rows", pa.table(columns))
        self.kind, self.lists = kind, 1 if "HNSW" in kind else round(count**0.5)
        self.table.create_index("dot", self.lists, index_type=kind)
        for column in rows.columns:
            self.table.create_scalar_index(column, index_type="BITMAP")

    def ladders(self, keep):
        def search(queries, k, effort, refine):
            asked = self.table.search(queries if len(queries) > 1 else queries[0]).distance_type("dot")
            asked = asked.select(["row", "_distance"]).limit(k).refine_factor(refine)
            asked = asked.ef(max(effort, k * refine)) if "HNSW" in self.kind else asked.nprobes(effort)
            found = (asked.where(f"{keep.column} = 0", prefilter=True) if keep else asked).to_arrow()
            rows = found["row"].to_numpy()
            if len(queries) == 1:
                return [rows]
            return [rows[found["query_index"].to_numpy() == place] for place in range(len(queries))]

        efforts = BEAMS if "HNSW" in self.kind else np.unique(np.geomspace(4, self.lists, 10).astype(int)).tolist()
        for refine in (2, 5, 20):
            yield [
                (f"{self.kind} {effort}, refine {refine}", lambda q, k, both=(effort, refine): search(q, k, *both))
                for effort in efforts
            ]


class Chroma:
    """A loaded index keeps its `ef`. The beam is the larger of that and k, so asking for more rows widens it."""

    def __init__(self, rows, folder):
        import chromadb

        client = chromadb.PersistentClient(folder / "chroma", chromadb.Settings(anonymized_telemetry=False))
        graph = {"space": "ip", "ef_construction": 200, "max_neighbors": 16, "ef_search": 10}
        self.client, self.folder = client, folder
        self.rows = client.create_collection("rows", configuration={"hnsw": graph}, embedding_function=None)
        for span in rows.spans():
            numbers = range(len(rows.vectors))[span]
            fields = [{name: int(values[row]) for name, values in rows.columns.items()} or None for row in numbers]
            self.rows.add(list(map(str, numbers)), rows.vectors[span], fields)

    def ladders(self, keep):
        def search(queries, k, ef):
            found = self.rows.query(queries, n_results=max(k, ef), where=keep and {keep.column: 0}, include=[])
            return [list(map(int, ids[:k])) for ids in found["ids"]]

        yield [(f"ef {ef}", lambda queries, k, ef=ef: search(queries, k, ef)) for ef in BEAMS]


os.environ.setdefault("LANCE_LOG", "error")
PEERS = {
    "FAISS exact": FaissFlat,
    "FAISS IVF": lambda rows, folder: FaissFastScan(rows, folder, True),
    "FAISS IVF, shorter codes": lambda rows, folder: FaissFastScan(rows, folder, True, axes=8),
    "FAISS flat": lambda rows, folder: FaissFastScan(rows, folder, False),
    "FAISS HNSW": FaissHnsw,
    "hnswlib": Hnswlib,
    "LanceDB": lambda rows, folder: Lance(rows, folder, "IVF_HNSW_SQ"),
    "LanceDB, RaBitQ": lambda rows, folder: Lance(rows, folder, "IVF_RQ"),
    "Chroma": Chroma,
}
