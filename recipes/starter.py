"""Rebuilds the starter models: `make starter DATA=folder`. docs/models.md describes the data and the method.

Each slow step keeps its result in the work folder, so that a second run goes on from there.
"""

import argparse
import csv
import json
import lzma
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import wordfreq
from scipy import sparse

import paremia
from paremia.cli.console import progress_bars, say
from paremia.models import alignment, finishing
from paremia.models.arrays import unit
from paremia.models.classic import STARTER
from paremia.models.encoder import Encoder
from paremia.models.forms import Forms
from paremia.models.lemmas import lemma
from paremia.models.lexicon import Lexicon, evened
from paremia.models.terms import words
from paremia.models.training import Trained
from paremia.models.translations import scaled
from paremia.models.word_model import WordModel

EPOCHS = {"en": 5, "fr": 3, "es": 3}
TERMS = 35_000
DIMENSIONS = 384
TAUGHT_TERMS = 30_000
SYNONYMS, ROUND_TRIPS = 3.5, 1.2


def read_table(path):
    with (lzma.open if path.suffix == ".xz" else open)(path, "rt", encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


def trained_model(data, work, language, verses):
    if not (work / "models" / language / "trained.npz").exists():
        passages = (" ".join(verses[start : start + 10]) for start in range(0, len(verses), 10))
        bible = work / f"bible.{language}.jsonl"
        bible.write_text("".join(json.dumps({"text": text}) + "\n" for text in passages))
        corpora = sorted((data / "corpora").glob(f"*.{language}.jsonl.xz"))
        with progress_bars() as bars:
            paremia.train(
                *corpora, bible, language=language, output=work / "models", epochs=EPOCHS[language], progress=bars
            )
    return Trained.load(work / "models" / language)


def everyday_forms(language):
    """Today's words by frequency, each with its lemma."""
    listed = ((words(entry, language), share) for entry, share in wordfreq.get_frequency_dict(language).items())
    return [
        (found[0], lemma(found[0], language), share)
        for found, share in listed
        if len(found) == 1 and found[0].isalpha()
    ]


def teacher_vectors(work, language, everyday):
    path = work / "cache" / f"teacher.{language}.npz"
    if not path.exists():
        listed = [term for term, _ in everyday.most_common(TAUGHT_TERMS)]
        path.parent.mkdir(exist_ok=True)
        np.savez(path, words=listed, vectors=Encoder.load("labse", "sentence-transformers/LaBSE").encode(listed))
    with np.load(path) as saved:
        return saved["words"].tolist(), saved["vectors"]


def picked(terms, listed, vectors):
    """The vectors of some terms, and zeros for those that are not listed."""
    row_of = {term: row for row, term in enumerate(listed)}
    rows = np.array([row_of.get(term, -1) for term in terms])
    return vectors[rows] * (rows >= 0)[:, None]


def lexicon_of(data, work, language, verses):
    """Wikipedia lacks "you" and "thou", so frequencies come mostly from today's speech and from the Bible."""
    trained = trained_model(data, work, language, verses)
    known, counts, row_of = trained.vocabulary
    term_of = {form: known[row] for form, row in row_of.items()}
    everyday = Counter()
    for form, term, share in everyday_forms(language):
        everyday[term_of.setdefault(form, term)] += share
    biblical = Counter(term_of.get(word) for verse in verses for word in words(verse, language))
    del biblical[None]
    frequencies = Counter()
    for source, weight in ((everyday, 0.5), (biblical, 0.3), (Counter(dict(zip(known, counts, strict=True))), 0.2)):
        total = source.total()
        frequencies.update({term: weight * count / total for term, count in source.items()})
    terms, shares = zip(*frequencies.most_common(TERMS), strict=True)
    row = {term: place for place, term in enumerate(terms)}
    forms = {form: row[term] for form, term in term_of.items() if term in row}
    forms |= {term: place for term, place in row.items() if term not in term_of}
    listed, taught = teacher_vectors(work, language, everyday)
    meanings = tuple(evened(picked(terms, known, vectors)) for vectors in trained.vectors)
    taught = picked(terms, listed, unit(taught - taught.mean(axis=0)))
    return Lexicon(list(terms), Forms.of(forms, language), np.array(shares), meanings, taught)


def word_list(data, language):
    """FreeDict's licence does not suit the shipped models, so only Wiktionary's pairs count."""
    rows = read_table(data / "align" / f"words.{language}-en.tsv")
    return [(row[language], row["en"]) for row in rows if "wiktionary" in row["source"]]


def round_trips(lexicons, tables):
    """English terms that translate the same French or Spanish term."""
    trips = 0
    for language, table in tables.items():
        back = scaled(table, lexicons[language].frequencies ** 0.5).T.tocsr()
        trips = trips + scaled(back, 1 / (back.sum(axis=1) + 1e-4)) @ table / len(tables)
    return trips


class Learned(NamedTuple):
    lexicons: dict[str, Lexicon]
    tables: dict[str, sparse.csr_array]
    synonyms: sparse.csr_array
    background: list[str]


def learn(data, work):
    work.mkdir(parents=True, exist_ok=True)
    bible = read_table(data / "align" / "bible.en-fr-es.tsv.xz")
    lexicons, tables = {}, {}
    for language in EPOCHS:
        say(f"Training and aligning {language}")
        lexicons[language] = lexicon_of(data, work, language, [verse[language] for verse in bible])
        if language != "en":
            parallel = [(verse[language], verse["en"]) for verse in bible]
            tables[language] = alignment.translations(
                lexicons[language], lexicons["en"], word_list(data, language), parallel
            )
    return Learned(lexicons, tables, alignment.synonyms(lexicons["en"]), [verse["en"] for verse in bible])


def finish(learned, output):
    lexicons, tables, synonyms, background = learned
    related = SYNONYMS * synonyms + ROUND_TRIPS * round_trips(lexicons, tables)
    english = finishing.standing_alone(lexicons["en"], DIMENSIONS, related, background)
    english.save(output / "en")
    for language, table in tables.items():
        aligned = finishing.aligned(lexicons[language], table, english)
        aligned.save(output / language, WordModel(output / "en").about.space)


if __name__ == "__main__":
    from recipes import composition

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--work", type=Path, default=Path("build/starter"))
    arguments = parser.parse_args()
    finish(learn(arguments.data, arguments.work), STARTER)
    composition.build(arguments.data, STARTER / "composition")
