import json
import random
import shlex

import openpyxl
import pytest

import paremia


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def test_ingest_reports_what_changed(run, table, tmp_path):
    assert run("ingest", "db", table).out == "3 added, 0 changed, 0 unchanged.\n"
    assert names(tmp_path) == ["db", "table.csv"]
    table.write_text("id,Conseil\n1,Rest when you cannot eat.\n2,\n", encoding="utf-8")
    again = ("ingest", "db", table, "--column", "Conseil=lesson_en")
    assert "would remove" in run(*again, "--sync", "--dry-run").err
    ran = run(*again, "--format", "json")
    assert [ran.lines[0][key] for key in ("changed", "unchanged", "gone")] == [1, 1, ["3"]] and "--sync" in ran.err
    assert "1 removed" in run(*again, "--sync").out
    assert run("info", "db", "--format", "json").lines[0]["statements"] == 2


def test_ids_of_another_source_need_a_prefix_or_update(run, table):
    run("ingest", "db", table)
    table.write_text("id,text\n1,Money talks.\n")
    assert "--id-prefix" in run("ingest", "db", table, "--source", "other", status=1).err
    assert "1 added" in run("ingest", "db", table, "--source", "other", "--id-prefix", "o", "--language", "en").out
    assert "1 changed" in run("ingest", "db", table, "--source", "third", "--update").out


@pytest.mark.parametrize("folder_exists", [False, True])
def test_a_failed_or_dry_first_import_leaves_no_collection(run, table, tmp_path, folder_exists):
    (tmp_path / "bad.csv").write_text("id,text\n1,Money talks.\n1,Haste makes waste.\n")
    if folder_exists:
        (tmp_path / "db").mkdir()
    before = sorted(tmp_path.rglob("*"))
    assert "row 3" in run("ingest", "db", "bad.csv", status=1).err
    assert "missing.csv" in run("ingest", "db", "missing.csv", status=1).err
    assert "3 added" in run("ingest", "db", table, "--dry-run").out
    assert sorted(tmp_path.rglob("*")) == before
    assert "3 added" in run("ingest", "db", table).out


def test_a_first_import_does_not_take_up_a_killed_one(run, table, tmp_path):
    with paremia.open(tmp_path / ".db.new" / "db", create=True) as killed:
        killed.add("Money talks.")
    run("ingest", "db", table)
    assert names(tmp_path) == ["db", "table.csv"]
    assert run("info", "db", "--format", "json").lines[0]["statements"] == 3


def test_a_users_expressions_can_be_looked_up(run, table, tmp_path):
    (tmp_path / "mine.txt").write_text("best sauce\nstale bread\n")
    run("ingest", "db", table, "--expressions", "mine.txt", "--language", "en")
    (line,) = run("mwe", "near", "db", "old bread", "--language", "en", "--format", "json").lines
    assert line["hits"][0]["text"] == "stale bread"


def test_export_backup_configure_and_reembed_keep_the_statements(run, table):
    run("ingest", "db", table)
    run("export", "db", "-o", "out.xlsx", "--where", "language!=en")
    assert run("ingest", "db", "out.xlsx").out == "0 added, 0 changed, 2 unchanged.\n"
    run("configure", "db", "-p", 0.25, "--weight", "lesson=3")
    run("reembed", "db", "--models", "starter")
    run("backup", "db", "copy")
    assert "3 statements, 0 repairs" in run("check", "copy").out
    about = {row["name"]: row["value"] for row in run("info", "copy", "--format", "csv").rows}
    assert (about["statements"], about["p"], about["weights.lesson"]) == ("3", "0.25", "3.0")


def test_train_and_align_make_models_that_ingest_uses(run, tmp_path):
    topics = [
        {"pane": "bread", "fame": "hunger", "vino": "wine", "latte": "milk", "formaggio": "cheese", "carne": "meat"},
        {"mare": "sea", "nave": "ship", "vento": "wind", "isola": "island", "onda": "wave", "porto": "harbour"},
    ]
    draw = random.Random(0)
    documents = [{"title": str(n), "text": " ".join(draw.choices(list(topics[n % 2]), k=30))} for n in range(60)]
    (tmp_path / "it.jsonl").write_text("\n".join(map(json.dumps, documents)))
    words = [f"{it}\t{en}" for topic in topics for it, en in topic.items()]
    (tmp_path / "words.tsv").write_text("\n".join(["it\ten", *words]))
    (tmp_path / "detti.txt").write_text("pane e vino\nnave in mare\n")
    assert "models" in run("train", "it.jsonl", "--language", "it", "-o", "models", "--epochs", 2).err
    assert "12 had a translation" in run("align", "models", "--language", "it", "--words", "words.tsv").err
    run("ingest", "db", "detti.txt", "--language", "it", "--models", "models")
    (line,) = run("search", "db", "a ship at sea", "--language", "en", "--format", "json").lines
    assert line["hits"][0]["text"] == "nave in mare"


def test_the_demo_is_fully_annotated_and_finds_equivalents(sample):
    with paremia.open(sample) as sayings:
        statements = list(sayings)
        assert len(statements) >= 150
        assert all(len(s.annotations) == 9 and s.metadata["annotated"] == "model-labelled" for s in statements)
        best = [sayings.similar(s.id, 1)[0].statement for s in statements]
    agreeing = sum(a.metadata["theme"] == b.metadata["theme"] for a, b in zip(statements, best, strict=True))
    assert agreeing > len(statements) / 3  # by chance it would be about one in sixty


def test_the_demo_shows_commands_that_work_and_keeps_changes(run, own_sample):
    with paremia.open(own_sample) as sayings:
        sayings.add({"id": "es-01", "lesson_en": "My own lesson."})
    out = run("demo", own_sample).out
    commands = [shlex.split(line)[2:] for line in out.splitlines() if line.startswith("$ ")]
    assert {command[0] for command in commands} == {"search", "similar", "compare", "match", "mwe"}
    assert all(run(*command).out for command in commands)
    assert "My own lesson." in run("show", own_sample, "es-01").out


def test_the_demo_leaves_another_collection_alone(run, table):
    run("ingest", "db", table)
    assert "another collection" in run("demo", "db", status=1).err
    assert run("info", "db", "--format", "json").lines[0]["statements"] == 3


def test_ingest_takes_a_sheet_an_annotation_language_an_encoding_and_an_index(run, tmp_path):
    workbook = openpyxl.Workbook()
    for sheet, text in ((workbook.active, "Carpe diem."), (workbook.create_sheet("Año 2"), "Festina lente.")):
        sheet.append(["text", "language", "lesson"])
        sheet.append([text, "la", "Ne te presse pas."])
    workbook.save(tmp_path / "latin.xlsx")
    russian = "Тише едешь, дальше будешь."
    (tmp_path / "russian.csv").write_text(f'text,language,literal_en\n"{russian}",ru,Go slowly.\n', encoding="cp1251")
    assert "--annotation-language" in run("ingest", "db", "latin.xlsx", "--sheet", "Año 2", status=1).err
    run("ingest", "db", "latin.xlsx", "--sheet", "Año 2", "--annotation-language", "fr", "--index", "hnsw")
    run("ingest", "db", "russian.csv", "--encoding", "cp1251")
    hits = run("search", "db", "slowly", "--language", "en", "--format", "json").lines[0]["hits"]
    annotations = {hit["text"]: list(hit["annotations"]) for hit in hits}
    assert annotations == {russian: ["literal_en"], "Festina lente.": ["lesson_fr"]}
    assert run("info", "db", "--format", "json").lines[0]["index"] == "hnsw"
