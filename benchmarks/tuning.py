"""Whether `tune` helps: verdicts are simulated from one half of a task's answers, and the other half is measured.

Each verse has its own text as the literal sense, an older translation as the figurative one and, as a lesson that
says nothing of it, the text of another verse.

python -m benchmarks.tuning [--presets classic,deep] [--data DIR]
"""

import argparse
import random
from pathlib import Path

from benchmarks import quality, rankers, uneven
from benchmarks.reporting import table
from benchmarks.tasks import DATA, retrieval_tasks

JUDGED_QUERIES = 150


def collections(texts):
    ids = list(texts)
    other = dict(zip(ids, random.Random(0).sample(ids, len(ids)), strict=True))
    rows = [{"id": id, "language": "en", "text": t["en"], "figurative_en": t["King James"]} for id, t in texts.items()]
    yield "Three translations", [row | {"lesson_en": texts[row["id"]]["Basic English"]} for row in rows]
    yield "Unrelated lessons", [row | {"lesson_en": texts[other[row["id"]]]["Basic English"]} for row in rows]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presets", default="classic,deep")
    parser.add_argument("--data", type=Path, default=DATA)
    asked = parser.parse_args()
    texts, rows = uneven.verses(asked.data), []
    judged, measured = (
        next(task for task in retrieval_tasks(asked.data, half) if task.name == "related-en")
        for half in ("tuning", "reported")
    )
    for task in (judged, measured):
        task.queries = [query for query in task.queries if query["id"] in texts]
    for preset in asked.presets.split(","):
        for name, statements in collections(texts):
            with rankers.collection_of(statements, preset=preset) as collection:

                def figures(collection=collection):
                    return rankers.ndcg_of_hits(measured, collection.similar_many(q["id"] for q in measured.queries))

                before = figures()
                for query in random.Random(0).sample(judged.queries, JUDGED_QUERIES):
                    for hit in collection.similar(query["id"]):
                        verdict = "accept" if hit.id in query["relevant"].split() else "reject"
                        collection.verdicts.record(query["id"], hit.id, verdict, reviewer="simulation")
                collection.tune(apply=True)
                after = figures()
            gain = quality.with_interval([after - before])
            rows.append([preset, name, f"{before.mean():.1f}", f"{after.mean():.1f}", gain])
    table("nDCG@10 before and after tune", ["Preset", "Collection", "Before", "After", "Gain"], rows)


if __name__ == "__main__":
    main()
