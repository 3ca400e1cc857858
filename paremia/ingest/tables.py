"""Any table as records under its header, wherever in the file that header is."""

import json
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

from paremia import limits
from paremia.errors import InputError
from paremia.ingest import cells, workbooks
from paremia.ingest.cells import Cells

JSON_LINES = (".jsonl", ".ndjson")
_HEADER_WITHIN = 50
_NESTED = (Mapping, list, tuple)
_DELIMITERS = "\t,;|"
_OTHER_FORMATS = (".docx", ".doc", ".pdf", ".odt", ".rtf", ".zip", ".numbers", ".json", ".html", ".gz", ".xz")


class Record(NamedTuple):
    """One row, by the names in its header. `place` starts a message about it."""

    place: str
    cells: dict[str, str]


@dataclass
class TableReader:
    """Reads CSV, TSV, workbooks, JSON Lines and plain lists.

    `recognise` counts the cells of a row that name a column of interest: the header is the row with the most.
    """

    recognise: Callable[[list[str]], int]
    wanted: str
    encoding: str | None = None
    sheet: str | None = None
    notes: list[str] = field(default_factory=list)

    def read(self, path: Path) -> Iterator[Record]:
        suffix = path.suffix.lower()
        if suffix in _OTHER_FORMATS:
            raise InputError(
                f"{path.name}: paremia reads CSV, TSV, XLSX, ODS, JSON Lines (.jsonl), TEI and plain text."
            )
        with cells.reading(path):
            if suffix in workbooks.WORKBOOKS:
                yield from self._workbook(path)
                return
            with cells.open_text(path, self.encoding) as file:
                if file.encoding == "cp1252" and not self.encoding:
                    self.notes.append(f"{path.name} was read as Windows-1252. For another encoding, give --encoding.")
                lines = cells.lines(file, path.name)
                yield from _json_lines(lines, path.name) if suffix in JSON_LINES else self._text(lines, path)

    def _workbook(self, path: Path) -> Iterator[Record]:
        names, tables = [], 0
        first: list[Cells] = []
        for name, rows in workbooks.sheets(path, self.notes):
            names.append(name)
            if self.sheet is not None and name.casefold() != self.sheet.casefold():
                continue
            head = _head(rows)
            first = first or head
            if self._header(head)[0]:
                tables += 1
                yield from self._records(head, rows, f"{path.name}, sheet {name}")
            elif head:
                self.notes.append(f"{path.name}: sheet {name!r} was skipped, as it has no header that paremia knows.")
        if self.sheet is not None and self.sheet.casefold() not in map(str.casefold, names):
            raise InputError(f"{path.name} has no sheet {self.sheet!r}. Its sheets are {', '.join(names)}.")
        if not tables:
            raise self._no_header(path.name, first)

    def _text(self, lines: Iterator[str], path: Path) -> Iterator[Record]:
        opening, size = [], 0
        for line in islice(lines, 20 * _HEADER_WITHIN):
            opening.append(line)
            if (size := size + len(line)) > limits.LINE_CHARACTERS:
                break
        delimiters = _DELIMITERS
        if opening and (stated := opening[0].rstrip("\r\n").strip('"')).lower().startswith("sep=") and stated[4:]:
            if stated[4] in '" ':
                raise InputError(f"{path.name}, row 1: {stated[4]!r} cannot separate columns. Remove this line.")
            delimiters, opening = stated[4], opening[1:]
        heads = {delimiter: _readable_head(opening, delimiter) for delimiter in delimiters}
        delimiter = max(delimiters, key=lambda candidate: self._header(heads[candidate])[:2])
        recognised, _, place = self._header(heads[delimiter])
        listed = path.suffix.lower() in (".txt", "") and not any("\t" in line.strip() for line in opening)
        # In a plain list, a saying may well hold a comma and a word such as "lesson".
        regular = not place and len({len(row) for _, row in heads[delimiter]}) == 1
        if recognised > 1 or (recognised and (regular or not listed)):
            rows = cells.delimited(chain(opening, lines), delimiter, path.name)
            yield from self._records(_head(rows), rows, path.name)
        elif listed and self.recognise(["text"]):
            for number, line in enumerate(chain(opening, lines), 1):
                if text := cells.clean(line):
                    yield Record(f"{path.name}, row {number}", {"text": text})
        else:
            raise self._no_header(path.name, max(heads.values(), key=lambda head: len(head[0][1]) if head else 0))

    def _header(self, head: list[Cells]) -> tuple[int, int, int]:
        """How many columns the likeliest header names, how many it has, and its place."""
        found = [(self.recognise(row), sum(map(bool, row)), -place) for place, (_, row) in enumerate(head)]
        recognised, width, place = max(found, default=(0, 0, 0))
        return (recognised, width, -place) if recognised else (0, 0, 0)

    def _records(self, head: list[Cells], rest: Iterator[Cells], name: str) -> Iterator[Record]:
        place = self._header(head)[2]
        number, header = head[place]
        if place:
            self.notes.append(f"{name}: the header is in row {number}, and what stands above it was skipped.")
        named = [title for title in header if title]
        if len(named) > limits.COLUMNS:
            raise InputError(f"{name}, row {number}: a table may have {limits.COLUMNS:,} columns at most.")
        if twice := [title for title in named if named.count(title) > 1]:
            raise InputError(f"{name}, row {number}: two columns are called {twice[0]!r}. Rename one.")
        unnamed = [column for column, title in enumerate(header) if not title]
        for number, row in chain(head[place + 1 :], rest):
            if not any(row) or row == header:
                continue
            row += [""] * (len(header) - len(row))
            for column in chain(unnamed, range(len(header), len(row))):
                if row[column]:
                    raise InputError(
                        f"{name}, row {number}, column {column + 1}: {row[column][:40]!r} stands under no header. "
                        "Name the column or, if a cell holds the separator, put that cell in quotation marks."
                    )
            values = dict(zip(header, row, strict=False))
            values.pop("", None)
            yield Record(f"{name}, row {number}", values)

    def _no_header(self, name: str, head: list[Cells]) -> InputError:
        if not head:
            return InputError(f"{name} is empty.")
        return NoHeaderError(name, self.wanted, max((row for _, row in head[:10]), key=lambda row: sum(map(bool, row))))


