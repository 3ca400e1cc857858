from itertools import product

import numpy as np
import pytest
from scipy import sparse

from paremia.models.sememes import Example, degree, evaluate
from paremia.models.sememes.degrees import expected_degrees
from paremia.models.sememes.metrics import average_precisions, best_threshold


@pytest.mark.parametrize(("own", "expected"), [("abc", 3), ("ac", 2), ("ad", 1), ("abcd", 1), ("d", 0)])
def test_the_degree_rule(own, expected):
    assert degree(own, ["ab", "bc"]) == expected


def test_the_expected_degree_is_the_rules_mean_over_every_set():
    probabilities, union = np.array([0.9, 0.4, 0.3, 0.1]), np.array([True, True, False, False])
    sets = [np.array(flags) for flags in product([False, True], repeat=4) if any(flags)]
    chances = [np.where(flags, probabilities, 1 - probabilities).prod() for flags in sets]
    expected = np.average([degree(np.flatnonzero(flags), [[0, 1]]) for flags in sets], weights=chances)
    assert expected_degrees(probabilities[None], union[None])[0] == pytest.approx(expected)


def test_average_precision_gives_no_credit_for_ties():
    scores = np.array([[4, 3, 2, 1], [1, 1, 1, 1], [5, 5, 0, 0]], float)
    gold = sparse.csr_array([[1, 0, 1, 0], [1, 0, 0, 0], [1, 1, 0, 0]])
    np.testing.assert_allclose(average_precisions(scores, gold), [(1 + 2 / 3) / 2, 1 / 4, 1])


def test_the_threshold_drops_a_gold_sememe_buried_among_false_ones():
    scores = np.array([[0.9, 0.8, 0.3, 0.3, 0.3, 0.3, 0.1]])
    assert 0.3 <= best_threshold(scores, sparse.csr_array([[1, 1, 0, 0, 0, 0, 1]])) < 0.8


def test_a_sememe_outside_the_inventory_counts_as_missed(composer, language):
    example = next(example for example in language.training if example.rule == "Adj-N")
    stranger = Example(example.text, example.words, (*example.sememes, "novel", "newer"))
    measures = {measure.subset: measure for measure in evaluate(composer, [stranger])}
    assert measures["seen"].map == pytest.approx(50)
    assert "unseen" not in measures
