"""Language codes as people write them, and the language of a text that states none."""

import re
from collections.abc import Callable, Collection
from functools import cache, lru_cache
from typing import Any

from paremia.errors import InputError
from paremia.models.terms import fold, normalise

UNKNOWN = "und"
_MODERN = {"fro": "fr", "frm": "fr", "osp": "es", "enm": "en"}
_USUAL = {"fr", "en", "es", UNKNOWN, *_MODERN}
_OTHER_NAMES = {"castellano": "es", "castillan": "es", "castilian": "es", "old spanish": "osp"}
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*")
# On a few words a rare neighbour often wins narrowly (Galician over Spanish), so likelier languages start ahead.
_HEAD_START = 9.0
_SAYINGS_LANGUAGES = frozenset({"it", "de", "pt", "nl", "la", "ca", "da", "ar", "he", "el", "ru", "zh"})


def modern(code: str) -> str:
    """The language whose models serve this one."""
    return _MODERN.get(code, code)


@lru_cache(1024)
def known_language(name: str) -> str | None:
    """The code for `FR`, `fra`, `fr-FR`, `français`, `French` or `francés`, in any language that Unicode CLDR lists."""
    name = fold(name).strip()
    if name in _USUAL:
        return name
    tag = _TAG.fullmatch(name)
    return _codes().get(tag[1] if tag else re.sub(r"\s*\(.*\)$", "", name))


def language_code(name: str) -> str:
    """The same, but any well-formed three-letter code passes too: scholars know more languages than CLDR does."""
    code = known_language(name) or fold(name).strip()
    if known_language(name) or re.fullmatch("[a-z]{3}", code):
        return code
    raise InputError(f"{name!r} is not a language that paremia knows. Write a code such as fr, en, es, la or fro.")


@cache
def _codes() -> dict[str, str]:
    from babel import Locale
    from babel.core import get_global

    codes = dict(_OTHER_NAMES)
    for locale in ("es", "fr", "en"):
        listed = Locale(locale).languages.items()
        codes |= {fold(name): code for code, name in listed if "_" not in code}
        codes |= {code: code for code, _ in listed if "_" not in code}
    for code in _SAYINGS_LANGUAGES:
        codes[fold(Locale(code).languages.get(code, code))] = code
    return {alias: code for alias, code in get_global("language_aliases").items() if len(code) == 2} | codes


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE)


def identify(text: str, expected: Collection[str], fit: Callable[[str, str], float] | None = None) -> str:
    """The likeliest language of a text, by py3langid, with the benefit of the doubt for the `expected` ones.

    Given their `fit` to a text's words, one in the Latin script always gets one of those. The best fit is right more
    often than py3langid on short phrases, and needs no half second to load.
    """
    text = normalise(text[:1000])
    if not any(map(str.isalpha, text)):
        return UNKNOWN

    def likelihood(ranked: tuple[str, float]) -> float:
        code, score = ranked
        return score + _HEAD_START * (1.0 if code in expected else 0.6 if code in _SAYINGS_LANGUAGES else 0.0)

    fits = {code: round(fit(text, code), 3) for code in expected} if fit and re.search("[a-z]", text) else {}
    if len(best := [code for code in fits if fits[code] == max(fits.values())]) == 1:
        return best[0]
    ranked = _identifier().rank(f" {text} ")
    if fits:
        ranked = [pair for pair in ranked if pair[0] in expected] or [(name, 0.0) for name in expected]
    return max(ranked, key=likelihood)[0]
