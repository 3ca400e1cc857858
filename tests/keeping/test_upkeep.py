"""Checking, copying, reclaiming space, and folders that are not what they should be."""

import os
import shutil
import threading

import lmdb
import pytest

import paremia
from paremia import InputError, NotFoundError, StorageError
from paremia.engine.manifest import FORMAT, FORMAT_KEY, STATEMENTS, numbered
from paremia.engine.snapshot import SEGMENTS
from paremia.indexes import segment


def edit_database(folder, change):
    with lmdb.open(str(folder)) as environment, environment.begin(write=True) as transaction:
        change(transaction)


def size(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def test_check_makes_lost_vectors_again(calila):
    calila.verdicts.record("2", "3", "accept")
    hits, verdicts = calila.similar("2"), calila.verdicts.list()
    calila.close()
    shutil.rmtree(calila.path / SEGMENTS)
    with paremia.open(calila.path) as collection:
        with pytest.raises(StorageError, match="statements and verdicts are safe: run 'paremia check"):
            collection.similar("2")
        assert "vector file" in collection.check()[0]
        assert (collection.similar("2"), collection.verdicts.list(), collection.check()) == (hits, verdicts, [])


@pytest.mark.parametrize("time_kept", [False, True])
def test_large_vectors_are_verified_once_touched_and_always_by_check(calila, monkeypatch, time_kept):
    monkeypatch.setattr(segment, "CHECKED_VECTOR_BYTES", 0)
    hits = calila.similar("2")
    calila.close()
    path = max((calila.path / SEGMENTS).iterdir(), key=lambda path: path.stat().st_size)
    written = path.stat().st_mtime
    path.write_bytes(bytes(50) + path.read_bytes()[50:])
    with paremia.open(calila.path) as collection:
        if time_kept:  # as when the disk itself decays
            os.utime(path, (written, written))
            assert len(collection) == 3
        else:
            with pytest.raises(StorageError, match="paremia check"):
                collection.similar("2")
        assert collection.check() and collection.similar("2") == hits


@pytest.mark.parametrize("record", [None, b"\xc1 not a record"])
def test_check_finds_a_damaged_record(calila, record):
    calila.close()
    key = numbered(STATEMENTS, 1)
    edit_database(calila.path, lambda transaction: transaction.put(key, record) if record else transaction.delete(key))
    with paremia.open(calila.path) as collection, pytest.raises(StorageError, match="damaged.*backup"):
        collection.check()


@pytest.mark.parametrize("left", [0, 100, 9000])
def test_a_cut_database_is_neither_read_nor_replaced(calila, left):
    calila.close()
    os.truncate(calila.path / "data.mdb", left)
    with pytest.raises(StorageError, match="backup"):
        paremia.open(calila.path, create=True)
    assert any((calila.path / SEGMENTS).iterdir())


def test_a_newer_format_is_refused(calila):
    calila.close()
    edit_database(calila.path, lambda transaction: transaction.put(FORMAT_KEY, b"%d" % (FORMAT + 1)))
    with pytest.raises(StorageError, match=f"format {FORMAT + 1}.*Upgrade paremia"):
        paremia.open(calila.path, create=True)


def test_only_a_new_or_empty_folder_becomes_a_collection(tmp_path):
    (tmp_path / "thesis" / SEGMENTS).mkdir(parents=True)
    (chapter := tmp_path / "thesis" / SEGMENTS / "chapter.txt").write_text("Years of work.")
    for path in (tmp_path, tmp_path / "thesis", chapter):
        with pytest.raises(paremia.ParemiaError):
            paremia.open(path, create=True)
    with pytest.raises(NotFoundError, match="paremia ingest"):
        paremia.open(tmp_path / "absent")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["chapter.txt", SEGMENTS, "thesis"]


def test_a_creation_that_was_stopped_can_be_finished(tmp_path):
    lmdb.open(str(tmp_path)).close()
    with pytest.raises(NotFoundError):
        paremia.open(tmp_path)
    with paremia.open(tmp_path, create=True) as collection:
        assert collection.add(["Time is money."]).added == 1


def test_a_backup_made_during_writes_is_a_whole_collection(calila, tmp_path):
    calila.verdicts.record("2", "3", "accept")
    writes = [[{"id": id, "text": f"Round {round}", "language": "en"} for id in "ab"] for round in range(20)]
    calila.add(writes[0])
    writer = threading.Thread(target=lambda: [calila.add(rows) for rows in writes])
    writer.start()
    for number in range(5):
        calila.backup(tmp_path / "backups" / str(number))
    writer.join()
    for folder in (tmp_path / "backups").iterdir():
        with paremia.open(folder) as copy:
            assert copy.show("a").text == copy.show("b").text
            assert (len(copy.similar("a")), copy.verdicts.list(), copy.check()) == (4, calila.verdicts.list(), [])


def test_a_backup_overwrites_nothing(calila, tmp_path):
    for target in (tmp_path, tmp_path / "calila.csv", calila.path / "inside"):
        with pytest.raises(InputError):
            calila.backup(target)


def test_space_from_edits_and_deletes_is_reclaimed(empty, tmp_path):
    def edit_all(round):
        empty.add([{"id": id, "text": f"Saying {id} of round {round}", "language": "en"} for id in range(1000)])

    sizes = []
    for round in range(12):
        edit_all(round)
        sizes.append(size(empty.path))
    assert max(sizes[6:]) < 1.2 * max(sizes[:6])
    vectors = size(empty.path / SEGMENTS)
    for start in range(0, 900, 100):
        empty.delete(map(str, range(start, start + 100)))
    assert size(empty.path / SEGMENTS) < 0.2 * vectors
    empty.backup(tmp_path / "compact")
    assert size(tmp_path / "compact") < 0.2 * sizes[-1]


def test_many_small_writes_do_not_pile_up_files(empty):
    for number in range(60):
        empty.add([{"text": f"Saying {number}", "language": "en"}])
    assert empty.info().segments <= 2 and len(list((empty.path / SEGMENTS).iterdir())) <= 3


def test_a_disk_that_fails_after_a_segment_is_closed_gives_our_error(calila, monkeypatch):
    def full(path):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(segment, "sync", full)
    with pytest.raises(StorageError, match="No space left on device. The collection is as it was"):
        calila.add("Time is money.")
    assert len(calila) == 3


def test_ctrl_c_inside_a_compiled_kernel_is_a_ctrl_c(calila):
    def as_numba_reports_it(*_):
        raise SystemError("returned a result with an exception set") from KeyboardInterrupt()

    with pytest.raises(KeyboardInterrupt):
        calila.add("Time is money.", progress=as_numba_reports_it)
    with pytest.raises(KeyboardInterrupt):
        calila.match(progress=as_numba_reports_it)
    assert len(calila) == 3
