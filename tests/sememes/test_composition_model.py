import json
import shutil
import subprocess
import sys

import numpy as np
import pytest

from paremia.errors import InputError, ModelError
from paremia.models.sememes import Constituent, Vocabulary, WordVectors, load_model, save_model


def names(prediction):
    return {sememe.name for sememe in prediction.sememes}


def test_longer_expressions_draw_on_every_word(composer):
    assert names(composer.predict(["mod1 mod2 head3"], k=3)[0]) == {"quality1", "quality2", "kind3"}


def test_an_idiom_gets_a_lower_degree_than_a_literal_expression(composer):
    idiom, literal = composer.predict(["mock head3", "mod1 head3"])
    assert idiom.degree < 1 < 1.5 < literal.degree <= 3


def test_k_may_exceed_the_inventory(composer):
    scores = [sememe.score for sememe in composer.predict(["mod1 head3"], k=10_000)[0].sememes]
    assert len(scores) == len(composer.sememes)
    assert scores == sorted(scores, reverse=True)


def test_unknown_words_are_named_and_give_no_nan(composer):
    queries = ["zzz head3", "zzz yyy", "", "HEAD3"]
    partly, wholly, blank, single = composer.predict(queries, k=3)
    assert partly.unknown == ["zzz"] and "kind3" in names(partly)
    assert (wholly.sememes, wholly.degree, wholly.unknown) == ([], None, ["zzz", "yyy"])
    assert (blank.sememes, blank.unknown) == ([], [])
    assert "kind3" in names(single)
    composed = composer.compose(queries)
    assert composed.known.tolist() == [True, False, False, True]
    np.testing.assert_allclose(np.linalg.norm(composed.vectors, axis=1), composed.known, atol=1e-5)


def test_a_result_does_not_depend_on_its_batch(composer, language):
    texts = [example.text for example in language.test] + ["mod1 mod2 head3"]
    many = composer.embed(texts * 26)
    assert many.shape == (1066, composer.dimensions)
    np.testing.assert_allclose(many[-41:], composer.embed(texts), atol=1e-4)
    np.testing.assert_allclose(many[-1:], composer.embed(texts[-1:]), atol=1e-4)
    assert composer.embed([]).shape == (0, composer.dimensions)


def test_callers_may_supply_words_that_the_model_lacks(composer, language):
    pairs = [("rouge", "mod1"), ("pomme", "head3")]
    words = [Constituent(new, language.vectors[old], (*language.lexicon[old], "novel")) for new, old in pairs]
    prediction = composer.predict([words], k=2)[0]
    assert (prediction.query, names(prediction)) == ("rouge pomme", {"quality1", "kind3"})


@pytest.mark.parametrize(
    ("expressions", "message"),
    [
        ("mod1 head1", "list of expressions"),
        (["mod1 " * 65], "64 words at most"),
        ([[Constituent("a", np.ones(5))]], "'a' has 5 values"),
        ([[Constituent("a", np.full(24, np.nan))]], "NaN"),
    ],
)
def test_unusable_expressions_are_refused(composer, expressions, message):
    with pytest.raises(InputError, match=message):
        composer.compose(expressions)


def test_lookup_forgives_spelling_and_splits_ideographs():
    vectors = WordVectors(["山", "城", "été"], np.eye(3))
    vocabulary = Vocabulary({"山": ["hill"], "城": ["town"], "山城": ["place"], "aujourd'hui": ["now"]}, vectors)
    assert vocabulary.constituent("E\u0301te\u0301").vector.tolist() == [0, 0, 1]
    assert vocabulary.constituent("aujourd\u2019hui").sememes == ["now"]
    assert vocabulary.constituent("城山").sememes == ("town", "hill")
    assert vocabulary.constituent("城山").vector.tolist() == [0.5, 0.5, 0]
    assert vocabulary.entry(["山", "城"]) == ["place"]
    assert not vocabulary.entry(["aujourd'", "hui"])


def test_a_saved_model_answers_the_same_without_torch(composer, composer_folder):
    script = (
        "import sys; sys.modules['torch'] = None\n"
        "from paremia.models.sememes import load_model\n"
        "print(load_model(sys.argv[1]).embed(['mod1 mod2 head3']).tolist())"
    )
    done = subprocess.run([sys.executable, "-c", script, composer_folder], capture_output=True, text=True, check=True)
    np.testing.assert_allclose(json.loads(done.stdout), composer.embed(["mod1 mod2 head3"]), atol=1e-5)


def test_a_model_of_the_paper_keeps_its_rules_when_saved(language, tmp_path):
    model = language.train(method="scas+r-full", epochs=1)
    save_model(model, tmp_path)
    loaded, texts = load_model(tmp_path), ["mod1 head1"] * 3
    rules = ["Adj-N", "V-N", None]
    vectors = loaded.compose(texts, rules).vectors
    np.testing.assert_array_equal(vectors, model.compose(texts, rules).vectors)
    assert np.allclose(vectors[0], vectors[2]) and not np.allclose(vectors[0], vectors[1])
    assert (loaded.threshold, loaded.trained_on) == (model.threshold, model.trained_on)


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("composition.json", lambda data: data.replace(b'"format": 1', b'"format": 2'), "format 2.*Upgrade"),
        ("composition.json", lambda data: data[:50], "damaged"),
        ("composition.json", lambda data: b"[]", "damaged"),
        ("composition.npz", lambda data: data[:-1], "checksum"),
    ],
)
def test_a_newer_or_damaged_folder_is_refused(composer_folder, tmp_path, name, spoil, message):
    folder = shutil.copytree(composer_folder, tmp_path / "copy")
    (folder / name).write_bytes(spoil((folder / name).read_bytes()))
    with pytest.raises(ModelError, match=message):
        load_model(folder)
