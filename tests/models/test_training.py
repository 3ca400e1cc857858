"""`paremia train`, on a made-up language with two topics."""

import json
import random
from collections import Counter

import numpy as np
import pytest

import paremia
from paremia.cli import main
from paremia.models import corpus, training, wikiri
from paremia.models.arrays import unit
from paremia.models.training import Recipe, Trained
from paremia.models.word_model import WordModel
from paremia.progress import silent

TOPICS = [["pano", "vino", "supo", "salo", "tablo", "kuiri"], ["maro", "ondo", "velo", "boato", "haveno", "remi"]]
WORDS = TOPICS[0] + TOPICS[1]


@pytest.fixture(scope="module")
def documents():
    chance = random.Random(0)
    return [" ".join(chance.choices(TOPICS[number % 2], k=30)) for number in range(120)]


@pytest.fixture
def lines(documents, tmp_path):
    path = tmp_path / "corpus.jsonl"
    path.write_text("".join(json.dumps({"text": text}) + "\n" for text in documents))
    return path


@pytest.fixture
def train(tmp_path, capsys):
    def train(*arguments, status=0):
        options = ["--language", "eo", "-o", tmp_path / "models", "--dimensions", 8]
        with pytest.raises(SystemExit) as ended:
            main(["train", *map(str, [*options, *arguments])])
        message = " ".join(capsys.readouterr().err.split())
        assert ended.value.code == status, message
        return message if status else Trained.load(tmp_path / "models" / "eo")

    return train


def vectors_of(trained, model):
    return trained.vectors[model][[trained.vocabulary.row_of[word] for word in WORDS]]


def assert_topics_apart(vectors):
    directions = unit(vectors - vectors.mean(axis=0))
    cosines = directions @ directions.T
    assert min(cosines[:6, :6].min(), cosines[6:, 6:].min()) > cosines[:6, 6:].max() + 0.5


def test_skip_gram_and_cbow_both_part_the_topics(train, lines):
    skip_gram, cbow = train(lines, "--epochs", 20), train(lines, "--epochs", 20, "--cbow")
    for vectors in (vectors_of(skip_gram, 0), vectors_of(skip_gram, 1), vectors_of(cbow, 1)):
        assert_topics_apart(vectors)
    np.testing.assert_array_equal(cbow.vectors[0], skip_gram.vectors[0])
    assert not np.allclose(cbow.vectors[1], skip_gram.vectors[1], atol=0.01)


def test_a_seed_gives_one_model(train, lines):
    first, again, other = train(lines), train(lines), train(lines, "--seed", 1)
    np.testing.assert_equal(first.vectors, again.vectors)
    assert not any(map(np.array_equal, first.vectors, other.vectors))


def test_a_folder_and_a_dump_give_the_model_of_their_text(train, lines, documents, tmp_path):
    (tmp_path / "texts").mkdir()
    for number, text in enumerate(documents):
        (tmp_path / "texts" / f"{number:03}.txt").write_text(text)
    pages = "".join(
        f"<page><title>{number}</title><ns>0</ns><id>{number}</id><revision><text>"
        f"{{{{Informkesto|nomo=x}}}}{text.replace('pano', '[[bakejo|pano]]')}&lt;ref&gt;fonto&lt;/ref&gt;"
        "</text></revision></page>"
        for number, text in enumerate(documents)
    )
    dump = tmp_path / "eowiki.xml"
    dump.write_text(f'<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{pages}</mediawiki>')
    expected = train(lines)
    for source in (tmp_path / "texts", dump):
        trained = train(source)
        assert sorted(trained.vocabulary.terms) == sorted(WORDS)
        np.testing.assert_equal(trained.vectors, expected.vectors)


def test_the_trained_model_searches(train, lines, tmp_path):
    train(lines, "--epochs", 20)
    with paremia.open(tmp_path / "db", create=True, models=tmp_path / "models", expressions=False) as sayings:
        sayings.add([{"id": "food", "text": "pano salo"}, {"id": "sea", "text": "ondo velo"}], language="eo")
        found = [sayings.search(phrase, 1, language="eo")[0].id for phrase in ("supo vino", "boato haveno")]
    assert found == ["food", "sea"]


