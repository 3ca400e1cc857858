"""Lexicons, word vectors and examples, as users have them."""

import gzip
import pickle

import numpy as np
import OpenHowNet.Download
import pytest

from paremia.engine.composition import read_examples, read_lexicon
from paremia.errors import InputError, ModelError
from paremia.models.sememes import Example, read_hownet, read_vectors


@pytest.fixture
def hownet(tmp_path):
    """Three senses, in the files that OpenHowNet downloads."""
    resources = tmp_path / "resources"
    resources.mkdir()
    senses = [
        ("apple", "苹果", "{fruit|水果}"),
        ("Apple", "苹果", "{computer|电脑:modifier={brand|牌子}}"),
        ("fruit", "水果", "{fruit|水果}"),
    ]
    entries = {
        f"{i:06}": {"No": f"{i:06}", "en_word": en, "en_grammar": "noun", "ch_word": zh, "ch_grammar": "noun", "Def": d}
        for i, (en, zh, d) in enumerate(senses)
    }
    (resources / "HowNet_dict_complete").write_bytes(pickle.dumps(entries))
    (resources / "sememe_all").write_bytes(pickle.dumps({"fruit|水果": 2, "computer|电脑": 1, "brand|牌子": 1}))
    (resources / "sememe_triples_taxonomy.txt").write_text("brand|牌子 hypernym computer|电脑\n", "utf-8")
    return tmp_path


def test_openhownet_gives_each_word_the_sememes_of_all_its_senses(hownet, capsys):
    usual = OpenHowNet.Download.OPENHOWNET_RESOURCE_PATH
    assert read_lexicon(hownet)["苹果"] == ("brand|牌子", "computer|电脑", "fruit|水果")
    assert set(read_hownet(hownet / "resources", "en")) == {"apple", "Apple", "fruit"}
    assert usual == OpenHowNet.Download.OPENHOWNET_RESOURCE_PATH
    assert capsys.readouterr().out == ""


def test_openhownets_own_folder_is_found_by_name(hownet, monkeypatch):
    monkeypatch.setattr(OpenHowNet.Download, "OPENHOWNET_RESOURCE_PATH", str(hownet))
    assert read_lexicon("openhownet")["apple"] == ("fruit|水果",)


def test_absent_or_damaged_openhownet_data_is_a_loud_error(hownet):
    with pytest.raises(ModelError, match=r"absent.*OpenHowNet\.download"):
        read_hownet(hownet / "elsewhere")
    (hownet / "resources" / "sememe_all").write_bytes(b"")
    with pytest.raises(ModelError, match="damaged"):
        read_hownet(hownet)


def test_a_lexicons_rows_for_one_word_add_up(tmp_path):
    (tmp_path / "lexicon.tsv").write_text("word\tsememes\nnull\ta b\nnull\tb c\n")
    assert read_lexicon(tmp_path / "lexicon.tsv") == {"null": ("a", "b", "c")}


def test_examples_give_their_words_in_columns_or_between_spaces(tmp_path):
    (tmp_path / "a.tsv").write_text("mwe\tw1\tw2\tw3\tsememes\nabc\ta\tb\tc\tx y\nab\ta\tb\t\tx\n")
    (tmp_path / "b.csv").write_text("Text,Sememes,rule\nred hot poker,x,Adj-N\n")
    assert [example.words for example in read_examples(tmp_path / "a.tsv")] == [("a", "b", "c"), ("a", "b")]
    assert read_examples(tmp_path / "b.csv") == [Example("red hot poker", ("red", "hot", "poker"), ("x",), "Adj-N")]


def test_a_bad_example_is_named_by_its_row(tmp_path):
    (tmp_path / "a.tsv").write_text("text\tsememes\na b\tx\nalone\tx\n")
    with pytest.raises(InputError, match=r"a\.tsv, row 3.*'alone'"):
        read_examples(tmp_path / "a.tsv")


def test_every_vector_format_reads_alike(tmp_path):
    words, matrix = ["été", "ice cream", "void"], np.array([[1, 2], [3, 4], [0, 0]], np.float16)
    np.savez(tmp_path / "plain.npz", words=words, vectors=matrix)
    np.savez(tmp_path / "rows.npz", words=words, vectors=matrix[::-1], rows=[2, 1, 0])
    lines = "été 1 2 \r\nice cream 3 4\nvoid 0 0\n"
    (tmp_path / "word2vec.txt").write_bytes(f"3 2\n{lines}".encode())
    (tmp_path / "glove.txt.gz").write_bytes(gzip.compress(lines.encode()))
    for path in tmp_path.iterdir():
        assert {word: x.tolist() for word, x in read_vectors(path).items()} == {"été": [1, 2], "ice cream": [3, 4]}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", b"a 1 2\nb 1\n", "line 2"),
        ("a.txt", b"a 1 2\nb 1 x\n", "line 2"),
        ("a.txt", b"a 1 2\nb 1 nan\n", "'b' holds NaN"),
        ("a.txt", b"", "holds none"),
        ("a.bin", b"1 2\na \xff\xfe\x80\x00", "text format"),
        ("a.npz", b"not a zip", "not a NumPy archive"),
        ("a.npz", {"words": ["a"]}, "named `vectors`"),
        ("a.npz", {"words": ["a", "b"], "vectors": np.ones((1, 2))}, "2 words for 1"),
        ("a.npz", {"words": ["a"], "vectors": np.ones((1, 2)), "rows": [-1]}, "`rows`"),
        ("a.npz", {"words": np.array(["a"], object), "vectors": np.ones((1, 2))}, "pickle"),
    ],
)
def test_bad_vector_files_are_refused(tmp_path, name, content, message):
    if isinstance(content, dict):
        np.savez(tmp_path / name, **content)
    else:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_vectors(tmp_path / name)
