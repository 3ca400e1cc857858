"""The page, in Chromium."""

import re
import signal
from pathlib import Path

import openpyxl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import paremia.web

expect.set_options(timeout=30_000)
STATIC = Path(paremia.web.__file__).parent / "static"
MARKUP = "<img src=x onerror=alert(1)> Time flies."
HEBREW = "מַעֲנֶה־רַּךְ יָשִׁיב חֵמָה"
ROWS = [
    ["id", "Proverbe", "Langue", "Gloss", "Siècle"],
    ["1", "Le temps, c’est de l’argent.", "fr", "Time is money.", 18],
    ["2", "El tiempo es oro.", "es", "Time is gold.", 19],
    ["3", "Qui dort dîne.", "fr", "He who sleeps dines.", 16],
    ["4", "Perro ladrador, poco mordedor.", "es", "A barking dog seldom bites.", 16],
    ["5", HEBREW, "he", "A soft answer turns away wrath.", None],
    ["6", MARKUP, "en", None, 21],
]
# Each view, and something that shows once it has loaded.
VIEWS = {
    "search": ".entry",
    "search?q=patience": ".score",
    "search?similar=fr-01": ".subject",
    "search?q=patience&where=nonsense": ".problem",
    "compare?a=fr-01": ".choices",
    "compare?a=fr-01&b=es-01": "mark",
    "review": ".card mark",
    "families": "button.family",
    "expressions?q=small+gain": ".entry",
    "verdicts": ".ledger",
    "import": ".dropzone",
}


def violations(page):
    found = Axe().run(page).response["violations"]
    return [(page.url, fault["id"], fault["nodes"][0]["html"]) for fault in found]


def visit(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def shown_pair(page, judged):
    expect(page.locator(".progress")).to_contain_text(f"Judged: {judged} of")
    return page.locator(".card .saying").all_text_contents()


def test_import_search_review_restart_and_export(page, start_server, tmp_path):
    workbook = openpyxl.Workbook()
    for row in ROWS:
        workbook.active.append(row)
    workbook.save(tmp_path / "Recueil.xlsx")
    server = start_server()
    page.goto(server.url)
    page.locator("input[type=file]").set_input_files(tmp_path / "Recueil.xlsx")
    expect(page.get_by_label("Meaning of Proverbe")).to_have_value("text")
    page.get_by_label("Meaning of Gloss").select_option("literal_en")
    expect(page.get_by_role("button", name="Import", exact=True)).to_be_enabled()
    assert not violations(page)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator(".counts")).to_have_text("6added")

    visit(page, "Search")
    expect(page.locator(".saying")).to_have_text([row[1] for row in ROWS[1:]])
    assert page.get_by_text(HEBREW).evaluate("text => getComputedStyle(text).direction") == "rtl"
    page.keyboard.type("a dog that barks\n")
    expect(page.locator(".saying").first).to_have_text(ROWS[4][1])
    page.get_by_label("Other filters").fill("Siècle>17")
    page.keyboard.press("Enter")
    expect(page.locator(".entry")).to_have_count(3)
    page.reload()
    expect(page.locator(".entry .score")).to_have_count(3)
    expect(page.get_by_role("searchbox")).to_have_value("a dog that barks")

    visit(page, "Review")
    first = shown_pair(page, 0)
    page.keyboard.type("2nA rare use\na")
    second = shown_pair(page, 1)
    page.keyboard.press("a")
    shown_pair(page, 2)
    page.keyboard.press("z")
    assert shown_pair(page, 1) == second != first
    page.keyboard.press("r")
    third = shown_pair(page, 2)
    page.keyboard.press("s")
    expect(page.locator(".card .saying")).not_to_have_text(third)

    server.stop(signal.SIGKILL)
    page.keyboard.press("u")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")
    server.start()
    page.reload()
    assert shown_pair(page, 2) == third
    visit(page, "Verdicts")
    expect(page.locator(".ledger > li")).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("button", name="Excel").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    header, *rows = openpyxl.load_workbook(tmp_path / "verdicts.xlsx").active.values
    verdicts = [dict(zip(header, row, strict=True)) for row in rows]
    assert [([row["a_text"], row["b_text"]], row["verdict"], row["relation"], row["note"]) for row in verdicts] == [
        (first, "accept", "variant", "A rare use"),
        (second, "reject", None, None),
    ]