@pytest.mark.parametrize("name", ["vectors.txt", "vectors.bin"])
def test_word2vec_comes_from_a_standard_file(train, lines, tmp_path, name):
    given = np.random.default_rng(0).standard_normal((len(WORDS) + 1, 20)).astype(np.float32)
    listed = [WORDS[0].title(), *WORDS[1:], "aliaj"]
    written = np.ndarray.tobytes if name.endswith(".bin") else lambda row: " ".join(map(str, row)).encode()
    rows = [word.encode() + b" " + written(row) for word, row in zip(listed, given, strict=True)]
    (tmp_path / name).write_bytes(b"\n".join([b"13 20", *rows, b""]))
    trained = train(lines, "--word2vec-file", tmp_path / name)
    np.testing.assert_array_equal(vectors_of(trained, 1), given[:-1])
    assert np.isfinite(WordModel(tmp_path / "models" / "eo").finished().vectors).all()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("2 2\npano 1 2\n", "not a readable word2vec file"),
        ("\x80\x04 a pickle", "not a readable word2vec file"),
        ("2 2\npano 1 2\nvino nan 1\n", "line 3: the vector of 'vino' is not finite"),
        ("1 2\naliaj 1 2\n", "none of the corpus's words"),
        (None, "not a readable word2vec file"),
    ],
)
def test_a_bad_word2vec_file_is_refused(train, lines, tmp_path, content, message):
    if content:
        (tmp_path / "vectors.txt").write_text(content, encoding="latin-1")
    assert message in train(lines, "--word2vec-file", tmp_path / "vectors.txt", status=1)
    assert not (tmp_path / "models" / "eo").exists()


def test_a_failed_run_leaves_the_earlier_model(train, lines, tmp_path):
    train(lines)
    before = {path: path.read_bytes() for path in (tmp_path / "models" / "eo").iterdir()}
    (tmp_path / "empty.txt").write_text("pano")
    assert "too few words" in train(tmp_path / "empty.txt", status=1)
    assert "No corpus at" in train(lines, tmp_path / "absent", status=1)
    assert "1,024 dimensions" in train(lines, "--dimensions", 2_000, status=1)
    assert {path: path.read_bytes() for path in (tmp_path / "models" / "eo").iterdir()} == before


def test_an_error_on_gensims_reading_thread_ends_the_training(documents):
    def progress(stage, done, total):
        if stage == "Word2Vec" and done:
            raise OSError("the terminal has gone")

    with pytest.raises(OSError, match="terminal"):
        training.train(documents, "eo", Recipe(dimensions=4), progress)


def test_forms_count_towards_their_lemma():
    forms = Counter(dogs=2, dog=2, cat=3, bird=1, ant=1)
    lemmas = {form: form.removesuffix("s") for form in forms}
    terms, counts, row_of = training.vocabulary_of(forms, lemmas, Recipe(terms=3))
    assert (terms, counts.tolist()) == (["dog", "cat", "ant"], [4, 3, 1])
    assert row_of == {"cat": 1, "dog": 0, "dogs": 0, "ant": 2}
    assert training.vocabulary_of(forms, lemmas, Recipe(min_count=2)).terms == ["dog", "cat"]


def test_a_long_document_is_cut_into_even_sections():
    part, counts = corpus.extract(["pano " * 1_230 + "x" * 41, "", "Vino!"], "eo")
    assert [len(line.split()) for line in part.split("\n")] == [410, 410, 410, 1]
    assert counts == {"pano": 1_230, "vino": 1}


def test_wikiri_keeps_the_cosines_of_its_formula(documents):
    """With as many dimensions as terms, the reduction loses nothing."""
    trained = training.train(documents, "eo", Recipe(dimensions=len(WORDS), epochs=1), silent)
    index = np.zeros((len(documents), wikiri.INDEX_DIMENSIONS))
    np.put_along_axis(index, wikiri.index_places(len(documents), 0, 0), np.resize([1, -1], wikiri.NONZEROS), axis=1)
    counts = np.array([[text.split().count(word) for text in documents] for word in WORDS])
    expected = unit(np.log1p(counts) @ index)
    expected -= np.average(expected, axis=0, weights=np.log1p(counts.sum(axis=1)))
    found = vectors_of(trained, 0)
    np.testing.assert_allclose(found @ found.T, expected @ expected.T, atol=1e-4)
