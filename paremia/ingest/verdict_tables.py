"""Tables of verdicts, and the words in which verdicts are given."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from paremia.errors import InputError
from paremia.ingest.columns import plain
from paremia.ingest.dates import Dates
from paremia.ingest.rows import checked_id
from paremia.ingest.tables import Record, TableReader

VERDICT_NAMES = {
    "accept": "accepted, yes, accepter, accepte, oui, aceptar, aceptado, si",
    "reject": "rejected, no, rejeter, rejete, non, rechazar, rechazado",
    "unsure": "incertain, dudoso",
}
RELATIONS = {
    "same saying": "same, meme enonce, meme proverbe, mismo dicho",
    "variant": "variante",
    "same lesson": "meme lecon, misma leccion",
    "opposite": "contraire, oppose, opuesto, contrario",
}
_COLUMNS = {
    "a": "id a, a id",
    "b": "id b, b id",
    "verdict": "avis, veredicto, decision",
    "relation": "relacion",
    "note": "notes, nota, comment, commentaire, comentario",
    "reviewer": "relecteur, relectrice, revisor, revisora",
    "time": "date, fecha",
} | {f"{end}_{what}": "" for end in "ab" for what in ("text", "digest")}


def _named(word: str, names: Mapping[str, str]) -> str | None:
    typed = plain(word[:80])
    return next((name for name, others in names.items() if typed and typed in (plain(name), *others.split(", "))), None)


def choice(word: str, names: Mapping[str, str]) -> str:
    if name := _named(word, names):
        return name
    raise InputError(f"{word!r} is not one of: {', '.join(names)}.")


def _recognise(row: list[str]) -> int:
    found = {_named(cell, _COLUMNS) for cell in row} - {None}
    return len(found) if {"a", "b", "verdict"} <= found else 0


def read_verdicts(path: Path, encoding: str | None) -> list[Record]:
    """Rows with an empty verdict are skipped, so that a list of matches can be judged in a spreadsheet."""
    rows = list(_judged_rows(path, encoding))
    dates = Dates(row.get("time", "") for _, row in rows)
    return [
        Record(place, {name: _checked(place, name, cell, dates) for name, cell in row.items()}) for place, row in rows
    ]


def _judged_rows(path: Path, encoding: str | None) -> Iterator[Record]:
    names: dict[str, str | None] = {}
    for place, cells in TableReader(_recognise, "the columns a, b and verdict", encoding).read(path):
        names |= {header: _named(header, _COLUMNS) for header in cells if header not in names}
        row = {name: cell for header, cell in cells.items() if (name := names[header])}
        if len(row) < sum(bool(names[header]) for header in cells):
            twins = [header for header in cells if names[header] and list(names.values()).count(names[header]) > 1]
            raise InputError(f"{place}: the columns {' and '.join(map(repr, twins))} mean the same. Rename one.")
        if not {"a", "b", "verdict"} <= row.keys():
            raise InputError(f"{place}: a verdict needs a, b and verdict.")
        if row["verdict"]:
            yield Record(place, row)


def _checked(place: str, name: str, cell: str, dates: Dates) -> str:
    try:
        if name in ("a", "b"):
            return checked_id(cell)
        if name in ("verdict", "relation") and cell:
            return choice(cell, VERDICT_NAMES if name == "verdict" else RELATIONS)
        if name == "time" and cell:
            return dates.iso(cell)
    except InputError as error:
        raise InputError(f"{place}, column {name}: {error}") from None
    return str(cell)
