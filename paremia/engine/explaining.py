"""One pair's score, taken apart."""

import contextlib
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from paremia.engine.options import Scoring
from paremia.engine.scoring import Term
from paremia.engine.searching import Embedders
from paremia.engine.snapshot import Snapshot
from paremia.errors import ModelError
from paremia.indexes import kernels
from paremia.indexes.store import Transaction
from paremia.ingest.embedding import Embedder
from paremia.statements import Part, Statement, annotation_name

_WORD_PAIRS = 12


class WordPair(msgspec.Struct, frozen=True):
    """What two words add to the score, through WikiRI and Word2Vec."""

    type: str
    a: str
    b: str
    share: float


class Comparison(msgspec.Struct, frozen=True):
    """`score` is None when the two share no selected part. A part's `query_language` is a's, and `language` b's."""

    a: Statement
    b: Statement
    score: float | None
    parts: list[Part]
    words: list[WordPair]

    def to_dict(self) -> dict[str, Any]:
        details = msgspec.to_builtins({"parts": self.parts, "words": self.words})
        return {"a": self.a.to_dict(), "b": self.b.to_dict(), "score": self.score, **details}


def parts_of(terms: Sequence[Term], query: np.ndarray, stored: np.ndarray) -> list[Part]:
    parts = []
    for term in terms:
        square = kernels.products(query, term.query_offset, query, term.query_offset, term.size)[0]
        cosine = kernels.cosine(stored, term.offset, query, term.query_offset, term.size, square)
        parts.append(Part(term.model, term.type, term.language, term.query_language, float(cosine), term.weight))
    return parts


def compare(
    transaction: Transaction, snapshot: Snapshot, embedders: Embedders, a: str, b: str, scoring: Scoring
) -> Comparison:
    first, second = snapshot.locate(transaction, a), snapshot.locate(transaction, b)
    vectors = [found.shelf.segment.vector(found.row) for found in (first, second)]
    return compared(snapshot, embedders, first.statement, second.statement, vectors, scoring)


def compared(
    snapshot: Snapshot, embedders: Embedders, a: Statement, b: Statement, vectors: Sequence[tuple], scoring: Scoring
) -> Comparison:
    (a_layout, a_codes), (b_layout, b_codes) = vectors
    parts = parts_of(snapshot.formula(scoring).terms(a_layout, b_layout), a_codes, b_codes)
    words: list[WordPair] = []
    with contextlib.suppress(ModelError):  # the stored vectors give the score even when their models are gone
        words = _word_pairs(embedders(snapshot.settings), a, b, parts)
    return Comparison(a, b, sum(part.weight * part.cosine for part in parts) if parts else None, parts, words)


def _word_pairs(embedder: Embedder, a: Statement, b: Statement, parts: list[Part]) -> list[WordPair]:
    """A text's vector is a sum over its words, so a cosine is a sum over pairs of words."""
    shares: dict[tuple[str, str, str], float] = defaultdict(float)
    classic = embedder.classic
    for part in parts:
        if part.model in classic.fingerprints:
            (a_words, a_vectors), (b_words, b_vectors) = (
                classic.word_shares(
                    embedder.texts(statement)[annotation_name(part.type, language)], language, part.model
                )
                for statement, language in ((a, part.query_language), (b, part.language))
            )
            products = a_vectors @ b_vectors.T
            for row, column in enumerate(products.argmax(axis=1).tolist()):
                shares[part.type, a_words[row], b_words[column]] += part.weight * float(products[row, column])
    best = sorted(shares.items(), key=lambda item: -item[1])[:_WORD_PAIRS]
    return [WordPair(*key, share) for key, share in best if share > max(0.0, best[0][1] / 10)]
