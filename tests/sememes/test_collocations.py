import numpy as np
import pytest

from paremia.models.classic import Classic
from paremia.models.collocations import collocations
from paremia.models.tokens import END, PAUSE, Tokeniser

FILLERS = {
    "en": ["Rivers run to the sea", "Bread feeds the hungry child", "Night follows every day", "Stones sink slowly"],
    "fr": ["Les rivières vont à la mer", "Le pain nourrit l'enfant", "La nuit suit le jour", "Une pierre coule vite"],
}


def tokeniser(language="en"):
    return Tokeniser(Classic.load().languages[language])


def found(texts, language="en", limit=100):
    reader = tokeniser(language)
    return collocations(reader, reader.read([*texts, *FILLERS[language]]), limit).texts


def test_forms_of_one_expression_count_together_and_the_commonest_is_shown():
    texts = ["Black sheep stray", "He counts black sheep", "No false friend stays", "False friends leave"]
    assert sorted(found([*texts, "Trust no false friends"])) == ["black sheep", "false friends"]


def test_function_words_stay_inside_and_a_piece_of_a_longer_run_is_dropped():
    texts = ["Keep the fear of the Lord", "In the fear of the Lord is hope", "Buy a red wine glass", "Red wine glass!"]
    assert sorted(found(texts)) == ["fear of the Lord", "red wine glass"]


def test_an_expression_crosses_neither_punctuation_nor_texts():
    assert found(["Eat well, sleep late", "Drink well; sleep now", "Work hard", "play cards", "Try hard", "play"]) == []


def test_elisions_and_hyphens_are_shown_as_written():
    texts = ["Un coup d’œil suffit", "D'un coup d'oeil", "L'arc-en-ciel brille", "Vois cet arc-en-ciel"]
    assert sorted(found(texts, "fr")) == ["arc-en-ciel", "coup d'oeil"]


def test_a_verb_keeps_its_particle():
    assert found(["Never give up", "They give up early"]) == ["give up"]


def test_words_that_meet_by_chance_are_no_collocation():
    random, nouns = np.random.default_rng(0), ["dog", "cat", "house", "tree", "water", "king", "road", "fire"]
    noise = [" ".join(random.choice(nouns, 2)) for _ in range(2000)]
    assert found([*noise, "golden rule", "the golden rule"]) == ["golden rule"]


def test_the_limit_keeps_the_best_attested():
    texts = ["hot iron", "the hot iron", "a hot iron", "this hot iron", "old dog", "an old dog"]
    assert found(texts, limit=1) == ["hot iron"]


@pytest.mark.parametrize("texts", [[], [""], ["…", "\0", " "], ["one"], ["知足常乐", "١٢٣ 42 42"], ["İ ǅ ß"]])
def test_texts_without_expressions(texts):
    reader = tokeniser()
    tokens = reader.read(texts)
    assert (tokens.pieces == END).sum() == len(texts)
    assert collocations(reader, tokens, 10).texts == []


def test_punctuation_leaves_one_pause_inside_a_text_and_none_at_its_edges():
    reader = tokeniser()
    pieces = reader.read(["« Easy come , — easy go ! »"]).pieces
    assert [piece if piece <= PAUSE else reader.written[piece] for piece in pieces] == [
        "Easy", "come", PAUSE, "easy", "go", END
    ]  # fmt: skip


def test_a_key_depends_on_terms_their_order_and_the_language_alone():
    keys, lengths = tokeniser().keys(["wise men", "Wise man.", "man wise", "zorblax man"])
    assert lengths.tolist() == [2, 2, 2, 2] and keys[0] == keys[1] and len(set(keys)) == 3
    assert tokeniser().keys(["zorblax man"])[0][0] == keys[3] != tokeniser("fr").keys(["zorblax man"])[0][0]
