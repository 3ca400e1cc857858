"""Where, in two statements as written, stand the words that carry their score."""

from collections import defaultdict

import regex

from paremia.engine.explaining import Comparison
from paremia.models.terms import words
from paremia.statements import annotation_name
from paremia.web.answers import Mark

_WRITTEN_WORD = regex.compile(r"\p{L}[\p{L}\p{M}\p{Cf}]*(?:['’]\p{L}[\p{L}\p{M}\p{Cf}]*)*|\d+")


def marks(comparison: Comparison) -> list[Mark]:
    found = []
    for side, statement in (("a", comparison.a), ("b", comparison.b)):
        languages = {part.type: part.query_language if side == "a" else part.language for part in comparison.parts}
        places = defaultdict(list)
        for place, pair in enumerate(comparison.words):
            places[pair.type, getattr(pair, side)].append(place)
        for type, language in languages.items():
            name = annotation_name(type, language)
            field = name if name in statement.annotations else "text"
            for written in _WRITTEN_WORD.finditer(statement.annotations.get(name, statement.text)):
                if pairs := [place for word in words(written[0], language) for place in places[type, word]]:
                    found.append(Mark(side=side, field=field, start=written.start(), end=written.end(), words=pairs))
    return found
