"""Statements and phrases to vectors: one for each model, annotation type and language."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache, partial
from pathlib import Path
from typing import Protocol

import numpy as np

from paremia.errors import ModelError
from paremia.ingest.presets import ModelChoice
from paremia.models.arrays import quantise
from paremia.models.classic import Classic
from paremia.models.languages import identify, modern
from paremia.statements import Statement, annotation_name, split_annotation_name

PHRASE = "phrase"
"""The type of a free phrase's vectors, which are compared with every type."""

BATCHES = {"classic": 10_000, "deep": 500}
"""Rows embedded at once. Words repeat in long batches, but encoders are slow enough to need their progress shown."""

Embedded = tuple[tuple[tuple[str, int], ...], bytes]
"""The names and sizes of a row's vectors, such as `wikiri.lesson.fr`, and the vectors end to end."""


class Model(Protocol):
    """Anything that gives texts one or more named vectors. A row of zeros means that a text has none."""

    @property
    def fingerprints(self) -> dict[str, str]: ...

    def covers(self, language: str) -> bool: ...

    def embed(self, texts: Sequence[str], language: str) -> dict[str, np.ndarray]: ...


def _covers(models: Sequence[Model], language: str) -> bool:
    return any(model.covers(modern(language)) for model in models)


def _covered(models: Sequence[Model], *names: str) -> list[str]:
    return [name for name in sorted(names) if _covers(models, split_annotation_name(name)[1])]


class Embedder:
    """A collection's models together."""

    def __init__(self, choice: ModelChoice) -> None:
        self.classic = Classic.load(Path(choice.folder) if choice.folder else None)
        self._models: list[Model] = [self.classic]
        if choice.preset == "deep":
            from paremia.models.encoder import Encoder
            from paremia.models.letters import Letters

            self._models += [
                Letters(self.classic),
                *(Encoder.load(name, location) for name, location in choice.encoders.items()),
            ]
        self.choice, self.batch = choice, BATCHES[choice.preset]
        self.fingerprints = {name: mark for model in self._models for name, mark in model.fingerprints.items()}
        self._covered = lru_cache(4096)(partial(_covered, self._models))

    def covers(self, language: str) -> bool:
        return _covers(self._models, language)

    def identify(self, text: str, searchable: bool = False) -> str:
        """A phrase to be searched is taken to be in a language that some model covers, if its script allows."""
        return identify(
            text, self.classic.languages, self.classic.fit if searchable and len(self._models) == 1 else None
        )

    def texts(self, statement: Statement) -> dict[str, str]:
        """What is embedded, by annotation name. The text stands in for a literal annotation in its own language."""
        texts = statement.annotations
        if statement.text:
            texts = {annotation_name("literal", modern(statement.language)): statement.text, **texts}
        return {name: texts[name] for name in self._covered(*texts)}

    def embed_phrases(self, phrases: Sequence[str], languages: Sequence[str]) -> list[Embedded]:
        named = zip(phrases, languages, strict=True)
        return self.embed([{annotation_name(PHRASE, modern(language)): phrase} for phrase, language in named])

    def embed(self, rows: Sequence[dict[str, str]]) -> list[Embedded]:
        """Each row gives texts by annotation name. A text that repeats is embedded once."""
        distinct: dict[str, dict[str, int]] = defaultdict(dict)
        for row in rows:
            for name, text in row.items():
                numbers = distinct[split_annotation_name(name)[1]]
                numbers.setdefault(text, len(numbers))
        vectors = {language: self._vectors(list(numbers), language) for language, numbers in distinct.items()}
        embedded = []
        for row in rows:
            shape, codes = [], []
            for name, text in row.items():
                language = split_annotation_name(name)[1]
                sizes, joined = vectors[language][distinct[language][text]]
                shape.append((name, sizes))
                codes.append(joined)
            embedded.append((_layout(tuple(shape)), b"".join(codes)))
        return embedded

    def _vectors(self, texts: list[str], language: str) -> list[Embedded]:
        """Each text's vectors, named by model alone."""
        found = {
            name: quantise(vectors)
            for model in self._models
            if model.covers(language)
            for name, vectors in model.embed(texts, language).items()
        }
        if not found:
            return [((), b"")] * len(texts)
        sizes = tuple((name, codes.shape[1]) for name, codes in found.items())
        embedded = [(sizes, row.tobytes()) for row in np.concatenate(list(found.values()), axis=1)]
        present = np.array([codes.any(axis=1) for codes in found.values()])
        for row in np.flatnonzero(~present.all(axis=0)):
            kept = tuple(size for size, there in zip(sizes, present[:, row], strict=True) if there)
            embedded[row] = (kept, b"".join(found[name][row].tobytes() for name, _ in kept))
        return embedded


def embedded_by(choice: ModelChoice, fingerprints: dict[str, str], rows: Sequence[dict[str, str]]) -> list[Embedded]:
    """`Embedder.embed` for a process that has to load the models first."""
    embedder = Embedder(choice)
    if embedder.fingerprints != fingerprints:
        raise ModelError("The models changed during the import, which has therefore changed nothing.")
    return embedder.embed(rows)


@lru_cache(4096)
def _layout(shape: tuple[tuple[str, tuple[tuple[str, int], ...]], ...]) -> tuple[tuple[str, int], ...]:
    return tuple(
        (".".join((model, *split_annotation_name(name))), size) for name, sizes in shape for model, size in sizes
    )
