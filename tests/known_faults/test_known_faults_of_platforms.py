import os
import re
import sys
import tomllib
import unicodedata
from pathlib import Path

import pytest

import paremia
from paremia import MissingExtraError, ModelError
from paremia.engine import views
from paremia.indexes import search
from paremia.models import classic
from paremia.models.sememes.hownet import read_hownet

INDEXED_SEARCH = """
from paremia.indexes import search
search.INDEXED_ROWS = 200
with paremia.open(PATH, create=True) as collection:
    collection.add([f"The wolf number {n}" for n in range(300)], language="en")
    assert len(collection.search("wolf", language="en")) == 10
"""


def test_16_importing_loads_neither_faiss_nor_torch_and_classic_never_loads_torch(python):
    loaded = "import sys; print(sorted({'faiss', 'torch'} & sys.modules.keys()))\n"
    assert python(loaded + INDEXED_SEARCH + loaded).splitlines() == ["[]", "['faiss']"]


@pytest.mark.parametrize("order", ["faiss, torch", "torch, faiss"])
def test_16_faiss_and_torch_work_together_in_either_order(python, order):
    program = f"""import {order}, numpy
index = faiss.IndexFlatIP(64)
index.add(numpy.eye(64, dtype="float32"))
print(index.search((torch.eye(64) @ torch.eye(64)).numpy(), 1)[1].ravel().tolist() == list(range(64)))"""
    assert python(program, env=os.environ | {"OMP_NUM_THREADS": "2"}) == "True"


@pytest.mark.parametrize("index", ["faiss", "hnsw"])
def test_17_folders_with_accents_and_spaces(tmp_path, monkeypatch, index):
    monkeypatch.setattr(search, "INDEXED_ROWS", 200)
    home = tmp_path / "Hélène Muñoz [été]"
    with paremia.open(home / "refranes de año", create=True, index=index) as collection:
        collection.add([f"The wolf number {number}" for number in range(300)], language="en")
        collection.export(home / "leçons.xlsx")
        assert collection.ingest(home / "leçons.xlsx").unchanged == 300
        collection.backup(home / "copie de sûreté")
    with paremia.open(home / "copie de sûreté") as copy:
        assert any((copy.path / views.INDEXES).iterdir())
        assert (len(copy.search("wolf", language="en")), copy.check()) == (10, [])


def test_18_the_base_install_names_nothing_that_needs_a_compiler_or_torch():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    base = {re.match(r"[\w-]+", requirement)[0].lower() for requirement in project["dependencies"]}
    assert "faiss-cpu" in base and not base & {"hnswlib", "torch", "sentence-transformers", "openhownet"}


def test_18_a_broken_library_disables_only_its_own_feature(python):
    broken = "import sys; sys.modules.update(dict.fromkeys('hnswlib torch gensim dask OpenHowNet'.split()))\n"
    features = """
for options in ({"index": "hnsw"}, {"preset": "deep"}):
    try:
        paremia.open(PATH + "2", create=True, **options)
    except paremia.MissingExtraError as error:
        print(str(error).rpartition("pip install")[2].strip())
"""
    assert python(broken + INDEXED_SEARCH + features).splitlines() == ['".[hnsw]"', '".[deep]"']


@pytest.mark.parametrize(
    "retyped",
    [
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("’", "'").replace("œ", "oe").replace("\u00a0", " "),
        str.upper,
    ],
)
def test_19_a_text_is_found_however_it_is_typed_and_shown_as_written(new, retyped):
    written = "L’œil du maître\u00a0engraisse le cheval."
    new.add([{"id": "é", "text": written, "source": written}, "Qui dort dîne."], language="fr")
    typed = retyped(written)
    assert new.search(typed, language="fr") == new.search(written, language="fr")
    assert [hit.text for hit in new.search(contains=typed, where=f"source={typed}")] == [written]
    assert new.show("e\u0301").text == written


def test_19_ano_is_not_año(new):
    new.add([{"id": word, "text": word, "source": word} for word in ("año", "ano")] + ["año", "ano"], language="es")
    assert len(new) == 4 and not any("-" in statement.id for statement in new)
    assert [statement.id for statement in new.statements(where="source=año")] == ["año"]


def test_20_results_do_not_depend_on_the_hash_seed(python):
    program = """
import os
with paremia.open(PATH + os.environ["PYTHONHASHSEED"], create=True) as collection:
    collection.add(["Qui ne sçait rien ne doute de rien.", "Quien fizo la ley fizo la trampa.", "Time is zxqv money."])
    print([hit.to_dict() for hit in collection.search("nul ne sçavoit la loy zxqv")])
"""
    first, second = (python(program, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second and first.count("'score'") == 3


def test_20_other_models_than_the_collections_are_refused(new, monkeypatch):
    new.add(["Time is money."], language="en")
    english_alone = {"en": classic.Classic.load().languages["en"]}
    monkeypatch.setattr(classic, "_starter_models", lambda: english_alone)
    with paremia.open(new.path) as reopened, pytest.raises(ModelError, match="models have changed"):
        reopened.search("money", language="en")


def test_21_openhownet_is_optional_and_its_absent_data_is_a_loud_error(tmp_path, monkeypatch):
    with pytest.raises(ModelError, match="data is absent"):
        read_hownet(tmp_path)
    monkeypatch.setitem(sys.modules, "OpenHowNet.Download", None)
    with pytest.raises(MissingExtraError, match="mwe"):
        read_hownet(tmp_path)
