"""What each step of the starter recipe adds to `classic`. It needs the work folder that `make starter` leaves.

python -m benchmarks.ablation [--work build/starter] [--data DIR]
"""

import argparse
import re
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest.mock import patch

import numpy as np

from benchmarks import quality, rankers, uneven
from benchmarks.reporting import table
from benchmarks.tasks import DATA, everyday_tasks, retrieval_tasks
from paremia.models import finishing
from recipes import starter

WITHOUT = {
    "Whole recipe": (finishing, {"_SPELLING": finishing._SPELLING}),
    "No spelling": (finishing, {"_SPELLING": 0, "_OWN_SPELLING": 0}),
    "No near synonyms": (starter, {"SYNONYMS": 0, "ROUND_TRIPS": 0}),
    "Equal word weights": (finishing, {"_COMMON_FREQUENCY": 1e6}),
    "No centring, the correction for hubs": (finishing, {"_CENTRING": 0}),
    "No whitening of sentences": (finishing, {"_WHITENING": 0}),
}
NEGATIONS = re.compile(r"\b(?:not|no|never|nor|ne|pas|jamais|ni|nunca)\b", re.IGNORECASE)


def without_negations(task):
    def cut(rows):
        return [row | {"text": NEGATIONS.sub(" ", row["text"]) + "."} for row in rows]

    return replace(task, documents=cut(task.documents), queries=cut(task.queries))


def measured(data, models, change=lambda task: task):
    sets = retrieval_tasks(data, "reported"), everyday_tasks(data, "reported")
    means = [quality.mean([rankers.preset(change(task), models=models)[0] for task in tasks]) for tasks in sets]
    losses = [even - mixed for _, _, even, mixed in uneven.losses(data, "reported", models=models)]
    return [f"{figure:.1f}" for figure in (*means, np.mean(losses))]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--work", type=Path, default=Path("build/starter"))
    parser.add_argument("--data", type=Path, default=DATA)
    asked = parser.parse_args()
    learned, rows = starter.learn(asked.data, asked.work), []
    for name, (module, settings) in WITHOUT.items():
        with tempfile.TemporaryDirectory() as folder, patch.multiple(module, **settings):
            starter.finish(learned, Path(folder))
            rows.append([name, *measured(asked.data, folder)])
    rows.append(["Negations dropped", *measured(asked.data, None, without_negations)[:2], ""])
    table("Ablation of classic", ["Models", "Tasks", "Everyday", "Mean loss when uneven"], rows)


if __name__ == "__main__":
    main()
