"""Importing again never loses work."""

import unicodedata

import numpy as np
import openpyxl
import pytest

import paremia
from paremia import InputError, Statement
from paremia.engine import writer
from paremia.ingest import embedding


def counts(report):
    return report.added, report.changed, report.unchanged, report.removed


def test_a_row_becomes_a_statement_of_the_files_source(calila):
    assert calila.show("1") == Statement(
        "1", "calila", "Qui dort dîne.", "fr", {"lesson_en": "Sleep makes one forget hunger."}, {"year": "1611"}
    )


def test_the_same_file_again_changes_nothing(calila, tmp_path):
    files = sorted(calila.path.rglob("*"))
    assert counts(calila.ingest(tmp_path / "calila.csv")) == (0, 0, 3, 0)
    assert sorted(calila.path.rglob("*")) == files


def test_without_ids_a_corrected_lesson_updates_its_statement(empty, table):
    empty.ingest(
        table("t.csv", "text|lesson_en", "Qui dort dîne.|One", "Qui dort dîne.|Two", "Nul n'est parfait.|Three")
    )
    ids = [statement.id for statement in empty]
    again = table("t.csv", "text|lesson_en", "Nul n’est parfait.|Three", "Qui dort dîne.|One", "Qui dort dîne.|Deux")
    assert counts(empty.ingest(again)) == (0, 2, 1, 0)
    assert [(s.id, s.annotations["lesson_en"]) for s in empty] == list(zip(ids, ["One", "Deux", "Three"], strict=True))
    assert empty.ingest(again, source="another").added == 3


def test_typography_changes_neither_ids_nor_vectors(tmp_path, table):
    plain = "L'habit ne fait pas le moine : ôte-le !"
    exported = []
    for name, text in enumerate([plain, unicodedata.normalize("NFD", plain.replace("'", "’").replace(" ", "\u00a0"))]):
        with paremia.open(tmp_path / str(name), create=True) as collection:
            collection.ingest(table("t.csv", "text|language", f"{text}|fr"))
            collection.export(tmp_path / f"{name}.npz")
            assert collection.statements()[0].text == unicodedata.normalize("NFC", text)
        exported.append(dict(np.load(tmp_path / f"{name}.npz")))
    np.testing.assert_equal(*exported)


def test_a_missing_column_keeps_its_values_and_an_empty_cell_clears_one(calila, table):
    calila.ingest(table("calila.csv", "id|lesson_fr|YEAR", "1|Le sommeil nourrit.|", "2||1250"))
    one, two, _ = calila
    assert (one.text, list(one.annotations), one.metadata) == ("Qui dort dîne.", ["lesson_en", "lesson_fr"], {})
    assert (list(two.annotations), two.metadata) == (["lesson_en"], {"year": "1250"})


def test_another_sources_ids_are_refused_with_both_remedies(calila, table):
    before, lucanor = calila.statements(), table("lucanor.csv", "id|text", "9|New.", "1|Time is money.")
    with pytest.raises(InputError, match="lucanor.csv, row 3, column id: .*'calila'.*--id-prefix.*--update"):
        calila.ingest(lucanor)
    assert calila.statements() == before
    assert calila.ingest(lucanor, id_prefix="L ").added == 2
    assert calila.show("L\u00a01").source == "lucanor"
    assert counts(calila.ingest(lucanor, update=True)) == (1, 1, 0, 0)
    assert (calila.show("1").text, calila.show("1").source) == ("Time is money.", "calila")


def test_gone_rows_are_reported_and_removed_only_with_sync(calila, table):
    calila.add([{"id": "x", "text": "Time is money.", "source": "franklin"}])
    shorter = table("calila.csv", "id|year", "1|1611", "3|1386")
    assert (calila.ingest(shorter).gone, len(calila)) == (["2"], 4)
    assert (calila.ingest(shorter, sync=True, dry_run=True).removed, len(calila)) == (1, 4)
    assert calila.ingest(shorter, sync=True).removed == 1
    assert [statement.id for statement in calila] == ["1", "3", "x"]


def test_sync_spares_other_prefixes_and_an_empty_table_removes_nothing(calila, table):
    assert calila.ingest(table("calila.csv", "id|text", "1|Time is money."), id_prefix="b-", sync=True).removed == 0
    report = calila.ingest(table("calila.csv", "id|text"), sync=True)
    assert (len(calila), report.notes) == (4, ["calila.csv holds no row."])


