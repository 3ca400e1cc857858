"""The score in plain NumPy, straight from its definition and from an export. Every search path must agree with it."""

import tempfile
from pathlib import Path

import numpy as np

TYPES = ("literal", "figurative", "lesson")


class Oracle:
    def __init__(self, collection):
        with tempfile.TemporaryDirectory() as folder:
            collection.export(Path(folder) / "vectors.npz")
            with np.load(Path(folder) / "vectors.npz") as saved:
                arrays = dict(saved)
        self.vectors = {id: {} for id in arrays["ids"].tolist()}
        del arrays["ids"]
        for name, rows in arrays.items():
            for vectors, row in zip(self.vectors.values(), rows.astype(np.float64), strict=True):
                if not np.isnan(row[0]):
                    vectors[tuple(name.split("."))] = row
        self.used = {key[:2] for vectors in self.vectors.values() for key in vectors}
        info = collection.info()
        self.defaults = info.weights
        self.order = list(dict.fromkeys(["fr", "en", "es", *(name.split(".")[2] for name in arrays)]))
        self._embedder = lambda: collection._database.embedder(collection._database.snapshot().settings)

    def score(self, query, stored, types=TYPES, p=None, weights=None, languages=None):
        """None if the two share no selected part."""
        named = dict(self.defaults)
        if p is not None:
            classic = named["wikiri"] + named["word2vec"]
            named |= {"wikiri": classic * p, "word2vec": classic * (1 - p)}
        named |= weights or {}
        selected = {(model, type): named[model] * named[type] for model, type in self.used if type in types}
        total = shared = 0.0
        for (model, type), weight in selected.items():
            ours = [name for name in self.order if any(key[1:] == (type, name) for key in query)]
            theirs = [name for name in self.order if any(key[1:] == (type, name) for key in stored)]
            theirs = [name for name in theirs if not languages or name in languages]
            common = [name for name in ours if name in theirs]
            if ours and theirs:
                a, b = query.get((model, type, (common or ours)[0])), stored.get((model, type, (common or theirs)[0]))
                if a is not None and b is not None:
                    total, shared = total + weight * (a @ b), shared + weight
        return total / np.sqrt(shared * sum(selected.values())) if shared else None

    def ranking(self, query, among=None, **options):
        """Every hit as (id, score), best first."""
        scores = (
            (id, self.score(query, self.vectors[id], **options)) for id in (self.vectors if among is None else among)
        )
        return sorted(((id, score) for id, score in scores if score is not None), key=lambda hit: (-hit[1], hit[0]))

    def similar(self, id, among=None, **options):
        return [hit for hit in self.ranking(self.vectors[id], among, **options) if hit[0] != id]

    def search(self, phrase, language, among=None, **options):
        layout, codes = self._embedder().embed_phrases([phrase], [language])[0]
        query, rest = {}, np.frombuffer(codes, np.int8).astype(np.float64)
        for name, size in layout:
            vector, rest = rest[:size], rest[size:]
            query |= {(name.split(".")[0], type, language): vector / np.linalg.norm(vector) for type in TYPES}
        return self.ranking(query, among, **options)


def assert_agrees(hits, ranking, k):
    """The same scores in the same order, and each hit's own score, so that only rounding may swap two ids."""
    expected = dict(ranking)
    assert len(hits) == len({hit.id for hit in hits}) == min(k, len(ranking))
    np.testing.assert_allclose([hit.score for hit in hits], [score for _, score in ranking[:k]], atol=1e-5)
    np.testing.assert_allclose([hit.score for hit in hits], [expected[hit.id] for hit in hits], atol=1e-5)
    assert [hit.id for hit in hits] == [hit.id for hit in sorted(hits, key=lambda hit: (-hit.score, hit.id))]
    for hit in hits:
        assert abs(sum(part.weight * part.cosine for part in hit.parts) - hit.score) < 1e-9
