import csv
import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from paremia.cli.mwe import app
from paremia.errors import InputError, MissingExtraError, ModelError


def run(*arguments):
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result


def train(files, output, *options):
    inputs = ["--dev", files / "dev.tsv", "--lexicon", files / "lexicon.tsv", "--vectors", files / "vectors.npz"]
    return run("train", files / "training.tsv", *inputs, "-o", output, *options)


def test_train_then_evaluate(language_files, tmp_path):
    trained = train(language_files, tmp_path / "model", "--epochs", 3)
    assert trained.stdout == ""
    assert "31 with sememes" in trained.stderr and "MAP" in trained.stderr
    output = run("evaluate", language_files / "test.tsv", "--model", tmp_path / "model", "--format", "csv").stdout
    every = next(csv.DictReader(output.splitlines()))
    assert (every["subset"], every["examples"]) == ("all", "40")
    assert float(every["map"]) > 90


def test_sememes_prints_one_json_line_a_query_in_order(composer, composer_folder, tmp_path):
    (tmp_path / "queries.tsv").write_text("id\ttext\n1\tmod1 head3\n2\tzzz yyy\n3\tmock head1\n")
    options = ["--model", composer_folder, "-k", 5000, "--format", "json"]
    result = run("sememes", "--queries", tmp_path / "queries.tsv", *options)
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["query"] for line in lines] == ["mod1 head3", "zzz yyy", "mock head1"]
    assert [len(line["sememes"]) for line in lines] == [len(composer.sememes), 0, len(composer.sememes)]
    assert lines[2]["sememes"][0]["name"] == "deceit" and lines[2]["sememes"][0]["score"] > 0
    assert "zzz, yyy" in result.stderr


def test_the_table_shows_markup_as_written(composer_folder):
    output = run("sememes", "[/bold] head3", "--model", composer_folder, "-k", 3).stdout
    assert "[/bold] head3" in output and "kind3" in output


@pytest.mark.parametrize(("expression", "listed"), [("mod1 head3", 2), ("mock head3", 0), ("head3 mod1", None)])
def test_degree_gives_the_lexicons_beside_the_estimate(composer_folder, expression, listed):
    line = json.loads(run("degree", expression, "--model", composer_folder, "--format", "json").stdout)
    assert line["lexicon_degree"] == listed
    assert 0 <= line["degree"] <= 3


def test_mistakes_are_explained(composer_folder, language_files, tmp_path):
    with pytest.raises(InputError, match="either an expression"):
        run("sememes", "--model", composer_folder)
    with pytest.raises(ModelError, match="no composition model"):
        run("sememes", "a b", "--model", tmp_path)
    with pytest.raises(InputError, match="dev.tsv|training.tsv"):
        train(tmp_path, tmp_path / "model")


def test_training_without_torch_names_the_extra(language_files, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(MissingExtraError, match=r"\[mwe\]"):
        train(language_files, tmp_path / "model")


def test_the_commands_load_nothing_heavy_until_run():
    script = "import sys, paremia.cli.mwe; print(sorted({'numpy', 'scipy', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"
