"""Looking statements up."""

from typing import Annotated

from fastapi import APIRouter, Query

from paremia.engine.collection import Collection
from paremia.engine.expressions import Near
from paremia.engine.hits import Hit
from paremia.errors import InputError
from paremia.web import answers, limits, requests
from paremia.web.marks import marks
from paremia.web.workbench import Bench

router = APIRouter(tags=["statements"])


def hits_for(collection: Collection, asked: requests.Search) -> list[Hit]:
    if asked.similar and asked.q.strip():
        raise InputError("Search by a phrase (q) or by a statement (similar), not by both.")
    if asked.similar:
        return collection.similar(asked.similar, asked.k, **asked.options())
    if not (asked.q.strip() or asked.contains):
        raise InputError("Give a phrase (q), a statement's id (similar) or wording to find (contains).")
    return collection.search(asked.q, asked.k, language=asked.language, **asked.options())


@router.get("/collection")
def describe(bench: Bench) -> answers.About:
    """The collection's size, sources, fields and defaults."""
    return answers.About(
        name=bench.collection.path.name,
        info=bench.collection.info(),
        reviewer=bench.default_reviewer,
        upload_bytes=limits.UPLOAD_BYTES,
    )


@router.get("/statements")
def list_statements(bench: Bench, asked: Annotated[requests.Listing, Query()]) -> list[answers.Statement]:
    """The first statements that pass the filters, in the order of import."""
    found = bench.collection.statements(where=asked.where, contains=asked.contains, limit=asked.limit)
    return list(map(answers.Statement.model_validate, found))


@router.get("/statement")
def show(bench: Bench, id: Annotated[requests.Id, Query()]) -> answers.Statement:
    """One statement, by its id."""
    return answers.Statement.model_validate(bench.collection.show(id))


@router.get("/search")
def search(bench: Bench, asked: Annotated[requests.Search, Query()]) -> answers.Results:
    """The statements nearest to a phrase or to a statement, best first."""
    collection = bench.collection
    hits = [hit.to_dict() for hit in hits_for(collection, asked)]
    reading = collection.read_phrase(asked.q, asked.language)._asdict() if asked.q.strip() else None
    statement = collection.show(asked.similar) if asked.similar else None
    return answers.Results.model_validate(
        {"query": asked.similar or asked.q, "reading": reading, "statement": statement, "hits": hits}
    )


@router.get("/compare")
def compare(bench: Bench, asked: Annotated[requests.Compare, Query()]) -> answers.Comparison:
    """One pair's score, its parts, and the words that carry it."""
    comparison = bench.collection.compare(asked.a, asked.b, **asked.scoring())
    return answers.Comparison.model_validate({**comparison.to_dict(), "marks": marks(comparison)})


@router.get("/expressions")
def look_up_expression(bench: Bench, asked: Annotated[requests.Lookup, Query()]) -> list[Near]:
    """The collection's expressions that are nearest to any expression."""
    return bench.collection.expressions_near(asked.q, asked.k, language=asked.language)
