"""A sharded collection answers as an ordinary one does."""

import dataclasses
import shutil

import numpy as np
import pytest

import paremia
from paremia.engine.cluster import disks, importing, matching, reading
from paremia.engine.collection import Collection

PHRASES = ["a friend in need", "gold and time", "the king is a fool"]
OPTIONS = [
    {},
    {"p": 0.2, "weights": {"lesson": 3}},
    {"types": "lesson"},
    {"languages": "es"},
    {"where": ["source!=book 1", "year<1300"]},
    {"contains": "FUMEE"},
]


def assert_same_answers(one, sharded, **options):
    assert sharded.statements() == one.statements()
    hits = sharded.search_many(PHRASES, 15, language="en", exact=True, **options)
    assert hits == one.search_many(PHRASES, 15, language="en", exact=True, **options)
    assert hits[0]


def test_hits_are_those_of_one_process(both):
    one, sharded = both
    assert len(sharded) == 200
    for options in OPTIONS:
        assert_same_answers(one, sharded, **options)
        ids = ["s0-0", "s0-3", "s0-39"]
        assert sharded.similar_many(ids, 4, exact=True, **options) == one.similar_many(ids, 4, exact=True, **options)
    assert sharded.search("dog", 500, language="en") == one.search("dog", 500, language="en")
    assert sharded.search(contains="pierre", k=7) == one.search(contains="pierre", k=7)
    assert sharded.statements(where="source=book 2", limit=9) == one.statements(where="source=book 2", limit=9)
    assert sharded.compare("s0-0", "s0-3").to_dict() == one.compare("s0-0", "s0-3").to_dict()
    assert sharded.show("s0-7") == one.show("s0-7")
    assert "s0-7" in sharded and "s0-777" not in sharded
    with pytest.raises(paremia.NotFoundError, match="s0-777"):
        sharded.similar("s0-777")
    with pytest.raises(paremia.InputError, match="No statement has a field 'yaer'"):
        sharded.search("dog", where="yaer<1300")
    unshared = {"segments": 0, "bytes": 0}
    assert dataclasses.replace(sharded.info(), **unshared) == dataclasses.replace(one.info(), **unshared)


def test_each_shard_is_an_ordinary_collection_with_its_share(both):
    shares = []
    for folder in (both[1].path / "shards").iterdir():
        with paremia.open(folder) as shard:
            shares.append([statement.id for statement in shard])
    assert [70 < len(share) < 130 for share in shares] == [True, True]
    assert sorted(shares[0] + shares[1]) == sorted(statement.id for statement in both[0])


def test_a_part_or_a_field_that_one_shard_alone_has_counts_on_all(both):
    one, sharded = both
    for collection in both:
        collection.add({"id": "rare", "text": "gold", "language": "en", "figurative_en": "time", "scribe": "b"})
    assert_same_answers(one, sharded)
    assert_same_answers(one, sharded, where="scribe=b")
    for collection in both:
        collection.delete("rare")
    assert_same_answers(one, sharded)


@pytest.mark.parametrize(
    "asked", [{}, {"across": "SOURCE", "k": 2}, {"across": "year", "min_score": 0.5}, {"where": "year>1350", "k": 99}]
)
def test_pairs_are_those_of_one_process(both, client, asked, monkeypatch):
    monkeypatch.setattr(matching, "_BUNDLE", 40)
    one, sharded = both
    expected = one.match(exact=True, **asked)
    assert len(expected) > 50
    with paremia.open(one.path, cluster=client) as whole:
        for collection in (sharded, whole):
            found = collection.match(exact=True, **asked)
            assert list(found) == list(expected)
            assert found.families == expected.families
        assert whole.search("dog", language="en") == one.search("dog", language="en")


def test_workers_on_other_machines_get_a_copy_of_an_ordinary_collection(both, client, monkeypatch):
    monkeypatch.setattr("socket.gethostname", lambda: "another-machine")
    monkeypatch.setattr("paremia.engine.cluster.mirrors._PIECE_BYTES", 50_000)
    with paremia.open(both[0].path, cluster=client) as whole:
        assert list(whole.match(exact=True)) == list(both[0].match(exact=True))
        assert "not sharded" in whole.add("Time is money.", language="en").notes[0]


def test_edits_deletes_and_repeats(both, rows_of, monkeypatch):
    monkeypatch.setattr(importing, "_BUNDLE_ROWS", 7)
    monkeypatch.setattr(importing, "_REMEMBERED_IDS", 5)
    one, sharded = both
    repeated = [{"text": f"time {number % 4}", "language": "en", "source": "refrains"} for number in range(40)]
    for change in (
        lambda c: c.add([{"id": "s0-5", "lesson_es": "el tiempo es oro"}, *rows_of(30, seed=1)]),
        lambda c: c.add(repeated),
        lambda c: c.add(repeated[:1], sync=True, dry_run=True).removed,
        lambda c: c.add(repeated[:9], sync=True).removed,
        lambda c: c.add(list(c)[-3:]),
        lambda c: c.delete(["s0-0", "s0-1", "s1-2"]),
        lambda c: c.configure(p=0.1, weights={"lesson": 2}),
        lambda c: c.reembed(),
    ):
        assert change(sharded) == change(one)
        assert_same_answers(one, sharded)
    assert sharded.check() == []


