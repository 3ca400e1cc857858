"""The one normaliser of training, import and queries: text to words, and words to their likely modern spellings."""

import re
import unicodedata
from collections.abc import Iterator

import regex

_INVISIBLE = regex.compile(r"[\p{Cf}\u0640]")
_LOOKALIKES = {"’": "'", "‘": "'", "ʼ": "'", "´": "'", "`": "'", "œ": "oe", "æ": "ae"}
_LOOKALIKE = re.compile("|".join(_LOOKALIKES))
_WORD = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]|\p{L}[\p{L}\p{M}]*|\d+")
_ASCII_WORD = re.compile(r"[a-z]+|\d+")
_MARKS = regex.compile(r"\p{Mn}")

_ELISIONS = {
    "fr": {"l'": "le ", "d'": "de ", "j'": "je ", "m'": "me ", "t'": "te ", "s'il": "si il", "s'": "se ", "n'": "ne "}
    | {"c'": "ce ", "qu'": "que ", "aujourd'hui": "aujourdhui"},
    "en": {"won't": "will not", "can't": "can not", "cannot": "can not", "shan't": "shall not", "n't": " not"}
    | {"'re": " are", "'ll": " will", "'ve": " have", "'m": " am", "'d": "ed", "'s": "", "it's": "it is"}
    | {"he's": "he is", "that's": "that is", "there's": "there is", "'tis": "it is", "o'er": "over", "e'er": "ever"},
}
_ELIDED = {
    "fr": re.compile(r"\bs'il|\b[ldjmtsnc]'|qu'|aujourd'hui"),
    "en": re.compile(
        r"\b(?:won't|can't|cannot|shan't|it's|he's|that's|there's|o'er)\b|e'er\b|\B'tis\b|n't\b|\b'(?:re|ll|ve|m|d|s)\b"
    ),
}

# Endings and beginnings that the modern language has replaced, tried in order on a word without its accents.
_OLD_FORMS = {
    "en": [("ieth$", "y"), ("eth$", "es"), ("eth$", "s"), ("eth$", "ed"), ("e?st$", "s"), ("est$", "ed"), ("e$", "")],
    "fr": [("oi(s|t|ent)$", r"ai\1"), ("^sc", "s"), ("oi", "ai"), ("s(?=[tpcmn])", ""), ("(?<=[ae]n)s$", "ts")]
    + [("(?<=u)l(?=[txd])", ""), ("ct", "t"), ("z$", "s")],
    "es": [("^f", "h"), ("(?<=...)(?:me|te|se|nos|os|l[aeo]s?)$", ""), ("(?<=..)(?:me|te|se)l[aeo]s?$", "")]
    + [("^(?=[aeiou])", "h"), ("([ae])des$", r"\1is"), ("bd", "ud")],
}
_OLD_PATTERNS = {name: [(re.compile(old), new) for old, new in rules] for name, rules in _OLD_FORMS.items()}
# Letters that scribes and printers used for one another.
_SAME_LETTERS = {
    "en": [("y", "i"), ("v", "u"), ("j", "i")],
    "fr": [("y", "i"), ("v", "u"), ("j", "i"), ("ph", "f")],
    "es": [("y", "i"), ("[vb]", "u"), ("x|g(?=[ei])", "j"), ("z", "c"), ("qu(?=[ao])", "cu"), ("ph", "f")],
}
_DOUBLED = re.compile(r"([^\W\daeiou])\1")


def tidy(text: str) -> str:
    """One Unicode form and one apostrophe, with no invisible marks."""
    if text.isascii() and "`" not in text:
        return text
    return unicodedata.normalize("NFKC", _LOOKALIKE.sub(lambda found: _LOOKALIKES[found[0]], _INVISIBLE.sub("", text)))


def normalise(text: str) -> str:
    """Tidy text in one case. Accents stay: año is not ano."""
    return tidy(text.casefold()).lower()


def fold(text: str) -> str:
    """Normalised text without accents or vowel points, in any script."""
    text = normalise(text)
    return text if text.isascii() else _MARKS.sub("", unicodedata.normalize("NFD", text))


def words(text: str, language: str) -> list[str]:
    """The words of a text, with elisions written out. Stop words and negations stay."""
    if text.isalpha() and text.isascii() and (word := text.lower()) != "cannot":
        return [word]
    text = normalise(text)
    if language in _ELIDED and ("'" in text or "cannot" in text):
        text = _ELIDED[language].sub(lambda found: _ELISIONS[language][found[0]], text)
    return _ASCII_WORD.findall(text) if text.isascii() else _WORD.findall(text)


def skeleton(word: str, language: str) -> str:
    """What a word's variant spellings have in common. Several words may be given, one a line."""
    word = fold(word)
    for pattern, letter in _SAME_LETTERS.get(language, ()):
        word = re.sub(pattern, letter, word)
    return _DOUBLED.sub(r"\1", word)


def modernised(word: str, language: str) -> Iterator[str]:
    """Spellings that an old word may have today, likeliest first."""
    for pattern, modern in _OLD_PATTERNS.get(language, ()):
        if pattern.search(word) and len(candidate := pattern.sub(modern, word, 1)) > 2:
            yield candidate
