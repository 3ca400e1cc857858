"""A long import shares its work with other processes, and comes out the same as one that does not."""

import os
import signal
import time

import pytest

import paremia
from paremia import processes
from paremia.engine import collection, database, importing, views
from paremia.errors import InputError, StorageError
from paremia.indexes import search
from paremia.ingest import embedding


@pytest.fixture
def spawned(monkeypatch):
    """Small imports get helpers too. This lists them."""
    started, python = [], processes.python
    monkeypatch.setattr(processes, "python", lambda *a, **v: started.append(python(*a, **v)) or started[-1])
    monkeypatch.setitem(embedding.BATCHES, "classic", 100)
    monkeypatch.setattr(importing, "HELPED_ROWS", 100)
    for module in (collection, database):
        monkeypatch.setattr(module, "cores", lambda: 2)
    return started


def test_helpers_give_the_same_vectors_in_the_same_order(tmp_path, varied, spawned, monkeypatch):
    rows = varied(550, 0.2)
    with paremia.open(tmp_path / "helped", create=True) as helped, paremia.open(tmp_path / "own", create=True) as own:
        helped.add(rows)
        assert len(spawned) == 2 and all(process.poll() is not None for process in spawned)
        monkeypatch.setattr(collection, "cores", lambda: 1)
        own.add(rows)
        assert len(spawned) == 2 and helped.statements() == own.statements()
        ids = [row["id"] for row in rows]
        assert helped.similar_many(ids, 3) == own.similar_many(ids, 3)


def test_a_bad_last_row_stops_the_helpers_and_changes_nothing(empty, varied, spawned):
    with pytest.raises(InputError, match="Statement 401"):
        empty.add([*varied(400), {"id": "blank"}])
    assert len(empty) == 0 and spawned and all(process.poll() is not None for process in spawned)


def test_a_killed_helper_is_an_error_that_changes_nothing(empty, varied, spawned):
    with pytest.raises(StorageError, match="helper process stopped"):
        empty.add(varied(500), progress=lambda *_: os.kill(spawned[0].pid, signal.SIGKILL))
    assert len(empty) == 0


def test_helpers_build_the_indexes_while_expressions_are_sought(empty, varied, spawned, monkeypatch):
    monkeypatch.setattr(views, "HELPED_ROWS", search.INDEXED_ROWS)
    monkeypatch.setattr(importing, "HELPED_ROWS", 101)
    empty.add(varied(search.INDEXED_ROWS))
    assert len(spawned) == 2
    assert empty.check() == []


def test_the_next_write_builds_the_indexes_that_a_stopped_import_left(empty, varied, early_indexes):
    def interrupt(stage, *_):
        if stage == "Indexing":
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        empty.add(varied(1_200), progress=interrupt)
    assert len(empty) == 1_200 and len(empty.similar("0-0")) == 10
    assert empty.add(varied(1_200)).unchanged == 1_200
    assert [path.suffix for path in (empty.path / "indexes").iterdir()] == [".faiss", ".faiss"]


def test_results_and_errors_come_back_in_any_order():
    with processes.Helpers() as helpers:
        waits = [helpers.start(int, text) for text in ("1", "two", "3")]
        noisy = helpers.start(os.write, 1, b"noise")
        helpers.start(time.sleep, 600)  # leaving the block does not wait for it
        assert (noisy(), waits[2](), waits[0]()) == (5, 3, 1)
        with pytest.raises(ValueError, match="two"):
            waits[1]()
