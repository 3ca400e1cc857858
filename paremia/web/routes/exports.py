"""Whatever the page shows, as a file."""

import dataclasses
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from fastapi import APIRouter, Query
from fastapi.responses import StreamingResponse

from paremia.engine import exporting
from paremia.engine.expressions import Near
from paremia.engine.sheets import write_table
from paremia.statements import Part
from paremia.web import requests
from paremia.web.families import family_numbers
from paremia.web.routes.matches import matches_of
from paremia.web.routes.statements import hits_for, look_up_expression
from paremia.web.workbench import Bench

Format = Literal["xlsx", "csv", "tsv", "jsonl"]
_MEDIA_TYPES = {
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".csv": "text/csv",
    ".tsv": "text/tab-separated-values",
    ".jsonl": "application/jsonl",
    ".graphml": "application/graphml+xml",
}
_A_FILE: dict[int | str, dict[str, Any]] = {
    200: {"description": "The file.", "content": {name: {} for name in _MEDIA_TYPES.values()}}
}
router = APIRouter(prefix="/exports", tags=["exports"], default_response_class=StreamingResponse, responses=_A_FILE)


def _download(name: str, write: Callable[[Path], object]) -> StreamingResponse:
    def chunks() -> Iterator[bytes]:
        with tempfile.TemporaryDirectory(prefix="paremia-") as folder:
            write(Path(folder, name))
            yield b""
            with Path(folder, name).open("rb") as file:
                yield from iter(lambda: file.read(1 << 20), b"")

    content = chunks()
    next(content)  # a refusal must come before the status line
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingResponse(content, headers=headers, media_type=_MEDIA_TYPES[Path(name).suffix])


@router.get("/statements.{format}")
def export_statements(bench: Bench, format: Format, asked: Annotated[requests.Selection, Query()]) -> StreamingResponse:
    """All the statements that pass the filters, as a table that imports again."""
    return _download(
        f"statements.{format}", lambda path: bench.collection.export(path, where=asked.where, contains=asked.contains)
    )


@router.get("/hits.{format}")
def export_hits(bench: Bench, format: Format, asked: Annotated[requests.Search, Query()]) -> StreamingResponse:
    """A search's hits, with the cosine of each part."""
    table = exporting.hit_table([asked.similar or asked.q], [hits_for(bench.collection, asked)])
    return _download(f"hits.{format}", lambda path: write_table(path, *table))


@router.get("/comparison.{format}")
def export_comparison(bench: Bench, format: Format, asked: Annotated[requests.Compare, Query()]) -> StreamingResponse:
    """One pair, with a row for each part of its score."""
    found = bench.collection.compare(asked.a, asked.b, **asked.scoring())
    header = ["a", "b", "a_text", "b_text", "score", *Part.__struct_fields__]
    pair = [found.a.id, found.b.id, found.a.text, found.b.text, found.score]
    rows = [[*pair, *msgspec.structs.astuple(part)] for part in found.parts]
    return _download(f"comparison.{format}", lambda path: write_table(path, header, rows))


@router.get("/expressions.{format}")
def export_expressions(bench: Bench, format: Format, asked: Annotated[requests.Lookup, Query()]) -> StreamingResponse:
    """The expressions nearest to one."""
    header = ["query", *(field.name for field in dataclasses.fields(Near))]
    rows = [
        [asked.q, *("; ".join(cell) if isinstance(cell, list) else cell for cell in dataclasses.astuple(near))]
        for near in look_up_expression(bench, asked)
    ]
    return _download(f"expressions.{format}", lambda path: write_table(path, header, rows))


@router.get("/verdicts.{format}")
def export_verdicts(bench: Bench, format: Format, reviewer: requests.Name | None = None) -> StreamingResponse:
    """The verdicts of all reviewers or of one, as a table that imports again."""
    return _download(f"verdicts.{format}", lambda path: bench.collection.verdicts.export(path, reviewer=reviewer))


@router.get("/{match}/pairs.{format}")
def export_pairs(bench: Bench, match: str, format: Literal[Format, "graphml"]) -> StreamingResponse:
    """All the pairs of a match, as a table or as a graph for Gephi."""
    return _download(f"pairs.{format}", lambda path: exporting.write_matches(matches_of(bench, match), path))


@router.get("/{match}/families.{format}")
def export_families(
    bench: Bench, match: str, format: Format, contains: requests.Phrase | None = None
) -> StreamingResponse:
    """A match's families, with a row for each member."""
    matches = matches_of(bench, match)
    members = matches.families
    rows = (
        [number, member.id, member.text, member.source]
        for number in family_numbers(bench.collection, matches, contains).tolist()
        for member in members[number - 1]
    )
    return _download(f"families.{format}", lambda path: write_table(path, ["family", "id", "text", "source"], rows))
