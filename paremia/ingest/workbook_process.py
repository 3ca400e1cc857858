"""Prints a workbook as JSON lines: `[sheet, visible]`, then `[sheet, row number, *cells]` for each row.

The library holds a sheet as a full grid, and aborts its process when it cannot. So it runs apart, with capped memory.
"""

import contextlib
import datetime
import json
import sys
from collections.abc import Iterator
from typing import Any

import python_calamine as calamine


def _cell(value: Any) -> str | list[str]:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return str(int(value)) if float(value).is_integer() else f"{value:.15g}"
    if isinstance(value, datetime.date | datetime.time | datetime.timedelta):
        return ["date", str(value)]
    return ["error", value.value]


def _rows(sheet: calamine.CalamineSheet) -> Iterator[list[Any]]:
    """The row's number, then its cells. A cell merged down several rows is in each of them, as a reader sees it."""
    if sheet.start is None:
        return
    left = sheet.start[1]
    try:
        merged = {start: end[0] for start, end in sheet.merged_cell_ranges}
    except calamine.CalamineError:  # the library does not report them for ODS
        merged = {}
    above: dict[int, tuple[int, Any]] = {}
    rows: Iterator[list[Any]] = sheet.iter_rows(preserve_errors=True)
    for number, values in enumerate(rows):
        row = [_cell(value) for value in [""] * left + values]
        for column in range(len(row) if merged else 0):
            if (number, column) in merged:
                above[column] = (merged[number, column], row[column])
            elif column in above and number <= above[column][0]:
                row[column] = above[column][1]
        if any(row):
            yield [number + 1, *row]


def main(path: str, memory: int) -> None:
    with contextlib.suppress(ImportError, ValueError, OSError):  # Windows and macOS have no such cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            workbook = calamine.CalamineWorkbook.from_filelike(file)
        for about in workbook.sheets_metadata:
            if about.typ == calamine.SheetTypeEnum.WorkSheet:
                visible = about.visible == calamine.SheetVisibleEnum.Visible
                print(json.dumps([about.name, visible]))
                for row in _rows(workbook.get_sheet_by_name(about.name)) if visible else ():
                    print(json.dumps([about.name, *row]))
    except calamine.CalamineError as error:
        print(json.dumps(str(error)))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
