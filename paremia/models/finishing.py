"""From a lexicon to the vectors that a sentence adds up. docs/models.md gives the reason for each step."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from paremia.models.alignment import rotation
from paremia.models.arrays import bag_sums, unit, whitening
from paremia.models.lexicon import Lexicon
from paremia.models.spelling import letter_vectors
from paremia.models.word_model import MODELS, Finished

_COMMON_FREQUENCY = 0.0015
_SPELLING = 1.6
_OWN_MEANING = 0.12
_OWN_SPELLING = 0.3
_CENTRING = 1.1
_WHITENING = 0.5


def standing_alone(
    lexicon: Lexicon, dimensions: int = 0, related: sparse.csr_array | None = None, background: Sequence[str] = ()
) -> Finished:
    """A model with a space of its own. Terms move towards their `related` ones; `background` is typical sentences."""
    dimensions = -(-max(dimensions, *(meanings.shape[1] for meanings in lexicon.meanings)) // 4) * 4
    random = np.random.default_rng(0)
    vectors = _SPELLING * letter_vectors(lexicon.terms, dimensions, len(MODELS))
    bags, maps = lexicon.rows(background), []
    owners = np.repeat(np.arange(len(bags)), [len(bag) for bag in bags])
    rows = np.fromiter(chain.from_iterable(bags), int)
    for model, meanings in enumerate(lexicon.meanings):
        spread = np.linalg.qr(random.standard_normal((dimensions, meanings.shape[1]), dtype=np.float32))[0]
        directions = unit(vectors[:, model] + meanings @ spread.T)
        if related is not None:
            directions = unit(directions + related.astype(np.float32) @ directions)
        weighted = _weighted(directions, lexicon.frequencies)
        if bags:
            maps.append(whitening(unit(bag_sums(owners, rows, weighted, len(bags))), _WHITENING))
        else:
            maps.append(np.eye(dimensions))
        vectors[:, model] = weighted @ maps[-1]
    return Finished(lexicon.terms, lexicon.forms, lexicon.frequencies, vectors, np.array(maps, np.float32))


def aligned(lexicon: Lexicon, table: sparse.csr_array, english: Finished) -> Finished:
    """A model in the English one's space: each term lies near its translations, as far as they are trusted."""
    vectors = letter_vectors(lexicon.terms, english.vectors.shape[2], len(MODELS))
    for model, meanings in enumerate(lexicon.meanings):
        targets = english.vectors[:, model] / _rarities(english.frequencies)[:, None]
        length = np.median(np.linalg.norm(targets, axis=1))
        translated = table @ targets / length
        own = _OWN_MEANING * unit(meanings @ rotation(meanings, translated))
        own += _OWN_SPELLING * unit(vectors[:, model] @ english.letter_maps[model])
        vectors[:, model] = length * _weighted(unit(translated + own), lexicon.frequencies)
    return Finished(lexicon.terms, lexicon.forms, lexicon.frequencies, vectors, english.letter_maps)


def _rarities(frequencies: np.ndarray) -> np.ndarray:
    return np.sqrt(_COMMON_FREQUENCY / (_COMMON_FREQUENCY + frequencies)).astype(np.float32)


def _weighted(directions: np.ndarray, frequencies: np.ndarray) -> np.ndarray:
    """Less the language's mean sentence, which would bring bland statements near to everything."""
    weights = _rarities(frequencies)
    mass = weights * frequencies.astype(np.float32)
    return (directions - _CENTRING * (mass @ directions) / mass.sum()) * weights[:, None]
