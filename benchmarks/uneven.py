"""What a right answer loses in a collection that mixes languages, or rows of one and of three annotations.

python -m benchmarks.uneven [--presets classic,deep] [--models DIR] [--data DIR]
"""

import argparse
import random
from pathlib import Path

import numpy as np

from benchmarks import rankers
from benchmarks.reporting import table
from benchmarks.tasks import DATA, Task, read_tsv, retrieval_tasks

RENDERINGS = {
    "en": "related-en/corpus.tsv",
    "fr": "retold-fr/corpus.tsv",
    "es": "related-es/corpus.tsv",
    "King James": "retold-en/corpus.tsv",
    "Basic English": "retold-en/queries.tsv",
}


def verses(data):
    """Each verse's text in every rendering."""
    read = {
        name: {row["id"].removeprefix("q."): row["text"] for row in read_tsv(data / "tasks" / file)}
        for name, file in RENDERINGS.items()
    }
    return {id: {name: read[name][id] for name in read} for id in read["en"] if all(id in one for one in read.values())}


def all_right_answers(task, condition):
    return np.array([all(map(condition, query["relevant"].split())) for query in task.queries])


def figures(task, rows, settings):
    return rankers.preset(Task(task.name, rows, task.queries), **settings)[0]


def mixed_languages(task, texts, settings):
    """English queries, and each verse in one language. Even: all verses in the same one."""
    chance = random.Random(0)
    drawn = {id: chance.choice(["en", "fr", "es"]) for id in texts}

    def run(language_of):
        rows = [{"id": id, "language": language_of(id), "text": texts[id][language_of(id)]} for id in texts]
        return figures(task, rows, settings)

    en, fr, es = (run(lambda _, language=language: language) for language in ("en", "fr", "es"))
    mixed, foreign = run(drawn.get), all_right_answers(task, lambda id: drawn.get(id) != "en")
    yield "Languages, all queries", (en + fr + es) / 3, mixed
    yield "Languages, answers in another language", ((fr + es) / 2)[foreign], mixed[foreign]


def mixed_annotations(task, texts, settings):
    """Three translations serve as three annotations, and half of the verses keep one. Even: all have as many."""
    chance = random.Random(0)
    thin = {id for id in texts if chance.random() < 0.5}
    further = {"figurative_en": "King James", "lesson_en": "Basic English"}
    if task.name == "retold-en":  # its queries are the Basic English ones
        further = {"figurative_en": "King James", "lesson_es": "es"}

    def run(is_thin):
        rows = [
            {"id": id, "language": "en", "text": text["en"]}
            | ({} if is_thin(id) else {column: text[name] for column, name in further.items()})
            for id, text in texts.items()
        ]
        return figures(task, rows, settings)

    one, three, mixed = run(lambda _: True), run(lambda _: False), run(thin.__contains__)
    bare = all_right_answers(task, thin.__contains__)
    yield "Annotations, all queries", (one + three) / 2, mixed
    yield "Annotations, answers with only one", one[bare], mixed[bare]


def losses(data, half, **settings):
    texts = verses(data)
    for task in retrieval_tasks(data, half):
        if task.name in ("related-en", "retold-en"):
            for case in (mixed_languages, mixed_annotations):
                for name, even, mixed in case(task, texts, settings):
                    yield task.name, name, even.mean(), mixed.mean()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presets", default="classic,deep")
    parser.add_argument("--models", type=Path)
    parser.add_argument("--data", type=Path, default=DATA)
    asked = parser.parse_args()
    for preset in asked.presets.split(","):
        found = losses(asked.data, "reported", preset=preset, models=asked.models)
        rows = [[task, case, *(f"{x:.1f}" for x in (even, mixed, even - mixed))] for task, case, even, mixed in found]
        table(f"Uneven collections, {preset}", ["Queries", "Mix", "Even", "Mixed", "Loss"], rows)


if __name__ == "__main__":
    main()
