"""Match quality of both presets beside keyword search and single encoders. docs/quality.md has the results.

python -m benchmarks.quality [--half reported|tuning] [--no-encoders] [--data DIR]
"""

import argparse
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import rankers
from benchmarks.reporting import table
from benchmarks.tasks import DATA, everyday_tasks, read_tsv, retrieval_tasks
from paremia.models.arrays import unit
from paremia.models.classic import Classic

P_VALUES = (0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 1)
DEEP_PARTS = {"classic": ("wikiri", "word2vec"), "spelling": ("spelling",), "LaBSE": ("labse",), "mpnet": ("mpnet",)}


def resampled(figures):
    """The mean of tasks' means, for each of 1,000 resamplings of each task's queries. The draws are always the same."""
    random = np.random.default_rng(0)
    return np.mean([one[random.integers(len(one), size=(1000, len(one)))].mean(axis=1) for one in figures], axis=0)


def mean(figures):
    return np.mean([one.mean() for one in figures])


def with_interval(figures):
    return f"{mean(figures):.1f} ± {np.ptp(np.percentile(resampled(figures), [2.5, 97.5])) / 2:.1f}"


def compare(title, tasks, systems):
    results = {name: [system(task) for task in tasks] for name, system in systems.items()}
    rows = [[task.name, *(with_interval([found[at]]) for found in results.values())] for at, task in enumerate(tasks)]
    table(title, ["Task", *systems], [*rows, ["**Mean**", *map(with_interval, results.values())]])
    for ours, theirs in (("classic", "MiniLM"), ("deep", "LaBSE")):
        if theirs in results:
            gaps = [a - b for a, b in zip(results[ours], results[theirs], strict=True)]
            print(f"\n{ours} less {theirs}, paired: {with_interval(gaps)}")


def vary(title, tasks, variants, **settings):
    figures = zip(*(rankers.preset(task, variants.values(), **settings) for task in tasks), strict=True)
    table(title, ["", *variants], [["Mean", *(f"{mean(found):.1f}" for found in figures)]])


def semeval(data):
    """The paper's measure: Pearson's correlation in each set, averaged by the sets' sizes."""
    rows, classic = read_tsv(data / "sts" / "semeval2014.tsv"), Classic.load()
    a, b = (classic.embed([row[side] for row in rows], "en") for side in "ab")
    cosines = {name: np.einsum("ij,ij->i", unit(a[name]), unit(b[name])) for name in a}
    cosines["classic"] = 0.7 * cosines["wikiri"] + 0.3 * cosines["word2vec"]
    gold, sets = np.array([float(row["score"]) for row in rows]), np.array([row["set"] for row in rows])

    def weighted(found):
        return sum(
            np.corrcoef(found[sets == name], gold[sets == name])[0, 1] * np.mean(sets == name) for name in set(sets)
        )

    table("SemEval-2014", ["", *cosines], [["Pearson", *(f"{weighted(found):.3f}" for found in cosines.values())]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--half", choices=["reported", "tuning"], default="reported")
    parser.add_argument("--no-encoders", action="store_true")
    parser.add_argument("--data", type=Path, default=DATA)
    asked = parser.parse_args()
    encoders = [] if asked.no_encoders else rankers.ENCODERS
    systems = {"BM25": rankers.bm25, "n-grams": rankers.character_ngrams}
    systems |= {name: partial(rankers.single_encoder, name) for name in encoders}
    for name in ["classic", "deep"] if encoders else ["classic"]:
        systems[name] = lambda task, name=name: rankers.preset(task, preset=name)[0]
    tasks = retrieval_tasks(asked.data, asked.half)
    compare("nDCG@10", tasks, systems)
    compare("Everyday language", everyday_tasks(asked.data, asked.half), systems)
    semeval(asked.data)
    vary("The effect of p on classic", tasks, {p: {"p": p} for p in P_VALUES})
    if encoders:
        parts = {f"Without {name}": {"weights": dict.fromkeys(models, 0)} for name, models in DEEP_PARTS.items()}
        vary("The parts of deep", tasks, {"All": {}} | parts, preset="deep")


if __name__ == "__main__":
    main()
