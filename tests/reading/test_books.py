"""Books as one statement a sentence."""

import pytest

import paremia
from paremia.cli import main
from paremia.ingest.books import read_book, sentences

BOOK = """CHAPTER I

It rained all day. Mr. Grey said that a friend
in need is a friend indeed. Nobody
answered.

* * *

It rained all day.
"""


@pytest.mark.parametrize(
    "expected",
    [
        ["Dr. J. Smith paid 3.50 for vol. II.", "Was it dear?", "Yes!"],
        ['He said, "Go."', '"Why?" she asked.'],
        ["I said no.", "He left."],
        ["See no. 4 and p. 12."],
        ["« Qui dort dîne. »", "M. Jourdain se tut…", "Épuisé, il partit."],
        ["Llegó la Sra. Paz.", "¿Quién es?", "—Nadie."],
        ["الصبر مفتاح الفرج.", "هل تعلم؟", "نعم"],
        ["千里之行，始于足下。", "熟能生巧！"],
        ["सब्र का फल मीठा होता है।", "जैसी करनी वैसी भरनी।"],
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    paragraph = " ".join(expected)
    assert list(sentences(paragraph)) == [(paragraph.index(sentence), sentence) for sentence in expected]


@pytest.mark.parametrize("piece", ["word ", "字"])
def test_text_without_punctuation_is_cut_to_fit_a_cell(piece):
    pieces = [sentence for _, sentence in sentences(piece * 5_000)]
    assert max(map(len, pieces)) <= 2_000
    assert sum(sentence.count(piece.strip()) for sentence in pieces) == 5_000


@pytest.mark.parametrize(("newline", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-16")])
def test_each_sentence_keeps_its_position_and_line(tmp_path, newline, encoding):
    (tmp_path / "book.txt").write_text(BOOK, encoding=encoding, newline=newline)
    assert [tuple(record.cells.values()) for record in read_book(tmp_path / "book.txt", None)] == [
        ("CHAPTER I", "1", "1"),
        ("It rained all day.", "2", "3"),
        ("Mr. Grey said that a friend in need is a friend indeed.", "3", "3"),
        ("Nobody answered.", "4", "4"),
        ("It rained all day.", "5", "9"),
    ]


def test_only_plain_text_is_a_book(tmp_path):
    with pytest.raises(paremia.InputError, match="book.pdf: .* Save it as .txt"):
        list(read_book(tmp_path / "book.pdf", None))


def test_a_saying_is_found_in_a_book_that_may_be_corrected(tmp_path):
    book = tmp_path / "Rainy days.txt"
    book.write_text(BOOK)
    with pytest.raises(SystemExit, match="0"):
        main(["ingest", str(tmp_path / "db"), str(book), "--sentences", "--language", "en"])
    with paremia.open(tmp_path / "db") as library:
        found = library.search("friends in need", 1, language="en")[0].statement
        assert (found.source, found.metadata) == ("Rainy days", {"position": "3", "line": "3"})
        assert [near.text for near in library.statements(where="position>3")] == [
            "Nobody answered.",
            "It rained all day.",
        ]
        book.write_text("A preface.\n\n" + BOOK)
        report = library.ingest(book, sentences=True, language="en")
        assert (report.added, report.changed, report.gone) == (1, 5, [])
        assert library.show(found.id).metadata == {"position": "4", "line": "5"}
