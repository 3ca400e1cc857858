"""Matching the whole collection, and reading the result as a queue or as families."""

from typing import Annotated

from fastapi import APIRouter, Query

from paremia.engine import reviewing
from paremia.engine.matching import Matches
from paremia.engine.options import checked_options
from paremia.errors import InputError
from paremia.progress import Progress
from paremia.web import answers, requests
from paremia.web.families import families
from paremia.web.workbench import Bench, Workbench

router = APIRouter(tags=["matches"])


def matches_of(bench: Workbench, id: str) -> Matches:
    job = bench.matches[id]
    if job.state != "done":
        raise InputError(job.error or "This match has not ended yet.")
    return job.result


@router.post("/matches", status_code=202)
def start_match(bench: Bench, asked: requests.Match) -> answers.Job:
    """Find each statement's best matches, in the background. The result is reused until the collection changes."""
    options = asked.options()
    checked_options(**options)

    def work(progress: Progress) -> Matches:
        return bench.collection.match(
            asked.k, across=asked.across, min_score=asked.min_score, progress=progress, **options
        )

    return answers.Job.model_validate(bench.matches.start(work, key=(asked, bench.collection.revision)))


@router.get("/matches/{id}")
def follow_match(bench: Bench, id: str) -> answers.Job:
    """How far a match is."""
    return answers.Job.model_validate(bench.matches[id])


@router.get("/matches/{id}/queue")
def list_queue(bench: Bench, id: str, asked: Annotated[requests.Queue, Query()]) -> answers.Queue:
    """The pairs that a reviewer has yet to judge, best first. A pair comes back if a statement has changed since."""
    matches = matches_of(bench, id)
    verdicts = bench.collection.verdicts.list(reviewer=bench.reviewer(asked.reviewer))
    waiting = reviewing.waiting(matches, verdicts)
    pairs = [answers.Pair.model_validate(matches[place]) for place in waiting[asked.offset :][: asked.limit].tolist()]
    return answers.Queue(total=len(matches), judged=len(matches) - len(waiting), pairs=pairs)


@router.get("/matches/{id}/families")
def list_families(bench: Bench, id: str, asked: Annotated[requests.FamilyPage, Query()]) -> answers.Families:
    """Families of related statements, largest first, with the links inside and between them."""
    return families(bench.collection, matches_of(bench, id), asked)
