"""Indexes suggest candidates: whatever they return has its exact score, and they miss next to nothing."""

import numpy as np
import pytest

import paremia
from paremia.indexes import tuned
from paremia.indexes.base import index_kind
from tests.oracle import Oracle, assert_agrees

OPTIONS = [
    {},
    {"p": 0.5},
    {"p": 0},
    {"types": ["lesson"]},
    {"weights": {"literal": 4}},
    {"where": "half=1"},
    {"where": "group=7"},
]


@pytest.fixture
def asked(monkeypatch):
    """The kinds of index that have been asked for candidates."""
    kinds = []
    for name in ("faiss", "hnsw"):
        original = index_kind(name).candidates
        spy = lambda *arguments, name=name, original=original: kinds.append(name) or original(*arguments)  # noqa: E731
        monkeypatch.setattr(index_kind(name), "candidates", spy)
    return kinds


@pytest.mark.parametrize(("kind", "absent"), [("faiss", 0.0), ("faiss", 0.3), ("hnsw", 0.0)])
def test_indexed_answers_are_nearly_all_the_exact_ones(tmp_path, varied, early_indexes, asked, kind, absent):
    with paremia.open(tmp_path, create=True, index=kind, expressions=False) as collection:
        rows = varied(2_500, absent)
        collection.add(rows)
        collection.delete([row["id"] for row in rows[-300:]])
        collection.add([row | {"lesson_en": "save your money"} for row in rows[100:140]])
        ids = [row["id"] for row in rows if len(row) == 7][:40]
        phrases = [row["lesson_en"] for row in varied(40, seed=1)]
        for options in OPTIONS[: 7 if kind == "faiss" else 2] + OPTIONS[5:6]:
            for ask, queries in (
                (collection.similar_many, ids),
                (lambda *a, **o: collection.search_many(*a, language="en", **o), phrases),
            ):
                asked.clear()
                found, exact = ask(queries, **options), ask(queries, 40, exact=True, **options)
                assert set(asked) == (set() if options.get("where") == "group=7" else {kind})
                recalls = []
                for hits, truth in zip(found, exact, strict=True):
                    assert len(hits) == min(10, len(truth))
                    scores = {hit.id: hit.score for hit in truth}
                    assert all(hit.score == scores.get(hit.id, hit.score) for hit in hits)
                    recalls += [hit.score >= truth[len(hits) - 1].score for hit in hits]
                assert np.mean(recalls) >= 0.96, options
        assert_agrees(collection.similar(ids[0], exact=True), Oracle(collection).similar(ids[0]), 10)


def test_edits_and_reopening_build_no_index(empty, varied, early_indexes, monkeypatch):
    empty.add(varied(1_500))
    built = sorted((empty.path / "indexes").iterdir())
    assert len(built) == 2
    monkeypatch.setattr(tuned, "build", None)
    best = empty.similar("0-0")
    empty.delete(best[0].id)
    empty.add({"id": "new", **dict(empty.show("0-0").annotations.items())})
    with paremia.open(empty.path) as again:
        assert [hit.id for hit in again.similar("0-0")] == ["new", *(hit.id for hit in best[1:])]
    assert sorted((empty.path / "indexes").iterdir()) == built


def test_identical_rows_can_be_indexed(empty, early_indexes):
    empty.add([{"id": str(number), "lesson_en": "Be patient."} for number in range(1_200)])
    assert len(empty.search("patience", 10, language="en")) == 10
    assert len(empty.similar("0", 2_000)) == 1_199


def test_an_index_that_fails_its_trials_is_not_used(empty, varied, early_indexes, asked, monkeypatch):
    monkeypatch.setattr(tuned, "_RECALL", 1.1)
    monkeypatch.setattr(tuned, "_RECALL_OF_ONE_PIECE", 1.1)
    empty.add(varied(1_200))
    asked.clear()
    assert empty.similar("0-0") == empty.similar("0-0", exact=True)
    assert not asked


def test_a_narrow_filter_in_steady_use_gets_an_index_of_its_own(empty, varied, early_indexes, asked):
    rows = varied(12_000)
    empty.add(rows)
    saved, ids = sorted((empty.path / "indexes").iterdir()), [row["id"] for row in rows[:50]]
    asked.clear()
    empty.similar(ids[0], where="group<6")
    assert not asked
    found, exact = (empty.similar_many(ids, where="group<6", exact=exact) for exact in (False, True))
    assert asked and sorted((empty.path / "indexes").iterdir()) == saved
    assert all(int(hit.statement.metadata["group"]) < 6 for hits in found for hit in hits)
    assert np.mean([hit in truth for hits, truth in zip(found, exact, strict=True) for hit in hits]) >= 0.96


@pytest.mark.parametrize("copies", [4, 15])
def test_lessons_that_many_statements_share_cost_phrases_no_recall(empty, varied, early_indexes, copies):
    empty.add([{"id": f"{row['id']}-{n}", "lesson_en": row["lesson_en"]} for row in varied(600) for n in range(copies)])
    phrases = [row["lesson_en"] for row in varied(100, seed=1)]
    found, exact = (empty.search_many(phrases, language="en", exact=exact) for exact in (False, True))
    assert (
        np.mean([hit.score >= truth[-1].score for hits, truth in zip(found, exact, strict=True) for hit in hits]) > 0.96
    )
