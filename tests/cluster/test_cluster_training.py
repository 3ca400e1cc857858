"""Training on a cluster gives what one process gives."""

import numpy as np
import pytest

from paremia.engine.cluster import training as distributed
from paremia.models import corpus, training
from paremia.models.training import Recipe
from paremia.progress import silent

RECIPE = Recipe(dimensions=8, epochs=1)


@pytest.fixture
def documents(rows_of, monkeypatch):
    monkeypatch.setattr(corpus, "PART_CHARACTERS", 1_500)
    monkeypatch.setattr(distributed, "_BLOCK_TERMS", 16)
    return [row["text"] for row in rows_of(600)]


def assert_same(trained, expected):
    np.testing.assert_equal(tuple(trained.vocabulary), tuple(expected.vocabulary))
    np.testing.assert_allclose(trained.vectors[0], expected.vectors[0], atol=1e-3)
    np.testing.assert_array_equal(trained.vectors[1], expected.vectors[1])


def test_several_languages_train_as_in_one_process(client, documents):
    corpora, stages = {"eo": documents, "oc": documents[::2]}, set()
    trained = distributed.train_languages(client, corpora, RECIPE, lambda stage, *_: stages.add(stage))
    for language, own in corpora.items():
        assert_same(trained[language], training.train(own, language, RECIPE, silent))
    assert {"Lemmas", "WikiRI", "Word2Vec"} <= stages
    assert all(client.run(lambda: "gensim.models.word2vec" in __import__("sys").modules).values())


def test_training_outlives_a_killed_worker(client, documents, kill_in):
    kill_in("paremia.models.wikiri", "pulled", 3)
    trained = distributed.train(client, documents, "oc", RECIPE, silent)
    assert_same(trained, training.train(documents, "oc", RECIPE, silent))
