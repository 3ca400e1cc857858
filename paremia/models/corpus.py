"""A training corpus, spooled to disk in parts so that memory follows the vocabulary."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from paremia.models.terms import words

SECTION_WORDS = 400
PART_CHARACTERS = 4_000_000
LONGEST_WORD = 40


class Markup(str):
    """A MediaWiki page. Removing its markup costs far more than reading it, so that is left to `extract`."""

    def plain(self) -> str:
        from gensim.corpora.wikicorpus import filter_wiki

        return filter_wiki(self)


def parts(documents: Iterable[str]) -> Iterator[list[str]]:
    """Documents in groups of about equal size: the unit of work, on one machine or on many."""
    part: list[str] = []
    size = 0
    for document in documents:
        part.append(document)
        size += len(document)
        if size >= PART_CHARACTERS:
            yield part
            part, size = [], 0
    if part:
        yield part


def extract(documents: list[str], language: str) -> tuple[str, Counter[str]]:
    """A part as lines of words, one line a section, and the count of each word.

    Long documents are cut into sections, or a few long articles would make all words look related.
    """
    lines = []
    counts: Counter[str] = Counter()
    for document in documents:
        text = document.plain() if isinstance(document, Markup) else document
        found = [word for word in words(text, language) if len(word) <= LONGEST_WORD]
        counts.update(found)
        size = -(-len(found) // max(1, round(len(found) / SECTION_WORDS))) or 1
        lines += [" ".join(found[start : start + size]) for start in range(0, len(found), size)]
    return "\n".join(lines), counts


def term_rows(part: str, row_of: Mapping[str, int]) -> list[list[int]]:
    """Each section of a part as rows of the vocabulary."""
    return [[row_of[word] for word in line.split() if word in row_of] for line in part.split("\n")]


class Spool:
    """The extracted parts, in a scratch folder."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.count = 0

    def add(self, part: str) -> None:
        (self.folder / f"{self.count}.txt").write_text(part, encoding="utf-8")
        self.count += 1

    def __iter__(self) -> Iterator[str]:
        return ((self.folder / f"{number}.txt").read_text(encoding="utf-8") for number in range(self.count))
