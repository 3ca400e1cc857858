"""Measuring a model on examples with known sememes, and on pairs of expressions rated for similarity."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from paremia.errors import InputError
from paremia.models.sememes.degrees import degree
from paremia.models.sememes.expressions import Example, identity
from paremia.models.sememes.metrics import average_precisions, counts_above
from paremia.models.sememes.model import CompositionModel
from paremia.models.sememes.ops import unit
from paremia.models.sememes.pairs import sememe_matrix


@dataclass(frozen=True)
class Measure:
    """Sememe prediction on a subset of the examples, in percent."""

    subset: str
    examples: int
    map: float
    f1: float
    """The mean of the examples' F1, at the model's threshold."""
    micro_f1: float
    mean_degree: float


def evaluate(model: CompositionModel, examples: Sequence[Example]) -> list[Measure]:
    """Measures on all the examples, then on those unseen and seen in training, by degree, and by rule."""
    model.check_predicts_sememes()
    if not examples:
        raise InputError("There are no examples to measure on.")
    for example in examples:
        example.check()
    constituents = model.vocabulary.constituents(example.words for example in examples)
    composed = model.compose(constituents, [example.rule for example in examples])
    gold = sememe_matrix((example.sememes for example in examples), model.sememe_numbers)
    sizes = np.array([len(set(example.sememes)) for example in examples])
    # A gold sememe that the model has never heard of counts as missed.
    precisions = average_precisions(composed.probabilities, gold) * np.diff(gold.indptr) / sizes * composed.known
    predicted, right = counts_above(composed.probabilities, gold, model.threshold)
    offered = ([word.sememes for word in words] for words in constituents)
    degrees = np.array([degree(example.sememes, names) for example, names in zip(examples, offered, strict=True)])
    seen = np.array([identity(example.words) in model.trained_on for example in examples])
    rules = np.array([example.rule or "" for example in examples])

    subsets = {"all": np.ones(len(examples), bool), "unseen": ~seen, "seen": seen}
    subsets |= {f"degree {value}": degrees == value for value in (3, 2, 1, 0)}
    subsets |= {f"rule {rule}": rules == rule for rule in np.unique(rules) if rule}
    return [
        Measure(
            subset=name,
            examples=int(chosen.sum()),
            map=100 * float(precisions[chosen].mean()),
            f1=100 * float((2 * right / (predicted + sizes))[chosen].mean()),
            micro_f1=100 * float(2 * right[chosen].sum() / (predicted + sizes)[chosen].sum()),
            mean_degree=float(degrees[chosen].mean()),
        )
        for name, chosen in subsets.items()
        if chosen.any()
    ]


def similarity_correlation(
    model: CompositionModel, examples: Sequence[Example], ratings: Sequence[tuple[str, str, float]]
) -> float:
    """Spearman's rho times 100, between cosines and the ratings of pairs of texts.

    `examples` cut each text into words. A text with several cuts gets their mean vector. Every pair counts.
    """
    from scipy.stats import spearmanr

    constituents = model.vocabulary.constituents(example.words for example in examples)
    composed = model.compose(constituents, [example.rule for example in examples])
    vectors: dict[str, np.ndarray] = {}
    for example, vector in zip(examples, composed.vectors, strict=True):
        vectors[example.text] = vectors.get(example.text, 0) + vector
    if missing := sorted({text for a, b, _ in ratings for text in (a, b)} - vectors.keys()):
        raise InputError(f"'{missing[0]}' is rated, but no example gives its words.")
    cosines = [unit(vectors[a]) @ unit(vectors[b]) for a, b, _ in ratings]
    return 100 * float(spearmanr(cosines, [score for _, _, score in ratings]).statistic)
