"""Lemmas from simplemma. Only training calls this: a saved model holds the lemma of each form that it knows."""

from itertools import chain

from paremia.models.terms import fold, modernised, normalise


def lemma(word: str, language: str) -> str:
    """A word's dictionary form, or the word itself in a language that simplemma lacks."""
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    if language not in SUPPORTED_LANGUAGES or word.isdigit():
        return word
    spellings = chain([word, fold(word)], modernised(word, language) if _looks_old(word, language) else ())
    known = next((spelling for spelling in spellings if simplemma.is_known(spelling, language)), word)
    found = normalise(simplemma.lemmatize(known, language))
    return found if found.isalpha() else word


def _looks_old(word: str, language: str) -> bool:
    """Names are unknown to the lemmatiser too, so only unmistakable old endings are modernised in training."""
    return word.endswith({"en": ("eth",), "fr": ("oit", "oient")}.get(language, ()))
