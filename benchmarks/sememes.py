"""Regenerates Tables 2 to 5 and the degree correlation of Qi et al. (2019), ours beside theirs.

python -m benchmarks.sememes [--data DIR] [--vectors NAME] [--methods analogy,add]
"""

import argparse
import csv
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scipy.stats import pearsonr, spearmanr

from paremia.engine.composition import read_examples, read_lexicon
from paremia.models.sememes import (
    DEFAULT_METHOD,
    METHODS,
    CompositionModel,
    Constituent,
    Example,
    Lexicon,
    Measure,
    WordVectors,
    degree,
    evaluate,
    read_vectors,
    similarity_correlation,
    train,
)
from paremia.models.sememes.metrics import average_precisions
from paremia.models.sememes.pairs import sememe_matrix

SIMILARITY_SETS = ("ws240", "ws297", "cos960")
DEGREES = ("degree 3", "degree 2", "degree 1", "degree 0")
RULES = ("rule Adj-N", "rule N-N", "rule V-N", "rule Other")

# The paper's figures. The authors' code gives +R low-rank matrices for similarity, and full ones for sememes.
PAPER_SIMILARITY = {
    "add": (50.8, 53.1, 49.1),
    "mul": (19.6, 21.6, -3.9),
    "tim": (47.4, 54.2, 50.5),
    "rntn": (42.5, 53.6, 55.8),
    "rae": (61.3, 59.9, 59.6),
    "scas-s": (61.4, 57.0, 60.1),
    "scas": (60.2, 60.5, 61.4),
    "scmsa": (61.9, 58.7, 60.5),
    "scas+r": (59.0, 60.8, 61.8),
    "scmsa+r": (61.4, 61.2, 60.4),
}
PAPER_PREDICTION = {
    "add": (40.7, 23.2),
    "mul": (11.2, 0.3),
    "tim": (46.8, 35.3),
    "rntn": (47.7, 35.3),
    "rae": (44.0, 30.8),
    "scas-s": (39.0, 27.9),
    "scas": (52.2, 41.3),
    "scmsa": (55.1, 43.4),
    "scas+r-full": (56.8, 46.1),
    "scmsa+r-full": (58.3, 46.0),
}
PAPER_BY_DEGREE = {
    "scas": (88.4, 63.8, 46.9, 13.3),
    "scas+r-full": (95.9, 69.8, 50.6, 14.3),
    "scmsa": (85.3, 66.1, 51.5, 16.1),
    "scmsa+r-full": (91.2, 71.2, 53.3, 14.5),
}
PAPER_BY_RULE = {
    "scas": (61.4, 64.9, 55.5, 48.2),
    "scas+r-full": (63.1, 68.7, 61.0, 53.0),
    "scmsa": (59.6, 66.2, 58.8, 51.8),
    "scmsa+r-full": (62.1, 69.4, 60.7, 55.0),
}
PAPER_DEGREE_COUNTS = (180, 2540, 1686, 698)
PAPER_RULE_COUNTS = (157, 893, 443, 3611)
PAPER_RULE_DEGREES = (1.52, 1.65, 1.37, 1.38)
PAPER_DEGREE_CORRELATION = (0.75, 0.74)


@dataclass(frozen=True)
class Data:
    folder: Path
    training: list[Example]
    dev: list[Example]
    test: list[Example]
    lexicon: Lexicon
    vectors: WordVectors

    def rows(self, name: str) -> list[dict[str, str]]:
        with (self.folder / name).open(encoding="utf-8", newline="") as file:
            return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))

    def without(self, texts: set[str]) -> "Data":
        training, dev = ([x for x in examples if x.text not in texts] for examples in (self.training, self.dev))
        return replace(self, training=training, dev=dev)

    def train(self, method: str, objective: str | None = None) -> CompositionModel:
        return train(self.training, self.dev, self.lexicon, self.vectors, method=method, objective=objective)


def beside(ours: Iterable[float], theirs: Sequence[float] = (), digits: int = 1) -> list[str]:
    return [f"{x:.{digits}f}" + (f" ({theirs[i]:.{digits}f})" if i < len(theirs) else "") for i, x in enumerate(ours)]


