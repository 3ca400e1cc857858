"""Tables as people really save them give the same rows as the clean file, or a message that names the cause."""

import csv
import datetime
import io
import json
import os
import threading
import unicodedata
from pathlib import Path

import openpyxl
import pytest
from odf import opendocument, table, text

from paremia.errors import InputError
from paremia.ingest.rows import RowReader

HEADER = ["id", "text", "language", "literal_en", "lesson_fr", "note"]
BODY = [
    ["007", "Qui dort dîne.", "fr", "He who sleeps, dines.", "Le sommeil ôte l’appétit ; dit-on.", "NA"],
    ["1.10", "Año de nieves,\naño de bienes.", "es", "", "L'épreuve prépare l'abondance.", "None"],
    ["3-4", 'A "stitch" in time saves nine.', "en", "", "Mieux vaut prévenir.", "œuvre"],
    ["12", "Tel père, tel fils.", "fr", "Like father, like son.", "", "null"],
]
TABLE = [HEADER, *BODY]


def read(path, **options):
    return [row.fields | row.annotations | row.metadata for row in RowReader(**options).read([path])]


def expected(rows=TABLE):
    return [dict(zip(rows[0], row, strict=True)) for row in rows[1:]]


def delimited(rows=TABLE, delimiter=",", end="\n"):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter, lineterminator="\r\n").writerows(rows)
    return file.getvalue().replace("\r\n", "\n").replace("\n", end)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="t.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return tmp_path / name

    return save


