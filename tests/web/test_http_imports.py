"""Uploads, previews and background imports."""

import contextlib
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import paremia
from paremia.web import limits


@pytest.fixture(scope="module")
def server(start_server):
    server = start_server()
    table = "id,text,language\na,Time is money.,en\nb,Lost time is never found again.,en\nc,Hunger is a good cook.,en\n"
    assert server.run("imports", upload=server.upload("first.csv", table.encode()))["result"]["added"] == 3
    return server


def preview(server, upload, **layout):
    return server.post(f"/api/uploads/{upload}/preview", json=layout)


def targets(response):
    return {column["header"]: column["target"] for column in response.json()["columns"]}


@contextlib.contextmanager
def another_writer(folder):
    """Holds the writer's turn, so that the server's imports stay running for as long as the test likes."""
    writing, released = threading.Event(), threading.Event()

    def rows():
        writing.set()
        released.wait()
        yield from ()

    with paremia.open(folder) as collection, ThreadPoolExecutor() as pool:
        pool.submit(collection.add, rows())
        try:
            assert writing.wait(60)
            yield
        finally:
            released.set()


def test_a_file_as_excel_saves_it_is_previewed_and_keeps_its_name(server):
    table = "Mes proverbes;;\r\nÉnoncé;Leçon (fr);Siècle\r\nQui dort dîne.;Le repos nourrit.;16\r\n"
    upload = server.upload("../dossier/Récolte.csv", table.encode("cp1252"))
    shown = preview(server, upload)
    assert targets(shown) == {"Énoncé": "text", "Leçon (fr)": "lesson_fr", "Siècle": "metadata"}
    assert (shown.json()["rows"], shown.json()["columns"][0]["samples"]) == (1, ["Qui dort dîne."])
    assert server.run("imports", upload=upload, dry_run=True)["result"]["added"] == 1
    assert server.get("/api/statements", params={"contains": "dort"}).json() == []
    server.run("imports", upload=upload, columns={"Siècle": "ignore"}, language="fr")
    [stored] = server.get("/api/statements", params={"contains": "dort"}).json()
    assert (stored["source"], stored["metadata"]) == ("Récolte", {})
    assert stored["annotations"] == {"lesson_fr": "Le repos nourrit."}


def test_unknown_and_misspelt_headers_must_be_chosen(server):
    unknown = server.upload("unknown.csv", b"Wording,Page\nStill waters run deep.,3\n")
    assert targets(preview(server, unknown)) == {"Wording": None, "Page": None}
    assert targets(preview(server, unknown, columns={"Wording": "text"})) == {"Wording": "text", "Page": "metadata"}
    misspelt = server.upload("misspelt.csv", b"text,leson_en\nHaste makes waste.,Go slowly.\n")
    shown = preview(server, misspelt)
    assert targets(shown)["leson_en"] is None
    assert "misspelt" in shown.json()["problem"]
    assert preview(server, misspelt, columns={"leson_en": "lesson_en"}).json()["problem"] is None


@pytest.mark.parametrize(
    ("name", "content", "layout"),
    [
        ("empty.csv", b"", {}),
        ("broken.xlsx", b"PK\x03\x04 not a workbook", {}),
        ("picture.csv", bytes(range(256)), {}),
        ("book.pdf", b"%PDF", {}),
        ("page.xml", b"<TEI", {}),
        ("a.csv", b"text\nA\n", {"encoding": "rot13"}),
        ("a.csv", b"text\nA\n", {"columns": {"text": "nonsense"}}),
    ],
)
def test_an_unreadable_file_is_refused_without_naming_the_servers_folders(server, name, content, layout):
    upload = server.upload(name, content)
    shown, job = preview(server, upload, **layout), server.run("imports", upload=upload, **layout)
    assert (shown.status_code, job["state"]) == (400, "failed")
    assert "paremia-" not in shown.text + job["error"]
    assert "unexpectedly" not in job["error"]


@pytest.mark.parametrize("name", ["..", "folder/", "n" * 300 + ".csv"], ids=["dots", "folder", "long"])
def test_a_file_needs_a_usable_name(server, name):
    assert server.post("/api/uploads", files={"file": (name, b"text\nA\n")}).status_code == 400


def test_searches_and_verdicts_go_on_while_imports_wait(server):
    tables = [f"text,language\nA stitch saves {number}.,en\n".encode() for number in range(limits.RUNNING_JOBS)]
    uploads = [server.upload(f"{number}.csv", table) for number, table in enumerate(tables)]
    with another_writer(server.folder):
        jobs = [server.post("/api/imports", json={"upload": upload}).json() for upload in uploads]
        assert server.post("/api/imports", json={"upload": uploads[0]}).status_code == 429
        assert server.get("/api/search", params={"q": "time is money"}).json()["hits"][0]["id"] == "a"
        assert server.post("/api/verdicts", json={"a": "a", "b": "b", "verdict": "accept"}).status_code == 201
        assert server.post(f"/api/imports/{jobs[0]['id']}/cancel").json()["state"] == "running"
    assert [server.finish("imports", job)["state"] for job in jobs] == ["cancelled"] + ["done"] * (len(jobs) - 1)
    assert len(server.get("/api/statements", params={"contains": "stitch"}).json()) == len(jobs) - 1


def test_a_long_import_in_its_own_process_can_fail_be_cancelled_and_succeed(server):
    table = "text,language\n" + "".join(f"The well fills {number} pails of water.,en\n" for number in range(4_000))
    upload, before = server.upload("well.csv", table.encode()), sorted((server.folder / "segments").iterdir())
    headless = server.post("/api/imports", json={"upload": server.upload("x.csv", table[14:].encode())}).json()
    assert "no header found" in server.finish("imports", headless)["error"]
    job = server.post("/api/imports", json={"upload": upload}).json()
    server.post(f"/api/imports/{job['id']}/cancel")
    assert server.finish("imports", job)["state"] == "cancelled"
    assert sorted((server.folder / "segments").iterdir()) == before
    assert server.run("imports", upload=upload)["result"]["added"] == 4_000
    assert len(server.get("/api/search", params={"q": "well", "contains": "pails"}).json()["hits"]) == 10


def test_32_clients_search_during_an_import(server):
    table = "text,language\n" + "".join(f"The mill grinds {number} sacks.,en\n" for number in range(600))
    job = server.post("/api/imports", json={"upload": server.upload("mill.csv", table.encode())}).json()

    def search(_):
        hits = server.get("/api/search", params={"q": "mill", "contains": "sacks", "k": 700}).raise_for_status().json()
        return len(hits["hits"])

    with ThreadPoolExecutor(32) as pool:
        assert set(pool.map(search, range(32))) <= {0, 600}
    assert server.finish("imports", job)["result"]["added"] == 600 == search(None)


def test_a_match_is_reused_until_another_process_changes_a_statement(server):
    server.post("/api/verdicts", json={"a": "a", "b": "c", "verdict": "reject", "reviewer": "reviewer-1"})

    def match():
        id = server.run("matches", where=["source=first"])["id"]
        return id, server.get(f"/api/matches/{id}/queue", params={"reviewer": "reviewer-1"}).json()["judged"]

    first, judged = match()
    assert (first, judged) == match() == (first, 1)
    with paremia.open(server.folder) as collection:
        collection.add({"id": "c", "text": "Hunger is the best sauce."})
    second, judged = match()
    assert (second != first, judged) == (True, 0)