def show(title: str, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n{title}\n")
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |", flush=True)


def similarity_and_degree(data: Data, methods: Sequence[str]) -> None:
    """Every expression that people rated, for similarity or for degree, is left out of training and dev."""
    rated, judged = read_examples(data.folder / "mwe.sim.tsv"), data.rows("scd.tsv")
    data = data.without({example.text for example in rated} | {row["mwe"] for row in judged})
    sets = [[(x["a"], x["b"], float(x["score"])) for x in data.rows(f"sim.{name}.tsv")] for name in SIMILARITY_SETS]
    by_rule = [degree(x["sememes"].split(), [x["w1_sememes"].split(), x["w2_sememes"].split()]) for x in judged]

    def agreement(degrees: Sequence[float | None]) -> tuple[float, float]:
        human = [float(row["human"]) for row in judged]
        return pearsonr(degrees, human).statistic, spearmanr(degrees, human).statistic

    rows = []
    degrees = [["The rule, given the expression's sememes", *beside(agreement(by_rule), PAPER_DEGREE_CORRELATION, 2)]]
    for method in methods:
        model = data.train(method, None if method == DEFAULT_METHOD else "similarity")
        scores = [similarity_correlation(model, rated, ratings) for ratings in sets]
        rows.append([method, *beside(scores, PAPER_SIMILARITY.get(method, ()))])
        if method == DEFAULT_METHOD:
            estimates = model.predict([[judged_word(model, row, side) for side in ("w1", "w2")] for row in judged], 1)
            correlations = agreement([estimate.degree for estimate in estimates])
            degrees.append(["Estimated from the constituents alone", *beside(correlations, digits=2)])
    show("Table 2: similarity, Spearman × 100", ["Method", *(name.upper() for name in SIMILARITY_SETS)], rows)
    show(f"Degree against people's ratings of {len(judged)} expressions", ["Degree", "Pearson", "Spearman"], degrees)


def judged_word(model: CompositionModel, row: dict[str, str], side: str) -> Constituent:
    word = model.vocabulary.constituent(row[side])
    return word if word.sememes else replace(word, sememes=row[f"{side}_sememes"].split())


def prediction(data: Data, methods: Sequence[str]) -> None:
    results: dict[str, dict[str, Measure]] = {}
    rows, default = [], None
    for method in methods:
        start = time.process_time()
        model = data.train(method)
        seconds = time.process_time() - start
        results[method] = {measure.subset: measure for measure in evaluate(model, data.test)}
        every, unseen = results[method]["all"], results[method]["unseen"]
        figures = (every.map, every.f1, every.micro_f1, unseen.map, unseen.f1)
        rows.append([method, *beside(figures, PAPER_PREDICTION.get(method, ())), f"{seconds:.0f}"])
        default = model if method == DEFAULT_METHOD else default
    title = (
        f"Table 3: sememe prediction on {every.examples:,} test examples, {unseen.examples:,} of them unseen strings"
    )
    show(title, ["Method", "MAP", "F1", "Micro F1", "MAP, unseen", "F1, unseen", "Training, CPU s"], rows)

    def breakdown(subsets: Sequence[str], counts: Sequence[int], paper: dict) -> list[list[str]]:
        rows = [["Examples", *beside((results[methods[0]][name].examples for name in subsets), counts, 0)]]
        for method in methods:
            if method == DEFAULT_METHOD or method in paper:
                rows.append([method, *beside((results[method][name].map for name in subsets), paper.get(method, ()))])
        return rows

    header = ["Method", *(name.capitalize() for name in DEGREES)]
    show("Table 4: MAP by degree", header, breakdown(DEGREES, PAPER_DEGREE_COUNTS, PAPER_BY_DEGREE))
    rows = breakdown(RULES, PAPER_RULE_COUNTS, PAPER_BY_RULE)
    rows.insert(1, ["Mean degree", *beside((results[methods[0]][x].mean_degree for x in RULES), PAPER_RULE_DEGREES, 2)])
    show("Table 5: MAP by combination rule", ["Method", *(name.removeprefix("rule ") for name in RULES)], rows)
    if default:
        longer_expressions(data, default)
        speed(data, default)


def longer_expressions(data: Data, model: CompositionModel) -> None:
    """Unseen test strings whose constituents are themselves training expressions, given as three or four words."""
    cuts, seen = {x.text: x.words for x in data.training}, {x.text for x in data.training}
    longer = {
        x.text: replace(x, words=tuple(part for word in x.words for part in cuts.get(word, (word,))))
        for x in data.test
        if x.text not in seen and any(word in cuts for word in x.words)
    }
    rows = []
    for length in (3, 4):
        examples = [x for x in longer.values() if len(x.words) == length]
        numbers = model.sememe_numbers
        union = sum(
            sememe_matrix((data.lexicon[x.words[i]] for x in examples), numbers).toarray() for i in range(length)
        )
        prior = sememe_matrix((x.sememes for x in data.training), numbers).mean(0)
        gold = sememe_matrix((x.sememes for x in examples), numbers)
        baseline = 100 * average_precisions(union + prior, gold).mean()
        rows.append([str(length), str(len(examples)), *beside((evaluate(model, examples)[0].map, baseline))])
    show("Longer expressions: MAP", ["Words", "Expressions", DEFAULT_METHOD, "Union of the words' sememes"], rows)


def speed(data: Data, model: CompositionModel) -> None:
    expressions = model.vocabulary.constituents(example.words for example in data.test)
    start = time.process_time()
    model.embed(expressions)
    print(f"\n{DEFAULT_METHOD} composes {len(expressions) / (time.process_time() - start):,.0f} pairs a CPU second.")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"), help="the folder that holds sememe/")
    parser.add_argument("--vectors", default="words.zh.npz", help="a file of word vectors, from within sememe/")
    parser.add_argument("--methods", default=",".join(METHODS), help="methods, separated by commas")
    options = parser.parse_args()
    folder, methods = options.data / "sememe", options.methods.split(",")
    if not folder.is_dir():
        parser.error(f"{folder} is not a folder. Name the data with --data.")
    if unknown := set(methods) - set(METHODS):
        parser.error(f"There is no method {min(unknown)}. Choose among {', '.join(METHODS)}.")
    training, dev, test = (read_examples(folder / f"mwe.{split}.tsv") for split in ("train", "dev", "test"))
    data = Data(
        folder, training, dev, test, read_lexicon(folder / "hownet.tsv"), read_vectors(folder / options.vectors)
    )
    print(f"Word vectors: {options.vectors}. The paper's figures are in brackets.")
    similarity_and_degree(data, methods)
    prediction(data, methods)


if __name__ == "__main__":
    main()
