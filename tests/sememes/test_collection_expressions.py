import csv
import json
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

import paremia
from paremia import limits
from paremia.cli.mwe import app
from paremia.engine.expressions import finding, looking_up
from paremia.errors import InputError, ModelError, NotFoundError
from paremia.models.arrays import quantise, unit
from paremia.models.classic import Classic
from paremia.models.forms import Forms
from paremia.models.sememes import StarterModel
from paremia.models.sememes.starter import Composer
from paremia.models.word_model import Finished

SAYINGS = [
    {"id": "w1", "language": "en", "text": "A wise man keeps silent"},
    {"id": "w2", "language": "en", "text": "Listen closely", "lesson_en": "Wise men learn, and a wise man waits"},
    {"id": "w3", "language": "en", "text": "Red wine loosens tongues", "lesson_fr": "Le vin rouge fait parler"},
    {"id": "w4", "language": "en", "text": "Pour the red wine slowly"},
    {"id": "w5", "language": "fr", "text": "Bois du vin rouge"},
    {"id": "w6", "language": "es", "text": "Perro viejo no ladra"},
    {"id": "w7", "language": "es", "text": "Guarda tu perro viejo"},
    {"id": "w8", "language": "la", "text": "Festina lente, festina lente"},
]
NUMBERS = [{"id": f"n{number}", "language": "en", "text": f"Rule {number}"} for number in range(60)]
ADJECTIVES = ["old", "young", "black", "white", "large", "small", "rich", "poor", "strong", "weak", "cold", "hot"]


@pytest.fixture
def sayings(tmp_path):
    with paremia.open(tmp_path / "db", create=True) as collection:
        collection.add(SAYINGS + NUMBERS)
        yield collection


def uses(collection):
    return {hit.text: hit.statements for hit in collection.expressions_near("anything", 1000)}


def phrasebook(collection):
    return collection._database.snapshot().manifest.phrasebook


def test_an_import_finds_the_expressions_of_texts_and_annotations(sayings):
    assert uses(sayings) == {
        "wise man": ["w1", "w2"],
        "red wine": ["w3", "w4"],
        "vin rouge": ["w3", "w5"],
        "perro viejo": ["w6", "w7"],
    }
    assert sayings.info().expressions == 4


def test_an_unseen_expression_finds_its_like_in_any_language(sayings):
    first, second, *_ = hits = sayings.expressions_near("cerveza fría")
    assert {first.text, second.text} == {"red wine", "vin rouge"}
    assert "drinks|饮品" in first.shared and set(first.shared) <= set(first.sememes) and first.predicted
    assert (first.constituents, first.count) == (first.text.split(), 2) and 0 <= first.degree <= 3
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)
    query, hit = StarterModel().embed(["cerveza fría", first.text])
    assert first.score == pytest.approx(query @ hit, abs=0.01)


def test_small_edits_show_at_once_and_write_no_expression(sayings):
    before = phrasebook(sayings)
    sayings.add([{"id": "w9", "language": "en", "text": "Ask the wise men"}, {"id": "w4", "text": "Pour slowly"}])
    sayings.delete(["w6", "w7"])
    assert phrasebook(sayings) == before
    assert uses(sayings) == {"wise man": ["w1", "w2", "w9"], "red wine": ["w3"], "vin rouge": ["w3", "w5"]}
    assert len(sayings.expressions_near("perro viejo", 3)) == 3


def test_the_writer_catches_up_without_seeking_again(sayings, monkeypatch):
    monkeypatch.setattr(finding, "UNCOVERED", 2)
    before = phrasebook(sayings)
    for id in ("x1", "x2", "x3"):
        sayings.add({"id": id, "language": "en", "text": f"Red wine for {id}"})
    assert (phrasebook(sayings).file, phrasebook(sayings).covered) == (before.file, before.covered + 2)
    assert uses(sayings)["red wine"] == ["w3", "w4", "x1", "x2", "x3"]


def test_a_large_change_seeks_again(sayings):
    sayings.add([{"id": f"g{n}", "language": "en", "text": f"Golden rule {n}"} for n in range(8)])
    assert len(uses(sayings)["golden rule"]) == 8
    sayings.delete([statement.id for statement in sayings if statement.id not in ("w3", "w4")])
    assert sayings.info().expressions == 1 and uses(sayings) == {"red wine": ["w3", "w4"]}
    sayings.delete(["w3", "w4"])
    assert sayings.info().expressions == 0 and uses(sayings) == {}


