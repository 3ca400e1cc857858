"""One language's finished WikiRI and Word2Vec vectors, as arrays and JSON in a folder."""

import io
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
import xxhash

from paremia.errors import ModelError
from paremia.files import replacing
from paremia.models.arrays import unit
from paremia.models.forms import Forms
from paremia.models.spelling import letter_vectors
from paremia.models.terms import words

FORMAT = 1
MODELS = ("wikiri", "word2vec")

# The 16 levels that lose least on a normal distribution (Max, 1960), and the two that each byte stands for.
_POSITIVE_LEVELS = [0.1284, 0.3881, 0.6568, 0.9424, 1.2562, 1.6181, 2.0690, 2.7326]
_LEVELS = np.array([-level for level in reversed(_POSITIVE_LEVELS)] + _POSITIVE_LEVELS, np.float32)
_PAIRS = np.stack([_LEVELS[np.arange(256) & 15], _LEVELS[np.arange(256) >> 4]], axis=1).view(np.uint64).ravel()
_UNKNOWN_WEIGHT = 0.8
_UNSEEN_FREQUENCY = 1e-9
_CACHED_ROWS = 64


class About(msgspec.Struct, frozen=True):
    """`space` names the vector space: languages can be compared only within one."""

    format: int
    language: str
    space: str
    dimensions: int
    checksums: dict[str, str]


class Finished(NamedTuple):
    """`vectors` is terms by models by dimensions, and a vector's length is its term's weight in a sentence.

    `letter_maps` takes the vector of a word's letters into each model's space.
    """

    terms: list[str]
    forms: Forms
    frequencies: np.ndarray
    vectors: np.ndarray
    letter_maps: np.ndarray

    def save(self, folder: Path, space: str | None = None) -> None:
        """At four bits a value. With no `space`, the model has one of its own."""
        lengths = np.linalg.norm(self.vectors, axis=2)
        levels = np.searchsorted((_LEVELS[1:] + _LEVELS[:-1]) / 2, unit(self.vectors) * self.vectors.shape[2] ** 0.5)
        levels = levels.astype(np.uint8)
        arrays = {
            "vectors": levels[..., ::2] | levels[..., 1::2] << 4,
            "scales": (lengths / np.linalg.norm(_LEVELS[levels], axis=2)).astype(np.float32),
            "forms": self.forms.table,
            "frequencies": self.frequencies.astype(np.float32),
            "letter_maps": self.letter_maps.astype(np.float16),
        }
        files = {"terms.json": json.dumps(self.terms, ensure_ascii=False, separators=(",", ":")).encode()}
        for name, values in arrays.items():
            np.save(buffer := io.BytesIO(), np.ascontiguousarray(values))
            files[f"{name}.npy"] = buffer.getvalue()
        checksums = {name: xxhash.xxh3_64_hexdigest(content) for name, content in files.items()}
        about = About(FORMAT, self.forms.language, space or checksums["vectors.npy"], self.vectors.shape[2], checksums)
        for name, content in {**files, "model.json": msgspec.json.format(msgspec.json.encode(about)) + b"\n"}.items():
            with replacing(folder / name) as scratch:
                folder.mkdir(parents=True, exist_ok=True)
                scratch.write_bytes(content)


class WordModel:
    """A saved model. Its arrays are read and checked when first used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            described = json.loads((folder / "model.json").read_bytes())
            if described["format"] > FORMAT:
                raise ModelError(
                    f"{folder} has model format {described['format']}, newer than {FORMAT}. Upgrade paremia."
                )
            self.about = msgspec.convert(described, About)
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ModelError(f"{folder} is not a word model made by 'paremia train': {error}") from error

    def _read(self, name: str) -> bytes:
        try:
            content = (self.folder / name).read_bytes()
        except OSError as error:
            raise ModelError(f"Cannot read {self.folder / name}: {error.strerror}.") from error
        if xxhash.xxh3_64_hexdigest(content) != self.about.checksums.get(name):
            raise ModelError(f"{self.folder / name} is damaged. Install or train the model again.")
        return content

    def _array(self, name: str) -> np.ndarray:
        return np.load(io.BytesIO(self._read(f"{name}.npy")))

    @cached_property
    def forms(self) -> Forms:
        return Forms(self._array("forms"), self.about.language)

    @cached_property
    def terms(self) -> list[str]:
        return json.loads(self._read("terms.json"))

    @cached_property
    def frequencies(self) -> np.ndarray:
        return self._array("frequencies")

    @cached_property
    def _tables(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self._array("vectors"), self._array("scales"), self._array("letter_maps").astype(np.float32)

    def fit(self, text: str) -> float:
        """The mean logarithm of how frequent a text's words are in this language."""
        rows = self.forms.exact(words(text, self.about.language))
        shares = np.where(rows >= 0, self.frequencies[rows] / self._total_frequency, 0)
        return float(np.log(shares + _UNSEEN_FREQUENCY).mean()) if len(rows) else 0.0

    @cached_property
    def _total_frequency(self) -> float:
        return self.frequencies.sum()

    def term_vectors(self, rows: np.ndarray) -> np.ndarray:
        codes, scales, _ = self._tables
        vectors = np.empty((len(rows), len(MODELS), self.about.dimensions), np.float32)
        for start in range(0, len(rows), _CACHED_ROWS):
            some = rows[start : start + _CACHED_ROWS]
            levels = _PAIRS.take(codes[some], mode="wrap").view(np.float32)
            np.multiply(levels, scales[some][..., None], out=vectors[start : start + _CACHED_ROWS])
        return vectors

    def word_vectors(self, words: Sequence[str], rows: np.ndarray) -> np.ndarray:
        """Words by models by dimensions. A word without a row gets a vector from its letters."""
        vectors = self.term_vectors(rows)
        if len(unknown := np.flatnonzero(rows < 0)):
            letters = letter_vectors([words[place] for place in unknown.tolist()], self.about.dimensions, len(MODELS))
            for model, mapping in enumerate(self._tables[2]):
                vectors[unknown, model] = _UNKNOWN_WEIGHT * unit(letters[:, model] @ mapping)
        return vectors

    def finished(self) -> Finished:
        vectors = self.term_vectors(np.arange(len(self.terms)))
        return Finished(self.terms, self.forms, self.frequencies, vectors, self._tables[2])
