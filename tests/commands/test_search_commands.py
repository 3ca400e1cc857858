import re

import openpyxl
import pytest

import paremia


def test_json_is_the_python_result_under_the_same_options(run, sample):
    flags = ["-k", 4, "--language", "en", "--types", "literal,lesson", "-p", 0.4, "--weight", "lesson=2", "--in", "es"]
    flags += ["--where", "language!=en", "--where", "theme!=haste", "--exact", "--format", "json"]
    (line,) = run("search", sample, "do not hurry", *flags).lines
    with paremia.open(sample) as sayings:
        where = ["language!=en", "theme!=haste"]
        options = {"types": ["literal", "lesson"], "p": 0.4, "weights": {"lesson": 2}, "languages": ["es"]}
        hits = sayings.search("do not hurry", 4, language="en", where=where, **options)
    assert line == {"query": "do not hurry", "hits": [hit.to_dict() for hit in hits]}
    assert len(hits) == 4


def test_search_says_what_it_assumed(run, sample):
    ran = run("search", sample, "les apparences sont trompeuses et blorfiques", "--format", "json")
    assert "Assumed language: fr" in ran.err and "blorfiques" in ran.err
    assert run("search", sample, "les", "apparences", "--language", "fr").err == ""


def test_queries_are_answered_in_order_from_a_table_as_users_save_it(run, sample, tmp_path):
    path = tmp_path / "queries.csv"
    path.write_bytes(
        "Mes requêtes;;\r\nID;Texte;Langue\r\nz;tel père;français\r\nempty;;\r\na;money;\r\n".encode("cp1252")
    )
    lines = run("search", sample, "--queries", path, "-k", 2, "--format", "json").lines
    assert [(x["id"], x["query"], len(x["hits"])) for x in lines] == [
        ("z", "tel père", 2),
        ("empty", "", 0),
        ("a", "money", 2),
    ]
    rows = run("search", sample, "--queries", path, "-k", 2, "--format", "csv").rows
    assert [(row["query_id"], row["id"]) for row in rows] == [(x["id"], hit["id"]) for x in lines for hit in x["hits"]]


def test_contains_needs_no_phrase(run, sample):
    (line,) = run("search", sample, "--contains", "PERE AVARE", "--format", "json").lines
    assert [hit["text"] for hit in line["hits"]] == ["À père avare, fils prodigue."]
    assert "first 2" in run("search", sample, "--contains", "the", "-k", 2).err


def test_similar_answers_each_id_without_itself(run, sample):
    lines = run("similar", sample, "fr-01", "es-02", "--format", "json").lines
    assert [line["query"] for line in lines] == ["fr-01", "es-02"]
    assert all(len(x["hits"]) == 10 and x["query"] not in [hit["id"] for hit in x["hits"]] for x in lines)


@pytest.mark.parametrize("width", [80, 160])
def test_tables_fit_and_show_absent_parts(run, table, monkeypatch, width):
    monkeypatch.setenv("COLUMNS", str(width))
    run("ingest", "db", table)
    lines = run("search", "db", "hunger", "--language", "en").out.splitlines()
    assert max(map(len, lines)) <= width
    assert lines[0].split() == ["score", "statement", "model", "literal", "figurative", "lesson"]
    assert re.search(r"wikiri +\d\.\d\d en +- +-$", next(line for line in lines if "best sauce" in line))


def test_a_narrow_terminal_still_shows_the_statement(run, sample, monkeypatch):
    monkeypatch.setenv("COLUMNS", "44")
    out = run("search", sample, "money", "--language", "en", "--contains", "money talks").out
    assert "Money talks." in out and re.search(r"lesson: -?\d\.\d\d en", out)


def test_users_text_stays_text(run):
    text = "=1+1 [bold]hunger[/oops] :smile: \x1b[2J\x9b"
    with paremia.open("db", create=True) as sayings:
        sayings.add([{"id": "[/a]", "text": text, "language": "en", "[/key]": "\x1b]0;x\x07"}, "Hunger is bad."])
        other = sayings.similar("[/a]")[0].id
    run("verdicts", "record", "db", "[/a]", other, "accept", "--note", text)
    commands = [("search", "db", "hunger"), ("show", "db", "[/a]"), ("match", "db"), ("compare", "db", "[/a]", other)]
    for command in [*commands, ("verdicts", "list", "db")]:
        out = run(*command).out
        assert "[bold]hunger[/oops]" in out and ":smile:" in out and not re.search("[\x07\x1b\x9b]", out)
    assert run("show", "db", "[/a]", "--format", "json").lines[0]["text"] == text
    assert run("show", "db", "[/a]", "--format", "csv").rows[0]["text"] == "'" + text
    assert "\x1b" not in run("search", "\x1b[2J", "hunger", status=1).err


def test_compare_shows_parts_and_words(run, sample):
    (pair,) = run("compare", sample, "fr-01", "es-01", "--format", "json").lines
    rows = run("compare", sample, "fr-01", "es-01", "--format", "csv").rows
    assert sum(float(row["cosine"]) * float(row["weight"]) for row in rows) == pytest.approx(pair["score"])
    out = run("compare", sample, "fr-01", "es-01").out
    assert f"{pair['score']:.2f}" in out and pair["words"][0]["b"] in out


def test_match_prints_and_writes_the_same_pairs(run, sample, tmp_path):
    match = ("match", sample, "-k", 2, "--across", "source")
    pairs = run(*match, "--format", "json").lines
    assert len(pairs) > 100 and all(pair["a_source"] != pair["b_source"] for pair in pairs)
    assert run(*match, "--format", "json", "--limit", 3).lines == pairs[:3]
    assert "best 50" in run(*match).err
    assert run(*match, "-o", "pairs.xlsx").out == ""
    written = list(openpyxl.load_workbook("pairs.xlsx").active.values)[1:]
    assert [row[:2] for row in written] == [(pair["a"], pair["b"]) for pair in pairs]
    run(*match, "-o", "pairs.graphml")
    assert (tmp_path / "pairs.graphml").read_text("utf-8").count("<edge ") == len(pairs)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["search"], "--contains"),
        (["search", "x", "--queries", "q.csv"], "not both"),
        (["search", "--queries", "missing.csv"], "missing.csv"),
        (["search", "x", "-k", "0"], "k must"),
        (["search", "x", "-p", "nan"], "p must"),
        (["search", "x", "--weight", "lesson"], "lesson=2"),
        (["search", "x", "--weight", "lesson=much"], "lesson=2"),
        (["search", "x", "--types", "moral"], "moral"),
        (["search", "x", "--where", "year"], "year"),
        (["search", "caf\udce9"], "encoding"),
        (["show", "caf\udce9"], "encoding"),
        (["similar", "nobody"], "nobody"),
        (["match", "-o", "pairs.pdf"], ".graphml"),
        (["match", "-o", "missing/pairs.csv"], "no folder"),
        (["backup"], "new folder"),
    ],
)
def test_bad_input_is_one_message(run, sample, arguments, named):
    ran = run(arguments[0], sample, *arguments[1:], status=1)
    assert ran.out == "" and len(ran.err.splitlines()) == 1 and named in ran.err
