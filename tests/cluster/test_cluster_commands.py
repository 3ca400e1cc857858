"""`--cluster` as it is typed."""

import json
import socket
import subprocess
import sys

import numpy as np
import pytest

from paremia.cli import main
from paremia.models.training import Trained


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert ended.value.code == status, err
        return " ".join(err.split()) if status else out

    return run


def test_commands_print_what_they_print_without_a_cluster(run, client, table):
    flag = ["--cluster", client.scheduler.address]
    assert run("ingest", "sharded", table, *flag) == run("ingest", "one", table)
    for command, *options in (["search", "gold and time"], ["similar", "s0-3"], ["match", "--across", "source"]):
        options += ["--exact", "--format", "json"]
        expected = run(command, "one", *options)
        assert '"score"' in expected
        assert run(command, "sharded", *options, *flag) == run(command, "one", *options, *flag) == expected
    assert "Add --cluster" in run("search", "sharded", "gold", status=1)


def test_train_gives_the_model_of_one_process(run, client, rows_of, tmp_path):
    (tmp_path / "corpus.jsonl").write_text("\n".join(map(json.dumps, rows_of(300))))
    options = ["corpus.jsonl", "--language", "eo", "--dimensions", 8, "--epochs", 1]
    run("train", *options, "-o", "one")
    run("train", *options, "-o", "many", "--cluster", client.scheduler.address)
    one, many = (np.hstack(Trained.load(tmp_path / name / "eo").vectors) for name in ("one", "many"))
    np.testing.assert_allclose(many, one, atol=1e-3)


def test_a_scheduler_out_of_reach_leaves_no_collection(run, table, tmp_path):
    dask = pytest.importorskip("dask")
    with socket.socket() as deaf, dask.config.set({"paremia": {"patience": 0.3}}):
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        assert "Cannot reach a Dask scheduler" in run("ingest", "db", table, "--cluster", address, status=1)
        assert "needs TLS certificates" in run("ingest", "db", table, "--cluster", f"tls://{address}", status=1)
    assert not any(tmp_path.iterdir())


def test_a_local_cluster_starts_and_ends_with_its_command(table, tmp_path):
    pytest.importorskip("distributed")
    command = [sys.executable, "-m", "paremia", "ingest", tmp_path / "db", table, "--cluster", "local"]
    ran = subprocess.run(command, capture_output=True, text=True, check=True)
    assert ran.stdout.startswith("200 added")
    assert "Traceback" not in ran.stderr and "Warning" not in ran.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["db"]
    assert any(tmp_path.glob("db/shards/*/segments/*"))


def test_nothing_imports_dask_without_a_cluster(table, tmp_path):
    script = (
        "import sys, paremia, paremia.cli.commands, paremia.engine.training, paremia.web.server\n"
        "from pathlib import Path\n"
        "from paremia.engine.founding import ingest_into\n"
        "ingest_into(Path(sys.argv[1]), [Path(sys.argv[2])], {'cluster': None, 'expressions': False})\n"
        "assert paremia.open(sys.argv[1]).search('gold', language='en')\n"
        "assert not {'dask', 'distributed'} & set(sys.modules)\n"
    )
    subprocess.run([sys.executable, "-c", script, tmp_path / "db", table], check=True)