def test_a_write_that_one_shard_refuses_changes_none(both, rows_of):
    one, sharded = both
    revision, fresh = sharded.revision, rows_of(40, seed=1)
    with pytest.raises(paremia.InputError, match="Statement 41, column id: 's0-1' is already"):
        sharded.add([*fresh, {"id": "s0-1", "source": "other", "text": "x"}])
    with pytest.raises(paremia.InputError, match="is also that of Statement 1"):
        sharded.add([*fresh, fresh[0]])
    with pytest.raises(paremia.NotFoundError, match="missing"):
        sharded.delete([f"s0-{number}" for number in range(20)] + ["missing"])
    assert_same_answers(one, sharded)
    assert sharded.revision == revision
    assert len(list(sharded.path.glob("shards/*/segments/*"))) == 2
    assert not list(sharded.path.glob("shards/*/inbox/*"))
    assert sharded.add(fresh).added == 40
    assert sharded.revision != revision


def test_verdicts_and_tuning(both):
    for collection in both:
        for number in range(1, 31):
            collection.verdicts.record("s0-0", f"s0-{number}", "reject" if number % 3 else "accept", reviewer="r")
        collection.delete("s0-1")
        collection.add({"id": "s0-2", "text": "changed"})
    one, sharded = both
    assert [verdict.status for verdict in sharded.verdicts.list()[:3]] == ["deleted", "changed", "current"]
    assert sharded.tune(apply=True).accepted == 10
    assert sharded.info().verdicts == 30
    assert sharded.info().p != one.info().p


def test_exports_are_the_same_files(both, tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "_PAGE", 37)
    for collection in both:
        assert collection.export(tmp_path / f"{collection.path.name}.csv") == 200
        collection.export(tmp_path / f"{collection.path.name}.npz", where="source!=book 1")
    assert (tmp_path / "sharded.csv").read_bytes() == (tmp_path / "one.csv").read_bytes()
    np.testing.assert_equal(dict(np.load(tmp_path / "sharded.npz")), dict(np.load(tmp_path / "one.npz")))


def test_a_backup_stands_alone_and_can_be_moved(both, client, tmp_path):
    one, sharded = both
    sharded.backup(tmp_path / "backup")
    sharded.delete("s0-0")
    (tmp_path / "backup").rename(tmp_path / "moved")
    with paremia.open(tmp_path / "moved", cluster=client) as copy:
        assert_same_answers(one, copy)


def test_an_old_copy_of_a_shard_is_noticed(both, client, tmp_path):
    sharded = both[1]
    shard = min((sharded.path / "shards").iterdir())
    shutil.copytree(shard, tmp_path / "old")
    sharded.delete("s0-0")
    shard.rename(tmp_path / "new")
    (tmp_path / "old").rename(shard)
    with pytest.raises(paremia.StorageError, match="Shard 0 .* old copy"):
        sharded.search("dog", language="en")


def test_an_empty_collection(client, tmp_path):
    with paremia.open(tmp_path / "empty", create=True, cluster=client) as empty:
        assert (empty.search("dog"), empty.statements(), list(empty.match(across="source"))) == ([], [], [])
        assert empty.export(tmp_path / "none.csv") == empty.info().statements == 0


def test_every_public_method_is_meant_for_shards(both):
    """The rest go through a hook that is overridden, or need only the coordinator."""
    sharded = both[1]
    inherited = {name for name in vars(Collection) if getattr(type(sharded), name) is getattr(Collection, name)}
    assert {name for name in inherited if not name.startswith("__")} == {
        "ingest", "add", "search", "search_many", "similar", "similar_many", "match", "read_phrase", "revision",
        "delete", "statements", "compare", "tune", "reembed", "export",
    }  # fmt: skip
    for refused in (lambda: sharded.expressions_near("piece of cake"), sharded.index_expressions):
        with pytest.raises(paremia.InputError, match="no list of expressions"):
            refused()


def test_a_network_file_system_is_refused(tmp_path, monkeypatch):
    psutil = pytest.importorskip("psutil")
    mounts = psutil.disk_partitions(all=True)
    mounted = mounts[0]._replace(mountpoint=str(tmp_path.resolve()), fstype="nfs4")
    monkeypatch.setattr(psutil, "disk_partitions", lambda all: [*mounts, mounted])
    monkeypatch.setenv("PAREMIA_SHARDS", str(tmp_path / "shards"))
    with pytest.raises(paremia.StorageError, match="network file system .* PAREMIA_SHARDS"):
        disks.Address("host", "sayings", "name", 0).new_folder()
