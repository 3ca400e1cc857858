"""What the API answers."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from paremia.engine.importing import ImportReport
from paremia.engine.upkeep import Info
from paremia.web.jobs import State
from paremia.web.requests import Judgement


class _Answer(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Problem(_Answer):
    detail: str = Field(description="The cause and, where there is one, the remedy.")


class About(_Answer):
    name: str
    info: Info
    reviewer: str | None = Field(description="Who signs a verdict that names nobody. Null if a name is required.")
    upload_bytes: int


class Statement(_Answer):
    id: str
    source: str
    text: str
    language: str
    annotations: dict[str, str] = Field(description="By type and language, such as `lesson_fr`.")
    metadata: dict[str, str]


class Part(_Answer):
    """One model on one annotation type. The `weight * cosine` terms add up to the score."""

    model: str
    type: str
    language: str
    query_language: str
    cosine: float
    weight: float


class Hit(Statement):
    score: float
    parts: list[Part]


class Reading(_Answer):
    language: str
    identified: bool = Field(description="Whether the language was guessed.")
    unknown_words: list[str]


class Results(_Answer):
    query: str
    reading: Reading | None = Field(None, description="How the phrase was understood.")
    statement: Statement | None = Field(None, description="The statement searched by.")
    hits: list[Hit]


class WordPair(_Answer):
    type: str
    a: str
    b: str
    share: float = Field(description="What the two words add to the score.")


class Mark(_Answer):
    """A written word that carries part of a score. Offsets count code points."""

    side: str = Field(description="`a` or `b`.")
    field: str = Field(description="`text`, or an annotation's name.")
    start: int
    end: int
    words: list[int] = Field(description="Places in the comparison's `words`.")


class Comparison(_Answer):
    a: Statement
    b: Statement
    score: float | None = Field(description="Null if the two share no selected part.")
    parts: list[Part]
    words: list[WordPair]
    marks: list[Mark]


class Link(_Answer):
    a: str
    b: str
    score: float
    mutual: bool = Field(description="Each is the other's best match.")


class Pair(Link):
    family: int | None
    a_text: str
    b_text: str
    a_source: str
    b_source: str


class Queue(_Answer):
    total: int
    judged: int
    pairs: list[Pair]


class Neighbour(_Answer):
    """A statement outside a family that one of its members matches."""

    member: str
    id: str
    text: str
    score: float
    family: int | None


class Family(_Answer):
    number: int
    size: int
    members: list[Statement] = Field(description="The best connected first, and 40 at most.")
    links: list[Link]
    neighbours: list[Neighbour]


class Bridge(_Answer):
    """The best of the pairs that join two families."""

    a: int
    b: int
    score: float


class Families(_Answer):
    total: int
    families: list[Family]
    bridges: list[Bridge]


class Verdict(_Answer):
    a: str
    b: str
    verdict: Judgement
    relation: str
    note: str
    reviewer: str
    time: str
    status: Literal["current", "changed", "deleted"] = Field(description="What has since happened to a statement.")
    a_text: str
    b_text: str


class Verdicts(_Answer):
    total: int
    counts: dict[Judgement, int]
    verdicts: list[Verdict]


class Imported(_Answer):
    added: int


class Upload(_Answer):
    id: str
    name: str
    bytes: int


class Column(_Answer):
    header: str
    target: str | None = Field(description="What it would be imported as. Null if it must be chosen.")
    samples: list[str]


class Preview(_Answer):
    columns: list[Column]
    rows: int
    more: bool = Field(description="The preview stopped at `rows`.")
    sheets: list[str]
    notes: list[str]
    problem: str | None = Field(description="What would stop the import.")


class Job(_Answer):
    id: str
    state: State
    stage: str
    done: int
    total: int | None
    error: str | None


class ImportJob(Job):
    result: ImportReport | None
