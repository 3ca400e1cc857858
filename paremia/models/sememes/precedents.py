"""The training expressions, searched for those that resemble a new one.

An expression is never its own precedent, under any cut. So training sees what prediction will see.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from paremia.models.sememes.axes import centred, mean_direction, principal_axes, sememe_space
from paremia.models.sememes.ops import unit
from paremia.models.sememes.pairs import Pairs, sememe_matrix
from paremia.progress import Progress, silent

PRECEDENTS = 48
CANDIDATES = 48
KEY_DIMENSIONS = 64
RELATIONS = 5
"""Ways to share wording: the left side, the right side, the first piece, the last piece, any piece."""
PRECEDENT_FEATURES = RELATIONS + 8 + 12 + 3
CANDIDATE_FEATURES = 3 * RELATIONS + 6
_CHUNK = 256


@dataclass(frozen=True)
class Precedents:
    """Sides (`texts`, `keys`, `side_sememes`), the pairs made of them, and each pair's own sememes, as packed bits."""

    texts: np.ndarray
    keys: np.ndarray
    side_sememes: np.ndarray
    left: np.ndarray
    right: np.ndarray
    own_sememes: np.ndarray
    own_vectors: np.ndarray
    """Each pair's centred direction as a whole, times 127, or zeros where it has no vector of its own."""
    vector_mean: np.ndarray
    vector_axes: np.ndarray
    sememe_axes: np.ndarray

    @classmethod
    def remember(cls, pairs: Pairs, labels: sparse.csr_array, references: np.ndarray) -> "Precedents":
        mean = mean_direction(pairs.vectors)
        spread = centred(pairs.vectors)
        vector_axes = principal_axes(spread.T @ spread, KEY_DIMENSIONS)
        sememe_axes = sememe_space(pairs.sememes, KEY_DIMENSIONS)
        return cls(
            texts=np.array(pairs.texts),
            keys=_keys(pairs, mean, vector_axes, sememe_axes).astype(np.float16),
            side_sememes=np.packbits(pairs.sememes.astype(bool).toarray(), axis=1),
            left=pairs.left,
            right=pairs.right,
            own_sememes=np.packbits(labels.astype(bool).toarray(), axis=1),
            own_vectors=np.rint(127 * unit(centred(references))).astype(np.int8),
            vector_mean=mean,
            vector_axes=vector_axes,
            sememe_axes=sememe_axes,
        )

    def evidence(self, pairs: Pairs, progress: Progress = silent) -> dict[str, np.ndarray]:
        """For each pair, its precedents, the sememes that it may have, and how those occur in these."""
        keys = _keys(pairs, self.vector_mean, self.vector_axes, self.sememe_axes)
        chunks = []
        for start in range(0, len(pairs), _CHUNK):
            left, right = pairs.left[start : start + _CHUNK], pairs.right[start : start + _CHUNK]
            chunks.append(
                self._index.search(
                    [(pairs.texts[a], pairs.texts[b]) for a, b in zip(left, right, strict=True)],
                    np.stack([keys[left], keys[right]], 1),
                    np.stack([pairs.sememes[left].toarray(), pairs.sememes[right].toarray()], 2),
                )
            )
            progress("Finding precedents", start + len(left), len(pairs))
        return {name: np.concatenate([chunk[name] for chunk in chunks]) for name in chunks[0]}

    @cached_property
    def _index(self) -> "_Index":
        return _Index(self)


