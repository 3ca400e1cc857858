"""Running text as one statement a sentence, each with its place in the book."""

from collections.abc import Iterator
from pathlib import Path

import regex

from paremia.errors import InputError
from paremia.ingest import cells
from paremia.ingest.tables import Record

_ABBREVIATIONS = "Mr|Mrs|Ms|Dr|St|Ste|MM|Mme|Mlle|Sr|Sra|Srta|Ud|Vd|Fr|cf|vs|ch|chap|cap|vol|pp?|fol|[A-Z]"
_END = regex.compile(
    rf"(?:(?<!\b(?:{_ABBREVIATIONS}))(?!(?<=\b[Nn]o)\.\s\d)\.|[!?…])[\"'”’)\]]*(?:\s?»)?"
    r"(?=\s+[\"'“‘«¿¡(\[—–-]*\s?[\p{Lu}\p{Lo}\d])|[。؟۔।॥።！？]+[”」』]*"
)
_WORD = regex.compile(r"\p{L}")
_LONGEST = 2_000


def sentences(paragraph: str) -> Iterator[tuple[int, str]]:
    """Each sentence and where it starts. Text with no punctuation is cut at a space, to fit in a cell."""
    start = 0
    for end in [*(found.end() for found in _END.finditer(paragraph)), len(paragraph)]:
        while start < end:
            space = paragraph.rfind(" ", start + _LONGEST // 2, start + _LONGEST)
            cut = end if end - start <= _LONGEST else space if space > 0 else start + _LONGEST
            piece = paragraph[start:cut]
            if _WORD.search(piece):
                yield start + len(piece) - len(piece.lstrip()), " ".join(piece.split())
            start = cut


def read_book(path: Path, encoding: str | None) -> Iterator[Record]:
    """A blank line ends a paragraph. `position` counts sentences from 1, and `line` is where each starts."""
    if path.suffix.lower() not in (".txt", ".text", ".md", ""):
        raise InputError(f"{path.name}: running text is read from plain text files. Save it as .txt.")
    position = 0
    with cells.reading(path), cells.open_text(path, encoding) as file:
        for line, paragraph in _paragraphs(cells.lines(file, path.name)):
            counted = 0
            for start, sentence in sentences(paragraph):
                position, line, counted = position + 1, line + paragraph.count("\n", counted, start), start
                values = {"text": cells.clean(sentence), "position": str(position), "line": str(line)}
                yield Record(f"{path.name}, line {line}", values)


def _paragraphs(lines: Iterator[str]) -> Iterator[tuple[int, str]]:
    held: list[str] = []
    first = 1
    for number, line in enumerate(lines, 1):
        line = line.strip()
        if line:
            held.append(line)
        if not line or (len(held) > 1000 and line[-1] in ".!?"):
            yield first, "\n".join(held)
            held, first = [], number + 1
    yield first, "\n".join(held)
