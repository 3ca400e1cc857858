"""The composition model that ships for English, French, Spanish and any language aligned with them.

HowNet's free part is Chinese, so every sememe that it gives a word is predicted. recipes/composition.py builds it.
"""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np
import xxhash

from paremia.errors import ModelError
from paremia.files import replacing
from paremia.models.arrays import best
from paremia.models.classic import STARTER
from paremia.models.function_words import are_function_words
from paremia.models.sememes import light
from paremia.models.sememes.degrees import expected_degrees
from paremia.models.sememes.ops import NumpyOps, unit
from paremia.models.sememes.space import Space
from paremia.models.word_model import WordModel

FOLDER = STARTER / "composition"
HEAD_FIRST = frozenset({"fr", "es", "it", "pt", "ca", "gl", "oc", "ro", "ar", "he"})
"""The languages that put a noun before its modifiers."""

_CHUNK = 512


class About(msgspec.Struct, frozen=True):
    """`space` is that of the word models which it reads."""

    space: str
    checksum: str
    sememes: tuple[str, ...]


class Words(NamedTuple):
    """One row a word. An unknown word has a vector from its letters, and no share of any sememe."""

    vectors: np.ndarray
    sememes: np.ndarray
    shares: np.ndarray
    known: np.ndarray
    function: np.ndarray

    def pairs(self, modifiers: np.ndarray, heads: np.ndarray) -> dict[str, np.ndarray]:
        """What `light.combine` reads."""
        columns = {"": self.vectors, "_sememes": self.sememes, "_shares": self.shares}
        sides = {"modifier": modifiers, "head": heads}
        return {side + name: values[rows] for side, rows in sides.items() for name, values in columns.items()}


@dataclass(frozen=True)
class Composition:
    """One row an expression. `members` lists the rows of `words` that lent it their sememes, padded by repeats."""

    usage: np.ndarray
    logits: np.ndarray
    words: Words
    members: np.ndarray

    @property
    def known(self) -> np.ndarray:
        return self.words.known[self.members].any(1)

    def likeliest(self, count: int) -> list[list[int]]:
        """Each expression's best sememes, best first. Empty where no word is known."""
        logits, rows, ranked = self.logits.copy(), np.arange(len(self.logits)), []
        for _ in range(count):  # for so few, this is faster than a partition
            ranked.append(logits.argmax(1))
            logits[rows, ranked[-1]] = -np.inf
        return [row if known else [] for row, known in zip(np.array(ranked).T.tolist(), self.known, strict=True)]

    def degrees(self) -> list[float | None]:
        """None where no word is known."""
        sememes, own = self.words.sememes[self.members], self.words.shares[self.members] > 0
        union = np.zeros(self.logits.shape, bool)
        union[np.nonzero(own)[0], sememes[own]] = True
        return [None if np.isnan(x) else x for x in expected_degrees(probabilities(self.logits), union).tolist()]


def probabilities(logits: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-np.maximum(logits, -60)))


def term_keys(terms: Sequence[str], language: str) -> np.ndarray:
    return np.fromiter((xxhash.xxh3_64_intdigest(f"{language} {term}".encode()) for term in terms), np.uint64)


