"""Word2Vec (Mikolov and others, 2013), trained by gensim, or read from a standard word2vec file."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import numpy as np

from paremia.errors import ModelError
from paremia.models.corpus import term_rows
from paremia.progress import Progress


def train(
    parts: Iterable[str],
    row_of: Mapping[str, int],
    counts: np.ndarray,
    *,
    dimensions: int,
    epochs: int,
    cbow: bool,
    threads: int,
    seed: int,
    progress: Progress,
) -> np.ndarray:
    """One vector for each term. Repeatable on one thread. `parts` is read once an epoch."""
    from gensim.models import Word2Vec

    total = int(counts.sum())
    failures: list[Exception] = []
    progress("Word2Vec", 0, total * epochs)

    class Sections:
        done = 0

        def __iter__(self) -> Iterator[list[int]]:
            try:
                for part in () if failures else parts:
                    sections = term_rows(part, row_of)
                    yield from sections
                    self.done += sum(map(len, sections))
                    progress("Word2Vec", self.done, total * epochs)
            except Exception as error:  # gensim reads on a thread of its own, and would wait for ever if that died
                failures.append(error)

    # Thinning frequent words pays on a large corpus, and would leave nothing of a small one.
    thinning = max(1e-4, min(1.0, 100 / total))
    model = Word2Vec(vector_size=dimensions, sg=not cbow, min_count=1, sample=thinning, workers=threads, seed=seed)
    model.build_vocab_from_freq(dict(enumerate(counts.tolist())))
    model.train(Sections(), total_words=total, epochs=epochs, start_alpha=0.05, end_alpha=0.0001)
    if failures:
        raise failures[0]
    return model.wv.vectors[[model.wv.key_to_index[row] for row in range(len(counts))]]


def read(path: Path, limit: int | None = None) -> tuple[list[str], np.ndarray]:
    """The words and vectors of a word2vec file: binary if its name has `.bin`, else text. Never a pickle."""
    from gensim.models import KeyedVectors

    try:
        with path.open("rb"):
            loaded = KeyedVectors.load_word2vec_format(str(path.resolve()), binary=".bin" in path.suffixes, limit=limit)
    except (OSError, ValueError, EOFError, MemoryError) as error:
        raise ModelError(f"{path} is not a readable word2vec file: {error}") from error
    broken = np.flatnonzero(~np.isfinite(loaded.vectors).all(axis=1))
    if len(broken):
        raise ModelError(
            f"{path}, line {broken[0] + 2}: the vector of {loaded.index_to_key[broken[0]]!r} is not finite."
        )
    return loaded.index_to_key, loaded.vectors
