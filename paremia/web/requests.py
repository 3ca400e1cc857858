"""What a client may ask."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

from paremia.engine.options import SearchOptions
from paremia.errors import InputError
from paremia.limits import CELL_CHARACTERS, COLUMNS, ID_CHARACTERS
from paremia.web import limits

Id = Annotated[str, StringConstraints(min_length=1, max_length=ID_CHARACTERS)]
Name = Annotated[str, StringConstraints(max_length=200)]
Phrase = Annotated[str, StringConstraints(max_length=limits.PHRASE_CHARACTERS)]
Judgement = Literal["accept", "reject", "unsure"]
Relation = Literal["same saying", "variant", "same lesson", "opposite"]


class _Request(BaseModel):
    """A misspelt name is refused: ignoring it would answer another question."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Selection(_Request):
    where: list[Phrase] = Field([], max_length=limits.FILTERS, description="Filters, such as `year<1400`.")
    contains: Phrase | None = Field(None, description="Wording to find, blind to case and accents.")


class Listing(Selection):
    limit: int = Field(50, ge=1, le=limits.HITS)


class Scoring(_Request):
    types: list[Name] = Field([], max_length=3, description="Of `literal`, `figurative` and `lesson`. Default: all.")
    p: float | None = Field(None, ge=0, le=1, description="WikiRI's share, against Word2Vec's.")
    weight: list[Name] = Field([], max_length=20, description="Weights of models or types, such as `lesson=2`.")
    languages: list[Name] = Field([], max_length=20, description="The annotation languages that count. Default: all.")

    def scoring(self) -> SearchOptions:
        try:
            weights = {name: float(value) for name, value in (given.split("=") for given in self.weight)}
        except ValueError:
            raise InputError("Write a weight like lesson=2.") from None
        return {"types": self.types, "p": self.p, "weights": weights, "languages": self.languages}


class Options(Scoring, Selection):
    exact: bool = Field(False, description="Score every statement, with no index.")

    def options(self) -> SearchOptions:
        return {**self.scoring(), "where": self.where, "contains": self.contains, "exact": self.exact}


class Search(Options):
    q: Phrase = Field("", description="The phrase to search by.")
    similar: Id | None = Field(None, description="The id of a statement to search by, in place of a phrase.")
    language: Name | None = Field(None, description="The phrase's language. Default: identified.")
    k: int = Field(10, ge=1, le=limits.HITS)


class Compare(Scoring):
    a: Id
    b: Id


class Lookup(_Request):
    q: Phrase = Field(min_length=1, description="An expression, whether or not the collection has it.")
    language: Name | None = None
    k: int = Field(10, ge=1, le=limits.HITS)


class Match(Options):
    k: int = Field(5, ge=1, le=limits.MATCHES_PER_STATEMENT, description="Matches for each statement.")
    across: Name | None = Field(None, description="Keep to pairs that differ in this field, such as `source`.")
    min_score: float | None = None


class Queue(_Request):
    reviewer: Name | None = None
    offset: int = Field(0, ge=0, le=2**31)
    limit: int = Field(20, ge=1, le=limits.HITS)


class FamilyPage(_Request):
    contains: Phrase | None = Field(None, description="Keep to families in which a statement has this wording.")
    offset: int = Field(0, ge=0, le=2**31)
    limit: int = Field(20, ge=1, le=100)


class VerdictListing(_Request):
    reviewer: Name | None = Field(None, description="Keep to one reviewer's verdicts.")
    id: Id | None = Field(None, description="Keep to verdicts that involve this statement.")
    offset: int = Field(0, ge=0, le=2**31)
    limit: int = Field(100, ge=1, le=limits.HITS)


class Signed(_Request):
    reviewer: Name | None = Field(None, description="Default: the user who runs the server, unless it has a token.")


class NewVerdict(Signed):
    a: Id
    b: Id
    verdict: Judgement
    relation: Relation | None = None
    note: str = Field("", max_length=CELL_CHARACTERS)


class Undo(Signed):
    pair: tuple[Id, Id] | None = Field(None, description="Default: the pair that the reviewer judged last.")


class VerdictImport(Signed):
    upload: Name


class Tune(_Request):
    apply: bool = Field(False, description="Make what is learned the collection's defaults.")
    reviewer: Name | None = Field(None, description="Learn from one reviewer only.")


class Layout(_Request):
    """How to read an uploaded table."""

    columns: dict[Phrase, Name] = Field(
        {}, max_length=COLUMNS, description="By header: `text`, `lesson_fr`, `metadata`, `ignore` and so on."
    )
    encoding: Annotated[str, StringConstraints(pattern=r"^[\w .:-]{1,40}$")] | None = None
    sheet: Name | None = None
    sentences: bool = Field(False, description="Read running text, and make a statement of each sentence.")


class Import(Layout):
    """The options of `paremia ingest`."""

    upload: Name
    language: Name | None = None
    annotation_language: Name | None = None
    source: Name | None = None
    id_prefix: Name = ""
    update: bool = False
    sync: bool = False
    dry_run: bool = False
