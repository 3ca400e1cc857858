"""The forward passes, against each other and against the paper's equations written out for one expression."""

import numpy as np
import pytest
import torch

from paremia.models.sememes import METHODS
from paremia.models.sememes.inputs import Inputs
from paremia.models.sememes.ops import NumpyOps
from paremia.models.sememes.pairs import cut
from paremia.models.sememes.torch_ops import TorchOps


class ExactTorchOps(TorchOps):
    def __init__(self):
        super().__init__(0, "cpu")
        self.dtype = torch.float32

    def dropout(self, x, rate):
        return x


def random_case(composer, language, method):
    random = np.random.default_rng(1)
    start = random.standard_normal((len(composer.sememes), 24), np.float32)
    weights = METHODS[method].network.initial_weights(start / 5, 2, random)
    weights = {name: x + 0.05 * random.standard_normal(x.shape, np.float32) for name, x in weights.items()}
    words = composer.vocabulary.constituents(example.words for example in language.test[:6])
    pairs = cut(words, [0, 1] * 3, composer.sememe_numbers, 24)
    return weights, Inputs(pairs, composer.precedents if METHODS[method].uses_precedents else None)


@pytest.mark.parametrize("method", METHODS)
def test_numpy_and_torch_agree(composer, language, method):
    weights, inputs = random_case(composer, language, method)
    vectors, logits = inputs.run(METHODS[method].network, weights, with_logits=True)
    ops = ExactTorchOps()
    tensors = [{name: ops.tensor(x) for name, x in part.items()} for part in (weights, inputs.batch(np.arange(6)))]
    output = METHODS[method].network.forward(ops, *tensors, True)
    assert vectors.dtype == logits.dtype == np.float32
    np.testing.assert_allclose(output.vectors, vectors, atol=1e-3)
    np.testing.assert_allclose(output.logits, logits, atol=1e-3)


@pytest.mark.parametrize(
    "method", [name for name in METHODS if name.startswith(("scas", "scmsa")) and name != "scas-s"]
)
def test_sememe_models_follow_equations_3_to_11(composer, language, method):
    weights, inputs = random_case(composer, language, method)
    batch = inputs.batch(np.arange(6))
    output = METHODS[method].network.forward(NumpyOps(), weights, batch, True)
    table = weights["sememes"] / np.linalg.norm(weights["sememes"], axis=1, keepdims=True)

    def aggregate(held, other):
        own = table[held > 0]
        if method.startswith("scas"):
            return own.sum(0)
        powers = np.exp(own @ np.tanh(other @ weights["attention"] + weights["attention_bias"]))
        return powers @ own / powers.sum()

    for i, rule in enumerate(batch["rule"]):
        w1, w2 = batch["left"][i], batch["right"][i]
        matrix = weights["composition"][rule] if method.endswith("full") else weights["composition"]
        if method.endswith("+r"):
            matrix = matrix + weights["rule_in"][rule] @ weights["rule_out"][rule]
        sememes = aggregate(batch["left_sememes"][i], w2) + aggregate(batch["right_sememes"][i], w1)
        p = np.tanh(np.concatenate([w1 + w2, sememes]) @ matrix + weights["composition_bias"])
        np.testing.assert_allclose(output.vectors[i], p, atol=1e-5)
        np.testing.assert_allclose(output.logits[i], weights["sememes"] @ p, atol=1e-5)


@pytest.mark.parametrize("method", ["add", "mul", "tim", "rntn", "rae", "scas-s"])
def test_baselines_read_no_sememes_and_only_some_heed_order(composer, language, method):
    weights, inputs = random_case(composer, language, method)
    batch = inputs.batch(np.arange(6))

    def compose(left, right):
        return METHODS[method].network.forward(NumpyOps(), weights, {"left": left, "right": right}, False).vectors

    symmetric = np.allclose(compose(batch["left"], batch["right"]), compose(batch["right"], batch["left"]))
    assert symmetric == (method in ("add", "mul", "scas-s"))
