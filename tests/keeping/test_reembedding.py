"""A collection moves to other models in place, and survives a change of the starter models."""

import json
import shutil

import pytest

import paremia
from paremia import InputError, ModelError
from paremia.engine.snapshot import SEGMENTS
from paremia.models import classic


def scores(collection):
    return [(hit.id, hit.score) for hit in collection.search("do it late", language="en")]


@pytest.fixture
def judged(calila):
    calila.verdicts.record("2", "3", "accept")
    calila.add([{"id": "1", "year": "1612"}])
    calila.configure(p=0.9, weights={"lesson": 2})
    return calila


def test_new_models_give_what_a_new_import_would_and_nothing_is_lost(judged, other_models, tmp_path):
    statements, verdicts, before, old = judged.statements(), judged.verdicts.list(), scores(judged), judged.info()
    with paremia.open(judged.path) as second_handle:
        scores(second_handle)
        assert judged.reembed(models=other_models) == 3
        assert scores(second_handle) == scores(judged) != before
    assert (judged.statements(), judged.verdicts.list(), judged.check()) == (statements, verdicts, [])
    assert judged.info().weights == old.weights and judged.info().models != old.models
    with paremia.open(tmp_path / "fresh", create=True, models=other_models) as fresh:
        fresh.add(statements)
        fresh.configure(p=0.9, weights={"lesson": 2})
        assert scores(fresh) == scores(judged)
    judged.reembed(models="starter")
    assert scores(judged) == before


def test_a_stopped_move_keeps_the_old_vectors(judged, other_models):
    def interrupt(*_):
        raise KeyboardInterrupt

    before = scores(judged)
    with pytest.raises(KeyboardInterrupt):
        judged.reembed(models=other_models, progress=interrupt)
    assert (scores(judged), judged.check()) == (before, [])


def test_opening_with_other_models_is_refused(judged, other_models):
    with pytest.raises(InputError, match="paremia reembed"):
        paremia.open(judged.path, models=other_models)


@pytest.mark.parametrize("vectors_lost", [False, True])
def test_the_way_forward_after_the_starter_models_change(judged, other_models, monkeypatch, tmp_path, vectors_lost):
    statements, similar = judged.statements(), judged.similar("2")
    judged.close()
    upgraded = classic.Classic.load(other_models).languages
    monkeypatch.setattr(classic, "_starter_models", lambda: upgraded)
    with paremia.open(judged.path) as collection:
        assert (collection.statements(), collection.similar("2"), collection.check()) == (statements, similar, [])
        collection.verdicts.record("1", "2", "reject")
        assert collection.export(tmp_path / "out.csv") == 3
        for needs_models in (lambda: scores(collection), lambda: collection.add(["Time is money."])):
            with pytest.raises(ModelError, match="Nothing is lost: run 'paremia reembed"):
                needs_models()
    if vectors_lost:
        shutil.rmtree(judged.path / SEGMENTS)
    with paremia.open(judged.path) as collection:
        collection.reembed()
        assert sorted(collection, key=lambda statement: statement.id) == statements
        assert (len(scores(collection)), len(collection.verdicts.list())) == (3, 2)


def test_a_collection_outlives_its_folder_of_models(judged, other_models, tmp_path):
    judged.reembed(models=shutil.copytree(other_models, tmp_path / "own"))
    shutil.rmtree(tmp_path / "own")
    with paremia.open(judged.path) as collection:
        assert len(collection.similar("2")) == 2
        with pytest.raises(ModelError, match="own.*paremia reembed .*--models"):
            scores(collection)
        collection.reembed(models=other_models)
        assert len(scores(collection)) == 3


def test_a_newer_model_format_is_refused(other_models, tmp_path):
    about = shutil.copytree(other_models, tmp_path / "newer") / "en" / "model.json"
    about.write_text(json.dumps(json.loads(about.read_text()) | {"format": 99}))
    with pytest.raises(ModelError, match="format 99.*Upgrade paremia"):
        paremia.open(tmp_path / "collection", create=True, models=tmp_path / "newer")
    assert not (tmp_path / "collection").exists()