def test_uses_are_counted_beyond_the_sample_and_in_repeated_texts(tmp_path, monkeypatch):
    monkeypatch.setattr(finding, "SAMPLE", 20)
    monkeypatch.setattr(finding, "BATCH", 7)
    with paremia.open(tmp_path / "db", create=True) as collection:
        collection.add([{"id": f"s{n}", "language": "en", "text": f"Golden rule {n % 9}"} for n in range(50)])
        [hit] = collection.expressions_near("golden rule")
    assert (hit.count, hit.statements) == (50, [f"s{n}" for n in range(20)])


def test_listed_expressions_stay_until_forgotten(sayings):
    assert sayings.index_expressions([("keep silent", "en"), "coup de foudre", ("Wise men", None), ("?", "en")]) == 6
    sayings.reembed()
    found = uses(sayings)
    assert (found["keep silent"], found["coup de foudre"], found["Wise men"]) == (["w1"], [], ["w1", "w2"])
    assert sayings.index_expressions(forget=True) == 4


def test_a_refused_list_changes_nothing(sayings, monkeypatch):
    monkeypatch.setattr(limits, "LISTED_EXPRESSIONS", 2)
    before = uses(sayings)
    with pytest.raises(InputError, match="2 expressions at most"):
        sayings.index_expressions(["one way", "two ways", "three ways"])
    with pytest.raises(InputError, match="'de'"):
        sayings.index_expressions(["one way", ("guter Rat", "de")])
    assert sayings.index_expressions() == 4 and uses(sayings) == before


@pytest.mark.parametrize("expression", ["", " ?! ", "word " * 65, None])
def test_a_query_that_is_no_expression_is_refused(sayings, expression):
    with pytest.raises(InputError, match="expression"):
        sayings.expressions_near(expression)


def test_a_collection_without_expressions_says_how_to_get_them(tmp_path):
    with paremia.open(tmp_path / "db", create=True, expressions=False) as collection:
        assert collection.expressions_near("wise man") == []
        collection.add(SAYINGS)
        with pytest.raises(NotFoundError, match="mwe index"):
            collection.expressions_near("wise man")
        assert collection.index_expressions() == 4


def test_vectors_of_another_composition_model_are_never_compared(sayings, monkeypatch):
    current = Composer.load()
    monkeypatch.setattr(current, "about", replace(current.about, checksum="newer"))
    with pytest.raises(ModelError, match="mwe index"):
        sayings.expressions_near("wise man")
    sayings.delete("n0")
    assert len(uses(sayings)) == 4


def test_check_makes_a_lost_file_again(sayings):
    before = uses(sayings)
    (sayings.path / "segments" / phrasebook(sayings).file.name).unlink()
    with paremia.open(sayings.path) as reopened:
        assert reopened.search("wisdom", language="en")
        with pytest.raises(paremia.StorageError, match="paremia check"):
            reopened.expressions_near("wise man")
        assert reopened.check() and uses(reopened) == before


def test_a_reader_that_a_writer_overtakes_reads_the_next_commit(sayings, monkeypatch):
    opening = looking_up.open_segment

    def overtaken(snapshot, file):
        monkeypatch.setattr(looking_up, "open_segment", opening)
        with paremia.open(sayings.path) as other:
            other.index_expressions(["keep silent"])
        return opening(snapshot, file)

    monkeypatch.setattr(looking_up, "open_segment", overtaken)
    assert "keep silent" in uses(sayings)


def own_model(folder, language, translations, space):
    """Gives some new words the vectors of English ones."""
    english = Classic.load().languages["en"]
    vectors = english.term_vectors(english.forms.rows(list(translations.values())))
    forms = Forms.of({word: row for row, word in enumerate([*translations, "der"])}, language)
    frequencies = np.array([1.0] * len(translations) + [1e6])
    maps = np.stack([np.eye(vectors.shape[2])] * 2)
    Finished([*translations, "der"], forms, frequencies, np.concatenate([vectors, vectors[:1]]), maps).save(
        folder / language, space
    )


