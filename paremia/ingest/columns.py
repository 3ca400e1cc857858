"""What a column's header means: a field of the statement, an annotation, or metadata."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from functools import lru_cache

from paremia import limits
from paremia.errors import InputError
from paremia.models.languages import known_language, modern
from paremia.models.terms import fold
from paremia.statements import TYPES, annotation_name

METADATA = "meta:"
IGNORED = "ignore"
FIELDS = ("id", "source", "text", "language")

_NAMES = {
    "id": "id, identifier, identifiant, identificador",
    "source": "source, fuente",
    "text": "text, texte, texto",
    "language": "language, lang, langue, langage, lengua, idioma",
    "literal": "literal, literal sense, literal meaning, litteral, sens litteral, sens propre, sentido literal, "
    "sentido propio, sentido recto, significado literal",
    "figurative": "figurative, figurative sense, figurative meaning, figuratif, sens figure, sens figuratif, figurado, "
    "sentido figurado, significado figurado",
    "lesson": "lesson, moral, lecon, morale, moralite, enseignement, leccion, moraleja, ensenanza",
}
_MEANING = {name: meaning for meaning, names in _NAMES.items() for name in names.split(", ")}
_ANNOTATION_NAMES = [name for name, meaning in _MEANING.items() if meaning in TYPES]
# These are the text only in a table that has no `text` column.
_SAYING = {
    *("saying", "proverb", "maxim", "statement", "sentence", "phrase", "query", "paremia", "sayings", "proverbs"),
    *("proverbe", "dicton", "maxime", "enonce", "paremie", "proverbes"),
    *("refran", "proverbio", "dicho", "maxima", "enunciado", "sentencia", "frase", "refranes", "proverbios"),
    *("expression", "expressions", "idiom", "idioms", "locution", "locutions", "expresion", "locucion", "modismo"),
}
_NOT_MISSPELT = {"seccion", "coleccion", "seleccion", "eleccion", "renseignement", "renseignements"}
_NOT_MISSPELT |= {"oral", "orale", "oralite", "modal", "modalite"}
_LANGUAGE_NAMES = ["french", "francais", "frances", "english", "anglais", "ingles", "spanish", "espagnol", "espanol"]
_REGION = re.compile(r"(?<=^[a-z]{2}) (?:(?!id|no)[a-z]{2}|\d{3})$")


def plain(header: str) -> str:
    """A header without case, accents, brackets or underscores."""
    return " ".join(re.findall(r"[^\W_]+", fold(re.sub(r"(?<=[a-z]{3})(?=[A-Z])", " ", header))))


def _with_language(name: str) -> Iterable[tuple[str, str]]:
    """Each way to read a header as a name and a language, in either order."""
    words = name.split()
    for cut in range(1, min(len(words), 5)):
        before, after = " ".join(words[:cut]), " ".join(words[cut:])
        yield before, re.sub("^(?:in|en) ", "", after)
        yield after, before


@lru_cache(4096)
def meaning(header: str) -> str | None:
    """`id`, `lesson`, `lesson_fr` and so on, or None for metadata."""
    name = plain(header) if len(header) < 80 and not header.startswith(METADATA) else ""
    if name in _MEANING:
        return _MEANING[name]
    for first, second in _with_language(name):
        if _MEANING.get(first) in TYPES:
            code = known_language(_REGION.sub("", second))
            if code and second not in ("id", "no"):  # "lesson id" and "lesson no" are numbers, not languages
                return annotation_name(_MEANING[first], modern(code))
    return None


def misspelt(header: str) -> str | None:
    """The annotation type that a header of unknown meaning seems to be meant for."""
    name = plain(header[:80])
    if header.startswith(METADATA) or name.endswith((" id", " no")):
        return None
    for first, second in [(name, ""), *_with_language(name)]:
        close = first not in _NOT_MISSPELT and get_close_matches(first, _ANNOTATION_NAMES, 1, 0.72 if second else 0.8)
        if not close:
            continue
        exact_with_a_code = first in _ANNOTATION_NAMES and len(second) <= 3
        if (
            not second
            or exact_with_a_code
            or known_language(second)
            or get_close_matches(second, _LANGUAGE_NAMES, 1, 0.8)
        ):
            return _MEANING[close[0]]
    return None


def header_for_metadata(key: str) -> str:
    """A header under which this metadata reads back as itself."""
    return METADATA + key if not key or key.startswith(METADATA) or meaning(key) or misspelt(key) else key


class Columns:
    """Maps headers to what they hold. `given` are the user's own mappings, as in --column 'Sens=literal_fr'."""

    def __init__(self, given: Mapping[str, str] | None = None) -> None:
        self._given = {plain(header) or header: _target(header, target) for header, target in (given or {}).items()}
        self.unused = {plain(header) or header: header for header in given or {}}
        self.as_metadata: dict[str, None] = {}
        self._mapped: dict[tuple[str, ...], dict[str, str]] = {}

    def recognise(self, row: list[str]) -> int:
        """How many cells name a column. A header has at least one that says what statements hold or which they are."""
        named = list(filter(None, row))[: limits.COLUMNS]
        found = {self._known(cell) or ("text" if plain(cell[:80]) in _SAYING else None) for cell in named} - {None}
        return len(found) if found - {"source", "language"} else 0

    def _known(self, header: str) -> str | None:
        return self._given.get(plain(header[:200]) or header) or meaning(header)

    def suggest(self, headers: Iterable[str]) -> dict[str, str]:
        """Each header's target, with no check."""
        known = {header: self._known(header) for header in headers}
        if "text" not in known.values():
            known |= {header: "text" for header in known if not known[header] and plain(header) in _SAYING}
        return {header: target or METADATA + header.removeprefix(METADATA).strip() for header, target in known.items()}

    def mapping(self, headers: tuple[str, ...], place: str) -> dict[str, str]:
        if headers not in self._mapped:
            targets = self.suggest(headers)
            first: dict[str, str] = {}
            for header, target in targets.items():
                self.unused.pop(plain(header) or header, None)
                assumed = target.startswith(METADATA) and not (self._known(header) or header.startswith(METADATA))
                if assumed:
                    self.as_metadata[header] = None
                if assumed and (type := misspelt(header)):
                    raise InputError(
                        f"{place}: the column {header!r} looks like a misspelt annotation. Rename it, or give "
                        f"--column '{header}={type}_fr' (with its language), or --column '{header}=metadata'."
                    )
                if target != IGNORED and first.setdefault(target, header) != header:
                    raise InputError(
                        f"{place}: the columns {first[target]!r} and {header!r} both mean {target}. "
                        f"Rename one, or give --column '{header}=metadata'."
                    )
            if len(self._mapped) > 1000:
                self._mapped.clear()
            self._mapped[headers] = targets
        return self._mapped[headers]


def _target(header: str, target: str) -> str:
    target = target.strip()
    if target.startswith(METADATA) or target == IGNORED:
        return target
    if target == "metadata":
        return METADATA + header.strip().removeprefix(METADATA)
    if found := meaning(target):
        return found
    raise InputError(
        f"Cannot map {header!r} to {target!r}. A column is one of {', '.join(FIELDS)}, an annotation such as "
        "lesson_fr, metadata, or ignore."
    )
