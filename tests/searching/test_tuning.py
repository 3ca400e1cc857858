import random

import numpy as np


def test_tuning_on_some_themes_improves_the_others(empty, sayings):
    """The literal senses are dealt out at random, so the verdicts should lower their weight."""
    dealt = random.Random(0).sample(sayings, len(sayings))
    theme = {row["id"]: row["theme"] for row in sayings}
    empty.add(
        {"id": row["id"], "language": "en", "literal": other["lesson_en"], "lesson": row["lesson_en"]}
        for row, other in zip(sayings, dealt, strict=True)
    )
    judged = sorted(set(theme.values()))[::2]

    def precision():
        others = [id for id in theme if theme[id] not in judged]
        return np.mean([theme[hit.id] == theme[id] for id in others for hit in empty.similar(id, 3)])

    before = precision()
    for id in (id for id in theme if theme[id] in judged):
        for hit in empty.similar(id, 6):
            empty.verdicts.record(id, hit.id, "accept" if theme[hit.id] == theme[id] else "reject")
    tuned = empty.tune()
    assert tuned.weights["literal"] < tuned.weights["lesson"] / 2 and tuned.after > tuned.before
    assert precision() == before
    empty.tune(apply=True)
    assert precision() > before + 0.05