class Composer:
    """`lexicon`, `lexicon_sememes` and `lexicon_shares` hold the starter terms' sememes, in the order of their keys."""

    def __init__(self, about: About, folder: Path = FOLDER) -> None:
        self.about, self.folder = about, folder

    @classmethod
    @cache
    def load(cls, folder: Path = FOLDER) -> "Composer":
        """The arrays are read and checked when first used."""
        try:
            return cls(msgspec.json.decode((folder / "starter.json").read_bytes(), type=About), folder)
        except (OSError, msgspec.DecodeError) as error:
            raise _damaged(folder) from error

    @cached_property
    def arrays(self) -> dict[str, np.ndarray]:
        try:
            content = (self.folder / "starter.npz").read_bytes()
        except OSError as error:
            raise _damaged(self.folder) from error
        if xxhash.xxh3_64_hexdigest(content) != self.about.checksum:
            raise _damaged(self.folder)
        return {
            name: x.astype(np.float32) if x.dtype == "f2" else x for name, x in np.load(io.BytesIO(content)).items()
        }

    @cached_property
    def space(self) -> Space:
        return Space(*(self.arrays[field.name] for field in fields(Space)))

    def save(self, folder: Path) -> None:
        arrays: dict[str, Any] = {name: x.astype("f2") if x.dtype == "f4" else x for name, x in self.arrays.items()}
        np.savez(buffer := io.BytesIO(), **arrays)
        about = msgspec.structs.replace(self.about, checksum=xxhash.xxh3_64_hexdigest(buffer.getvalue()))
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in {"starter.npz": buffer.getvalue(), "starter.json": msgspec.json.encode(about)}.items():
            with replacing(folder / name) as scratch:
                scratch.write_bytes(content)

    def look_up(self, words: Sequence[str], model: WordModel) -> Words:
        """A term that the lexicon lacks gets its sememes from its aligned vector."""
        arrays, rows = self.arrays, model.forms.rows(words)
        keys = term_keys([model.terms[row] for row in rows.tolist()], model.about.language)
        places = np.minimum(arrays["lexicon"].searchsorted(keys), len(arrays["lexicon"]) - 1)
        sememes = arrays["lexicon_sememes"][places].astype(np.int64)
        shares = arrays["lexicon_shares"][places] * ((rows >= 0) / np.float32(255)).astype(np.float32)[:, None]
        vectors = np.empty((len(words), arrays["word_axes"].shape[1]), np.float32)
        for start in range(0, len(words), _CHUNK):
            span = slice(start, start + _CHUNK)
            whole = model.word_vectors(words[span], rows[span]).reshape(-1, len(arrays["word_axes"]))
            vectors[span] = whole @ arrays["word_axes"]
            if len(new := np.flatnonzero((rows[span] >= 0) & (arrays["lexicon"][places[span]] != keys[span]))):
                tagged = NumpyOps().softmax(light.tag(NumpyOps(), arrays, {"vectors": whole[new]}))
                sememes[start + new], shares[start + new] = best(tagged, light.WORD_SEMEMES)
        return Words(vectors, sememes, shares, rows >= 0, are_function_words(words, rows, model))

    def compose(self, expressions: Sequence[Sequence[str]], model: WordModel) -> Iterator[Composition]:
        """Some hundreds at a time. Each expression is one word or more, as `terms.words` gives them.

        Its head is paired with each of its other content words, and the pairs' logits are averaged.
        """
        place_of = {word: place for place, word in enumerate(dict.fromkeys(chain.from_iterable(expressions)))}
        words = self.look_up(list(place_of), model)
        content, step = (words.known & ~words.function).tolist(), 1 if model.about.language in HEAD_FIRST else -1
        for start in range(0, len(expressions), _CHUNK):
            whole = [[place_of[word] for word in expression] for expression in expressions[start : start + _CHUNK]]
            members = [([word for word in places if content[word]] or places)[::step] for places in whole]
            heads = [places[0] for places in members]
            modifiers = [places[1:] or places for places in members]
            counts = np.array(list(map(len, modifiers)))
            batch = words.pairs(np.fromiter(chain.from_iterable(modifiers), np.int64), np.repeat(heads, counts))
            logits = _sums(light.combine(NumpyOps(), self.arrays, batch), counts) / counts[:, None].astype(np.float32)
            usage = _sums(words.vectors[list(chain.from_iterable(whole))], np.array(list(map(len, whole))))
            longest = max(map(len, members))
            padded = np.array([places + places[:1] * (longest - len(places)) for places in members])
            yield Composition(usage, logits, words, padded)

    def vectors(self, composition: Composition) -> np.ndarray:
        """Unit vectors. An expression of unknown words is placed by its letters alone."""
        vectors = self.space.place(composition.usage, composition.logits)
        vectors[~composition.known, : self.space.sememe_axes.shape[1]] = 0
        return unit(vectors)


def _sums(rows: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """The sums of consecutive groups of rows. For short groups this is several times faster than `reduceat`."""
    starts = np.cumsum(counts) - counts
    sums = rows[starts]
    for place in range(1, counts.max()):
        sums[counts > place] += rows[starts[counts > place] + place]
    return sums


def _damaged(folder: Path) -> ModelError:
    return ModelError(f"The starter composition model in {folder} is missing or damaged. Install paremia again.")
