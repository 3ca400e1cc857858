import threading
from datetime import UTC, datetime

import pytest

import paremia
from paremia import InputError, NotFoundError
from paremia.engine.exporting import write_matches
from paremia.engine.sheets import FORMATS


def summary(collection, *names):
    return [tuple(getattr(verdict, name) for name in names) for verdict in collection.verdicts.list()]


def test_a_verdict_keeps_all_that_was_said(calila):
    before = datetime.now(UTC)
    calila.verdicts.record("2", "3", "Accept", relation="same-saying", note="Très proche.", reviewer="reviewer-1")
    calila.close()
    with paremia.open(calila.path) as reopened:
        [verdict] = reopened.verdicts.list()
    assert (verdict.verdict, verdict.relation, verdict.note) == ("accept", "same saying", "Très proche.")
    assert (verdict.reviewer, verdict.status, verdict.b_text) == ("reviewer-1", "current", "Better late than never.")
    assert before <= datetime.fromisoformat(verdict.time) <= datetime.now(UTC)


def test_reviewers_do_not_overwrite_each_other_and_undo_goes_back_one_step(calila):
    calila.verdicts.record("2", "3", "accept", reviewer="reviewer-1")
    calila.verdicts.record("3", "2", "reject", reviewer="reviewer-2")
    calila.verdicts.record("3", "2", "unsure", reviewer="reviewer-1")
    calila.verdicts.record("1", "2", "reject", reviewer="reviewer-1")
    assert summary(calila, "verdict") == [("reject",), ("unsure",), ("reject",)]
    assert calila.verdicts.undo(reviewer="reviewer-1", pair=("2", "3")).verdict == "unsure"
    assert calila.verdicts.undo(reviewer="reviewer-1").a == "1"
    assert summary(calila, "reviewer", "verdict") == [("reviewer-1", "accept"), ("reviewer-2", "reject")]
    assert calila.verdicts.undo(reviewer="reviewer-3") is None


def test_a_verdict_is_flagged_when_its_statement_changes_or_goes(calila):
    calila.verdicts.record("2", "3", "accept")
    original = calila.show("3")
    for change, status in [
        (lambda: calila.add([{"id": "3", "year": "1400"}]), "current"),
        (lambda: calila.add([{"id": "3", "lesson_en": "Hurry."}]), "changed"),
        (lambda: calila.delete("3"), "deleted"),
        (lambda: calila.add([original]), "current"),
    ]:
        change()
        assert summary(calila, "status", "b_text") == [(status, original.text)]


def test_a_verdict_can_be_saved_while_an_import_runs(calila):
    def rows():
        yield "Time is money."
        judge = threading.Thread(target=calila.verdicts.record, args=("1", "2", "reject"))
        judge.start()
        judge.join(60)
        assert summary(calila, "verdict") == [("reject",)]
        raise InputError("A bad row.")

    with pytest.raises(InputError):
        calila.add(rows())
    assert (len(calila), summary(calila, "verdict")) == (3, [("reject",)])


@pytest.mark.parametrize("suffix", FORMATS)
def test_an_export_restores_every_verdict_once(calila, tmp_path, suffix):
    calila.verdicts.record("2", "3", "accept", relation="variant", note="=cf. fol. 3r,\n4v", reviewer="reviewer-1")
    calila.verdicts.record("1", "2", "reject", reviewer="reviewer-2")
    calila.delete("1")
    assert calila.verdicts.export(path := tmp_path / f"verdicts{suffix}") == 2
    with paremia.open(tmp_path / "other", create=True) as other:
        other.add(calila.statements())
        assert [other.verdicts.ingest(path), other.verdicts.ingest(path)] == [2, 0]
        assert other.verdicts.list() == calila.verdicts.list()


def test_an_old_export_does_not_undo_a_later_verdict_but_a_corrected_one_counts(calila, tmp_path):
    calila.verdicts.record("2", "3", "accept")
    calila.verdicts.export(path := tmp_path / "verdicts.csv")
    calila.verdicts.record("2", "3", "unsure")
    assert (calila.verdicts.ingest(path), summary(calila, "verdict")) == (0, [("unsure",)])
    path.write_text(path.read_text().replace("accept", "reject"))
    assert [calila.verdicts.ingest(path), calila.verdicts.ingest(path)] == [1, 0]
    assert summary(calila, "verdict") == [("reject",)]


def test_matches_judged_in_a_spreadsheet(calila, tmp_path):
    write_matches(calila.match(2), path := tmp_path / "matches.tsv")
    header, best, *rest = path.read_text().splitlines()
    path.write_text(
        "\r\n".join(["Relu en mars", f"{header}\tAvis\tCommentaire", f"{best}\tOui\tMême idée", *rest]), "utf-16"
    )
    assert calila.verdicts.ingest(path, reviewer="reviewer-1") == 1
    assert summary(calila, "a", "b", "verdict", "note") == [("2", "3", "accept", "Même idée")]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1|9|accept|", "row 3: No statement has the id '9'"),
        ("1|1|accept|", "row 3: A verdict is on two different statements"),
        ("1|3|maybe|", "row 3, column verdict: 'maybe' is not one of: accept, reject, unsure"),
        ("1|3|accept|01/02/2026", "row 3, column time: .*whether '01/02/2026' starts with its day"),
    ],
)
def test_a_bad_row_imports_no_verdict(calila, table, row, message):
    with pytest.raises(InputError, match=message):
        calila.verdicts.ingest(table("v.csv", "a|b|verdict|time", "1|2|reject|", row))
    assert calila.verdicts.list() == []


def test_a_bad_verdict_is_refused(calila):
    with pytest.raises(NotFoundError):
        calila.verdicts.record("1", "9", "accept")
    with pytest.raises(InputError, match="same saying, variant, same lesson, opposite"):
        calila.verdicts.record("1", "2", "accept", relation="cousin")
