import csv
import random
from importlib.resources import files

import pytest

import paremia
from paremia.indexes import search


@pytest.fixture(scope="session")
def sayings():
    with (files("paremia.engine") / "demo.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))


@pytest.fixture(scope="session")
def varied(sayings):
    """Makes rows that each shuffle the words of a few sayings, so that they have neighbours at every distance."""

    def make(count, absent=0.0, seed=0):
        chance, rows = random.Random(seed), []
        for number in range(count):
            parents = chance.sample(sayings, 2)
            row = {"id": f"{seed}-{number}", "language": "en", "group": str(number % 100), "half": str(number % 2)}
            for name in ("literal_en", "figurative_en", "lesson_en"):
                words = " ".join(parent[name] for parent in parents).split()
                if chance.random() >= absent or (name == "lesson_en" and len(row) == 4):
                    row[name] = " ".join(chance.sample(words, min(7, len(words))))
            rows.append(row)
        return rows

    return make


@pytest.fixture
def early_indexes(monkeypatch):
    monkeypatch.setattr(search, "INDEXED_ROWS", 1_000)
    monkeypatch.setattr(search, "SCANS_PER_BUILD", 3)


@pytest.fixture
def empty(tmp_path):
    with paremia.open(tmp_path / "collection", create=True, expressions=False) as collection:
        yield collection