class NoHeaderError(InputError):
    """No row of a table names a column that paremia knows. `columns` is the row most like a header."""

    def __init__(self, name: str, wanted: str, columns: list[str]) -> None:
        self.columns = [column for column in columns if column]
        shown = ", ".join(repr(column[:40]) for column in self.columns[:12])
        super().__init__(f"{name}: no header found. It needs {wanted}, and has {shown}.")

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process is told only the message."""
        return InputError, self.args


def _head(rows: Iterator[Cells]) -> list[Cells]:
    return list(islice((row for row in rows if any(row[1])), _HEADER_WITHIN))


def _readable_head(lines: list[str], delimiter: str) -> list[Cells]:
    """The first rows, as far as they can be read with a delimiter that may be the wrong one."""
    head: list[Cells] = []
    try:
        for row in cells.delimited(lines, delimiter, ""):
            if any(row[1]):
                head.append(row)
            if len(head) == _HEADER_WITHIN:
                break
    except InputError:
        pass
    return head


def _json_lines(lines: Iterator[str], name: str) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if line.strip():
            place = f"{name}, row {number}"
            try:
                value = json.loads(line, parse_float=str, parse_int=str, parse_constant=lambda _: None)
            except (ValueError, RecursionError) as error:
                raise InputError(
                    f"{place}: this line is not one JSON object ({getattr(error, 'msg', 'nested too deep')}). "
                    "JSON Lines has one whole object on each line, and nothing else."
                ) from error
            yield record_of(value, place)


def record_of(value: Any, place: str) -> Record:
    """A mapping from JSON or Python as a row. `annotations` and `metadata` may be nested, as in paremia's output."""
    if not isinstance(value, Mapping):
        raise InputError(f'{place}: expected an object such as {{"text": "…"}}, not {type(value).__name__}.')
    flat: dict[Any, Any] = {}
    for key, item in value.items():
        if key in ("annotations", "metadata") and isinstance(item, Mapping):
            flat |= {f"meta:{inner}" if key == "metadata" else inner: cell for inner, cell in item.items()}
        else:
            flat[key] = item
    if len(flat) > limits.COLUMNS:
        raise InputError(f"{place}: a row may have {limits.COLUMNS:,} columns at most.")
    return Record(place, {_cell(key, place, "names"): _cell(item, place, key) for key, item in flat.items()})


def _cell(value: Any, place: str, column: str) -> str:
    try:
        return cells.checked_text(value if isinstance(value, str) else _as_text(value))
    except InputError as error:
        raise InputError(f"{place}, column {column}: {error}") from None


def _as_text(value: Any) -> str:
    if isinstance(value, float):
        return "" if value != value else str(int(value) if value.is_integer() else value)
    if not isinstance(value, _NESTED):
        return "" if value is None else str(value)
    level = [value]
    for _ in range(limits.NESTING):
        inside = (item.values() if isinstance(item, Mapping) else item for item in level)
        if not (level := [item for item in chain.from_iterable(inside) if isinstance(item, _NESTED)]):
            return json.dumps(value, ensure_ascii=False, default=str)
    raise InputError(f"a value may be nested {limits.NESTING} deep at most.")
