"""The retrieval tasks, their split into a tuning half and a reported half, and nDCG@10."""

import csv
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
DISCOUNTS = 1 / np.log2(np.arange(2, 12))


def read_tsv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@dataclass
class Task:
    name: str
    documents: list[dict]
    queries: list[dict]

    def ndcg_of_rankings(self, rankings):
        """One figure a query, from its ranked document ids."""
        figures = []
        for query, ranking in zip(self.queries, rankings, strict=True):
            relevant = set(query["relevant"].split())
            gains = [found in relevant for found in ranking if found != query["id"]][:10]
            figures.append(DISCOUNTS[: len(gains)] @ gains / DISCOUNTS[: len(relevant)].sum())
        return 100 * np.array(figures)

    def ndcg(self, scores):
        """The same from a matrix of scores, queries by documents."""
        best = np.argsort(-scores, axis=1, kind="stable")[:, :11]
        return self.ndcg_of_rankings([[self.documents[row]["id"] for row in rows] for rows in best])


def in_half(query_id, half):
    """A verse falls in the same half in every task that uses it."""
    return zlib.crc32(query_id.removeprefix("q.").encode()) % 2 == (half == "reported")


def retrieval_tasks(data, half):
    tasks = []
    for folder in sorted((data / "tasks").iterdir()):
        queries = [query for query in read_tsv(folder / "queries.tsv") if in_half(query["id"], half)]
        tasks.append(Task(folder.name, read_tsv(folder / "corpus.tsv"), queries))
    return tasks


def everyday_tasks(data, half):
    """Find a sentence's translation among STS Benchmark's: its dev set for tuning, its test set for the report."""
    split = "test" if half == "reported" else "dev"
    rows = {language: read_tsv(data / "sts" / f"stsb.{language}.{split}.tsv") for language in ("en", "fr", "es")}
    distinct = list({row["a"]: number for number, row in enumerate(rows["en"])}.values())

    def side(language, prefix):
        return [
            {"id": f"{prefix}{n}", "language": language, "text": rows[language][n]["a"], "relevant": f"d{n}"}
            for n in distinct
        ]

    pairs = [("fr", "en"), ("es", "en"), ("fr", "es")]
    return [Task(f"everyday-{source}-{target}", side(target, "d"), side(source, "q")) for source, target in pairs]