GERMAN = {"kaltes": "cold", "bier": "beer", "trink": "drink", "schmeckt": "taste"}
IN_GERMAN = [
    {"id": "d1", "language": "de", "text": "Trink der kaltes Bier"},
    {"id": "d2", "language": "de", "text": "Der kaltes Bier schmeckt"},
]


def test_an_aligned_fourth_language_has_expressions(tmp_path):
    own_model(tmp_path / "models", "de", GERMAN, Classic.load().languages["en"].about.space)
    with paremia.open(tmp_path / "db", create=True, models=tmp_path / "models") as collection:
        collection.add(SAYINGS + IN_GERMAN)
        [hit] = collection.expressions_near("cold beer", 1)
    assert (hit.text, hit.language, hit.statements) == ("kaltes Bier", "de", ["d1", "d2"])
    assert "drinks|饮品" in hit.shared


def test_unaligned_models_leave_the_starter_languages_their_expressions(tmp_path):
    own_model(tmp_path / "models", "de", GERMAN, "own")
    own_model(tmp_path / "models", "en", {"wine": "wine"}, "own")
    with paremia.open(tmp_path / "db", create=True, models=tmp_path / "models") as collection:
        collection.add([SAYINGS[0], SAYINGS[1], *IN_GERMAN])
        assert uses(collection) == {"wise man": ["w1", "w2"]}
        with pytest.raises(InputError, match="paremia align"):
            collection.expressions_near("kaltes Bier", language="de")


@pytest.mark.parametrize("index", ["faiss", "hnsw"])
def test_lookup_among_thousands_finds_the_exact_neighbours(tmp_path, index):
    if index == "hnsw":
        pytest.importorskip("hnswlib")
    terms = Classic.load().languages["en"].terms
    texts = [" ".join(pair) for pair in product(ADJECTIVES, terms[500:1400])]
    queries = [" ".join(pair) for pair in zip(terms[1500:1600], terms[1600:1700], strict=True)]
    with paremia.open(tmp_path / "db", create=True, index=index) as collection:
        collection.index_expressions((text, "en") for text in texts)
        assert list((collection.path / "indexes").glob(f"*.{index}"))
        scores = np.array([[hit.score for hit in collection.expressions_near(x, language="en")] for x in queries])
    asked, stored = (unit(quantise(StarterModel().embed(x, "en")).astype(np.float32)) for x in (queries, texts))
    assert (scores >= np.sort(asked @ stored.T)[:, [-10]] - 1e-5).mean() >= 0.98


def test_the_commands(sayings, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)

    (tmp_path / "mine.txt").write_text("keep silent\n=white [b]wine\n")
    assert "6 expressions" in run("index", sayings.path, tmp_path / "mine.txt", "--language", "en").stderr
    line = json.loads(run("near", sayings.path, "wise men", "-k", 2, "--format", "json").stdout)
    assert line["query"] == "wise men" and len(line["hits"]) == 2
    assert (line["hits"][0]["text"], line["hits"][0]["score"]) == ("wise man", pytest.approx(1))
    table = run("near", sayings.path, "cold beer")
    assert "=white [b]wine" in table.stdout and "w3, w4" in table.stdout and "predicted" in table.stderr
    rows = csv.DictReader(run("near", sayings.path, "cold beer", "--format", "csv").stdout.splitlines())
    assert "'=white [b]wine" in [row["text"] for row in rows]


def test_a_list_takes_the_options_that_its_errors_name(sayings, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout

    (usual := tmp_path / "usual.csv").write_text("Locution;Langue\npoule mouillée;français\n", "cp1252")
    (odd := tmp_path / "odd.csv").write_text("Entrée;Langue\ntête brûlée;FR\n", "mac-roman")
    options = ["--column", "Entrée=text", "--encoding", "mac-roman"]
    run("index", sayings.path, usual)
    run("index", sayings.path, odd, *options)
    assert {"poule mouillée", "tête brûlée"} <= uses(sayings).keys()
    for command in (["near", sayings.path], ["sememes"], ["degree"]):
        assert json.loads(run(*command, "--queries", odd, *options, "--format", "json"))["query"] == "tête brûlée"
