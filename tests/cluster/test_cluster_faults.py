"""Workers are killed, clients stop, and shards go missing."""

import gc
import os
import threading

import pytest

import paremia
from paremia.engine.cluster import coordinator, edits, importing, matching
from paremia.engine.cluster.shard import Shard
from paremia.engine.founding import ingest_into
from paremia.progress import silent

dask = pytest.importorskip("dask")


def assert_same(one, sharded):
    assert sharded.statements() == one.statements()
    assert sharded.similar("s0-9", 20, exact=True) == one.similar("s0-9", 20, exact=True)
    assert sharded.check() == []


@pytest.mark.parametrize(
    "moment",
    [
        ("paremia.engine.importing", "Importer._store", 2),
        ("paremia.engine.cluster.shard", "Shard._publish"),
    ],
    ids=["halfway", "after the commit"],
)
def test_an_import_outlives_a_killed_worker(both, rows_of, kill_in, moment, monkeypatch):
    monkeypatch.setattr(importing, "_BUNDLE_ROWS", 20)
    one, sharded = both
    rows = [*rows_of(150, seed=1), {"id": "s0-9", "text": "water and stone"}]
    kill_in(*moment)
    assert sharded.add(rows) == one.add(rows)
    assert_same(one, sharded)


def test_a_match_outlives_a_killed_worker(both, kill_in, monkeypatch):
    monkeypatch.setattr(matching, "_BUNDLE", 20)
    one, sharded = both
    kill_in("paremia.engine.matching", "best_numbers", 100)
    assert list(sharded.match(across="year", exact=True)) == list(one.match(across="year", exact=True))


def test_a_client_that_stops_before_the_commit_publishes_nowhere(both, rows_of, monkeypatch):
    one, sharded = both

    def stop(transaction, roster, settings=None):
        if settings:
            raise KeyboardInterrupt
        write_roster(transaction, roster)

    write_roster = coordinator.write_roster
    with monkeypatch.context() as stopped, pytest.raises(KeyboardInterrupt):
        stopped.setattr(coordinator, "write_roster", stop)
        stopped.setattr(coordinator.Coordinator, "finish", lambda *_: None)
        sharded.add(rows_of(30, seed=1))
    assert_same(one, sharded)
    assert sharded.add(rows_of(30, seed=2)) == one.add(rows_of(30, seed=2))
    assert_same(one, sharded)


def test_a_client_that_stops_after_the_commit_publishes_everywhere(both, rows_of, monkeypatch):
    one, sharded = both
    monkeypatch.setattr(coordinator.Coordinator, "finish", lambda *_: None)
    for seed in (1, 2):
        assert sharded.add(rows_of(30, seed)) == one.add(rows_of(30, seed))
    assert_same(one, sharded)


def test_a_task_that_runs_late_or_twice_harms_no_write(both):
    one, sharded = both
    with sharded._coordinator.writing(silent) as write:
        shards, own = write.shards, write.shards.by_shard(["s0-1", "s0-2", "s0-3", "s0-4"])
        write.commit([edits.Delete(own[number]) for number in shards.numbers])
        shards.gather([shards.submit(0, Shard.prepare, write.number, edits.Delete([]), silent)])
        shards.gather([shards.submit(0, Shard.finish, write.number - 1, silent)])
        with pytest.raises(paremia.StorageError, match="later write"):
            shards.gather([shards.submit(0, Shard.prepare, write.number - 1, edits.Delete([]), silent)])
    one.delete(["s0-1", "s0-2", "s0-3", "s0-4"])
    assert_same(one, sharded)


def test_readers_see_a_write_on_all_shards_or_on_none(both, client):
    sharded = both[1]
    ids = [f"s0-{number}" for number in range(12)]

    def write():
        with paremia.open(sharded.path, cluster=client) as other:
            for version in range(5):
                other.add([{"id": id, "version": version} for id in ids])

    writer = threading.Thread(target=write)
    writer.start()
    versions = []
    while writer.is_alive() or versions[-1] != {"4"}:
        hits = sharded.search("time", 20, language="en", where="year<1212")
        versions.append({hit.statement.metadata.get("version") for hit in hits if hit.id in ids})
        assert len(versions) < 1000
    assert all(len(seen) == 1 for seen in versions)


def test_a_shard_out_of_reach_is_named(both, client, tmp_path, caplog):
    one, sharded = both
    sharded.close()
    home = sharded.path.rename(tmp_path / "moved")
    shard = max((home / "shards").iterdir())
    shard.rename(tmp_path / "away")
    with dask.config.set({"paremia.patience": 0.2}), paremia.open(home, cluster=client) as lame:
        for attempt in (lambda: lame.search("dog", language="en"), lame.match, lambda: lame.delete("s0-1")):
            with pytest.raises(paremia.StorageError, match=f"Cannot reach shard 1 .*{shard.name}"):
                attempt()
    (tmp_path / "away").rename(shard)
    with paremia.open(home, cluster=client) as healed:
        assert_same(one, healed)
    gc.collect()
    assert "never retrieved" not in caplog.text


def test_a_failed_first_import_leaves_nothing_on_any_disk(client, table, tmp_path):
    home, disk, bad = tmp_path / "home", tmp_path / "disk", tmp_path / "bad.csv"
    home.mkdir()
    bad.write_text("id,text\n1,time\n1,money\n")
    client.run(lambda: os.environ.update(PAREMIA_SHARDS=str(disk)), workers=[min(client.nthreads())])
    try:
        with pytest.raises(paremia.InputError, match="bad.csv, row 3"):
            ingest_into(home / "db", [table, bad], {"cluster": client})
        assert [*home.iterdir(), *disk.iterdir()] == []
        assert ingest_into(home / "db", [table], {"cluster": client}).added == 200
        assert [len(list(folder.iterdir())) for folder in (home, disk, home / "db" / "shards")] == [1, 1, 1]
        with paremia.open(home / "db", cluster=client) as sharded:
            assert len(sharded.search("time", 500, language="en")) == 200
    finally:
        client.run(lambda: os.environ.pop("PAREMIA_SHARDS", None))
