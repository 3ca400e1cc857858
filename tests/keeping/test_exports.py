"""Importing an export gives the same collection back, and users' text stays text."""

import csv
import shutil
from xml.etree import ElementTree

import numpy as np
import openpyxl
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

import paremia
from paremia import InputError, StorageError
from paremia.engine.sheets import FORMATS

AWKWARD = [
    "007", "1.10", "3-4", "NA", "TRUE", "#N/A", "=1+1", "'=1", "-5", "- Oui, dit-il.", "@home", '"quoted"', "a,b;c\td",
    "two\nlines", "sep=;", "<r>&</r>", "_x000D_", "\x1b[31mred", "خير الكلام ما قل ودل", "https://example.org/", "id",
]  # fmt: skip


def reimported(collection, path):
    collection.export(path)
    shutil.rmtree(folder := path.with_name("copy"), ignore_errors=True)
    with paremia.open(folder, create=True) as copy:
        copy.ingest(path)
        return copy.statements()


@pytest.mark.parametrize("suffix", FORMATS)
def test_awkward_cells_and_headers_come_back(calila, tmp_path, suffix):
    keys = dict.fromkeys([*AWKWARD, "text", "lesson_fr", "leson", "proverb", "metadata", "meta:x"], "v")
    ids = [cell if cell.isprintable() else f"n{number}" for number, cell in enumerate(AWKWARD)]
    calila.add(
        {"id": id, "source": cell, "text": cell, "lesson_la": cell, "metadata": keys | {"note": cell}}
        for id, cell in zip(ids, AWKWARD, strict=True)
    )
    assert reimported(calila, tmp_path / f"out{suffix}") == calila.statements()
    assert calila.ingest(tmp_path / f"out{suffix}").unchanged == len(calila)


@settings(max_examples=25, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.lists(
        st.text(st.sampled_from("\"',;\t\n\r =-a\x0b\x85\u2028") | st.characters(codec="utf-8"), max_size=8), min_size=4
    ),
    st.sampled_from(FORMATS),
)
def test_any_text_comes_back(empty, tmp_path, cells, suffix):
    assume("\0" not in "".join(cells))
    empty.delete(statement.id for statement in empty)
    empty.add(
        [{"text": f"{cell}x{cell}", "source": cell, "metadata": {cells[0]: cell}} for cell in cells], language="en"
    )
    assert reimported(empty, tmp_path / f"out{suffix}") == empty.statements()


def test_no_cell_is_a_formula(empty, tmp_path):
    formulas = ["=SUM(A1:A9)", "+1+1", "-1+1", "@SUM(A1)", "{=1+1}"]
    empty.add([{"id": cell, "text": cell, "language": "en", "=header": "x"} for cell in formulas])
    empty.export(tmp_path / "out.csv")
    empty.export(tmp_path / "out.xlsx")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig") as file:
        assert not any(cell[0] in "=+-@" for row in csv.reader(file) for cell in row)
    assert {cell.data_type for row in openpyxl.load_workbook(tmp_path / "out.xlsx").active for cell in row} == {"s"}


def test_an_edited_statement_keeps_its_place_and_filters_apply(calila, tmp_path):
    calila.add([{"id": "2", "text": "Nunca es tarde."}])
    assert calila.export(tmp_path / "out.tsv", where="year<1400") == 2
    assert [line[0] for line in (tmp_path / "out.tsv").read_text().splitlines()] == ["i", "2", "3"]


def test_vectors_give_the_reported_cosines_and_nan_where_absent(calila, tmp_path):
    calila.export(tmp_path / "out.npz")
    arrays = np.load(tmp_path / "out.npz")
    assert arrays["ids"].tolist() == ["1", "2", "3"]
    assert np.isnan(arrays["wikiri.literal.fr"]).all(axis=1).tolist() == [False, True, True]
    for part in next(hit for hit in calila.similar("2") if hit.id == "3").parts:
        query, found = (arrays[f"{part.model}.{part.type}.{code}"] for code in (part.query_language, part.language))
        assert query[1] @ found[2] == pytest.approx(part.cosine, abs=1e-5)


def test_matches_as_a_graph(calila, tmp_path):
    from paremia.engine.exporting import write_matches

    calila.add([{"id": '<"&>', "text": "Better late \x1b & <never>.", "language": "en"}])
    count = write_matches(calila.match(1), tmp_path / "out.graphml")
    graph = ElementTree.parse(tmp_path / "out.graphml").find("{*}graph")
    assert {node.get("id") for node in graph.findall("{*}node")} == {"1", "2", "3", '<"&>'}
    assert len(graph.findall("{*}edge")) == count > 1


def test_a_private_file_stays_private(calila, tmp_path):
    (path := tmp_path / "out.csv").touch(0o600)
    calila.export(path)
    assert (path.stat().st_mode & 0o777, path.stat().st_size > 0) == (0o600, True)


def test_an_export_that_cannot_be_written(calila, tmp_path):
    with pytest.raises(InputError, match=r"\.csv, \.tsv, \.xlsx, \.jsonl, \.npz"):
        calila.export(tmp_path / "out.pdf")
    for suffix in (*FORMATS, ".npz"):
        with pytest.raises(StorageError, match="Cannot write .*absent"):
            calila.export(tmp_path / "absent" / f"out{suffix}")