@pytest.fixture
def workbook(tmp_path):
    def save(change=lambda book: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        change(book)
        book.save(tmp_path / "t.xlsx")
        return tmp_path / "t.xlsx"

    return save


@pytest.mark.parametrize("delimiter", ",;\t|")
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_any_separator_line_end_and_encoding(saved, delimiter, end, encoding):
    name = "t.txt" if encoding == "utf-16" else "t.csv"
    assert read(saved(delimited(TABLE, delimiter, end), name, encoding)) == expected()


@pytest.mark.parametrize(
    "content",
    [
        "sep=;\r\n" + delimited(delimiter=";"),
        '\ufeff"sep=^"\n' + delimited(delimiter="^"),
        delimited([["Proverbes, relevés en 1998"], [], ["Texte"], *TABLE]),
        delimited([["", *row[:2], "", *row[2:], "", ""] for row in TABLE]),
        delimited([HEADER, [], BODY[0], [""] * 6, *BODY[1:3], HEADER, BODY[3], []]),
        delimited([[f" {cell}\u00a0" for cell in row] for row in TABLE]),
        delimited([[f"\u200f{cell}\u200e" for cell in row] for row in TABLE]),
        unicodedata.normalize("NFD", delimited()),
        delimited().rstrip("\n"),
    ],
    ids=["sep", "quoted sep", "title", "empty columns", "empty rows", "padding", "marks", "NFD", "no last line end"],
)
def test_untidy_tables(saved, content):
    assert read(saved(content)) == expected()


@pytest.mark.parametrize(
    "header",
    [
        ["ID", "TEXT", "Language", "Literal (EN)", "Lesson [fr]"],
        ["Identifiant", "Proverbe", "Langue", "Sens propre (anglais)", "Leçon en français"],
        ["identificador", "Refrán", "Idioma", "Sentido literal - inglés", "LECCIÓN_FR"],
        [" id ", "Texte", "lang", "en.literal", "lesson fr-FR"],
        ["Id", "Saying", "Lengua", "literalEn", "Morale (fra)"],
    ],
)
def test_headers_as_scholars_write_them(saved, header):
    assert read(saved(delimited([[*header, "note"], *BODY]))) == expected()


@pytest.mark.parametrize("written", ["FR", "fra", "fre", "fr-FR", "fr_CA", "français", "Francés", "French"])
def test_languages_as_scholars_write_them(saved, written):
    assert read(saved(f"text,language\nQui dort dîne.,{written}\n"))[0]["language"] == "fr"


@pytest.mark.parametrize(
    "header", ["leson_fr", "lesson_frnch", "Lessons", "litteral_sp", "figuratve_es", "Sens propr", "lessonfr"]
)
def test_a_misspelt_annotation_is_not_taken_for_metadata(saved, header):
    path = saved(f"text,{header}\na,b\n")
    with pytest.raises(InputError, match=f"{header}.*misspelt.*--column"):
        read(path)
    assert read(path, columns={header: "lesson_fr"}) == [{"text": "a", "lesson_fr": "b"}]
    assert read(path, columns={header: "metadata"}) == [{"text": "a", header: "b"}]


@pytest.mark.parametrize("header", ["Colección", "Sección", "session", "lesson id", "lesson_fr_author", "Modalité"])
def test_other_columns_are_metadata_and_the_report_says_so(saved, header):
    reader = RowReader()
    assert [row.metadata for row in reader.read([saved(f"text,{header}\na,b\n")])] == [{header: "b"}]
    assert reader.notes == [f"Kept as metadata: {header}."]


def test_a_line_break_between_commas_is_one_cell(saved):
    assert read(saved('id,text,language\n1,"a, b\nc, d",fr\n')) == [{"id": "1", "text": "a, b\nc, d", "language": "fr"}]


def test_quotation_marks_in_an_unquoted_tsv_are_text(saved):
    rows = [["id", "text"], ["1", '"Come," he said'], ["2", '"My son, hear'], ["3", 'and live."'], ["4", '"Never']]
    assert read(saved("".join("\t".join(row) + "\n" for row in rows), "t.tsv")) == expected(rows)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
def test_a_plain_list(saved, encoding):
    sayings = ["Tel père, tel fils.", '"Bien", dit-il; "mal".', "Every fall, lesson", "Qui dort dîne."]
    assert read(saved("\r\n\r\n".join(sayings), "t.txt", encoding)) == [{"text": saying} for saying in sayings]


def test_a_table_saved_as_txt_is_not_a_list(saved):
    assert read(saved("Proverbe;année\nQui dort dîne.;1611\n", "t.txt")) == [
        {"text": "Qui dort dîne.", "année": "1611"}
    ]


def test_a_pipe_is_read_whole(tmp_path):
    os.mkfifo(pipe := tmp_path / "t.csv")
    threading.Thread(target=pipe.write_text, args=(delimited(), "utf-8"), daemon=True).start()
    assert read(pipe) == expected()


def test_json_lines_keep_numbers_as_typed(saved):
    lines = [json.dumps(row) for row in expected()]
    lines[1] = lines[1].replace('"1.10"', "1.10")
    lines[2] = lines[2].replace('""', "null")
    assert read(saved("\n\n".join(lines), "t.jsonl")) == expected()


def test_another_encoding_can_be_named(saved):
    assert read(saved("text\nТише едешь\n", encoding="cp1251"), encoding="cp1251") == [{"text": "Тише едешь"}]


def test_a_workbook_with_a_title_and_several_sheets(workbook):
    path = workbook(
        lambda book: setattr(book["Old"], "sheet_state", "hidden"),
        About=[["Relevé de 1998"]],
        One=[[], [None, "Proverbes"], [], *([None, *row] for row in TABLE[:3])],
        Empty=[],
        Old=TABLE,
        Two=[HEADER, BODY[2], [12, *BODY[3][1:]]],
    )
    assert read(path) == expected()
    assert read(path, sheet="two") == expected()[2:]
    reader = RowReader()
    assert next(iter(list(reader.read([path])))).place == "t.xlsx, sheet One, row 5"
    assert all(any(name in note for note in reader.notes) for name in ("'About'", "'Old'", "row 4"))


def test_a_cell_merged_down_fills_its_rows(workbook):
    rows = [["source", "text"], ["Calila", "a"], [None, "b"], [None, "c"]]
    path = workbook(lambda book: book["S"].merge_cells("A2:A3"), S=rows)
    assert [row["source"] for row in read(path)] == ["Calila", "Calila", ""]


def test_an_open_document_spreadsheet(tmp_path):
    document, sheet = opendocument.OpenDocumentSpreadsheet(), table.Table(name="S")
    for values in [["Proverbes"], *TABLE]:
        sheet.addElement(row := table.TableRow())
        for value in values:
            number = {"valuetype": "float", "value": 12} if value == "12" else {"valuetype": "string"}
            row.addElement(cell := table.TableCell(**number))
            for line in value.splitlines():
                cell.addElement(text.P(text=line))
        row.addElement(table.TableCell(numbercolumnsrepeated=1000))
    sheet.addElement(padding := table.TableRow(numberrowsrepeated=1_048_000))  # as LibreOffice writes it
    padding.addElement(table.TableCell(numbercolumnsrepeated=1024))
    document.spreadsheet.addElement(sheet)
    document.save(tmp_path / "t.ods")
    assert read(tmp_path / "t.ods") == expected()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ([datetime.date(2026, 4, 3), "a"], "sheet S, row 2, column id: the spreadsheet turned this id into the date"),
        (["1", "#N/A"], "sheet S, row 2, column text: the spreadsheet shows the error #N/A"),
        (["1", "a", None, "b"], "sheet S, row 2, column 4: 'b' stands under no header"),
    ],
)
def test_what_a_spreadsheet_has_spoilt_is_named(workbook, row, message):
    with pytest.raises(InputError, match=message):
        read(workbook(S=[["id", "text"], row]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "t.csv is empty"),
        ("t.csv", "Numéro,Libellé\n1,a\n", "no header found.*--column.*'Numéro', 'Libellé'"),
        ("t.csv", "id,text\n1,Tel père, tel fils\n", "row 2, column 3: 'tel fils' stands under no header"),
        ("t.csv", 'id,text\n1,a\n2,"b\n3,c\n', "row 3: a quotation mark is not closed"),
        ("t.csv", "id,text,text\n1,a,b\n", "two columns are called 'text'"),
        ("t.csv", "text,Leçon (fr),lesson_fr\na,b,c\n", "both mean lesson_fr"),
        ("t.csv", "text,language\na,gaulish-ish?\n", "row 2, column language: .* not a language"),
        ("t.csv", "text\nTel père\n".encode() + b"caf\xe9\n", "not in the expected encoding near .*caf.*--encoding"),
        ("t.csv", "text\na\n".encode("utf-16-le"), "not text.*--encoding"),
        ("t.xlsx", "id,text\n1,a\n", "as a workbook.*Save it again"),
        ("t.jsonl", '[\n{"text": "a"}\n]', "row 1: this line is not one JSON object"),
        ("t.jsonl", '{"text": "\\ud83d"}', "row 1, column text: .*surrogate"),
        ("t.docx", "PK", "paremia reads CSV"),
    ],
)
def test_an_unusable_file_gets_its_cause(saved, name, content, message):
    with pytest.raises(InputError, match=message):
        read(saved(content, name))


@pytest.mark.parametrize("name", ["absent.csv", "absent.xlsx", "absent.xml", "."])
def test_a_path_that_is_no_file(tmp_path, name):
    with pytest.raises(InputError, match="Cannot read"):
        read(tmp_path / name)


def test_a_mapping_for_no_column_is_refused(saved):
    with pytest.raises(InputError, match="--column names 'Sens'"):
        read(saved("text\na\n"), columns={"Sens": "literal_fr"})


def test_the_template_has_every_annotation():
    rows = read(Path(__file__).parents[2] / "docs" / "template.csv")
    names = {f"{type}_{language}" for type in ("literal", "figurative", "lesson") for language in ("fr", "en", "es")}
    assert all(rows[0][name] for name in names)
