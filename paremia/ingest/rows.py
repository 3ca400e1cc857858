"""Files and mappings as rows: what each says of one statement, and nothing of what it leaves unsaid."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import regex

from paremia import limits
from paremia.errors import InputError
from paremia.ingest import cells
from paremia.ingest.columns import FIELDS, IGNORED, METADATA, Columns
from paremia.ingest.tables import Record, TableReader, record_of
from paremia.models.languages import language_code
from paremia.statements import Statement

_INVISIBLE = regex.compile(r"\p{Cf}")
_SPACE = regex.compile(r"\p{Zs}")
_CONTROL = re.compile(r"[\x00-\x1f]")


class Row(NamedTuple):
    """`default_source` is the file's name, or empty for a row made in Python. An empty cell clears a stored one."""

    place: str
    default_source: str
    fields: dict[str, str]
    annotations: dict[str, str]
    metadata: dict[str, str]


def clean_id(id: object) -> str:
    text = str(id)
    return text.strip() if text.isascii() else cells.clean(_SPACE.sub(" ", _INVISIBLE.sub("", text)))


@dataclass
class RowReader:
    columns: Mapping[str, str] | None = None
    encoding: str | None = None
    sheet: str | None = None
    sentences: bool = False
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.mapper = Columns(self.columns)

    def records(self, path: Path) -> Iterator[Record]:
        if self.sentences:
            from paremia.ingest.books import read_book

            return read_book(path, self.encoding)
        if path.suffix.lower() in (".xml", ".tei"):
            from paremia.ingest.tei import read_tei

            return read_tei(path)
        wanted = "a column such as text or lesson_fr (--column 'Header=text' maps another name)"
        return TableReader(self.mapper.recognise, wanted, self.encoding, self.sheet, self.notes).read(path)

    def read(self, paths: Iterable[Path]) -> Iterator[Row]:
        for path in paths:
            source, record = cells.clean(path.stem.encode(errors="replace").decode()), None
            for record in self.records(path):
                yield self._row(record, source)
            if record is None:
                self.notes.append(f"{path.name} holds no row.")
        if self.mapper.as_metadata and not self.sentences:
            self.notes.append(f"Kept as metadata: {', '.join(self.mapper.as_metadata)}.")
        if self.mapper.unused:
            raise InputError(f"--column names {next(iter(self.mapper.unused.values()))!r}, but no column is called so.")

    def from_mappings(self, mappings: Iterable[Mapping[str, Any] | Statement | str]) -> Iterator[Row]:
        for number, given in enumerate(mappings, 1):
            if isinstance(given, Statement):
                given = given.to_dict()
            yield self._row(record_of({"text": given} if isinstance(given, str) else given, f"Statement {number}"), "")

    def _row(self, record: Record, source: str) -> Row:
        row = Row(record.place, source, {}, {}, {})
        size = 0
        for header, target in self.mapper.mapping(tuple(record.cells), record.place).items():
            cell = record.cells[header]
            if target == IGNORED:
                continue
            size += len(cell)
            try:
                if len(cell) > limits.CELL_CHARACTERS:
                    raise InputError(f"a cell may hold {limits.CELL_CHARACTERS:,} characters at most.")
                if "\0" in cell:
                    raise InputError("a NUL is not text.")
                if target.startswith(METADATA):
                    row.metadata[target.removeprefix(METADATA)] = str(cell)
                elif isinstance(cell, cells.Failed):
                    raise InputError(f"the spreadsheet shows the error {cell} here.")
                elif target in FIELDS:
                    row.fields[target] = _field(target, cell)
                else:
                    row.annotations[target] = str(cell)
            except InputError as error:
                raise InputError(f"{record.place}, column {header}: {error}") from None
        if size > limits.ROW_CHARACTERS:
            raise InputError(f"{record.place}: a row's cells may hold {limits.ROW_CHARACTERS:,} characters at most.")
        return row


def _field(name: str, cell: str) -> str:
    if name == "language" and cell:
        return language_code(cell)
    return checked_id(cell) if name == "id" else str(cell)


def checked_id(cell: str) -> str:
    if isinstance(cell, cells.Date):
        raise InputError(
            f"the spreadsheet turned this id into the date {cell}. Format the column as text and type it again."
        )
    if len(cell) > limits.ID_CHARACTERS or _CONTROL.search(cell):
        raise InputError(f"an id is one line of {limits.ID_CHARACTERS:,} characters at most.")
    return clean_id(cell)