@pytest.mark.parametrize(("width", "scheme", "language"), [(1280, "light", "English"), (340, "dark", "Français")])
def test_every_view_is_accessible_and_fits_its_window(page, served, width, scheme, language):
    served.post("/api/verdicts", json={"a": "fr-01", "b": "en-01", "verdict": "unsure", "reviewer": "reviewer-4"})
    page.set_viewport_size({"width": width, "height": 700})
    page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
    page.goto(f"{served.url}/#import")
    page.get_by_label("Language of the page").select_option(label=language)
    for address, loaded in VIEWS.items():
        page.goto(f"{served.url}/#{address}")
        expect(page.locator(loaded).first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= width, address
        assert not violations(page)


def test_a_dropped_file_that_clashes_is_explained_in_the_terms_of_the_page(page, served):
    page.goto(f"{served.url}/#import")
    table = "id,text,language\nfr-01,Autre chose.,fr"
    files = page.evaluate_handle(
        "table => { const data = new DataTransfer(); data.items.add(new File([table], 'other.csv')); return data; }",
        table,
    )
    page.locator(".dropzone").dispatch_event("drop", {"dataTransfer": files})
    page.get_by_role("button", name="Try without saving").click()
    expect(page.get_by_role("alert")).to_contain_text("“Prefix for identifiers”")
    page.get_by_text("More options").click()
    page.get_by_label("Prefix for identifiers").fill("other-")
    page.get_by_role("button", name="Try without saving").click()
    expect(page.locator(".counts")).to_have_text("1added")
    assert served.get("/api/statement", params={"id": "other-fr-01"}).status_code == 404


def test_the_slider_rescores_a_pair_and_enters_the_address(page, served):
    page.goto(f"{served.url}/#compare?a=fr-02&b=es-02")
    page.get_by_role("slider").fill("0.25")
    score = served.get("/api/compare", params={"a": "fr-02", "b": "es-02", "p": 0.25}).json()["score"]
    expect(page).to_have_url(re.compile("p=0.25"))
    expect(page.locator("tfoot td")).to_have_text(f"{score:.2f}")
    page.get_by_label("Your name").fill("reviewer-5")
    page.get_by_role("button", name="Accept").click()
    expect(page.locator(".given")).to_contain_text("Accepted · reviewer-5")
    page.get_by_role("button", name="Undo").click()
    expect(page.locator(".given li")).to_have_count(0)


def test_tuning_changes_the_defaults_only_when_adopted(page, served):
    def weights():
        return served.get("/api/collection").json()["info"]["weights"]

    for number in range(1, 9):
        for other, verdict in ((number, "accept"), (number + 9, "reject")):
            pair = {"a": f"fr-{number:02}", "b": f"en-{other:02}"}
            served.post("/api/verdicts", json={**pair, "verdict": verdict}).raise_for_status()
    before = weights()
    page.goto(f"{served.url}/#verdicts?mine=1")
    page.get_by_role("button", name="Learn the weights").click()
    expect(page.get_by_text("8 accepted, 8 rejected")).to_be_visible()
    assert weights() == before
    page.get_by_role("button", name="Adopt").click()
    expect(page.get_by_text("Adopted.")).to_be_visible()
    assert weights() != before


def test_the_page_asks_for_the_token_or_takes_it_from_the_address(page, start_server):
    server = start_server(host="0.0.0.0")
    page.goto(server.url)
    expect(page.get_by_label("Token")).to_be_visible()
    page.goto(f"{server.url}/#token={server.token}")
    expect(page.locator(".dropzone")).to_be_visible()
    assert server.token not in page.url


def test_every_label_is_in_each_language_with_the_same_values():
    def labels(code):
        lines = re.findall(r'^  "(.+?)": (.*)', (STATIC / "labels" / f"{code}.js").read_text("utf-8"), re.MULTILINE)
        return {key: set(re.findall(r"\{\w+\}", text)) for key, text in lines}

    scripts = "".join(path.read_text("utf-8") for path in STATIC.rglob("*.js"))
    assert labels("en") == labels("fr") == labels("es")
    assert set(re.findall(r'\bt\("([^"]+)"', scripts)) <= labels("en").keys()
