from dataclasses import replace

import numpy as np
import pytest

from paremia.errors import InputError, ModelError
from paremia.models.sememes import METHODS, Example, WordVectors, evaluate, similarity_correlation, train
from paremia.models.sememes.inputs import Inputs
from paremia.models.sememes.pairs import cut, sememe_matrix
from paremia.models.sememes.precedents import Precedents


def test_the_default_method_learns_the_language(composer, language):
    measures = {measure.subset: measure for measure in evaluate(composer, language.test)}
    assert measures["all"].map > 95
    assert measures["all"].f1 > 90
    assert measures["unseen"].examples == 40
    assert measures["degree 0"].examples == measures["rule V-N"].examples > 0


@pytest.mark.parametrize("method", [name for name in METHODS if name != "analogy"])
def test_each_of_the_papers_methods_learns_and_keeps_its_best_epoch(language, method):
    model = language.train(method=method, epochs=5)
    # A product of random vectors keeps almost nothing of either word.
    assert max(model.dev_scores) > 0.7 or method == "mul"
    assert evaluate(model, language.dev)[0].map == pytest.approx(100 * max(model.dev_scores), abs=0.5)


@pytest.mark.parametrize("method", ["scas", "scmsa+r", "rntn", "analogy"])
def test_the_similarity_objective_learns_the_expressions_own_vectors(language, method):
    model = language.train(method=method, objective="similarity", epochs=8)
    composed = model.embed([example.text for example in language.test])
    own = np.array([model.vocabulary.reference(example.text) for example in language.test])
    assert np.mean((composed * own).sum(1) / np.linalg.norm(own, axis=1)) > 0.6
    with pytest.raises(ModelError, match="similarity alone"):
        model.predict(["mod1 head1"])


def test_composed_vectors_rank_shared_sememes_better_than_addition(composer, language):
    test = language.test
    ratings = [(a.text, b.text, len({*a.sememes} & {*b.sememes})) for a in test for b in test if a.text < b.text]
    addition = language.train(method="add", objective="similarity")
    assert similarity_correlation(composer, test, ratings) > similarity_correlation(addition, test, ratings) + 10


@pytest.mark.parametrize("method", ["analogy", "scmsa+r"])
def test_an_expressions_own_entries_are_never_read(language, method):
    """Wrong sememes for every expression in the lexicon, and no vectors for the test's, change no bit."""
    texts = [example.text for example in language.test]
    lexicon = {word: ("deceit", "aside1") if " " in word else names for word, names in language.lexicon.items()}
    words = [word for word in language.vectors if word.replace("_", " ") not in texts]
    vectors = WordVectors(words, np.array([language.vectors[word] for word in words]))
    honest, poisoned = (
        data.train(method=method, epochs=1).compose(texts)
        for data in (language, replace(language, lexicon=lexicon, vectors=vectors))
    )
    np.testing.assert_array_equal(honest.probabilities, poisoned.probabilities)
    np.testing.assert_array_equal(honest.vectors, poisoned.vectors)


def test_an_expression_is_not_its_own_precedent_under_any_cut(composer):
    cuts = [("山", "城市"), ("山城", "市"), ("水", "城市")]
    pairs = cut(composer.vocabulary.constituents(cuts), [0] * 3, composer.sememe_numbers, 24)

    def evidence(own, seed):
        labels = sememe_matrix([[own], [own], ["kind1"]], composer.sememe_numbers)
        references = np.random.default_rng(seed).standard_normal((3, 24), np.float32)
        return Inputs(pairs, Precedents.remember(pairs, labels, references)).batch(np.arange(3))

    batch = evidence("kind0", 0)
    voted = [
        {composer.sememes[i] for i in candidates[has.any(0)]}
        for candidates, has in zip(batch["candidates"], batch["has"], strict=True)
    ]
    assert voted == [{"kind1"}, {"kind1"}, {"kind0"}]
    assert batch["has_vector"].sum(1).tolist() == [1, 1, 2]
    own_row = batch["candidates"][0] == composer.sememe_numbers["kind0"]
    assert not batch["candidate_features"][0][own_row, :10].any()


def test_the_seed_decides_the_weights(language):
    first, again, other = (language.train(method="scas", epochs=1, seed=seed).weights for seed in (1, 1, 2))
    np.testing.assert_array_equal(first["composition"], again["composition"])
    assert not np.array_equal(first["composition"], other["composition"])


def test_training_reports_progress_and_stops_when_dev_stalls(language):
    reports = []
    model = language.train(method="add", objective="similarity", epochs=10, progress=lambda *x: reports.append(x))
    assert len(model.dev_scores) == 6
    assert reports[-1] == ("Training", 6 * 16, 10 * 16)


def test_a_few_long_examples_without_vectors_of_their_own_are_enough(language):
    examples = [Example(f"x{i}", ("mod1", "mod2", f"head{i}"), (f"kind{i}",)) for i in range(3)]
    model = train(examples[:2], examples[2:], language.lexicon, language.vectors, epochs=1)
    assert np.linalg.norm(model.embed(["mod3 head4"])) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({}, {"method": "lstm"}, "no method 'lstm'.*scas"),
        ({}, {"objective": "fun"}, "no objective"),
        ({}, {"epochs": 0}, "at least one epoch"),
        ({}, {"learning_rate": float("nan")}, "learning rate"),
        ({"dev": []}, {}, "no dev examples"),
        ({"dev": [Example("mod1", ("mod1",), ("kind1",))]}, {}, "needs 2 to"),
        ({"dev": [Example("a b", ("mod1", "head1"), ())]}, {}, "no sememes"),
        ({"dev": [Example("a b", ("mod1", "head1"), ())]}, {"objective": "similarity"}, "vector of its own"),
        ({"lexicon": {"autre": ("kind1",)}}, {}, "in the lexicon"),
        ({"vectors": WordVectors(["autre"], np.ones((1, 4)))}, {}, "has a vector"),
    ],
)
def test_unusable_training_input_is_refused(language, change, options, message):
    with pytest.raises(InputError, match=message):
        replace(language, **change).train(**options)
