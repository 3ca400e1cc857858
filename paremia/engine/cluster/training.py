"""Training on Dask: term extraction and WikiRI as a map and a reduce, and Word2Vec one language a worker.

Every result follows from inputs that the scheduler holds, so Dask can redo whatever a dead worker held.
"""

import contextlib
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from paremia.engine.cluster.workers import Future, Opaque, Workers
from paremia.models import corpus, wikiri
from paremia.models.lemmas import lemma
from paremia.models.training import Recipe, Trained, Vocabulary, count_in, vocabulary_of, word_vectors
from paremia.progress import Progress

_BLOCK_TERMS = 4_096
_LEMMA_FORMS = 20_000


class Extracted(NamedTuple):
    """A corpus on the cluster. `shared` is the workers' copy of the vocabulary."""

    parts: list[Future]
    vocabulary: Vocabulary
    shared: Future


def train(cluster: Any, documents: Iterable[str], language: str, recipe: Recipe, progress: Progress) -> Trained:
    """What `models.training.train` gives, within rounding."""
    return train_languages(cluster, {language: documents}, recipe, progress)[language]


def train_languages(
    cluster: Any, corpora: Mapping[str, Iterable[str]], recipe: Recipe, progress: Progress
) -> dict[str, Trained]:
    """All workers share each language's WikiRI. Then the Word2Vec models train side by side."""
    with contextlib.closing(Workers(cluster)) as workers:
        extracted, reduced = {}, {}
        for language, documents in corpora.items():
            extracted[language] = extract(workers, documents, language, recipe, progress)
            reduced[language] = wikiri_vectors(workers, extracted[language], recipe, progress)
        vectors = _word_vectors(workers, extracted, recipe, progress)
    return {name: Trained(name, extracted[name].vocabulary, (reduced[name], vectors[name])) for name in corpora}


def extract(workers: Workers, documents: Iterable[str], language: str, recipe: Recipe, progress: Progress) -> Extracted:
    """Each part goes back to the cluster extracted and compressed, so that the scheduler never holds the raw corpus."""
    workers.addresses()
    parts, forms = [], Counter[str]()
    for packed, counts in workers.in_order(
        workers.submit(_extract, Opaque(group), language) for group in corpus.parts(documents)
    ):
        parts.append(workers.submit(bytes, packed))
        count_in(forms, counts)
    listed = list(forms)
    groups = (listed[start : start + _LEMMA_FORMS] for start in range(0, len(listed), _LEMMA_FORMS))
    lemmas: list[str] = []
    for found in workers.in_order(workers.submit(_lemmas, Opaque(group), language) for group in groups):
        lemmas += found
        progress("Lemmas", len(lemmas), len(listed))
    vocabulary = vocabulary_of(forms, dict(zip(listed, lemmas, strict=True)), recipe)
    return Extracted(parts, vocabulary, workers.hold(vocabulary))


