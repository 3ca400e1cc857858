"""Statements, hits and pairs as tables for the terminal."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from paremia.cli.output import cell, labelled, new_table, plain_table, width
from paremia.statements import TYPES, Part, Statement, annotation_name, split_annotation_name

if TYPE_CHECKING:
    from paremia.engine.explaining import Comparison
    from paremia.engine.hits import Hit
    from paremia.engine.matching import Pair
    from paremia.engine.verdicts import Verdict

_LONGEST = 300
_NARROWEST = 70  # on a narrower terminal, the cosines go under the statement


def _lines(lines: Iterable[Text]) -> Text:
    return Text("\n").join(lines)


def _brief(text: str, style: str = "") -> Text:
    return cell(text if len(text) <= _LONGEST else text[:_LONGEST] + "...", style)


def _entry(text: str, *about: str) -> Text:
    return _lines([_brief(text, "bold"), cell(", ".join(filter(None, about)), "dim")])


def _heading(statement: Statement) -> Text:
    text = statement.text or next(iter(statement.annotations.values()))
    return _entry(text, statement.id, statement.source, statement.language)


def _gloss(statement: Statement, parts: Sequence[Part]) -> list[Text]:
    """The annotation that gave most of the score, unless that is the text itself."""
    best = max(parts, key=lambda part: sum(p.weight * p.cosine for p in parts if p.type == part.type), default=None)
    annotation = best and statement.annotations.get(annotation_name(best.type, best.language))
    return [_brief(f"{best.type}: {annotation}", "italic")] if best and annotation not in (None, statement.text) else []


def hits(found: Sequence["Hit"], types: Sequence[str] = TYPES) -> Table:
    """Each hit has a line of cosines for each model, each beside the language of the annotation compared."""
    models = list(dict.fromkeys(part.model for hit in found for part in hit.parts))
    beside = bool(models) and width() >= _NARROWEST
    table = new_table()
    if models:
        table.add_column("score", justify="right", no_wrap=True)
    table.add_column("statement", overflow="fold")
    if beside:
        table.add_column("model", style="dim", no_wrap=True)
        for type in types:
            table.add_column(type, justify="right", no_wrap=True)
    for hit in found:
        cosines = {(part.model, part.type): f"{part.cosine:z.2f} {part.language}" for part in hit.parts}
        columns = [[cell(cosines.get((model, type))) for model in models] for type in types]
        about = [_heading(hit.statement), *_gloss(hit.statement, hit.parts)]
        if beside:
            table.add_row(cell(hit.score, "bold cyan"), _lines(about), _lines(map(cell, models)), *map(_lines, columns))
        elif models:
            below = [Text(f"{type}: ") + Text(", ").join(column) for type, column in zip(types, columns, strict=True)]
            table.add_row(cell(hit.score, "bold cyan"), _lines(about + below))
        else:
            table.add_row(_lines(about))
    return table


def _in_order(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (TYPES.index(split_annotation_name(name)[0]), name))


def statement(shown: Statement) -> Table:
    fields = [("id", shown.id), ("source", shown.source), ("language", shown.language), ("text", shown.text or None)]
    annotations = [(name, shown.annotations[name]) for name in _in_order(shown.annotations)]
    return labelled([*fields, *annotations, *shown.metadata.items()])


def side_by_side(comparison: "Comparison") -> Table:
    """The two statements, with the annotations that were compared."""
    table = new_table(show_header=False)
    table.add_column(style="dim", no_wrap=True)
    table.add_column(overflow="fold")
    table.add_column(overflow="fold")
    table.add_row("", _heading(comparison.a), _heading(comparison.b))
    for type in TYPES:
        part = next((part for part in comparison.parts if part.type == type), None)
        a = _annotation(comparison.a, type, part.query_language if part else None)
        b = _annotation(comparison.b, type, part.language if part else None)
        if a or b:
            table.add_row(type, cell(a), cell(b))
    return table


def _annotation(of: Statement, type: str, language: str | None) -> str | None:
    if language:
        return of.annotations.get(annotation_name(type, language), of.text)  # the text stands in for a literal one
    return next((text for name, text in of.annotations.items() if split_annotation_name(name)[0] == type), None)


def comparison(compared: "Comparison", types: Sequence[str] = TYPES) -> list[RenderableType]:
    rows: list[Sequence[object]] = []
    for type in types:
        parts = [part for part in compared.parts if part.type == type]
        for x in parts:
            rows.append((type, x.model, f"{x.query_language}, {x.language}", x.cosine, x.weight, x.cosine * x.weight))
        if not parts:
            rows.append((type, *[None] * 5))
    rows.append(("score", "", "", "", "", compared.score))
    drawn: list[RenderableType] = [side_by_side(compared), ""]
    drawn.append(plain_table(("type", "model", "languages", "cosine", "weight", "adds"), rows))
    if compared.words:
        words = [(pair.type, pair.a, pair.b, f"{pair.share:.3f}") for pair in compared.words]
        drawn += ["", plain_table(("type", "word", "nearest word", "adds"), words)]
    return drawn


def pairs(matched: Iterable["Pair"]) -> Table:
    table = new_table()
    table.add_column("score", justify="right", no_wrap=True)
    table.add_column("a", overflow="fold")
    table.add_column("b", overflow="fold")
    table.add_column("mutual", no_wrap=True)
    table.add_column("family", justify="right", no_wrap=True)
    for pair in matched:
        ends = _entry(pair.a_text, pair.a, pair.a_source), _entry(pair.b_text, pair.b, pair.b_source)
        table.add_row(cell(pair.score, "bold cyan"), *ends, cell(pair.mutual), cell(pair.family))
    return table


def verdicts(given: Iterable["Verdict"]) -> Table:
    table = new_table()
    for title in ("verdict", "a", "b", "reviewer"):
        table.add_column(title, overflow="fold")
    for verdict in given:
        flag = [] if verdict.status == "current" else [cell(f"statement {verdict.status}", "yellow")]
        details = [_brief(detail, "italic") for detail in (verdict.relation, verdict.note) if detail]
        table.add_row(
            _lines([cell(verdict.verdict, "bold cyan"), *details, *flag]),
            _entry(verdict.a_text, verdict.a),
            _entry(verdict.b_text, verdict.b),
            _lines([cell(verdict.reviewer), cell(verdict.time[:10], "dim")]),
        )
    return table
