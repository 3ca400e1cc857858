"""From text to terms to vectors, with the starter models."""

import shutil
import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import paremia
from paremia.models import languages
from paremia.models.arrays import unit
from paremia.models.chunks import bags_of_words
from paremia.models.classic import STARTER, Classic
from paremia.models.languages import identify
from paremia.models.terms import words


def cosine(a, a_language, b, b_language):
    first, second = Classic.load().embed([a], a_language), Classic.load().embed([b], b_language)
    return np.mean([unit(first[name])[0] @ unit(second[name])[0] for name in first])


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("L’habit ne fait PAS le moine.", "fr", "le habit ne fait pas le moine"),
        ("Il n'est pire eau qu'eau qui dort", "fr", "il ne est pire eau que eau qui dort"),
        ("Don’t cry; you can't win", "en", "do not cry you can not win"),
        ("¿Año\u00a0nuevo?\u200f", "es", "año nuevo"),
        ("Cœur ﬁdèle", "fr", "coeur fidèle"),
    ],
)
def test_elisions_are_written_out_and_negations_stay(text, language, expected):
    assert words(text, language) == expected.split()


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("aeéèçñœlLdqnt'’ -É"), st.sampled_from(["fr", "en", "es"]))
def test_case_unicode_form_and_apostrophe_change_no_word(text, language):
    retyped = unicodedata.normalize("NFD", text.upper().replace("'", "’"))
    assert words(retyped, language) == words(text, language)


@pytest.mark.parametrize(
    ("old", "modern", "language"),
    [("sçavoir", "savoir", "fr"), ("verite", "vérité", "fr"), ("fizo", "hizo", "es"), ("loveth", "loves", "en")],
)
def test_an_old_spelling_is_near_its_modern_one(old, modern, language):
    assert cosine(old, language, modern, language) > 0.7


def test_an_unknown_word_matches_itself_and_its_like():
    assert Classic.load().unknown_words("the zorblaxian king", "en") == ["zorblaxian"]
    assert cosine("zorblaxian", "en", "zorblaxian", "es") > 0.99
    assert cosine("zorblaxian", "en", "zorblaxians", "en") > 0.5 > 0.2 > cosine("zorblaxian", "en", "quimpthew", "en")


@pytest.mark.parametrize(("first", "second"), [("fr", "en"), ("es", "en"), ("fr", "es")])
def test_a_lesson_finds_its_translation(sayings, first, second):
    a, b = (Classic.load().embed([row[f"lesson_{name}"] for row in sayings], name) for name in (first, second))
    for model in a:
        assert np.mean((unit(a[model]) @ unit(b[model]).T).argmax(axis=1) == np.arange(len(sayings))) > 0.85


def test_the_language_of_a_saying_is_identified(sayings):
    right = [identify(row["text"], ["fr", "en", "es"]) == row["language"] for row in sayings]
    assert np.mean(right) > 0.95
    assert identify("الصبر مفتاح الفرج", ["fr", "en", "es"]) == "ar"


def test_compare_names_the_words_that_carry_the_score(empty):
    empty.add({"id": "a", "language": "fr", "text": "Le chien aboie."})
    empty.add({"id": "b", "language": "en", "text": "A barking dog never bites."})
    assert {(pair.a, pair.b) for pair in empty.compare("a", "b").words[:2]} == {("chien", "dog"), ("aboie", "barking")}


def test_a_damaged_model_is_named(tmp_path):
    shutil.copytree(STARTER / "en", tmp_path / "en")
    (tmp_path / "en" / "scales.npy").write_bytes(b"cut")
    with pytest.raises(paremia.ModelError, match="scales.npy is damaged"):
        Classic.load(tmp_path).embed(["word"], "en")


def test_the_starter_models_fit_in_60_megabytes():
    assert sum(path.stat().st_size for path in STARTER.rglob("*.*")) <= 60e6


def test_a_phrase_is_identified_by_its_words_without_loading_the_identifier(sayings, monkeypatch):
    classic = Classic.load()
    assert identify("الصبر مفتاح الفرج", classic.languages, classic.fit) == "ar"
    assert identify("zzyzxq", classic.languages, classic.fit) in classic.languages
    monkeypatch.setattr(languages, "_identifier", None)
    assert all(identify(row["text"], classic.languages, classic.fit) == row["language"] for row in sayings)


def test_texts_read_together_have_the_words_that_each_has_alone():
    texts = ["I cannot, won't: 'tis o'er\x1fcan't", "", "L’été s'il ǅ a\u00adb ´s A1b2 \0 日本語", "Cannot", "ﬁn¨e İ"]
    for language in ("en", "fr", "es"):
        distinct, owners, places = bags_of_words(texts, language)
        found = [[distinct[place] for place in places[owners == number]] for number in range(len(texts))]
        assert found == [words(text, language) for text in texts]