def wikiri_vectors(workers: Workers, extracted: Extracted, recipe: Recipe, progress: Progress) -> np.ndarray:
    """Terms are dealt into blocks and blocks to workers, so that each worker holds only its own terms' sums."""
    submit, addresses = workers.submit, workers.addresses()
    trust = wikiri.trust_in(extracted.vocabulary.counts)
    addresses = addresses[: len(trust)]
    count = len(addresses) * -(-len(trust) // (_BLOCK_TERMS * len(addresses)))
    homes = [addresses[block % len(addresses)] for block in range(count)]
    trusts = [trust[block::count] for block in range(count)]
    mapped = [submit(_map, part, extracted.shared, n, recipe.seed) for n, part in enumerate(extracted.parts)]
    blocks = []
    for place, address in enumerate(addresses):
        share = [submit(_share, part, place, len(addresses)) for part in mapped]
        each = count // len(addresses)
        blocks.append([submit(_reduce, share, block, each, near=address) for block in range(each)])
    sums = [blocks[block % len(addresses)][block // len(addresses)] for block in range(count)]
    weighted = [submit(np.matmul, t.T, block, near=home) for t, block, home in zip(trusts, sums, homes, strict=True)]
    centroid = submit(np.divide, submit(sum, weighted), trust.sum())
    centred = [submit(np.subtract, block, centroid, near=home) for block, home in zip(sums, homes, strict=True)]
    steps = list(weighted)
    del mapped, share, blocks, sums  # Dask frees a result once no future names it
    basis = submit(wikiri.first_basis, recipe.dimensions, recipe.seed)
    for _ in range(wikiri.ROUNDS):
        lanes = [(address, slice(place, None, len(addresses))) for place, address in enumerate(addresses)]
        pulls = [submit(_pulled, centred[lane], trusts[lane], basis, near=address) for address, lane in lanes]
        steps.append(basis := submit(_next_basis, pulls))
    del pulls
    projected = [submit(np.matmul, block, basis, near=home) for block, home in zip(centred, homes, strict=True)]
    found = workers.gather(projected, lambda: progress("WikiRI", sum(step.done() for step in steps), len(steps)))
    progress("WikiRI", len(steps), len(steps))
    reduced = np.empty((len(trust), found[0].shape[1]), np.float32)
    for block, rows in enumerate(found):
        reduced[block::count] = rows
    return wikiri.on_leading_axes(reduced, trust, recipe.dimensions)


def _word_vectors(
    workers: Workers, extracted: Mapping[str, Extracted], recipe: Recipe, progress: Progress
) -> dict[str, np.ndarray]:
    if recipe.word2vec_file:  # it lies on this machine
        return {name: word_vectors((), name, one.vocabulary, recipe, progress) for name, one in extracted.items()}
    addresses = workers.idlest_first()
    with workers.reports(progress) as (reporter, tick):
        futures = [
            workers.submit(
                _word2vec, one.parts, name, one.shared, recipe, reporter(name), near=addresses[place % len(addresses)]
            )
            for place, (name, one) in enumerate(extracted.items())
        ]
        return dict(zip(extracted, workers.gather(futures, tick), strict=True))


def _extract(documents: Opaque, language: str) -> Opaque:
    part, counts = corpus.extract(documents.value, language)
    return Opaque((zlib.compress(part.encode(), 1), dict(counts)))


def _lemmas(forms: Opaque, language: str) -> Opaque:
    return Opaque([lemma(form, language) for form in forms.value])


def _map(packed: bytes, vocabulary: Vocabulary, number: int, seed: int) -> tuple[sparse.csr_array, np.ndarray]:
    counts = wikiri.occurrences(zlib.decompress(packed).decode(), vocabulary.row_of, len(vocabulary.terms))
    return counts, wikiri.index_places(counts.shape[1], number, seed)


def _share(mapped: tuple[sparse.csr_array, np.ndarray], first: int, step: int) -> tuple[sparse.csr_array, np.ndarray]:
    return mapped[0][first::step], mapped[1]


def _reduce(parts: list[tuple[sparse.csr_array, np.ndarray]], first: int, step: int) -> np.ndarray:
    sums = np.zeros((len(range(first, parts[0][0].shape[0], step)), wikiri.INDEX_DIMENSIONS), np.float32)
    for part in parts:
        wikiri.add_concepts(sums, *_share(part, first, step))
    return wikiri.directions(sums)


def _pulled(blocks: list[np.ndarray], trusts: list[np.ndarray], basis: np.ndarray) -> np.ndarray:
    return sum((wikiri.pulled(*block, basis) for block in zip(blocks, trusts, strict=True)), np.zeros_like(basis))


def _next_basis(pulls: list[np.ndarray]) -> np.ndarray:
    return wikiri.orthonormal(np.sum(pulls, axis=0))


def _word2vec(
    packed: list[bytes], language: str, vocabulary: Vocabulary, recipe: Recipe, progress: Progress
) -> np.ndarray:
    class Parts:
        def __iter__(self) -> Iterator[str]:
            return (zlib.decompress(part).decode() for part in packed)

    return word_vectors(Parts(), language, vocabulary, recipe, progress)