def test_sync_of_one_sheet_spares_the_others(empty, tmp_path):
    book = openpyxl.Workbook()
    for name, text in {"A": "Time is money.", "B": "Haste makes waste."}.items():
        sheet = book.create_sheet(name)
        sheet["A1"], sheet["A2"] = "text", text
    book.save(tmp_path / "t.xlsx")
    empty.ingest(tmp_path / "t.xlsx")
    with pytest.raises(InputError, match="--sync.*--sheet"):
        empty.ingest(tmp_path / "t.xlsx", sheet="A", sync=True)
    assert len(empty) == 2


def test_one_id_on_two_rows_names_both(empty, table):
    with pytest.raises(InputError, match="t.csv, row 4, column id: the id '7' is also that of t.csv, row 2"):
        empty.ingest(table("t.csv", "id|text", "7|a", "007|b", "7|c"))


def test_a_bad_last_row_leaves_the_collection_as_it_was(calila, table, monkeypatch):
    monkeypatch.setitem(embedding.BATCHES, "classic", 10)
    monkeypatch.setattr(writer, "_BATCH", 10)
    before, files = calila.statements(), sorted(calila.path.rglob("*"))
    rows = [f"{number}|Saying {number}|en" for number in range(50)]
    with pytest.raises(InputError, match="calila.csv, row 52, column language"):
        calila.ingest(table("calila.csv", "id|text|language", *rows, "x|Last|???"))
    assert (calila.statements(), sorted(calila.path.rglob("*")), calila.check()) == (before, files, [])


def test_a_dry_run_reports_and_writes_nothing(calila, table):
    before = calila.statements()
    report = calila.ingest(table("calila.csv", "id|text", "1|Qui dort dîne.", "2|Nunca.", "4|New."), dry_run=True)
    assert (counts(report), report.gone, calila.statements()) == ((1, 1, 1, 0), ["3"], before)


def test_a_bare_annotation_takes_its_rows_language(empty, table):
    empty.ingest(table("t.csv", "text|language|lesson", "Tant grate chievre.|fro|Reste tranquille."))
    latin = table("u.csv", "text|language|lesson", "Festina lente.|la|Do not hurry.")
    with pytest.raises(InputError, match="row 2, column lesson: no model covers .*'la'.*--annotation-language"):
        empty.ingest(latin)
    empty.ingest(latin, annotation_language="English")
    assert [list(statement.annotations) for statement in empty] == [["lesson_fr"], ["lesson_en"]]


def test_an_unstated_language_is_identified_and_can_be_corrected(empty, tmp_path):
    (path := tmp_path / "list.txt").write_text("Il ne faut jamais dire jamais.\nA rolling stone gathers no moss.\n")
    assert empty.ingest(path).identified == {"fr": 1, "en": 1}
    assert counts(empty.ingest(path, language="en")) == (0, 1, 1, 0)
    assert counts(empty.ingest(path)) == (0, 0, 2, 0)


def test_rows_without_a_vector_are_stored_and_reported(empty):
    report = empty.add([{"id": "h", "text": "סוף מעשה במחשבה תחילה", "language": "he", "lesson_de": "Erst denken."}])
    assert report.without_vector == ["h"]
    assert "lesson_de" in report.notes[0]
    assert [hit.id for hit in empty.search(contains="מעשה")] == ["h"]


def test_the_text_stands_in_only_for_a_missing_literal(empty):
    text = {"text": "Time is money.", "language": "en"}
    empty.add([{"id": "bare", **text}, {"id": "glossed", "literal_en": "A horse drinks water.", **text}])
    bare, glossed = empty.search("Time is money.", language="en")
    assert (bare.id, bare.score) == ("bare", pytest.approx(1, abs=1e-5))
    assert glossed.score < 0.7


@pytest.mark.parametrize(
    ("where", "ids"),
    [("year<1400", "23"), (" Year >= 1386 ", "13"), ("source=CALILA", "123"), ("language!=fr", "23"), ("year=", "")],
)
def test_filters(calila, where, ids):
    assert "".join(statement.id for statement in calila.statements(where=where)) == ids


@pytest.mark.parametrize("written", ["1200.5", "1200,5", "1 200,5", "1\u202f200.5", "1.2005E+03"])
def test_a_filter_reads_numbers_as_spreadsheets_save_them(empty, written):
    empty.add([{"id": "a", "text": "Time is money.", "language": "en", "copies": written}])
    assert len(empty.statements(where=["copies>1200", "copies<1201"])) == 1


@pytest.mark.parametrize("where", ["year", "yaer<1400", "year=>1400", "year<>1400"])
def test_a_mistyped_filter_is_refused(calila, where):
    with pytest.raises(InputError, match="filter|field"):
        calila.statements(where=where)
