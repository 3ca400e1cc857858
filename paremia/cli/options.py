"""The arguments and options that several commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from paremia.errors import InputError

if TYPE_CHECKING:
    from paremia.engine.options import SearchOptions

_SCORE, _FILTERS, _MODELS = "Score", "Filters", "Models"

Db = Annotated[Path, typer.Argument(metavar="DB", help="The collection's folder.")]
K = Annotated[int, typer.Option("-k", metavar="N", help="How many hits to list.")]
Best = Annotated[int, typer.Option("-k", metavar="N", help="How many matches to take for each statement.")]
A = Annotated[str, typer.Argument(metavar="ID", help="One statement's id.")]
B = Annotated[str, typer.Argument(metavar="ID", help="The other's.")]
TableOutput = Annotated[
    Path, typer.Option("-o", "--output", metavar="FILE", help="A .csv, .tsv, .xlsx or .jsonl file.")
]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="The file's encoding, if not UTF-8, UTF-16 or Windows-1252.")
]
Sheet = Annotated[str | None, typer.Option(metavar="NAME", help="Read only this sheet of a workbook.")]
Columns = Annotated[
    list[str] | None,
    typer.Option("--column", metavar="HEADER=NAME", help="What a column holds, as in `'Sens=literal_fr'`. Repeatable."),
]
Cluster = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Use this Dask scheduler, or `local` for a cluster on this machine."),
]
Reviewer = Annotated[str | None, typer.Option(metavar="NAME", help="Who judges. By default, your login name.")]
OneReviewer = Annotated[str | None, typer.Option(metavar="NAME", help="Only this reviewer's verdicts.")]
Across = Annotated[
    str | None, typer.Option(metavar="KEY", help="Only pairs that differ in this field, such as `source`.")
]
MinScore = Annotated[float | None, typer.Option(metavar="S", help="Only pairs that score at least this.")]

Types = Annotated[
    list[str] | None,
    typer.Option(metavar="T,T", help="Compare only these of literal, figurative and lesson.", rich_help_panel=_SCORE),
]
P = Annotated[
    float | None,
    typer.Option("-p", metavar="P", help="WikiRI's share against Word2Vec, from 0 to 1.", rich_help_panel=_SCORE),
]
Weights = Annotated[
    list[str] | None,
    typer.Option(
        "--weight", metavar="NAME=W", help="The weight of a type or a model. Repeatable.", rich_help_panel=_SCORE
    ),
]
In = Annotated[
    list[str] | None,
    typer.Option("--in", metavar="L,L", help="Count only annotations in these languages.", rich_help_panel=_SCORE),
]
Exact = Annotated[bool, typer.Option("--exact", help="Score every statement, with no index.", rich_help_panel=_SCORE)]
Where = Annotated[
    list[str] | None,
    typer.Option(
        metavar="FILTER",
        help="Such as `source=Calila`, `source!=Calila` or `'year<1400'`. Repeatable.",
        rich_help_panel=_FILTERS,
    ),
]
Contains = Annotated[
    str | None,
    typer.Option(
        metavar="WORDS",
        help="Only statements with this wording, whatever its case or accents.",
        rich_help_panel=_FILTERS,
    ),
]

Preset = Annotated[
    str | None,
    typer.Option(metavar="classic|deep", help="The models to use. `deep` needs its extra.", rich_help_panel=_MODELS),
]
Models = Annotated[
    str | None,
    typer.Option(metavar="DIR", help="A folder that `train` wrote, or `starter`.", rich_help_panel=_MODELS),
]
Encoders = Annotated[
    list[str] | None,
    typer.Option(
        "--encoder", metavar="NAME", help="A sentence encoder's name or folder. Repeatable.", rich_help_panel=_MODELS
    ),
]
Index = Annotated[str | None, typer.Option(metavar="faiss|hnsw", help="The kind of index.", rich_help_panel=_MODELS)]


def search_options(
    types: Sequence[str] | None,
    p: float | None,
    weights: Sequence[str] | None,
    languages: Sequence[str] | None,
    where: Sequence[str] | None = None,
    contains: str | None = None,
    exact: bool = False,
) -> "SearchOptions":
    return {
        "types": ",".join(types or ()),
        "p": p,
        "weights": parsed_weights(weights),
        "languages": ",".join(languages or ()),
        "where": where,
        "contains": contains,
        "exact": exact,
    }


def parsed_weights(given: Sequence[str] | None) -> dict[str, float] | None:
    try:
        pairs = _assignments(given, "--weight lesson=2").items()
        return {name: float(weight.replace(",", ".")) for name, weight in pairs} or None
    except ValueError:
        raise InputError(f"Cannot read --weight {' '.join(given or ())}. Write it like --weight lesson=2.") from None


def parsed_columns(given: Sequence[str] | None) -> dict[str, str]:
    return _assignments(given, "--column 'Sens propre=literal_fr'")


def _assignments(given: Sequence[str] | None, example: str) -> dict[str, str]:
    parsed = {}
    for assignment in given or ():
        name, _, value = assignment.rpartition("=")
        if not (name.strip() and value.strip()):
            raise InputError(f"Cannot read {assignment!r}. Write it like {example}.")
        parsed[name.strip()] = value.strip()
    return parsed


def selected_types(chosen: "SearchOptions") -> tuple[str, ...]:
    from paremia.engine.options import checked_options

    return checked_options(**chosen).scoring.types


def check_output(path: Path, endings: Sequence[str]) -> None:
    if path.suffix.lower() not in endings:
        raise InputError(f"Cannot write {path.name}. End its name in one of {', '.join(endings)}.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {path.parent}.")
