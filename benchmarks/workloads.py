"""Statements made of real text: three consecutive sentences of a Wikipedia article are one statement's annotations."""

import json
import lzma
import random
import re
from itertools import chain, islice

from benchmarks.tasks import DATA
from paremia.models.classic import Classic
from paremia.models.collocations import collocations
from paremia.models.tokens import Tokeniser
from paremia.statements import TYPES

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


def _articles(language, data, held_out):
    """Every fiftieth article is held out of the statements, for phrases."""
    with lzma.open(data / "corpora" / f"wikipedia.{language}.jsonl.xz", "rt", encoding="utf-8") as file:
        for number, line in enumerate(file):
            if (number % 50 == 49) == held_out:
                found = (" ".join(piece.split()) for piece in _SENTENCE_END.split(json.loads(line)["text"]))
                yield [sentence for sentence in found if 6 <= sentence.count(" ") + 1 <= 40]


def _windows(language, start, data):
    for sentences in _articles(language, data, held_out=False):
        yield from (sentences[at : at + 3] for at in range(start, len(sentences) - 2, 3))


def phrases(count, language="en", seed=0, data=DATA):
    return random.Random(seed).sample(list(chain.from_iterable(_articles(language, data, held_out=True))), count)


def stream(count, language="en", skip=0, absent=0.0, data=DATA):
    """Once the articles run out, the windows start one sentence later, then two, and so overlap the first ones.

    Each annotation is left out with the chance `absent`. `half` and `percent` are for filters.
    """
    windows = chain.from_iterable(_windows(language, start, data) for start in range(3))
    chance = random.Random(skip)
    for number, texts in enumerate(islice(windows, skip, skip + count), skip):
        kept = [place for place in range(3) if chance.random() >= absent] or [chance.randrange(3)]
        row = {"id": f"s{number}", "language": language}
        row |= {"half": str(chance.randrange(2)), "percent": str(chance.randrange(100))}
        yield row | {f"{TYPES[place]}_{language}": texts[place] for place in kept}


def statements(count, language="en", skip=0, absent=0.0, data=DATA):
    return list(stream(count, language, skip, absent, data))


def expressions(count, data=DATA):
    """Collocations of English Wikipedia, shuffled."""
    articles = [" ".join(sentences) for sentences in islice(_articles("en", data, held_out=False), count // 3)]
    tokeniser = Tokeniser(Classic.load().languages["en"])
    return random.Random(0).sample(collocations(tokeniser, tokeniser.read(articles), count).texts, count)
