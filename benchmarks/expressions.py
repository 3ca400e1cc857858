"""The starter composition model against plain addition, and a collection of real expressions to time lookups in.

python -m benchmarks.expressions [--data DIR] [--half reported|tuning]
"""

import argparse
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr

from benchmarks.tasks import DATA, in_half, read_tsv
from paremia.models.arrays import best, unit
from paremia.models.classic import Classic
from paremia.models.sememes import StarterModel, degree
from paremia.models.sememes.metrics import average_precisions
from paremia.models.sememes.pairs import sememe_matrix
from paremia.models.terms import words

K = 10


def english_expressions(data, half):
    """Texts and gold sememes. Synonyms share their labels, so a set of labels falls wholly in one half."""
    rows = [(row["mwe"], sorted(row["sememes"].split())) for row in read_tsv(data / "sememe" / "mwe.en.tsv")]
    return zip(*((text, labels) for text, labels in rows if in_half(" ".join(labels), half)), strict=True)


def additions(texts):
    """The sum of the words' vectors as a search makes it (p = 0.7), and with every word at length one."""
    classic = Classic.load()
    model, shares = classic.languages["en"], np.sqrt([[0.7], [0.3]], dtype=np.float32)
    split = [words(text, "en") for text in texts]
    even = np.array([unit(model.word_vectors(parts, model.forms.rows(parts))).sum(0) for parts in split])
    weighted = np.stack(list(classic.embed(texts, "en").values()), axis=1)
    sums = {"Addition, weighted words": weighted, "Addition, equal words": even}
    return {name: (unit(vectors) * shares).reshape(len(texts), -1) for name, vectors in sums.items()}


def neighbour_measures(vectors, gold, barred):
    """For each expression: the share of its K neighbours with a gold sememe in common, and their mean Jaccard index."""
    neighbours, _ = best(np.where(barred, -2, vectors @ vectors.T), K)
    shared, sizes = np.take_along_axis((gold @ gold.T).toarray(), neighbours, 1), gold.sum(1)
    return 100 * (shared > 0).mean(1), 100 * (shared / (sizes[:, None] + sizes[neighbours] - shared)).mean(1)


def compare(data, half):
    texts, labels = english_expressions(data, half)
    gold = sememe_matrix(labels, {name: n for n, name in enumerate({name for names in labels for name in names})})
    split = [words(text, "en") for text in texts]
    wording = sememe_matrix(split, {word: n for n, word in enumerate({word for parts in split for word in parts})})
    bars = [np.eye(len(texts), dtype=bool), (wording @ wording.T).toarray() > 0]
    model = StarterModel()
    methods = additions(texts) | {"Composed": model.embed(texts, "en")}
    measures = {name: [x for bar in bars for x in neighbour_measures(v, gold, bar)] for name, v in methods.items()}
    print(f"{len(texts):,} English expressions, {K} neighbours each\n")
    print("| Vectors | Share a sememe, % | Jaccard × 100 | The same, no word in common | Jaccard × 100 |")
    print("| --- " * 5 + "|")
    for name, columns in measures.items():
        print(f"| {name} | {' | '.join(f'{column.mean():.1f}' for column in columns)} |")
    *plain, composed = (columns[0] for columns in measures.values())
    low, high = _interval(composed - max(plain, key=np.mean), labels)
    print(f"\nComposed less the better addition, first column: {low:+.1f} to {high:+.1f} (95%, resampling label sets).")
    print(f"MAP of the predicted sememes: {_mean_average_precision(model, texts, labels):.1f}")
    lexicon = {row["word"]: row["sememes"].split() for row in read_tsv(data / "sememe" / "hownet.senses.en.tsv")}
    rule = [degree(own, [lexicon[word] for word in text.split()]) for text, own in zip(texts, labels, strict=True)]
    pairs = [(x.degree, y) for x, y in zip(model.predict(texts, 1, language="en"), rule, strict=True) if x.sememes]
    print(f"Estimated degree against the rule on gold sememes: Spearman {spearmanr(pairs).statistic:.2f}")


def _interval(gains, labels):
    _, group = np.unique([" ".join(names) for names in labels], return_inverse=True)
    sums, sizes = np.bincount(group, gains), np.bincount(group)
    draws = np.random.default_rng(0).integers(len(sums), size=(1000, len(sums)))
    return np.quantile(sums[draws].sum(1) / sizes[draws].sum(1), [0.025, 0.975])


def _mean_average_precision(model, texts, labels):
    """Over the gold sememes that are in the model's inventory."""
    numbers = {name.split("|")[-1]: number for number, name in enumerate(model.composer.about.sememes)}
    gold = sememe_matrix(([name.split("|")[-1] for name in names] for names in labels), numbers)
    logits = np.concatenate([part.logits for _, _, part in model.compose([(text, "en") for text in texts])])
    return 100 * average_precisions(logits, gold)[gold.sum(1) > 0].mean()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=DATA)
    parser.add_argument("--half", choices=("reported", "tuning"), default="reported")
    compare(**vars(parser.parse_args()))
