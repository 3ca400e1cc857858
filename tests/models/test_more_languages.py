"""The recipe of docs/models.md, on a made-up "Italian": the demo's Spanish with its letters swapped."""

import csv
import json
import re
import shlex
import string
import subprocess
import sys
from pathlib import Path

import pytest

import paremia
from paremia.models.terms import fold

SWAPPED = str.maketrans(string.ascii_lowercase, string.ascii_lowercase[::-1])
TYPES = ("literal", "figurative", "lesson")


def italian(text):
    return fold(text).translate(SWAPPED)


def write(path, *rows):
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)


@pytest.fixture
def files(tmp_path, sayings):
    pairs = [(italian(row[f"{type}_es"]), row[f"{type}_en"]) for row in sayings for type in TYPES]
    (tmp_path / "italian.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text, _ in pairs))
    write(tmp_path / "sentences.csv", ("it", "en"), *pairs)
    write(tmp_path / "words.csv", ("Italian", "English"), (italian("perro"), "dog"), (italian("pájaro"), "bird"))
    texts = {"bird": "el pájaro en la mano", "dog": "el perro", "friend": "un amigo", "water": "el agua"}
    write(tmp_path / "proverbi.csv", ("id", "language", "text"), *((id, "it", italian(t)) for id, t in texts.items()))
    return tmp_path


def test_a_fourth_language_is_found_from_the_other_three(files):
    manual = (Path(__file__).parents[2] / "docs" / "models.md").read_text(encoding="utf-8")
    for line in re.search(r"## More languages.*?```sh\n(.*?)```", manual, re.DOTALL)[1].splitlines():
        subprocess.run([sys.executable, "-m", *shlex.split(line)], cwd=files, check=True)
    with paremia.open(files / "sayings") as collection:
        for phrase, language, id in [("a bird", "en", "bird"), ("les amis", "fr", "friend"), ("agua", "es", "water")]:
            assert collection.search(phrase, 1, language=language)[0].id == id


def test_too_few_translations_are_refused(files):
    paremia.train(files / "italian.jsonl", language="it", output=files / "models", dimensions=16)
    with pytest.raises(paremia.InputError, match="at least 10 translated words"):
        paremia.align(files / "models", language="it", words=files / "words.csv")
