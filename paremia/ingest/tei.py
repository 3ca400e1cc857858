"""Statements from TEI XML, by the mapping in docs/tables.md. Entities are refused and nothing is fetched."""

import re
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from paremia import limits
from paremia.errors import InputError
from paremia.ingest import cells
from paremia.ingest.columns import FIELDS, METADATA, meaning, misspelt, plain
from paremia.ingest.tables import Record
from paremia.statements import TYPES

_XML = "{http://www.w3.org/XML/1998/namespace}"
_KINDS = {"proverb", "maxim", "saying", "statement", "sentence", "proverbe", "refran", "paremia", "bss"}
_NOTES = {"note", "gloss", "interp", "def"}
_NOT_TEXT = _NOTES | {"del", "bibl", "fw", "rdg"}


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _is_statement(element: Element) -> bool:
    return _name(element) not in _NOTES and plain(element.get("type", "")) in _KINDS


def read_tei(path: Path) -> Iterator[Record]:
    """A note may stand before or after the statement that it points to, so the whole file is read first."""
    records: list[Record] = []
    apart: list[Element] = []
    for element, language, title in _elements(path):
        if _is_statement(element):
            records.append(_record(element, language, title, f"{path.name}, statement {len(records) + 1}"))
        else:
            apart.append(element)
    if not records:
        raise InputError(f'{path.name} marks no statement. Mark each one like <seg type="proverb">…</seg>.')
    by_id = {"#" + record.cells["id"]: record for record in records}
    for note in apart:
        targets = [by_id[target] for target in note.get("target", "").split() if target in by_id]
        if not targets and _annotation_type(note):
            raise InputError(
                f"{path.name}: the annotation {_text(note)[:40]!r} belongs to no statement. "
                'Put it inside one, or point to one with target="#id".'
            )
        for record in targets:
            _annotate(record, note)
    yield from records


def _elements(path: Path) -> Iterator[tuple[Element, str, str]]:
    """Each statement, and each note outside one, with the language and the title in force."""
    open_elements: list[Element] = []
    languages = [""]
    title, inside = "", 0
    with cells.reading(path), path.open("rb") as file:
        try:
            for event, element in iterparse(file, ("start", "end")):
                if event == "start":
                    open_elements.append(element)
                    languages.append(element.get(_XML + "lang", languages[-1]))
                    inside += _is_statement(element) or _name(element) in _NOTES
                    if len(open_elements) > limits.NESTING:
                        raise InputError(f"{path.name}: elements may be nested {limits.NESTING} deep at most.")
                    continue
                open_elements.pop()
                language = languages.pop()
                if _is_statement(element) or _name(element) in _NOTES:
                    inside -= 1
                    if _is_statement(element) or not inside:
                        yield element, language, title
                elif _name(element) == "titleStmt":
                    title = next((_text(child) for child in element if _name(child) == "title"), title)
                if open_elements and not inside and "titleStmt" not in map(_name, open_elements):
                    open_elements[-1].remove(element)
        except DefusedXmlException as error:
            raise InputError(
                f"{path.name} declares entities, which paremia does not expand. Write them out."
            ) from error
        except InputError:
            raise
        except (ParseError, LookupError, ValueError) as error:
            raise InputError(f"{path.name} is not well-formed XML: {error}.") from error


def _record(element: Element, language: str, title: str, place: str) -> Record:
    record = Record(place, {"text": _text(element), "id": element.get(_XML + "id", ""), "language": language})
    record.cells["source"] = cells.clean(element.get("source", title)).removeprefix("#")
    if "n" in element.attrib:
        record.cells[METADATA + "n"] = cells.clean(element.attrib["n"])
    for note in _notes(element):
        _annotate(record, note)
    return record


def _annotation_type(note: Element) -> str | None:
    """The note's `type`, if that names an annotation or looks meant to."""
    header = cells.clean(note.get("type", ""))
    return header if meaning(header) not in (None, *FIELDS) or misspelt(header) else None


def _annotate(record: Record, note: Element) -> None:
    header = _annotation_type(note) or METADATA + cells.clean(note.get("type") or _name(note))
    if meaning(header) in TYPES and note.get(_XML + "lang"):
        header += "_" + note.attrib[_XML + "lang"].partition("-")[0]
    record.cells[header] = "\n".join(filter(None, (record.cells.get(header), _text(note))))


def _notes(element: Element) -> Iterator[Element]:
    for child in element:
        if _name(child) in _NOTES or _name(child) == "bibl":
            yield child
        elif not _is_statement(child):
            yield from _notes(child)


def _text(element: Element) -> str:
    return cells.clean(re.sub(" ?\0 ?", "", re.sub("[ \t\r\n]+", " ", "".join(_pieces(element)))))


def _pieces(element: Element) -> Iterator[str]:
    """The reading text. NUL, which XML cannot hold, marks a line break inside a word."""
    if _name(element) == "choice":
        edited = [child for child in element if _name(child) in ("corr", "reg", "expan")]
        for child in (edited or list(element))[:1]:
            yield from _pieces(child)
        return
    yield element.text or ""
    for child in element:
        if _name(child) in ("lb", "pb", "cb", "l"):
            yield "\0" if child.get("break") == "no" else " "
        if _name(child) not in _NOT_TEXT:
            yield from _pieces(child)
        yield child.tail or ""
