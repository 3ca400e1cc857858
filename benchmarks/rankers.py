"""The systems whose match quality is compared. Each gives a task one nDCG@10 a query."""

import contextlib
import tempfile
from functools import cache
from itertools import product
from pathlib import Path

import numpy as np

import paremia
from paremia.models.encoder import Encoder
from paremia.models.terms import tidy

ENCODERS = {
    "MiniLM": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "mpnet": "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    "LaBSE": "sentence-transformers/LaBSE",
}
KEPT_VECTORS = Path("build/encoded")


def texts(rows):
    return [row["text"] for row in rows]


def bm25(task):
    """The best, on this task, of four set-ups: with and without Snowball stems, and with and without stop words."""
    import bm25s
    from Stemmer import Stemmer

    def figures(stemmed, stopped):
        def tokens(rows):
            language = rows[0]["language"]
            settings = {"stemmer": Stemmer(language) if stemmed else None, "stopwords": language if stopped else None}
            return bm25s.tokenize(texts(rows), return_ids=False, show_progress=False, **settings)

        index = bm25s.BM25()
        index.index(tokens(task.documents), show_progress=False)
        return task.ndcg(np.array([index.get_scores(query or [""]) for query in tokens(task.queries)]))

    return max((figures(*choice) for choice in product((False, True), repeat=2)), key=np.mean)


def character_ngrams(task):
    from sklearn.feature_extraction.text import TfidfVectorizer

    counter = TfidfVectorizer(analyzer="char_wb", ngram_range=(3, 5), sublinear_tf=True, strip_accents="unicode")
    documents = counter.fit_transform(texts(task.documents))
    return task.ndcg((counter.transform(texts(task.queries)) @ documents.T).toarray())


@cache
def remembering(name):
    """The encoder that `deep` also uses, made to keep its vectors, so that each text is encoded once for all runs."""
    encoder, path = Encoder.load(name.lower(), ENCODERS[name]), KEPT_VECTORS / f"{name}.npz"
    known, encode = {}, encoder.encode
    if path.exists():
        with np.load(path) as saved:
            known = dict(zip(saved["texts"].tolist(), saved["vectors"], strict=True))

    def recalled(some):
        if missing := list(set(some) - known.keys()):
            known.update(zip(missing, encode(missing), strict=True))
            path.parent.mkdir(parents=True, exist_ok=True)
            np.savez(path, texts=list(known), vectors=list(known.values()))
        return np.array([known[text] for text in some])

    encoder.encode = recalled
    return encoder


def single_encoder(name, task):
    sides = task.queries, task.documents
    queries, documents = (remembering(name).encode(list(map(tidy, texts(rows)))) for rows in sides)
    return task.ndcg(queries @ documents.T)


@contextlib.contextmanager
def collection_of(rows, **settings):
    if settings.get("preset") == "deep":
        remembering("LaBSE"), remembering("mpnet")
    with (
        tempfile.TemporaryDirectory() as folder,
        paremia.open(folder, create=True, expressions=False, **settings) as collection,
    ):
        collection.add(rows)
        yield collection


def searched(collection, task, k=11, **options):
    languages = [query["language"] for query in task.queries]
    return collection.search_many(texts(task.queries), k, language=languages, **options)


def ndcg_of_hits(task, answers):
    return task.ndcg_of_rankings([[hit.id for hit in hits] for hits in answers])


def preset(task, variants=({},), **settings):
    """paremia as a user runs it, once for each set of search options."""
    with collection_of(task.documents, **settings) as collection:
        return [ndcg_of_hits(task, searched(collection, task, **options)) for options in variants]
