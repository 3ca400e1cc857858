"""Giving verdicts, and learning from them."""

from collections import Counter
from typing import Annotated

from fastapi import APIRouter, Query

from paremia.engine.tuning import Tuning
from paremia.errors import NotFoundError
from paremia.web import answers, requests
from paremia.web.workbench import Bench

router = APIRouter(tags=["verdicts"])


@router.get("/verdicts")
def list_verdicts(bench: Bench, asked: Annotated[requests.VerdictListing, Query()]) -> answers.Verdicts:
    """Each reviewer's last word on each pair, newest first."""
    found = bench.collection.verdicts.list(reviewer=asked.reviewer, ids=[asked.id] if asked.id else None)[::-1]
    counts = Counter(verdict.verdict for verdict in found)
    return answers.Verdicts.model_validate(
        {"total": len(found), "counts": counts, "verdicts": found[asked.offset :][: asked.limit]}
    )


@router.post("/verdicts", status_code=201)
def record_verdict(bench: Bench, asked: requests.NewVerdict) -> answers.Verdict:
    """Judge a pair. The verdict is on the disk when the answer comes."""
    reviewer = bench.reviewer(asked.reviewer)
    verdict = bench.collection.verdicts.record(
        asked.a, asked.b, asked.verdict, relation=asked.relation, note=asked.note, reviewer=reviewer
    )
    return answers.Verdict.model_validate(verdict)


@router.post("/verdicts/undo")
def undo_verdict(bench: Bench, asked: requests.Undo) -> answers.Verdict:
    """Take back a reviewer's latest verdict, and return it."""
    if verdict := bench.collection.verdicts.undo(reviewer=bench.reviewer(asked.reviewer), pair=asked.pair):
        return answers.Verdict.model_validate(verdict)
    raise NotFoundError("This reviewer has no verdict to take back.")


@router.post("/verdicts/import")
def import_verdicts(bench: Bench, asked: requests.VerdictImport) -> answers.Imported:
    """Add an uploaded table of verdicts, all or nothing. `reviewer` signs the rows that name nobody."""
    upload = bench.uploads[asked.upload]
    with upload.reading() as path:
        return answers.Imported(added=bench.collection.verdicts.ingest(path, reviewer=bench.reviewer(asked.reviewer)))


@router.post("/tune")
def tune(bench: Bench, asked: requests.Tune) -> Tuning:
    """Learn p and the weights from the verdicts."""
    return bench.collection.tune(apply=asked.apply, reviewer=asked.reviewer)
