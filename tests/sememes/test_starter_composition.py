import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from typer.testing import CliRunner

from paremia.cli.mwe import app
from paremia.engine.composition import degrees, predict
from paremia.errors import InputError, ModelError
from paremia.models.classic import Classic
from paremia.models.sememes import StarterModel, light
from paremia.models.sememes.ops import NumpyOps
from paremia.models.sememes.starter import FOLDER, Composer
from paremia.models.sememes.torch_ops import TorchOps


@pytest.mark.parametrize(
    ("expression", "sememe"),
    [
        ("young soldier", "human|人"),
        ("jeune soldat", "human|人"),
        ("vino tinto", "alcohol|酒"),
        ("arbre de la forêt", "tree|树"),
        ("small black bird", "bird|禽"),
    ],
)
def test_sememes_are_predicted_in_each_language(expression, sememe):
    [prediction] = predict([expression], 5)
    assert sememe in [found.name for found in prediction.sememes]
    assert prediction.predicted == expression.split() and not prediction.unknown
    assert 0 <= prediction.degree <= 3


def test_translations_are_nearer_than_other_expressions():
    model = StarterModel()
    english = model.embed(["red wine", "old friend", "cold winter", "fear of death"], "en")
    for language, texts in {
        "fr": ["vin rouge", "vieil ami", "hiver froid", "peur de la mort"],
        "es": ["vino tinto", "viejo amigo", "invierno frío", "miedo a la muerte"],
    }.items():
        assert (model.embed(texts, language) @ english.T).argmax(1).tolist() == [0, 1, 2, 3]


def test_the_head_decides_what_kind_of_thing_it_is():
    def score(expression, language):
        [prediction] = predict([expression], 2000, language=language)
        return {sememe.name: sememe.score for sememe in prediction.sememes}["human|人"]

    assert score("horse doctor", "en") > score("doctor horse", "en")
    assert score("médecin du cheval", "fr") > score("cheval du médecin", "fr")


def test_a_result_does_not_depend_on_its_batch():
    texts = ["bitter truth", "eau qui dort", "the", "zzqx", "perro viejo", "a bird in the hand"] * 100
    together = StarterModel().embed(texts)
    assert np.allclose(together[-6:], [StarterModel().embed([text])[0] for text in texts[:6]], atol=1e-4)


def test_unknown_words_are_named_and_lend_no_sememes():
    nothing, partly, empty = predict(["zzqx wqzzk", "zzqx soldier", ""], language="en")
    assert (nothing.sememes, nothing.degree, nothing.unknown) == ([], None, ["zzqx", "wqzzk"])
    assert (partly.unknown, partly.predicted) == (["zzqx"], ["soldier"])
    assert (empty.sememes, empty.unknown) == ([], [])


def test_a_term_outside_the_lexicon_gets_its_sememes_from_its_vector():
    composer, model = Composer(Composer.load().about), Classic.load().languages["en"]
    composer.arrays = composer.arrays | {"lexicon": np.zeros(1, np.uint64)}
    words = composer.look_up(["soldier", "sparrow"], model)
    names = [{composer.about.sememes[number] for number in row} for row in words.sememes]
    assert "human|人" in names[0] and "bird|禽" in names[1]


def test_the_networks_give_the_same_on_numpy_and_torch():
    torch, composer = pytest.importorskip("torch"), Composer.load()
    words = composer.look_up(["wise", "man", "river"], Classic.load().languages["en"])
    ops = TorchOps(0, "cpu")
    ops.dtype, ops.dropout = torch.float32, lambda x, rate: x
    weights = {name: ops.tensor(x) for name, x in composer.arrays.items() if x.dtype == np.float32}
    vectors = np.random.default_rng(0).standard_normal((3, len(composer.arrays["word_axes"])), np.float32)
    batch = words.pairs(np.array([0, 2]), np.array([1, 1])) | {"vectors": vectors}
    for forward in (light.tag, light.combine):
        trained = forward(ops, weights, {name: ops.tensor(x) for name, x in batch.items()})
        assert np.allclose(trained.numpy(), forward(NumpyOps(), composer.arrays, batch), atol=1e-3)


def test_mistakes_are_explained(tmp_path):
    with pytest.raises(InputError, match="paremia align"):
        degrees(["guter Rat"], language="de")
    with pytest.raises(InputError, match="64 words"):
        predict(["word " * 65])
    with pytest.raises(InputError, match="list of expressions"):
        predict("wise man")
    shutil.copytree(FOLDER, tmp_path / "model")
    (tmp_path / "model" / "starter.npz").write_bytes(b"cut")
    with pytest.raises(ModelError, match="damaged"):
        Composer.load(tmp_path / "model").look_up(["man"], Classic.load().languages["en"])


def test_the_commands_default_to_the_starter_model(tmp_path):
    (tmp_path / "list.csv").write_text("text,language\npain noir,fr\npain killer,en\n")
    result = CliRunner().invoke(app, ["sememes", "--queries", str(tmp_path / "list.csv"), "--format", "json"])
    bread, drug = ([x["name"] for x in json.loads(line)["sememes"]] for line in result.stdout.splitlines())
    assert "food|食品" in bread and "food|食品" not in drug
    assert "predicted" in result.stderr
    line = json.loads(CliRunner().invoke(app, ["degree", "wise man", "--format", "json"]).stdout)
    assert 0 < line["degree"] < 3 and line["lexicon_degree"] is None


def test_it_runs_on_numpy_alone():
    script = (
        "import sys, paremia.engine.expressions; from paremia.models.sememes import StarterModel\n"
        "StarterModel().predict(['wise man']); print(sorted({'scipy', 'torch', 'faiss'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_it_was_built_for_the_word_models_that_ship():
    assert {model.about.space for model in Classic.load().languages.values()} == {Composer.load().about.space}
