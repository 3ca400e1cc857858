"""How an import would read a table, shown before it does."""

from itertools import islice
from pathlib import Path

from paremia.errors import InputError
from paremia.ingest import workbooks
from paremia.ingest.columns import METADATA, misspelt
from paremia.ingest.rows import RowReader
from paremia.ingest.tables import NoHeaderError
from paremia.web.answers import Column, Preview
from paremia.web.requests import Layout

_ROWS = 20_000
_SAMPLES = 3
_SAMPLE_CHARACTERS = 200


def preview(path: Path, layout: Layout) -> Preview:
    try:
        return _read(path, layout, layout.columns)
    except NoHeaderError as error:  # show the row most like a header, so that its columns can be given a meaning
        shown = _read(path, layout, dict.fromkeys(error.columns, "metadata"))
        for column in shown.columns:
            column.target = None
        return shown


def _read(path: Path, layout: Layout, mapping: dict[str, str]) -> Preview:
    def reader() -> RowReader:
        return RowReader(mapping, layout.encoding, layout.sheet, layout.sentences)

    samples: dict[str, list[str]] = {}
    first, rows, problem = reader(), 0, None
    try:
        for record in islice(first.records(path), _ROWS):
            rows += 1
            for header, cell in record.cells.items():
                if len(seen := samples.setdefault(header, [])) < _SAMPLES and cell:
                    seen.append(cell[:_SAMPLE_CHARACTERS])
        for _ in islice(reader().read([path]), _ROWS):
            pass
    except InputError as error:
        if not samples:
            raise
        problem = str(error)
    columns = []
    for header, target in first.mapper.suggest(samples).items():
        is_metadata = target.startswith(METADATA)
        in_doubt = is_metadata and header not in mapping and misspelt(header)
        named = None if in_doubt else "metadata" if is_metadata else target
        columns.append(Column(header=header, target=named, samples=samples[header]))
    sheets = [name for name, _ in workbooks.sheets(path)] if path.suffix.lower() in workbooks.WORKBOOKS else []
    return Preview(columns=columns, rows=rows, more=rows == _ROWS, sheets=sheets, notes=first.notes, problem=problem)
