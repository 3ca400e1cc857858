"""From examples, a lexicon and word vectors to a trained model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy import sparse

from paremia.errors import InputError
from paremia.models.sememes.expressions import Example, Lexicon, identity
from paremia.models.sememes.fitting import OBJECTIVES, Lessons, fit
from paremia.models.sememes.inputs import Inputs
from paremia.models.sememes.methods import DEFAULT_METHOD, Method, method_named
from paremia.models.sememes.metrics import best_threshold
from paremia.models.sememes.model import CompositionModel
from paremia.models.sememes.ops import unit
from paremia.models.sememes.pairs import Pairs, cut, sememe_matrix
from paremia.models.sememes.precedents import Precedents
from paremia.models.sememes.space import Space
from paremia.models.sememes.torch_ops import TorchOps
from paremia.models.sememes.vectors import WordVectors
from paremia.models.sememes.vocabulary import Vocabulary
from paremia.progress import Progress, silent


def train(
    examples: Sequence[Example],
    dev: Sequence[Example],
    lexicon: Lexicon,
    vectors: WordVectors,
    *,
    method: str = DEFAULT_METHOD,
    objective: str | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    seed: int = 0,
    device: str | None = None,
    progress: Progress = silent,
) -> CompositionModel:
    """Train a model, and keep the epoch that does best on `dev`.

    Only constituents are looked up in the lexicon. The objective defaults to `both` for the default method, and to
    `sememes` for the paper's. `similarity` learns from the examples that have a vector of their own in `vectors`.
    """
    settings = _settings(method, epochs, learning_rate)
    objective = objective or ("both" if settings.uses_precedents else "sememes")
    if objective not in OBJECTIVES:
        raise InputError(f"There is no objective '{objective}'. Choose one of: {', '.join(OBJECTIVES)}.")
    if seed < 0:
        raise InputError(f"The seed must be 0 or more, not {seed}.")
    ops, random = TorchOps(seed, device), np.random.default_rng(seed)
    vocabulary = Vocabulary(lexicon, vectors)
    labels = [example.sememes for example in (*examples, *dev)]
    sememes = tuple(sorted({name for names in (*lexicon.values(), *labels) for name in names}))
    rules = tuple(rule for rule, _ in Counter(example.rule for example in examples if example.rule).most_common())

    pairs, gold, references = _encode(examples, "training", vocabulary, sememes, rules, objective)
    dev_pairs, dev_gold, dev_references = _encode(dev, "dev", vocabulary, sememes, rules, objective)
    precedents = None
    if settings.uses_precedents:
        precedents = Precedents.remember(pairs, gold[pairs.expression], references[pairs.expression])
    inputs = Inputs(pairs, precedents, progress)
    weights, history = fit(
        settings,
        objective,
        settings.network.initial_weights(_sememe_vectors(pairs, random), max(len(rules), 1), random),
        Lessons(inputs, gold, references),
        Lessons(Inputs(dev_pairs, precedents), dev_gold, dev_references),
        ops,
        random,
        progress,
    )
    space = None
    if objective == "both":
        composed_vectors, logits = inputs.run(settings.network, weights, with_logits=True)
        assert logits is not None
        space = Space.fit(composed_vectors, logits)
    model = CompositionModel(
        method=method,
        objective=objective,
        sememes=sememes,
        rules=rules,
        weights=weights,
        precedents=precedents,
        vocabulary=vocabulary,
        space=space,
        threshold=0.5,
        trained_on=frozenset(identity(example.words) for example in examples),
        dev_scores=tuple(history),
    )
    if objective == "similarity":
        return model
    composed = model.compose(vocabulary.constituents(example.words for example in dev), [x.rule for x in dev])
    return replace(model, threshold=best_threshold(composed.probabilities, dev_gold))


def _settings(method: str, epochs: int | None, learning_rate: float | None) -> Method:
    settings = method_named(method)
    if epochs is not None and epochs < 1:
        raise InputError(f"Training needs at least one epoch, not {epochs}.")
    if learning_rate is not None and not 0 < learning_rate < np.inf:
        raise InputError(f"The learning rate must be above 0, not {learning_rate}.")
    return replace(settings, epochs=epochs or settings.epochs, learning_rate=learning_rate or settings.learning_rate)


def _encode(
    examples: Sequence[Example],
    role: str,
    vocabulary: Vocabulary,
    sememes: Sequence[str],
    rules: Sequence[str],
    objective: str,
) -> tuple[Pairs, sparse.csr_array, np.ndarray]:
    """The examples' pairs, their own sememes and their own vectors."""
    if not examples:
        raise InputError(f"There are no {role} examples.")
    dimensions = vocabulary.vectors.dimensions
    references = np.zeros((len(examples), dimensions), np.float32)
    for row, example in enumerate(examples):
        example.check(needs_sememes=objective != "similarity")
        if (reference := vocabulary.reference(example.text)) is not None:
            references[row] = reference
    if objective == "similarity" and not references.any():
        raise InputError(f"No {role} example has a vector of its own, which the objective 'similarity' needs.")
    numbers = {name: number for number, name in enumerate(sememes)}
    rule_numbers = [rules.index(example.rule) if example.rule in rules else 0 for example in examples]
    pairs = cut(vocabulary.constituents(example.words for example in examples), rule_numbers, numbers, dimensions)
    if not pairs.vectors.any():
        raise InputError(f"No word of the {role} examples has a vector. Are the vectors of another language?")
    if not pairs.sememes.nnz:
        raise InputError(f"No word of the {role} examples is in the lexicon. Is the lexicon of another language?")
    return pairs, sememe_matrix((example.sememes for example in examples), numbers), unit(references)


def _sememe_vectors(pairs: Pairs, random: np.random.Generator) -> np.ndarray:
    """Each sememe starts in the direction of the constituents that have it."""
    sums = pairs.sememes.T @ (pairs.vectors - pairs.vectors.mean(0))
    return unit(sums + 1e-3 * random.standard_normal(sums.shape, np.float32))
