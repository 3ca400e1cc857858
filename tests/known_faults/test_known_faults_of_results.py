import math
import random

import pytest

import paremia
from paremia.engine import views
from paremia.models import word2vec

WORDS = [
    "fool", "king", "wolf", "miser", "child", "friend", "priest", "thief", "gold", "bread", "truth", "night", "horse",
    "river", "fire", "door", "love", "fear", "death", "time", "money", "wine", "water", "stone", "bird", "hand",
    "tongue", "heart", "eye", "word", "law", "war", "peace", "rain", "sun", "wind", "field", "tree", "dog", "cat",
]  # fmt: skip
PHRASE = "the fool loses his gold"


def rows(count, seed=0, **cells):
    rng = random.Random(seed)
    return [
        {"id": f"{number:05}", "text": " ".join(rng.sample(WORDS, 5)), "language": "en", **cells}
        for number in range(count)
    ]


def ranking(hits):
    return [(hit.id, round(hit.score, 6)) for hit in hits]


def test_01_a_text_without_words_has_no_vector_and_no_score_is_nan(new):
    texts = {"dots": "… ?!", "unknown": "zxqv wqpf", "real": "Time is money."}
    assert new.add([{"id": id, "text": text} for id, text in texts.items()], language="en").without_vector == ["dots"]
    assert new.search("?!", language="en") == new.search(" ") == new.similar("dots") == []
    hits = new.search("zxqv", language="en")
    assert [hit.id for hit in hits] == ["unknown", "real"]
    assert all(math.isfinite(hit.score + sum(part.cosine for part in hit.parts)) for hit in hits)


@pytest.mark.parametrize("value", ["nan", "inf"])
def test_01_a_supplied_vector_that_is_not_finite_is_refused_by_its_line(tmp_path, value):
    (tmp_path / "words.vec").write_text(f"2 2\nwolf 1 0\nfox 1 {value}\n")
    with pytest.raises(paremia.ModelError, match="line 3.*'fox'"):
        word2vec.read(tmp_path / "words.vec")


def test_02_there_are_as_many_hits_as_statements_when_k_is_larger(indexed):
    assert indexed.search(PHRASE) == []
    for count in (3, 300):
        indexed.add(rows(count))
        assert sorted(hit.id for hit in indexed.search(PHRASE, 2 * count)) == [row["id"] for row in rows(count)]


def test_03_a_filter_may_leave_fewer_than_k(indexed):
    indexed.add([row | {"n": number} for number, row in enumerate(rows(400))])
    for eligible in (0, 1, 9, 10):
        assert sorted(int(hit.id) for hit in indexed.search(PHRASE, 10, where=f"n<{eligible}")) == [*range(eligible)]


def test_04_a_rare_language_is_found_among_50000_statements(new):
    rare = [{"id": f"es{number}", "text": "Año de nieves, año de bienes.", "language": "es"} for number in range(3)]
    new.add(rows(50_000) + rare)
    assert any((new.path / views.INDEXES).iterdir())
    for options in ({"where": "language=es"}, {"languages": "es"}):
        assert [hit.id for hit in new.search(PHRASE, **options)] == ["es0", "es1", "es2"]
    assert new.search(PHRASE, 10, exact=True) == new.search(PHRASE, 100, exact=True)[:10]


def test_05_a_score_depends_on_neither_k_nor_the_index_and_ties_go_by_id(indexed):
    indexed.add(rows(2000) + [{"id": id, "text": PHRASE, "language": "en"} for id in "db"])
    indexed.add([{"id": id, "text": PHRASE, "language": "en"} for id in "ca"])
    every = dict(ranking(indexed.search(PHRASE, 3000, exact=True)))
    for k in (1, 3, 10, 50):
        found = ranking(indexed.search(PHRASE, k))
        assert found == [(id, every[id]) for id, _ in found]
        assert found[:4] == [(id, every["a"]) for id in "abcd"][:k]


def test_06_after_edits_deletes_and_reopening_results_are_those_of_a_fresh_collection(indexed, tmp_path):
    indexed.add(rows(1500))
    for round in range(1, 4):
        indexed.add(rows(40 * round, seed=round))
        indexed.delete(hit.id for hit in indexed.search(PHRASE, 15))
    indexed.close()
    with paremia.open(indexed.path) as used, paremia.open(tmp_path / "fresh", create=True) as fresh:
        fresh.add(used.statements())
        every = ranking(fresh.search(PHRASE, 2000, exact=True))
        for k in (1, 3, 100):
            assert ranking(used.search(PHRASE, k, exact=True)) == every[:k]
            assert len(set(ranking(used.search(PHRASE, k))) & set(every)) == k


def test_08_ids_stay_with_their_vectors_across_gaps_and_deletes(indexed):
    given = rows(1200)
    for number, row in enumerate(given):
        row |= [{}, {"lesson_en": row["text"]}, {"language": "la"}][number % 3]
    indexed.add(given)
    indexed.delete(row["id"] for row in given[::5])
    for row in [row for number, row in enumerate(given) if number % 5 and number % 3 == 1][::10]:
        [hit] = indexed.search(row["text"], 1, language="en")
        assert (sorted(hit.text.split()), hit.score) == (sorted(row["text"].split()), pytest.approx(1, abs=1e-4))


def test_09_all_of_500_statements_with_one_lesson_are_found(indexed):
    lesson = "Patience overcomes every hardship."
    given = rows(3000)
    indexed.add([row | {"lesson_en": row["text"] if int(row["id"]) % 6 else lesson} for row in given])
    same = [row["id"] for row in given[::6]]
    assert [hit.id for hit in indexed.search(lesson, 500, language="en", types="lesson")] == same
    assert [hit.id for hit in indexed.similar(same[0], 499, types="lesson")] == same[1:]
    assert sorted(hit.id for hit in indexed.search(lesson, 500, language="en")) == same
