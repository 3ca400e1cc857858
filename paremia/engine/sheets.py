"""Writes any table as CSV, TSV, XLSX or JSON Lines. Users' text is never written as a formula."""

import csv
import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, TextIO

from paremia.errors import InputError
from paremia.files import replacing
from paremia.ingest.cells import guard

FORMATS = (".csv", ".tsv", ".xlsx", ".jsonl")
_SHEET_ROWS = 1_048_575
Rows = Iterable[Sequence[Any]]


def write_table(path: Path, header: Sequence[str], rows: Rows, other_formats: Sequence[str] = ()) -> int:
    """The format follows the file's ending. Returns the number of rows."""
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise InputError(f"Cannot write {path.name}. End its name in one of {', '.join([*FORMATS, *other_formats])}.")
    with replacing(path) as scratch:
        if suffix == ".xlsx":
            return _workbook(scratch, header, rows)
        # Without the mark, Excel reads UTF-8 as Windows-1252.
        with scratch.open("w", encoding="utf-8-sig" if suffix == ".csv" else "utf-8", newline="") as file:
            if suffix == ".jsonl":
                return _json_lines(file, header, rows)
            return write_delimited(file, header, rows, "," if suffix == ".csv" else "\t")


def write_delimited(file: TextIO, header: Sequence[str], rows: Rows, delimiter: str = ",") -> int:
    writer, count = csv.writer(file, delimiter=delimiter, lineterminator="\n"), 0
    writer.writerow(map(guard, header))
    for count, row in enumerate(rows, 1):  # noqa: B007
        writer.writerow([guard(cell) if isinstance(cell, str) else cell for cell in row])
    return count


def _json_lines(file: TextIO, header: Sequence[str], rows: Rows) -> int:
    count = 0
    for count, row in enumerate(rows, 1):  # noqa: B007
        file.write(json.dumps(dict(zip(header, row, strict=True)), ensure_ascii=False) + "\n")
    return count


def _workbook(path: Path, header: Sequence[str], rows: Rows) -> int:
    import xlsxwriter

    with path.open("wb") as file:
        workbook = xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True})
        count = _fill(workbook, header, rows)
        try:
            workbook.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
    return count


def _fill(workbook: Any, header: Sequence[str], rows: Rows) -> int:
    as_text, bold = workbook.add_format({"num_format": "@"}), workbook.add_format({"bold": True})

    def write(sheet: Any, line: int, cells: Sequence[Any], style: Any) -> None:
        for column, cell in enumerate(cells):
            if not isinstance(cell, str):
                sheet.write(line, column, cell)
            elif cell.startswith("<r>"):  # the library would take it for its own markup, and not escape it
                sheet.write_rich_string(line, column, "<", "r", cell[2:], style)
            elif cell:
                sheet.write_string(line, column, cell, style)

    def new_sheet() -> Any:
        sheet = workbook.add_worksheet()
        sheet.freeze_panes(1, 0)
        for column, title in enumerate(header):
            sheet.set_column(column, column, 48 if "text" in title or "_" in title else 16)
        write(sheet, 0, header, bold)
        return sheet

    sheet, count = new_sheet(), 0
    for count, row in enumerate(rows, 1):
        line = (count - 1) % _SHEET_ROWS + 1
        sheet = new_sheet() if line == 1 and count > 1 else sheet
        write(sheet, line, row, as_text)
    return count
