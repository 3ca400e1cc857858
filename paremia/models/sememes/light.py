"""The starter model's two networks, which are small enough to run during every import."""

import numpy as np

from paremia.models.sememes.network import Arrays, noise
from paremia.models.sememes.ops import Array, Ops, unit

WORD_SEMEMES = 8
"""How many sememes a word keeps. Their weights are shares of one."""

_EMBEDDING = 96
_HIDDEN = 256
_TAGGER_HIDDEN = 512


def _layer(weights: Arrays, name: str, x: Array) -> Array:
    return x @ weights[name] + weights[f"{name}_bias"]


def _layers(random: np.random.Generator, **shapes: tuple[int, int]) -> dict[str, np.ndarray]:
    weights = {name: noise(random, *shape, gain=0.5) for name, shape in shapes.items()}
    return weights | {f"{name}_bias": np.zeros(shape[1], np.float32) for name, shape in shapes.items()}


def tagger_weights(dimensions: int, inventory: int, random: np.random.Generator) -> dict[str, np.ndarray]:
    return _layers(random, tagger_hidden=(dimensions, _TAGGER_HIDDEN), tagger_logits=(_TAGGER_HIDDEN, inventory))


def tag(ops: Ops, weights: Arrays, batch: Arrays) -> Array:
    """A word's sememe logits, from its aligned vector."""
    vectors = unit(batch["vectors"]) * batch["vectors"].shape[1] ** 0.5
    hidden = ops.relu(_layer(weights, "tagger_hidden", ops.dropout(vectors, 0.1)))
    return _layer(weights, "tagger_logits", ops.dropout(hidden, 0.1))


def combiner_weights(dimensions: int, inventory: int, random: np.random.Generator) -> dict[str, np.ndarray]:
    hidden = (2 * dimensions + 3 * _EMBEDDING, _HIDDEN)
    weights = _layers(random, hidden=hidden, logits=(_HIDDEN, inventory), gates=(_HIDDEN, 2))
    weights["logits_bias"] -= np.log(inventory)
    weights["sememes"] = 0.5 * random.standard_normal((inventory, _EMBEDDING), np.float32)
    weights["inheritance"] = np.zeros((inventory, 2), np.float32)
    return weights


def combine(ops: Ops, weights: Arrays, batch: Arrays) -> Array:
    """A pair's sememe logits, from a modifier and a head. Gates decide how much it inherits from each."""
    sides = ("modifier", "head")
    vectors = [unit(batch[side]) * batch[side].shape[1] ** 0.5 / 2 for side in sides]
    held = [(batch[f"{side}_sememes"], batch[f"{side}_shares"] ** 0.5) for side in sides]
    modifier, head = ((roots[:, None] @ ops.rows(weights["sememes"], sememes))[:, 0] for sememes, roots in held)
    inputs = ops.dropout(ops.join([*vectors, modifier, head, modifier * head]), 0.3)
    hidden = ops.dropout(ops.relu(_layer(weights, "hidden", inputs)), 0.2)
    logits, gates = _layer(weights, "logits", hidden), _layer(weights, "gates", hidden)
    for side, (sememes, roots) in enumerate(held):
        openness = 1 + gates[:, side, None] + ops.rows(weights["inheritance"], sememes)[..., side]
        logits = ops.add_at(logits, sememes, 5 * openness * roots)
    return logits
