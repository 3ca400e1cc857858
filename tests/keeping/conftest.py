import csv

import pytest

import paremia
from paremia.models.classic import STARTER
from paremia.models.word_model import WordModel


@pytest.fixture
def empty(tmp_path):
    with paremia.open(tmp_path / "collection", create=True) as collection:
        yield collection


@pytest.fixture
def table(tmp_path):
    """Saves rows, given as cells between bars, under a name."""

    def save(name, *lines):
        with (tmp_path / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(line.split("|") for line in lines)
        return tmp_path / name

    return save


@pytest.fixture
def calila(empty, table):
    empty.ingest(
        table(
            "calila.csv",
            "id|text|language|lesson_en|year",
            "1|Qui dort dîne.|fr|Sleep makes one forget hunger.|1611",
            "2|Más vale tarde que nunca.|es|A late deed is better than none.|1251",
            "3|Better late than never.|en|Act even when you are late.|1386",
        )
    )
    return empty


@pytest.fixture(scope="session")
def other_models(tmp_path_factory):
    """A folder whose English model has the starter's vectors, with WikiRI's and Word2Vec's exchanged."""
    folder, starter = tmp_path_factory.mktemp("models"), WordModel(STARTER / "en")
    finished = starter.finished()
    finished._replace(vectors=finished.vectors[:, ::-1]).save(folder / "en", starter.about.space)
    return folder
