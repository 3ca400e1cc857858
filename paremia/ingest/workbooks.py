"""XLSX, ODS and XLS files as rows of text cells."""

import json
import zipfile
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

from paremia import limits, processes
from paremia.errors import InputError
from paremia.ingest.cells import Cells, Date, Failed, clean

WORKBOOKS = (".xlsx", ".xlsm", ".ods", ".xls")
_STRAY_CELLS = "Delete stray cells far from the table, or save it as CSV."
_SCRIPT = Path(__file__).with_name("workbook_process.py")


def sheets(path: Path, notes: list[str] | None = None) -> Iterator[tuple[str, Iterator[Cells]]]:
    """The name and the rows of each visible sheet. Hidden ones are mentioned in `notes`."""
    for name, lines in groupby(_lines(path), lambda line: line[0]):
        if next(lines)[1]:
            yield name, ((line[1], [_cell(value) for value in line[2:]]) for line in lines)
        elif notes is not None:
            notes.append(f"{path.name}: sheet {name!r} was skipped, as it is hidden.")


def _cell(value: str | list[str]) -> str:
    return clean(value) if isinstance(value, str) else (Date if value[0] == "date" else Failed)(value[1])


def _lines(path: Path) -> Iterator[Any]:
    memory = limits.WORKBOOK_MEMORY + limits.WORKBOOK_MEMORY_FACTOR * _unpacked_bytes(path)
    with processes.python(str(_SCRIPT), str(path), str(memory)) as process:
        assert process.stdout
        try:
            while (line := process.stdout.readline(2 * limits.LINE_CHARACTERS)).endswith(b"\n"):
                if isinstance(value := json.loads(line), str):
                    remedy = _STRAY_CELLS if "limit" in value else "Save it again as XLSX or CSV."
                    raise InputError(f"Cannot read {path.name} as a workbook ({value}). {remedy}")
                yield value
            if line or process.wait():
                raise InputError(f"{path.name} is damaged, or a sheet or a row of it is too large. {_STRAY_CELLS}")
        finally:
            process.kill()


def _unpacked_bytes(path: Path) -> int:
    size = unpacked = path.stat().st_size
    if zipfile.is_zipfile(path):
        try:
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
        except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
            raise InputError(f"{path.name} is damaged ({error}). Save it again as XLSX or CSV.") from error
    if unpacked > min(limits.WORKBOOK_BYTES, max(limits.SMALL_WORKBOOK_BYTES, limits.WORKBOOK_EXPANSION * size)):
        raise InputError(f"{path.name} unpacks to {unpacked >> 20:,} MB, which is past the limit. Save it as CSV.")
    return unpacked
