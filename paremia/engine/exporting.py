"""Statements, vectors, hits and pairs as files."""

import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from paremia.engine.hits import Hit
from paremia.engine.matching import Matches, Pair
from paremia.engine.options import Selection
from paremia.engine.sheets import Rows, write_table
from paremia.engine.snapshot import Snapshot
from paremia.files import replacing
from paremia.indexes.segment import Layout
from paremia.indexes.store import Transaction
from paremia.ingest.columns import FIELDS, header_for_metadata
from paremia.models.arrays import unit
from paremia.statements import TYPES, Statement, split_annotation_name

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_BLOCK = 20_000


def export(transaction: Transaction, snapshot: Snapshot, path: Path, selection: Selection) -> int:
    def statements() -> Iterator[Statement]:
        return (found.statement for found in snapshot.statements(transaction, selection))

    if path.suffix.lower() == ".npz":
        return _write_vectors(snapshot, path, selection, [statement.id for statement in statements()])
    return write_table(path, *statement_table(statements(), statements()), other_formats=[".npz"])


def statement_table(for_header: Iterable[Statement], statements: Iterable[Statement]) -> tuple[list[str], Rows]:
    """A table that imports as the same statements. They are read twice, so that they need not fit in memory."""
    annotations: dict[str, str] = {}
    metadata: dict[str, str] = {}
    for statement in for_header:
        annotations |= statement.annotations
        metadata |= statement.metadata
    names = sorted(annotations, key=lambda name: (TYPES.index(split_annotation_name(name)[0]), name))
    rows = (
        [s.id, s.source, s.text, s.language]
        + [s.annotations.get(name, "") for name in names]
        + [s.metadata.get(key, "") for key in metadata]
        for s in statements
    )
    return [*FIELDS, *names, *map(header_for_metadata, metadata)], rows


def hit_table(queries: Sequence[str], answers: Sequence[Sequence[Hit]]) -> tuple[list[str], Rows]:
    """One row a hit, with one column for each part's cosine, empty where the part is absent."""
    parts = list(dict.fromkeys(f"{part.model}.{part.type}" for hits in answers for hit in hits for part in hit.parts))

    def rows() -> Iterator[list[Any]]:
        for query, hits in zip(queries, answers, strict=True):
            for rank, hit in enumerate(hits, 1):
                cosines = {f"{part.model}.{part.type}": part.cosine for part in hit.parts}
                about = [hit.id, hit.score, hit.text, hit.statement.source, hit.statement.language]
                yield [query, rank, *about, *map(cosines.get, parts)]

    return ["query", "rank", "id", "score", "text", "source", "language", *parts], rows()


def pair_table(pairs: Iterable[Pair]) -> tuple[Sequence[str], Rows]:
    return Pair.__struct_fields__, map(msgspec.structs.astuple, pairs)


def write_matches(matches: Matches, path: Path) -> int:
    """Write pairs as a table or, to a `.graphml` file, as a graph for Gephi."""
    if path.suffix.lower() != ".graphml":
        return write_table(path, *pair_table(matches), other_formats=[".graphml"])
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as file:
        file.writelines(_NOT_XML.sub("\ufffd", line) + "\n" for line in _graphml(matches))
    return len(matches)


def _graphml(matches: Matches) -> Iterator[str]:
    from xml.sax.saxutils import escape, quoteattr  # it loads urllib, which every command would wait for

    def data(**values: object) -> str:
        return "".join(f'<data key="{key}">{escape(str(value))}</data>' for key, value in values.items())

    yield '<?xml version="1.0" encoding="UTF-8"?>\n<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    keys = {
        "node": {"label": "string", "source": "string", "family": "int"},
        "edge": {"weight": "double", "mutual": "boolean"},
    }
    for owner, types in keys.items():
        yield from (
            f'<key id="{key}" for="{owner}" attr.name="{key}" attr.type="{type}"/>' for key, type in types.items()
        )
    yield '<graph edgedefault="undirected">'
    for member, family in zip(matches.members, matches.family_of.tolist(), strict=True):
        yield f"<node id={quoteattr(member.id)}>{data(label=member.text, source=member.source, family=family)}</node>"
    for pair in matches:
        values = data(weight=pair.score, mutual=str(pair.mutual).lower())
        yield f"<edge source={quoteattr(pair.a)} target={quoteattr(pair.b)}>{values}</edge>"
    yield "</graph>\n</graphml>"


def _write_vectors(snapshot: Snapshot, path: Path, selection: Selection, ids: list[str]) -> int:
    shelves, rows = snapshot.ordered(selection)
    return write_vectors(
        path, ids, snapshot.layouts, lambda block, *vector: vectors_of(snapshot, shelves[block], rows[block], *vector)
    )


def write_vectors(
    path: Path, ids: list[str], layouts: Iterable[Layout], vectors: Callable[[slice, str, int], np.ndarray]
) -> int:
    """`vectors` gives a block of rows of the array that has this name and size."""
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        with archive.open("ids.npy", "w", force_zip64=True) as file:
            np.save(file, np.array(ids, str))
        for name, size in sorted({vector for layout in layouts for vector in layout}):
            with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                header = {"descr": "<f4", "fortran_order": False, "shape": (len(ids), size)}
                np.lib.format.write_array_header_1_0(file, header)
                for start in range(0, len(ids), _BLOCK):
                    block = slice(start, start + _BLOCK)
                    file.write(vectors(block, name, size).astype("<f4").tobytes())
    return len(ids)


def vectors_of(snapshot: Snapshot, shelves: np.ndarray, rows: np.ndarray, name: str, size: int) -> np.ndarray:
    vectors = np.full((len(rows), size), np.nan, np.float32)
    for number, shelf in enumerate(snapshot.shelves):
        segment, here = shelf.segment, np.flatnonzero(shelves == number)
        offsets = np.array([_offset(layout, name) for layout in segment.layouts])[segment.patterns[rows[here]]]
        if len(present := here[offsets >= 0]):
            vectors[present] = unit(segment.vectors(rows[present], offsets[offsets >= 0], size).astype(np.float32))
    return vectors


def _offset(layout: Sequence[tuple[str, int]], name: str) -> int:
    names = [stored for stored, _ in layout]
    return sum(size for _, size in layout[: names.index(name)]) if name in names else -1
