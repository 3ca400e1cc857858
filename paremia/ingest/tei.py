"""Statements from TEI XML, by the mapping in docs/tables.md. Entities are refused and nothing is fetched."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from paremia import limits
from paremia.errors import InputError
from paremia.ingest import cells
from paremia.ingest.columns import METADATA, meaning, misspelt, plain
from paremia.ingest.tables import Record
from paremia.statements import TYPES

_XML = "{http://www.w3.org/XML/1998/namespace}"
_KINDS = {"proverb", "maxim", "saying", "statement", "sentence", "proverbe", "refran", "paremia", "bss"}
_NOTES = {"note", "gloss", "interp"}
_NOT_TEXT = _NOTES | {"del", "bibl", "fw", "rdg"}


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _is_statement(element: Element) -> bool:
    return _name(element) not in _NOTES and plain(element.get("type", "")) in _KINDS


def read_tei(path: Path) -> Iterator[Record]:
    open_elements: list[Element] = []
    languages = [""]
    title, count, inside = "", 0, 0
    with cells.reading(path), path.open("rb") as file:
        try:
            for event, element in iterparse(file, ("start", "end")):
                if event == "start":
                    open_elements.append(element)
                    languages.append(element.get(_XML + "lang", languages[-1]))
                    inside += _is_statement(element)
                    if len(open_elements) > limits.NESTING:
                        raise InputError(f"{path.name}: elements may be nested {limits.NESTING} deep at most.")
                    continue
                open_elements.pop()
                language = languages.pop()
                if _is_statement(element):
                    count, inside = count + 1, inside - 1
                    yield _record(element, language, title, f"{path.name}, statement {count}")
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
    if not count:
        raise InputError(f'{path.name} marks no statement. Mark each one like <seg type="proverb">…</seg>.')


def _record(element: Element, language: str, title: str, place: str) -> Record:
    found = {"text": _text(element), "id": element.get(_XML + "id", ""), "language": language}
    found["source"] = cells.clean(element.get("source", title)).removeprefix("#")
    if "n" in element.attrib:
        found[METADATA + "n"] = element.attrib["n"]
    for note in _notes(element):
        header = cells.clean(note.get("type") or ("bibl" if _name(note) == "bibl" else "note"))
        if meaning(header) in TYPES and note.get(_XML + "lang"):
            header += " " + note.attrib[_XML + "lang"]
        elif meaning(header) not in TYPES and not misspelt(header):
            header = METADATA + header
        found[header] = "\n".join(filter(None, (found.get(header), _text(note))))
    return Record(place, found)


def _notes(element: Element) -> Iterator[Element]:
    for child in element:
        if _name(child) in _NOTES or _name(child) == "bibl":
            yield child
        elif not _is_statement(child):
            yield from _notes(child)


def _text(element: Element) -> str:
    return cells.clean(
        " ".join("".join(_pieces(element)).split()).replace(" \0", "\0").replace("\0 ", "").replace("\0", "")
    )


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
