"""Searches, comparisons and matches against the oracle, over random collections and their histories."""

import tempfile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import paremia
from paremia.indexes import kernels, tiers
from tests.oracle import TYPES, Oracle, assert_agrees

TEXTS = {
    "fr": ["Qui dort dîne.", "Mieux vaut tard que jamais.", "La nuit porte conseil.", "sçavoir", "?!"],
    "en": ["Better late than never.", "Sleep on it.", "Hunger is the best sauce.", "zzyzx"],
    "es": ["Más vale tarde que nunca.", "A buen hambre no hay pan duro."],
}
annotations = st.fixed_dictionaries(
    {},
    optional={f"{type}_{name}": st.sampled_from([*texts, ""]) for type in TYPES for name, texts in TEXTS.items()},
)
rows = st.builds(
    lambda id, text, year, cells: {"id": id, "text": text[0], "language": text[1], "year": year, **cells},
    st.sampled_from("abcdefghij"),
    st.sampled_from([("Qui dort dîne.", "fr"), ("Time flies.", "en"), ("Tempus fugit.", "la")]),
    st.sampled_from(["1200", "1500", ""]),
    annotations,
)
histories = st.lists(st.lists(rows, min_size=1, max_size=8, unique_by=lambda row: row["id"]), min_size=1, max_size=3)
scorings = st.fixed_dictionaries(
    {},
    optional={
        "types": st.lists(st.sampled_from(TYPES), min_size=1, unique=True),
        "p": st.sampled_from([0.0, 0.25, 1.0]),
        "weights": st.dictionaries(st.sampled_from(TYPES), st.sampled_from([0.1, 3.0])),
        "languages": st.lists(st.sampled_from(list(TEXTS)), min_size=1, unique=True),
    },
)


@settings(max_examples=120, deadline=None, derandomize=True, database=None)
@given(histories, st.sets(st.sampled_from("abcdefghij"), max_size=3), scorings, st.booleans(), st.integers(1, 12))
def test_every_answer_is_the_oracles(history, deleted, scoring, filtered, k):
    with tempfile.TemporaryDirectory() as folder, paremia.open(folder, create=True) as collection:
        for batch in history:
            collection.add(batch)
        collection.delete([id for id in deleted if id in collection])
        oracle = Oracle(collection)
        filtered = filtered and any("year" in statement.metadata for statement in collection)
        among = [s.id for s in collection if not filtered or s.metadata.get("year") == "1200"]
        options = scoring | ({"where": "year<1400"} if filtered else {})
        hits = collection.search("il dort tard", k, language="fr", **options)
        assert_agrees(hits, oracle.search("il dort tard", "fr", among, **scoring), k)
        for id in oracle.vectors:
            hits = collection.similar(id, k, **options)
            assert_agrees(hits, oracle.similar(id, among, **scoring), k)
            for hit in hits[:1]:
                assert collection.compare(id, hit.id, **scoring).score == pytest.approx(hit.score)
        best = {frozenset((id, hit.id)) for id in among for hit in collection.similar(id, k, **options)}
        assert {frozenset((pair.a, pair.b)) for pair in collection.match(k, **options)} == best


def test_the_score_is_the_classic_formula_when_nothing_is_absent(empty, sayings):
    empty.add(sayings[:20])
    for hit in empty.similar("fr-01", p=0.4):
        mean = {name: np.mean([p.cosine for p in hit.parts if p.model == name]) for name in ("wikiri", "word2vec")}
        assert hit.score == pytest.approx(0.4 * mean["wikiri"] + 0.6 * mean["word2vec"])
        assert empty.compare(hit.id, "fr-01", p=0.4).score == pytest.approx(hit.score)


def test_plain_and_compiled_kernels_give_the_same_hits_to_the_last_bit(empty, varied, monkeypatch):
    empty.add(varied(200, absent=0.3))
    answers = []
    for tier in (kernels, tiers.compiled()):
        monkeypatch.setattr(tiers, "choose", lambda _, tier=tier: tier)
        answers.append([empty.similar("0-1", 30), empty.search("keep your money", 30, language="en")])
    assert answers[0] == answers[1]


def test_a_batch_answers_as_single_queries_do(empty, sayings):
    empty.add(sayings)
    phrases, languages = ["tard", "", "late", "tarde", "…"], ["fr", "fr", "en", "es", None]
    singly = [empty.search(phrase, 3, language=name) for phrase, name in zip(phrases, languages, strict=True)]
    assert empty.search_many(phrases, 3, language=languages) == singly
    assert [len(hits) for hits in singly] == [3, 0, 3, 3, 0]


def test_matches_go_across_a_field_and_form_families(empty, sayings):
    empty.add(sayings)
    matches = empty.match(3, across="source")
    assert all(pair.a_source != pair.b_source for pair in matches)
    for pair in matches[:40]:
        firsts = [empty.similar(id, 1, where=f"source!={empty.show(id).source}")[0].id for id in (pair.a, pair.b)]
        assert pair.mutual == (firsts == [pair.b, pair.a])
    themes = [{empty.show(member.id).metadata["theme"] for member in family} for family in matches.families]
    assert len(themes) >= 15
    assert np.mean([len(found) == 1 for found in themes]) > 0.6


@pytest.mark.parametrize(
    "options",
    [{"k": 0}, {"p": 1.5}, {"p": float("nan")}, {"types": "moral"}, {"weights": {"x": 1}}, {"where": "yaer<3"}],
)
def test_a_bad_option_is_refused(empty, sayings, options):
    empty.add(sayings[:3])
    with pytest.raises(paremia.InputError):
        empty.similar("fr-01", **options)
