"""Training corpora as streams of documents."""

import bz2
import gzip
import lzma

import pytest

import paremia
from paremia.ingest.corpora import documents
from paremia.models.corpus import extract
from paremia.progress import silent

LINES = '{"title": "a", "text": "Qui dort dîne."}\n\n{"text": "Time is money."}\n'.encode()
PAGE = "<page><title>t</title><ns>{}</ns><id>1</id><revision><text>{}</text></revision></page>"
PAGES = [
    (0, "{{Infobox|x=1}}'''Bread''' is [[Food|food]].&lt;ref&gt;source&lt;/ref&gt;"),
    (0, "#REDIRECTION [[Bread]]"),
    (1, "talk"),
    (0, ""),
    (0, "Wine too."),
]
DUMP = '<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">{}</mediawiki>'.format(
    "".join(PAGE.format(*page) for page in PAGES)
).encode()


def read(path, content=None):
    if content is not None:
        path.write_bytes(content)
    return list(documents([path], silent))


@pytest.mark.parametrize(
    ("ending", "pack"), [("", bytes), (".gz", gzip.compress), (".BZ2", bz2.compress), (".xz", lzma.compress)]
)
def test_json_lines_plain_or_compressed(tmp_path, ending, pack):
    assert read(tmp_path / f"a.jsonl{ending}", pack(LINES)) == ["Qui dort dîne.", "Time is money."]


@pytest.mark.parametrize("name", ["wiki.xml.bz2", "enwiki-pages-articles1.xml-p1p41242.bz2"])
def test_a_dump_gives_the_words_of_its_articles_alone(tmp_path, name):
    assert extract(read(tmp_path / name, bz2.compress(DUMP)), "en")[0] == "bread is food\nwine too"


def test_a_folder_gives_its_texts_in_order_of_name(tmp_path):
    files = {"b/deep.md": "second", "a.txt": "\ufefffirst", ".hidden.txt": "no", "picture.png": "no", "c.TXT": "third"}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert read(tmp_path) == ["first", "second", "third"]


def test_a_long_text_comes_in_pieces_that_lose_nothing(tmp_path):
    text = "Qui dort dîne.\n" * 50_000
    pieces = read(tmp_path / "book.txt", text.encode())
    assert len(pieces) > 3 and "".join(pieces) == text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", LINES + b'{"text": 3}', 'a.jsonl, line 4: expected an object with a "text" string'),
        ("a.jsonl", b"[1]", "line 1"),
        ("a.txt", "dîne".encode("cp1252"), "not UTF-8"),
        ("a.jsonl.xz", b"these bytes are not xz", "damaged"),
        ("a.jsonl.xz", lzma.compress(LINES)[:-20], "Cannot read"),
        ("a.jsonl.gz", gzip.compress(LINES)[:10] + b"\xff" * 40, "damaged"),
        ("a.xml", DUMP[:-30], "damaged"),
        ("a.xml", b"<TEI><text/></TEI>", "not a MediaWiki dump"),
        ("absent", None, "No corpus at"),
    ],
    ids=range(9),
)
def test_a_bad_corpus_is_named(tmp_path, name, content, message):
    with pytest.raises(paremia.InputError, match=message):
        read(tmp_path / name, content)
