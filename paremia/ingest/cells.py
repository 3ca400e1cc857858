"""Files as rows of text cells: delimited text, and workbooks."""

import csv
import datetime
import io
import re
import unicodedata
import zipfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from paremia import limits
from paremia.errors import InputError

WORKBOOKS = (".xlsx", ".xlsm", ".ods", ".xls")
Cells = tuple[int, list[str]]
"""A row's number, as a spreadsheet or an editor shows it, and its cells."""

_PADDING = " \t\n\u00a0\u202f\ufeff\u200b\u200e\u200f\u061c\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_FORMULA = re.compile(r"'*[=+\-@](?!\d+(?:[.,]\d+)?\Z)")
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
        raise InputError(
            f"{path.name} is not in the expected encoding ({error}). Name the right one with --encoding."
        ) from error
    except (OSError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


def open_text(path: Path, encoding: str | None) -> TextIO:
    """A text file in UTF-8, UTF-16 with its mark, or Windows-1252, unless an encoding is named."""
    if encoding is None:
        from charset_normalizer import from_bytes

        with path.open("rb") as file:
            sample = file.read(_SAMPLE_BYTES) + file.readline(_SAMPLE_BYTES)
        even = sample + b" " * (len(sample) % 2)
        fitting = from_bytes(even, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10, preemptive_behaviour=False)
        names = [name for match in fitting for name in match.could_be_from_charset]
        encoding = next((name for name in ("utf_8", "utf_16", "cp1252") if name in names), "utf_8")
    try:
        return path.open(encoding=encoding, newline="")
    except LookupError as error:
        raise InputError(f"There is no text encoding called {encoding!r}.") from error


def lines(file: TextIO, name: str) -> Iterator[str]:
    """A file's lines with their ends, refused as soon as one is too long or is not text."""
    number = 0
    while line := file.readline(limits.ROW_CHARACTERS + 1):
        number += 1
        if len(line) > limits.ROW_CHARACTERS:
            raise InputError(f"{name}, row {number}: a row may hold {limits.ROW_CHARACTERS:,} characters at most.")
        if "\0" in line:
            raise InputError(
                f"{name}, row {number}: this is not text. Save the table as CSV or XLSX, or give --encoding."
            )
        yield line.removeprefix("\ufeff") if number == 1 else line


def delimited(source: Iterable[str], delimiter: str, name: str) -> Iterator[Cells]:
    """Rows of CSV. Tab-separated files often do not quote at all, so there a stray quotation mark is text."""
    source = iter(source)
    taken: list[str] = []
    again: deque[str] = deque()

    def next_line() -> str | None:
        line = again.popleft() if again else next(source, None)
        if line is not None:
            taken.append(line)
        return line

    number = 0
    while True:
        number += 1
        taken.clear()
        try:
            reader = csv.reader(iter(next_line, None), delimiter=delimiter, strict=True, skipinitialspace=True)
            cells = next(reader, None)
        except csv.Error as error:
            if delimiter != "\t" or ("field limit" in str(error) and len(taken) == 1):
                cause = "a cell is too long, or " if "field limit" in str(error) else ""
                raise InputError(
                    f"{name}, row {number}: {cause}a quotation mark is not closed where its cell ends. "
                    'Put the whole cell in quotation marks and double those inside it ("").'
                ) from error
            cells = taken[0].rstrip("\r\n").split("\t")
            again.extendleft(reversed(taken[1:]))
            del taken[1:]
        if cells is None:
            return
        if len(taken) > 1 and len(cells) > 1 and all(line.count(delimiter) == len(cells) - 1 for line in taken):
            raise InputError(f"{name}, row {number}: a quotation mark opens here and takes in the next rows. Close it.")
        yield number, [unguard(clean(cell)) for cell in cells]


def sheets(path: Path) -> Iterator[tuple[str, Iterator[Cells]]]:
    """The name and the rows of each visible sheet."""
    import python_calamine as calamine

    if zipfile.is_zipfile(path):
        _check_size(path)
    try:
        with path.open("rb") as file, calamine.CalamineWorkbook.from_filelike(io.BytesIO(file.read())) as workbook:
            for about in workbook.sheets_metadata:
                if about.visible == calamine.SheetVisibleEnum.Visible and about.typ == calamine.SheetTypeEnum.WorkSheet:
                    sheet = workbook.get_sheet_by_name(about.name)
                    rows = sheet.iter_rows(preserve_errors=True) if sheet.start else ()
                    yield about.name, ((n, [_as_text(cell) for cell in row]) for n, row in enumerate(rows, 1))
    except calamine.CalamineError as error:
        raise InputError(f"Cannot read {path.name} as a workbook ({error}). Save it again as XLSX or CSV.") from error


def _as_text(cell: Any) -> str:
    if isinstance(cell, str):
        return clean(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, int | float):
        return str(int(cell)) if float(cell).is_integer() else f"{cell:.15g}"
    if isinstance(cell, datetime.date | datetime.time | datetime.timedelta):
        return Date(cell)
    return Failed(cell.value)


def _check_size(path: Path) -> None:
    """The reader holds a sheet as a full grid, so one stray cell far down and to the right would fill the memory."""
    import zlib

    with zipfile.ZipFile(path) as archive:
        size = sum(member.file_size for member in archive.infolist())
        if size > min(limits.WORKBOOK_BYTES, max(50 << 20, limits.WORKBOOK_EXPANSION * path.stat().st_size)):
            raise InputError(f"{path.name} unpacks to {size >> 20:,} MB, which is past the limit. Save it as CSV.")
        for member in archive.namelist():
            if "worksheets/" in member or member == "content.xml":
                try:
                    with archive.open(member) as xml:
                        cells = _extent(iter(lambda: xml.read(1 << 24), b""))
                except (zlib.error, RuntimeError, NotImplementedError) as error:
                    raise zipfile.BadZipFile(error) from error
                if cells > limits.SHEET_CELLS:
                    raise InputError(
                        f"{path.name}: a sheet spans more than {limits.SHEET_CELLS:,} cells. "
                        "Delete stray cells far from the table, or save it as CSV."
                    )


def _extent(chunks: Iterable[bytes]) -> int:
    """Rows times columns, up to the last cell with content."""
    rows = columns = row = column = height = 0
    for chunk in chunks:
        if filled := re.findall(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})(\d{1,9})"[^>]*?(?<!/)>', chunk):
            letters = max({letters for letters, _ in filled}, key=lambda name: (len(name), name))
            columns = max(columns, sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters))))
            rows = max(rows, *(int(number) for _, number in filled))
        for kind, attributes in re.findall(rb"<table:(?:covered-)?table(-row|-cell|)([ />][^>]*)", chunk):
            repeated = re.search(rb'-repeated="(\d{1,12})"', attributes.partition(b">")[0])
            count = int(repeated[1]) if repeated else 1
            if kind == b"-cell":
                column += count
                if b"value-type" in attributes:
                    rows, columns = max(rows, row + height), max(columns, column)
            else:
                row, height, column = (row + height, count, 0) if kind else (0, 0, 0)
    return rows * columns