class _Index:
    def __init__(self, stored: Precedents) -> None:
        inventory = len(stored.sememe_axes)
        own = np.unpackbits(stored.own_sememes, axis=1, count=inventory)
        sides = np.unpackbits(stored.side_sememes, axis=1, count=inventory)
        self.labels = sparse.csr_array(own).astype(np.float32)
        self.prior = (self.labels.sum(0) + 0.5) / (len(own) + 1)
        self.roles = own | (sides << 1)[stored.left] | (sides << 2)[stored.right]
        self.has_vector = np.count_nonzero(stored.own_vectors, axis=1) > 0
        sizes = sides.sum(1)
        self.sizes = np.stack([own.sum(1), sizes[stored.left], sizes[stored.right]], 1).astype(np.float32)
        self.keys = np.stack([stored.keys[stored.left], stored.keys[stored.right]], 1).astype(np.float32)

        texts = stored.texts.tolist()
        halves = [(texts[a], texts[b]) for a, b in zip(stored.left, stored.right, strict=True)]
        self.names = {name: number for number, name in enumerate(dict.fromkeys(map(" ".join, halves)))}
        self.name_of = np.array([self.names[" ".join(pair)] for pair in halves])
        wording = dict.fromkeys(term for pair in halves for terms in _wording(*pair) for term in terms)
        self.terms = {term: number for number, term in enumerate(wording)}
        self.postings = [matrix.T.tocsr() for matrix in self._term_matrices(halves)]

    def _term_matrices(self, halves: list[tuple[str, str]]) -> list[sparse.csr_array]:
        return [sememe_matrix(terms, self.terms) for terms in zip(*(_wording(*pair) for pair in halves), strict=True)]

    def _sharing(self, halves: list[tuple[str, str]], names: np.ndarray) -> list[sparse.coo_array]:
        """For each relation, the number of terms that each pair shares with each other expression."""
        relations = []
        for terms, postings in zip(self._term_matrices(halves), self.postings, strict=True):
            shared = (terms @ postings).tocoo()
            other = self.name_of[shared.col] != names[shared.row]
            relations.append(
                sparse.coo_array((shared.data[other], (shared.row[other], shared.col[other])), shape=shared.shape)
            )
        return relations

    def search(self, halves: list[tuple[str, str]], keys: np.ndarray, sememes: np.ndarray) -> dict[str, np.ndarray]:
        size = len(halves)
        rows = np.arange(size)[:, None]
        names = np.array([self.names.get(" ".join(pair), -1) for pair in halves])
        relations = self._sharing(halves, names)
        support = np.stack([shared.sum(1) for shared in relations], 1)

        likeness = keys.reshape(size, -1) @ self.keys.reshape(len(self.keys), -1).T
        for shared, total in zip(relations, support.T, strict=True):
            # Rare wording counts for more, or the many compounds of one common word would take every place.
            likeness[shared.row, shared.col] += 1.5 * shared.data / (1 + np.log(total[shared.row]))
        nearest = _best(likeness, PRECEDENTS)
        other = self.name_of[nearest] != names[:, None]

        counts = np.stack([(shared.tocsr() @ self.labels).toarray() for shared in relations], 2)
        shares = counts / (support[:, None] + 1)
        weights = other * np.exp(np.take_along_axis(likeness, nearest, 1) - 4)
        starts = np.arange(size + 1) * nearest.shape[1]
        votes = sparse.csr_array((weights.ravel(), nearest.ravel(), starts), shape=likeness.shape) @ self.labels
        votes = votes.toarray() / (weights.sum(1, keepdims=True) + 1e-6)
        in_left, in_right = sememes[..., 0], sememes[..., 1]
        promise = 0.3 * (in_left + in_right) + 3 * votes + shares @ np.ones(RELATIONS, np.float32) + 0.01 * self.prior
        candidates = _best(promise, CANDIDATES)

        roles = self.roles[nearest[:, :, None], candidates[:, None, :]] * other[:, :, None]
        held, lengths = sememes[rows, candidates], sememes.sum(1)
        overlaps = np.stack([((roles >> bit) & 1).astype(np.float32) @ held for bit in range(3)], 2)
        cosines = [
            self.keys[nearest, :, part].reshape(size, -1, KEY_DIMENSIONS) @ keys[:, :, part].swapaxes(1, 2)
            for part in (slice(KEY_DIMENSIONS), slice(KEY_DIMENSIONS, None))
        ]
        wording = [shared.tocsr()[rows, nearest].toarray() for shared in relations]
        about_precedents = [
            np.minimum(np.stack(wording, 2), 4),
            *cosines,
            overlaps / np.maximum(self.sizes[nearest], 1)[..., None],
            overlaps / np.maximum(lengths, 1)[:, None, None],
            np.log1p(self.sizes[nearest]) / 2,
        ]
        about_candidates = [
            np.sqrt(shares[rows, candidates]) * 2,
            np.log1p(counts[rows, candidates]) / 2,
            np.broadcast_to(np.log1p(support)[:, None] / 4, (*candidates.shape, RELATIONS)),
            held,
            held / np.sqrt(np.maximum(lengths, 1))[:, None],
            np.sqrt(votes[rows, candidates]) * 2,
            np.log(self.prior[candidates]) / 4 + 1,
        ]
        features = _side_by_side(about_precedents, nearest.shape) * other[:, :, None]
        return {
            "candidates": candidates,
            "precedents": np.where(other & self.has_vector[nearest], nearest, -1),
            "roles": roles,
            "precedent_features": features,
            "candidate_features": _side_by_side(about_candidates, candidates.shape),
        }


def _wording(left: str, right: str) -> tuple[list[str], ...]:
    every = f"{left} {right}".split()
    return [left], [right], every[:1], every[-1:], every


def _best(scores: np.ndarray, count: int) -> np.ndarray:
    """The columns of each row's highest scores, in no order."""
    count = min(count, scores.shape[1])
    return np.argpartition(scores, -count, axis=1)[:, -count:].astype(np.int64)


def _side_by_side(parts: list[np.ndarray], shape: tuple[int, ...]) -> np.ndarray:
    return np.concatenate([part.reshape(*shape, -1) for part in parts], 2, dtype=np.float32)


def _keys(pairs: Pairs, mean: np.ndarray, vector_axes: np.ndarray, sememe_axes: np.ndarray) -> np.ndarray:
    return np.concatenate([unit(centred(pairs.vectors, mean) @ vector_axes), unit(pairs.sememes @ sememe_axes)], 1)
