import gc
import os
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import paremia
from paremia import StorageError
from paremia.engine import views
from paremia.indexes import store


def rows(numbers, word="wolf"):
    return [{"id": number, "text": f"The {word} number {number}", "language": "en"} for number in numbers]


def test_07_a_delete_outlives_a_killed_process(new, python):
    new.add(rows(range(3)))
    new.close()
    python("import os; c = paremia.open(PATH); c.delete('1'); os.kill(os.getpid(), 9)", -signal.SIGKILL)
    with paremia.open(new.path) as reopened:
        assert sorted(hit.id for hit in reopened.search("wolf", language="en")) == ["0", "2"]


def test_10_running_out_of_memory_in_an_add_changes_nothing(new):
    def until_memory_ends():
        yield from rows(range(6000), "fox")
        raise MemoryError

    new.add(rows(range(3)))
    hits = new.search("wolf", language="en")
    with pytest.raises(MemoryError):
        new.add(until_memory_ends())
    assert (new.search("wolf", language="en"), new.check()) == (hits, [])


def test_10_a_cut_index_is_never_read_and_is_built_again(indexed):
    indexed.add(rows(range(600)))
    exact = indexed.similar("7", exact=True)
    indexed.close()
    files = list((indexed.path / views.INDEXES).iterdir())
    for path in files:
        os.truncate(path, path.stat().st_size // 2)
    with paremia.open(indexed.path) as reopened:
        assert reopened.similar("7") == exact
        assert len(reopened.check()) == len(files) > 0


def test_11_a_handle_sees_and_keeps_what_another_process_wrote(indexed, python):
    indexed.add(rows(range(300)))
    doomed = indexed.search("bread", language="en")[0].id
    python(f"c = paremia.open(PATH); c.add([dict(id='x', text='bread', language='en')]); c.delete({doomed!r})")
    found = [hit.id for hit in indexed.search("bread", language="en")]
    assert found[0] == "x" and doomed not in found
    indexed.add(rows(["y"]))
    assert (len(indexed), "x" in indexed, doomed in indexed) == (301, True, False)


def test_12_a_tiny_map_grows_under_running_readers(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "FIRST_MAP_BYTES", 1 << 15)
    done = threading.Event()

    def read():
        while not done.wait(0.001):
            assert len(collection.statements()) % 100 == 0

    with paremia.open(tmp_path / "c", create=True) as collection, ThreadPoolExecutor() as pool:
        readers = [pool.submit(read) for _ in range(4)]
        try:
            for start in range(0, 600, 100):
                collection.add([row | {"note": "x" * 5000} for row in rows(range(start, start + 100))])
        finally:
            done.set()
        assert [reader.result() for reader in readers] and len(collection) == 600
    assert (tmp_path / "c" / "data.mdb").stat().st_size > 64 << 15


def test_12_a_reader_follows_a_map_that_another_process_has_grown(tmp_path, monkeypatch, python):
    monkeypatch.setattr(store, "FIRST_MAP_BYTES", 1 << 15)
    with paremia.open(tmp_path / "collection", create=True) as collection:
        python("paremia.open(PATH).add([dict(text='wolf', language='en', note='x' * 30000)] * 20)")
        assert len(collection.statements()) == 20


@pytest.mark.parametrize("size", [510, 511, 512, 1800])
def test_13_no_text_is_too_long_to_be_a_key(new, size):
    long = "é" * (size // 2) + "a" * (size % 2)
    new.add([{"id": long, "source": long, "text": long, "language": "fr", long: long}, {"id": "", "text": "Été."}])
    other = new.statements()[1].id
    new.verdicts.record(long, other, "accept", reviewer=long)
    assert [hit.id for hit in new.search(long, language="fr", where=f"{long}={long}")] == [long]
    assert new.verdicts.undo(reviewer=long).a == long
    assert "" not in new


def test_14_a_collection_may_be_opened_twice_by_any_path(new, tmp_path):
    (tmp_path / "link").symlink_to(new.path)
    for path in (new.path, tmp_path / "link", new.path / ".." / new.path.name):
        with paremia.open(path) as again:
            again.add(rows([len(again)]))
        paremia.open(path)  # as a notebook cell run again does
        gc.collect()
    assert len(new) == 3
    with pytest.raises(StorageError, match="closed"):
        len(again)


def test_15_a_fork_gets_a_clear_error_and_leaves_its_parent_alone(new, python):
    new.add(rows(range(3)))
    printed = python("""
import os, sys
collection = paremia.open(PATH)
len(collection)
if not os.fork():
    for use in (lambda: len(collection), lambda: len(paremia.open(PATH))):
        try:
            print(use())
        except paremia.StorageError as error:
            print("spawn" in str(error))
    collection.close()
    sys.exit()
print(os.wait()[1], collection.delete("0"), len(collection.similar("1")))
""")
    assert printed.splitlines() in (["True", "True", "0 1 1"], ["True", "3", "0 1 1"])
