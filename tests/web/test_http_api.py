"""The API on the demo, against the same collection opened from Python."""

import csv
import io
import os
import re
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest

import paremia

DOC = (Path(__file__).parents[2] / "docs" / "http.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def sayings(served):
    with paremia.open(served.folder) as collection:
        yield collection


def table(response):
    return list(csv.DictReader(io.StringIO(response.raise_for_status().content.decode("utf-8-sig"))))


def test_search_gives_the_hits_of_the_library(served, sayings):
    options = {"k": 7, "language": "en", "p": 0.2, "types": ["literal", "lesson"], "where": ["language!=en"]}
    found = served.get("/api/search", params={"q": "patience pays", "weight": "lesson=3", **options}).json()
    expected = sayings.search("patience pays", weights={"lesson": 3}, **options)
    assert len(expected) == 7
    assert found["hits"] == [hit.to_dict() for hit in expected]


def test_search_by_a_statement(served, sayings):
    found = served.get("/api/search", params={"similar": "fr-01", "k": 3}).json()
    assert found["statement"] == sayings.show("fr-01").to_dict()
    assert [hit["id"] for hit in found["hits"]] == [hit.id for hit in sayings.similar("fr-01", 3)]


def test_marks_lie_on_the_words_that_carry_the_score(served, sayings):
    found = served.get("/api/compare", params={"a": "fr-01", "b": "es-01"}).json()
    assert found["score"] == sayings.compare("fr-01", "es-01").score
    for side in "ab":
        marks = [mark for mark in found["marks"] if mark["side"] == side]
        assert {place for mark in marks for place in mark["words"]} == set(range(len(found["words"]))) != set()
        for mark in marks:
            written = found[side]["annotations"].get(mark["field"], found[side]["text"])[mark["start"] : mark["end"]]
            assert written.lower() == found["words"][mark["words"][0]][side] or re.search("['’œ]", written)


def test_each_reviewer_has_a_queue_and_can_undo(served, sayings):
    match = served.run("matches", k=2, across="source")["id"]

    def queue(reviewer):
        return served.get(f"/api/matches/{match}/queue", params={"reviewer": reviewer, "limit": 3}).json()

    before, expected = queue("reviewer-1"), sayings.match(2, across="source")
    assert [(pair["a"], pair["b"]) for pair in before["pairs"]] == [(pair.a, pair.b) for pair in expected[:3]]
    verdict = {"a": expected[0].b, "b": expected[0].a, "verdict": "accept", "reviewer": "reviewer-1"}
    assert served.post("/api/verdicts", json=verdict).status_code == 201
    assert (queue("reviewer-1")["judged"], queue("reviewer-1")["pairs"][0]) == (1, before["pairs"][1])
    assert queue("reviewer-2") == before
    assert served.post("/api/verdicts/undo", json={"reviewer": "reviewer-2"}).status_code == 404
    assert served.post("/api/verdicts/undo", json={"reviewer": "reviewer-1"}).json()["verdict"] == "accept"
    assert queue("reviewer-1") == before


def test_families_are_those_of_the_library(served, sayings):
    match, expected = served.run("matches")["id"], sayings.match()
    found = served.get(f"/api/matches/{match}/families", params={"limit": 100}).json()
    assert [{member["id"] for member in family["members"]} for family in found["families"]] == [
        {member.id for member in family} for family in expected.families
    ]
    assert sum(len(family["links"]) for family in found["families"]) == sum(bool(pair.family) for pair in expected) > 0
    number = {member.id: n for n, family in enumerate(expected.families, 1) for member in family}
    joined = {frozenset((number[pair.a], number[pair.b])) for pair in expected if {pair.a, pair.b} <= number.keys()}
    assert {frozenset((bridge["a"], bridge["b"])) for bridge in found["bridges"]} == {j for j in joined if len(j) == 2}
    assert {row["id"]: int(row["family"]) for row in table(served.get(f"/api/exports/{match}/families.csv"))} == number
    graph = ElementTree.fromstring(served.get(f"/api/exports/{match}/pairs.graphml").content)
    assert len(graph.findall(".//{*}edge")) == len(expected)


def test_exports_hold_what_was_asked(served, sayings):
    asked = {"q": "money and time", "k": 4}
    hits = served.get("/api/search", params=asked).json()["hits"]
    assert [row["id"] for row in table(served.get("/api/exports/hits.csv", params=asked))] == [h["id"] for h in hits]
    listed = table(served.get("/api/exports/statements.csv", params={"where": "language=es"}))
    assert [row["id"] for row in listed] == [statement.id for statement in sayings.statements(where="language=es")]
    parts = table(served.get("/api/exports/comparison.csv", params={"a": "fr-01", "b": "en-01"}))
    assert sum(float(row["cosine"]) * float(row["weight"]) for row in parts) == pytest.approx(float(parts[0]["score"]))
    near = table(served.get("/api/exports/expressions.csv", params={"q": "small gain", "language": "en"}))
    assert (
        [row["text"] for row in near] == [n.text for n in sayings.expressions_near("small gain", language="en")] != []
    )


def test_a_formula_stays_text_and_verdicts_import_again(served):
    verdict = {"a": "fr-01", "b": "fr-02", "verdict": "reject", "note": "=1+2", "reviewer": "reviewer-3"}
    served.post("/api/verdicts", json=verdict).raise_for_status()
    own = {"reviewer": "reviewer-3"}
    assert table(served.get("/api/exports/verdicts.csv", params=own))[0]["note"] == "'=1+2"
    workbook = served.get("/api/exports/verdicts.xlsx", params=own).content
    assert ("=1+2", "s") in [(c.value, c.data_type) for c in openpyxl.load_workbook(io.BytesIO(workbook)).active[2]]
    served.post("/api/verdicts/undo", json=own).raise_for_status()
    assert served.post("/api/verdicts/import", json={"upload": served.upload("v.xlsx", workbook)}).json() == {
        "added": 1
    }
    assert served.get("/api/verdicts", params=own).json()["verdicts"][0].items() >= verdict.items()


@pytest.mark.parametrize(
    ("path", "status", "says"),
    [
        ("search", 400, "Give a phrase"),
        ("search?q=a&similar=fr-01", 400, "not by both"),
        ("search?q=a&k=0", 422, "k:"),
        ("search?q=a&k=1001", 422, "1000"),
        ("search?q=a&p=nan", 422, "p:"),
        ("search?q=a&typos=lesson", 422, "typos"),
        ("search?q=a&types=moral", 400, "moral"),
        ("search?q=a&weight=lesson", 400, "lesson=2"),
        ("search?q=a&weight=lesson=inf", 400, "between"),
        ("search?q=a&where=nonsense", 400, "filter"),
        ("search?q=a&where=century=13", 400, "century"),
        ("search?q=a&language=%00", 400, "language"),
        pytest.param("search?q=" + "a" * 2_001, 422, "2000", id="long phrase"),
        ("search?similar=%ED%A0%80", 404, "No statement"),
        ("statement?id=%20", 404, "No statement"),
        ("compare?a=fr-01", 422, "b:"),
        ("matches/none/queue", 404, "Start it again"),
        ("exports/hits.exe?q=a", 422, "xlsx"),
        ("exports/statements.csv?where=century=13", 400, "century"),
    ],
)
def test_a_bad_query_is_refused_with_its_cause(served, path, status, says):
    answer = served.get(f"/api/{path}")
    assert (answer.status_code, says in answer.json()["detail"]) == (status, True), answer.text


@pytest.mark.parametrize(
    ("path", "body"),
    [
        ("verdicts", b"{"),
        ("verdicts", b"\xff\xfe\xfd"),
        ("verdicts", b"[]"),
        pytest.param("verdicts", b"[" * 100_000, id="deep nesting"),
        ("verdicts", b'{"a": "fr-01", "b": "fr-01", "verdict": "accept"}'),
        ("verdicts", b'{"a": "fr-01", "b": "none", "verdict": "accept"}'),
        ("verdicts", b'{"a": "fr-01", "b": "fr-02", "verdict": "perhaps"}'),
        ("verdicts", b'{"a": "fr-01", "b": "fr-02", "verdict": "accept", "note": "\\ud800"}'),
        ("verdicts", b'{"\\ud800": 1}'),
        ("matches", b'{"min_score": NaN}'),
        ("matches", b'{"types": ["moral"]}'),
        ("tune", b'{"reviewer": "nobody"}'),
        ("imports", b'{"upload": "none"}'),
        ("uploads", b"{}"),
    ],
)
def test_a_bad_body_is_refused(served, path, body):
    answer = served.post(f"/api/{path}", content=body, headers={"Content-Type": "application/json"})
    assert 400 <= answer.status_code < 500
    assert isinstance(answer.json()["detail"], str)


def test_every_endpoint_is_described_and_documented(served):
    described = served.get("/openapi.json").json()
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            assert f"`{method.upper()} {path}`" in DOC
            assert operation["description"]
            success = next(answer for status, answer in operation["responses"].items() if status.startswith("2"))
            assert "/exports/" in path or success["content"]["application/json"]["schema"]
    assert {"id", "score", "parts"} <= described["components"]["schemas"]["Hit"]["properties"].keys()
    assert served.get("/docs").status_code == 404


def test_the_example_in_the_manual_runs(served):
    example = re.search(r"```python\n(.*?)```", DOC, re.DOTALL)[1].replace("http://127.0.0.1:8765", served.url)
    environment = os.environ | {"no_proxy": "127.0.0.1"}
    printed = subprocess.run([sys.executable, "-c", example], capture_output=True, check=True, env=environment).stdout
    assert len(printed.splitlines()) == 3
    assert served.get("/api/verdicts", params={"reviewer": "example"}).json()["counts"] == {"accept": 1}
