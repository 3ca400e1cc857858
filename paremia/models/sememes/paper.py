"""The models and baselines of Qi et al. (2019), "Modeling Semantic Compositionality with Sememe Knowledge".

Equation numbers are the paper's. Matrices are transposed, since vectors are rows here.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from paremia.models.sememes.network import Arrays, Output, noise
from paremia.models.sememes.ops import Array, Ops, unit

RULE_RANK = 5
TENSOR_RANK = 2


def _logits(vectors: Array, weights: Arrays, wanted: bool) -> Array | None:
    """Eq. 11: the sememe embeddings are the classifier."""
    return vectors @ weights["sememes"].T if wanted else None


def _identities(dimensions: int) -> np.ndarray:
    """A composition matrix that adds its two inputs."""
    return np.tile(np.eye(dimensions, dtype=np.float32), (2, 1))


@dataclass(frozen=True)
class SememeModel:
    """SCAS, or with mutual attention SCMSA; with one matrix a rule (`full`) or a correction a rule (`low-rank`)."""

    attention: bool
    rules: Literal["full", "low-rank"] | None = None

    def initial_weights(self, sememe_vectors: np.ndarray, rules: int, random: np.random.Generator) -> dict[str, Array]:
        d = sememe_vectors.shape[1]
        matrix = _identities(d) + noise(random, 2 * d, d, gain=0.1)
        weights = {"sememes": sememe_vectors, "composition_bias": np.zeros(d, np.float32)}
        weights["composition"] = np.stack([matrix] * rules) if self.rules == "full" else matrix
        if self.rules == "low-rank":
            weights["rule_in"] = noise(random, rules, 2 * d, RULE_RANK)
            weights["rule_out"] = noise(random, rules, RULE_RANK, d, gain=0.01)
        if self.attention:
            weights |= {"attention": noise(random, d, d), "attention_bias": np.zeros(d, np.float32)}
        return weights

    def forward(self, ops: Ops, weights: Arrays, batch: Arrays, with_logits: bool) -> Output:
        left, right, sememes = batch["left"], batch["right"], unit(weights["sememes"])
        if self.attention:
            shares = _attend(ops, weights, sememes, batch["left_sememes"], right)
            shares = shares + _attend(ops, weights, sememes, batch["right_sememes"], left)
        else:
            shares = batch["left_sememes"] + batch["right_sememes"]  # Eq. 3
        inputs = ops.join([left + right, shares @ sememes])
        if self.rules == "full":  # Eq. 7
            mapped = left * 0
            for rule, matrix in enumerate(weights["composition"]):
                chosen = batch["rule"] == rule
                mapped[chosen] = inputs[chosen] @ matrix
        else:
            mapped = inputs @ weights["composition"]
        if self.rules == "low-rank":  # Eq. 8
            for rule, (narrow, widen) in enumerate(zip(weights["rule_in"], weights["rule_out"], strict=True)):
                mapped = mapped + ((inputs @ narrow) * (batch["rule"] == rule)[:, None]) @ widen
        vectors = ops.tanh(mapped + weights["composition_bias"])  # Eq. 4
        return Output(vectors, _logits(vectors, weights, with_logits))


def _attend(ops: Ops, weights: Arrays, sememes: Array, held: Array, other_word: Array) -> Array:
    """Eq. 5: a softmax over one word's sememes, led by the other word. A word without sememes gets zeros."""
    query = ops.tanh(other_word @ weights["attention"] + weights["attention_bias"])
    return ops.softmax(query @ sememes.T + (held - 1) * 1e4) * held


@dataclass(frozen=True)
class Baseline:
    """A method that reads no sememes. Each slice of RNTN's and TIM's tensors has rank `TENSOR_RANK`."""

    kind: Literal["add", "mul", "tim", "rntn", "rae", "scas-s"]

    def initial_weights(self, sememe_vectors: np.ndarray, rules: int, random: np.random.Generator) -> dict[str, Array]:
        d = sememe_vectors.shape[1]
        weights = {"sememes": sememe_vectors}
        if self.kind in ("add", "mul"):
            return weights
        matrix = _identities(d) + noise(random, 2 * d, d, gain=0.1)
        weights["composition"] = matrix[:d] if self.kind == "scas-s" else matrix
        weights["composition_bias"] = np.zeros(d, np.float32)
        if self.kind in ("tim", "rntn"):
            width = d if self.kind == "tim" else 2 * d
            weights |= {name: noise(random, width, TENSOR_RANK * d) for name in ("tensor_left", "tensor_right")}
        if self.kind == "rae":
            weights |= {"decoder": matrix.T.copy() / 2, "decoder_bias": np.zeros(2 * d, np.float32)}
        return weights

    def forward(self, ops: Ops, weights: Arrays, batch: Arrays, with_logits: bool) -> Output:
        left, right = batch["left"], batch["right"]
        both = ops.join([left, right])
        penalty = 0.0
        if self.kind == "add":
            vectors = left + right
        elif self.kind == "mul":
            vectors = left * right * left.shape[1] ** 0.5  # The factor restores about unit length.
        else:
            vectors = (left + right if self.kind == "scas-s" else both) @ weights["composition"]
            vectors = vectors + weights["composition_bias"]
            if self.kind in ("tim", "rntn"):
                a, b = (left, right) if self.kind == "tim" else (both, both)
                products = (a @ weights["tensor_left"]) * (b @ weights["tensor_right"])
                vectors = vectors + products.reshape(len(left), TENSOR_RANK, -1).sum(1)
            if self.kind != "tim":
                vectors = ops.tanh(vectors)
            if self.kind == "rae":
                penalty = 0.1 * ((vectors @ weights["decoder"] + weights["decoder_bias"] - both) ** 2).sum(-1).mean()
        return Output(vectors, _logits(vectors, weights, with_logits), penalty)
