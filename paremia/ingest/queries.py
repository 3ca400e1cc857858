"""Tables of phrases to search for, and lists of expressions."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from paremia.errors import InputError
from paremia.ingest.rows import RowReader


class Query(NamedTuple):
    text: str
    id: str | None = None
    language: str | None = None


def read_queries(
    path: Path, columns: Mapping[str, str] | None = None, encoding: str | None = None, sheet: str | None = None
) -> list[Query]:
    """A table with `text`, and optionally `id` and `language`, or a plain list. Each row is one query."""
    rows = list(RowReader(columns, encoding, sheet).read([path]))
    if not any(row.fields.get("text") for row in rows):
        raise InputError(f"{path.name} has no phrase in a column `text` (--column 'Header=text' maps another name).")
    return [
        Query(row.fields.get("text", ""), row.fields.get("id") or None, row.fields.get("language") or None)
        for row in rows
    ]
