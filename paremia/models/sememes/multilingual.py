"""The starter composition model together with the word models that it can read: from texts to predictions."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from paremia.errors import InputError
from paremia.models.classic import Classic
from paremia.models.languages import language_code, modern
from paremia.models.sememes.expressions import MAX_WORDS
from paremia.models.sememes.predictions import Prediction, likeliest
from paremia.models.sememes.starter import Composer, Composition, probabilities
from paremia.models.terms import words
from paremia.progress import Progress, silent

Spoken = tuple[str, str]
"""An expression's text and its language."""


class StarterModel:
    def __init__(self, classic: Classic | None = None) -> None:
        """A user's own word models serve where they are aligned with the starter ones, and those serve otherwise."""
        self.composer = Composer.load()
        own = classic.languages if classic else {}
        aligned = {name: model for name, model in own.items() if model.about.space == self.composer.about.space}
        self.models = Classic.load().languages | aligned

    def spoken(self, text: str, language: str | None = None) -> Spoken:
        """A user's expression, checked. Without a language, it is in the one where its words are most frequent."""
        if not isinstance(text, str):
            raise InputError(f"An expression must be text, not {type(text).__name__}.")
        text = " ".join(text.encode(errors="replace").decode().split())
        if len(words(text, "")) > MAX_WORDS or len(text) > 32 * MAX_WORDS:
            raise InputError(f"An expression may have {MAX_WORDS} words at most: {text[:60]!r}… is too long.")
        code = modern(language_code(language)) if language else max(self.models, key=lambda x: self.models[x].fit(text))
        if code not in self.models:
            raise InputError(
                f"No word model for {code!r} lies in the starter models' space, which expressions need. The languages "
                f"are {', '.join(self.models)}. To add one, run 'paremia train' and then 'paremia align'."
            )
        return text, code

    def compose(self, expressions: Sequence[Spoken]) -> Iterator[tuple[list[int], list[list[str]], Composition]]:
        """Some hundreds at a time, by language: their places in the list, their words, and what they make."""
        by_language = defaultdict(list)
        for place, (_, language) in enumerate(expressions):
            by_language[language].append(place)
        for language, places in by_language.items():
            split, done = [words(expressions[place][0], language) or [""] for place in places], 0
            for composition in self.composer.compose(split, self.models[language]):
                span = slice(done, done := done + len(composition.logits))
                yield places[span], split[span], composition

    def embed(self, expressions: Sequence[str], language: str | None = None) -> np.ndarray:
        """One unit vector an expression."""
        vectors = np.zeros((len(expressions), self.composer.space.dimensions), np.float32)
        for places, _, composition in self.compose(self._all_spoken(expressions, language)):
            vectors[places] = self.composer.vectors(composition)
        return vectors

    def predict(
        self,
        expressions: Sequence[str],
        k: int = 10,
        progress: Progress = silent,
        *,
        language: str | Sequence[str | None] | None = None,
    ) -> list[Prediction]:
        """Each expression's k likeliest sememes and its degree. `language` is one for all, or one for each."""
        if k < 1:
            raise InputError(f"k must be at least 1, not {k}.")
        spoken, found = self._all_spoken(expressions, language), {}
        for places, split, composition in self.compose(spoken):
            forms, scores = self.models[spoken[places[0]][1]].forms, probabilities(composition.logits)
            for place, parts, row, degree in zip(places, split, scores, composition.degrees(), strict=True):
                known = dict(zip(parts, (forms.rows(parts) >= 0).tolist(), strict=True))
                found[place] = Prediction(
                    query=expressions[place],
                    sememes=likeliest(self.composer.about.sememes, row, k) if any(known.values()) else [],
                    degree=degree,
                    unknown=[word for word in known if word and not known[word]],
                    predicted=[word for word in known if known[word]],
                )
            progress("Predicting", len(found), len(spoken))
        return [found[place] for place in range(len(spoken))]

    def _all_spoken(self, expressions: Sequence[str], language: str | Sequence[str | None] | None) -> list[Spoken]:
        if isinstance(expressions, str):
            raise InputError("Pass a list of expressions, not one string.")
        languages = [language] * len(expressions) if language is None or isinstance(language, str) else language
        if len(languages) != len(expressions):
            raise InputError(f"There are {len(expressions)} expressions but {len(languages)} languages.")
        return list(map(self.spoken, expressions, languages))
