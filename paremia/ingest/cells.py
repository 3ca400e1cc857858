"""Text files as lines and as rows of cells."""

import csv
import io
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from paremia import limits
from paremia.errors import InputError

Cells = tuple[int, list[str]]
"""A row's number, as a spreadsheet or an editor shows it, and its cells."""

_PADDING = " \t\n\u00a0\u202f\ufeff\u200b\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_FORMULA = re.compile(r"['\s]*[=+\-@](?!\d+(?:[.,]\d+)?\Z)")
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_UTF8_ACCENT = re.compile(rb"\xc3[\xa0-\xbf]|\xe2\x80[\x90-\xaf]")
_SAMPLE_BYTES = 8 << 20


class Date(str):
    """A cell that the spreadsheet holds as a date or a time, whatever was typed."""


class Failed(str):
    """A cell that shows a spreadsheet's error, such as #N/A."""


def clean(cell: str) -> str:
    """Composed accents, one kind of line end, and no padding. The rest stays as written."""
    if "\r" in cell:
        cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return cell.strip() if cell.isascii() else unicodedata.normalize("NFC", cell).strip(_PADDING).strip()


def checked_text(text: str) -> str:
    """Clean text from anywhere but a decoded line, where what no file could hold may turn up."""
    if _NOT_TEXT.search(text):
        raise InputError("a NUL, or half of a Unicode surrogate pair, is not text.")
    return clean(text)


def guard(cell: str) -> str:
    """A cell of delimited text that no spreadsheet will run as a formula."""
    return "'" + cell if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turns the ways in which a file cannot be read into messages that name it."""
    try:
        yield
    except UnicodeError as error:
        where = ""
        if isinstance(error, UnicodeDecodeError):
            where = f" near {error.object[max(0, error.start - 30) : error.end + 10].decode(errors='replace')!r}"
        raise InputError(
            f"{path.name} is not in the expected encoding{where}. "
            "Save it again as UTF-8, or name its encoding with --encoding."
        ) from error
    except (OSError, EOFError) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def open_text(path: Path, encoding: str | None) -> TextIO:
    """A text file in UTF-8, UTF-16 with its mark, or Windows-1252, unless an encoding is named."""
    file: BinaryIO = path.open("rb") if path.is_file() else io.BytesIO(path.read_bytes())  # a pipe cannot be read twice
    try:
        return io.TextIOWrapper(file, encoding or _encoding(file), newline="")
    except LookupError as error:
        file.close()
        raise InputError(f"There is no text encoding called {encoding!r}.") from error


def _encoding(file: BinaryIO) -> str:
    from charset_normalizer import from_bytes

    sample = file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES)
    file.seek(0)
    # UTF-8 with one stray byte is valid Windows-1252, in which every accent would be garbled without a word.
    allowed = _ENCODINGS[:2] if _UTF8_ACCENT.search(sample) else _ENCODINGS
    even = sample + b" " * (len(sample) % 2)
    fitting = from_bytes(even, cp_isolation=allowed, threshold=10, preemptive_behaviour=False)
    names = [name for match in fitting for name in match.could_be_from_charset]
    return next((name for name in allowed if name in names), "utf_8")


def lines(file: TextIO, name: str) -> Iterator[str]:
    """A file's lines with their ends, refused as soon as one is too long or is not text."""
    number = 0
    while line := file.readline(limits.LINE_CHARACTERS + 1):
        number += 1
        if len(line) > limits.LINE_CHARACTERS:
            raise InputError(f"{name}, line {number}: a line may hold {limits.LINE_CHARACTERS:,} characters at most.")
        if "\0" in line:
            raise InputError(
                f"{name}, line {number}: this is not text. Save the table as CSV or XLSX, or give --encoding."
            )
        yield line.removeprefix("\ufeff") if number == 1 else line


def delimited(source: Iterable[str], delimiter: str, name: str) -> Iterator[Cells]:
    """Rows of CSV. Tab-separated files often do not quote at all, so there a stray quotation mark is text."""
    source = iter(source)
    again: deque[str] = deque()

    def next_line() -> str:
        return again.popleft() if again else next(source, "")

    for number, line in enumerate(iter(next_line, ""), 1):
        cells = None
        if '"' in line:
            taken = [line]
            cells = _quoted(taken, next_line, delimiter)
            if cells is None and delimiter != "\t":
                raise InputError(
                    f"{name}, row {number}: a quotation mark is not closed where its cell ends, or the cell is too "
                    'long. Put the whole cell in quotation marks and double those inside it ("").'
                )
            if cells is None:
                again.extendleft(reversed(taken[1:]))
        yield number, [unguard(clean(cell)) for cell in cells or line.rstrip("\r\n").split(delimiter)]


def _quoted(taken: list[str], next_line: Callable[[], str], delimiter: str) -> list[str] | None:
    """The row that starts with the line in `taken`, which gains its further lines. None if its quoting is broken."""

    def row_lines() -> Iterator[str]:
        yield taken[0]
        size = len(taken[0])
        while size <= limits.LINE_CHARACTERS and (line := next_line()):
            size += len(line)
            taken.append(line)
            yield line

    try:
        cells = next(csv.reader(row_lines(), delimiter=delimiter, strict=True, skipinitialspace=True))
    except csv.Error:
        return None
    # A quotation that runs over several verses: each line is a whole row by itself.
    whole_rows = len(taken) > 1 and len(cells) > 1 and all(line.count("\t") == len(cells) - 1 for line in taken)
    return None if whole_rows and delimiter == "\t" else cells
