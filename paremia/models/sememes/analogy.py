"""The default method: read the constituents, then let similar training expressions vote on candidate sememes."""

import numpy as np

from paremia.models.sememes.network import Arrays, Output, noise
from paremia.models.sememes.ops import Array, Ops
from paremia.models.sememes.precedents import CANDIDATE_FEATURES, PRECEDENT_FEATURES

_EMBEDDING = 256
_HIDDEN = 768
_WIDTH = 48
_HEADS = 4
_DROPOUT = 0.5


class Analogy:
    def initial_weights(self, sememe_vectors: np.ndarray, rules: int, random: np.random.Generator) -> dict[str, Array]:
        inventory, dimensions = sememe_vectors.shape
        layers = {
            "precedent": (PRECEDENT_FEATURES, _WIDTH),
            "first_attention": (_WIDTH, _HEADS),
            "hidden": (2 * dimensions + 4 * _EMBEDDING, _HIDDEN),
            "logits": (_HIDDEN, inventory),
            "vector": (_HIDDEN + _EMBEDDING, dimensions),
            "vector_shares": (_HIDDEN, 3),
            "context": (_HIDDEN, 2 * _WIDTH),
            "candidate": (CANDIDATE_FEATURES + 3 * _HEADS, _WIDTH),
            "first_score": (_WIDTH, _HEADS),
            "agreement": (2 * _HEADS, _WIDTH),
            "second_attention": (_WIDTH, _HEADS),
            "revision": (_WIDTH + 3 * _HEADS, _WIDTH),
            "second_score": (_WIDTH, 1),
            "vector_attention": (_WIDTH, 1),
        }
        gains = {"logits": 0.1, "vector": 0.0, "vector_shares": 0.0, "context": 0.1}
        weights = {name: noise(random, *shape, gain=gains.get(name, 1.0)) for name, shape in layers.items()}
        weights |= {f"{name}_bias": np.zeros(shape[1], np.float32) for name, shape in layers.items()}
        weights["logits_bias"] -= np.log(inventory)
        weights["sememes"] = sememe_vectors @ noise(random, dimensions, _EMBEDDING, gain=0.3 * dimensions**0.5)
        weights["sememes"] += 0.3 * random.standard_normal((inventory, _EMBEDDING), np.float32)
        weights["candidate_sememes"] = np.zeros((inventory, _WIDTH), np.float32)
        return weights

    def forward(self, ops: Ops, weights: Arrays, batch: Arrays, with_logits: bool) -> Output:
        def layer(name: str, x: Array) -> Array:
            return x @ weights[name] + weights[f"{name}_bias"]

        def embed(sememes: Array) -> Array:
            return (sememes @ weights["sememes"]) * ((sememes.sum(-1) + 0.1) ** -0.5)[:, None]

        def vote(name: str, precedents: Array) -> Array:
            """For each candidate and head: how often precedents have it, inherit it, and are offered it."""
            attention = ops.softmax(layer(name, precedents).swapaxes(1, 2) * 3)
            return ops.join([(attention @ batch[role]).swapaxes(1, 2) for role in ("has", "inherits", "offered")]) * 3

        candidates, left, right = batch["candidates"], batch["left"], batch["right"]
        precedents = ops.relu(layer("precedent", batch["precedent_features"]))
        votes = vote("first_attention", precedents)

        left_sememes, right_sememes = embed(batch["left_sememes"]), embed(batch["right_sememes"])
        blank = batch["left_sememes"] * 0
        voted = ops.add_at(blank, candidates, votes[..., 0] / 3) @ weights["sememes"]
        scale = 0.5 * left.shape[1] ** 0.5
        inputs = [left * scale, right * scale, left_sememes, right_sememes, left_sememes * right_sememes, voted]
        hidden = ops.dropout(ops.relu(layer("hidden", ops.dropout(ops.join(inputs), _DROPOUT))), _DROPOUT)
        context = layer("context", hidden)[:, None]

        state = layer("candidate", ops.join([batch["candidate_features"], votes]))
        state = ops.relu(state + ops.rows(weights["candidate_sememes"], candidates) + context[..., :_WIDTH])
        first = layer("first_score", state)

        # Sememes come in sets, so precedents that agree with the first scores are heard again.
        belief = ops.softmax(first.swapaxes(1, 2)).swapaxes(1, 2)
        agreement = ops.join([batch["has"] @ belief * 3, batch["has"] @ first / (batch["has"].sum(-1) + 1)[..., None]])
        precedents = ops.relu(precedents + layer("agreement", agreement))
        votes = vote("second_attention", precedents)
        state = ops.relu(layer("revision", ops.join([state, votes])) + context[..., _WIDTH:])
        logits = ops.add_at(layer("logits", hidden), candidates, first[..., 0] + layer("second_score", state)[..., 0])

        meaning = ops.softmax(logits) @ weights["sememes"]
        shift = layer("vector", ops.join([hidden, meaning * 3])) / (2 * scale)
        attention = ops.softmax(
            layer("vector_attention", precedents).swapaxes(1, 2) * 3 + (batch["has_vector"][:, None] - 1) * 50
        )
        borrowed = ((attention * batch["has_vector"][:, None]) @ batch["own_vectors"])[:, 0] / 127
        shares = layer("vector_shares", hidden) / 4 + 0.25
        return Output(shares[:, :1] * left + shares[:, 1:2] * right + shares[:, 2:] * borrowed + shift, logits)
