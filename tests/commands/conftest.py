import csv
import io
import json
import shutil
from dataclasses import dataclass

import pytest

import paremia
from paremia.cli import main


@dataclass
class Ran:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]

    @property
    def rows(self):
        return list(csv.DictReader(io.StringIO(self.out)))


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs a command in this process, in an empty folder, on a terminal 80 columns wide."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*arguments, status=0, stdin=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(stdin))
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        ran = Ran(ended.value.code, *capsys.readouterr())
        assert ran.status == status, (arguments, ran.err)
        return ran

    return run


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """The demo collection, for tests that only read."""
    folder = tmp_path_factory.mktemp("commands") / "sample"
    paremia.demo(folder).close()
    return folder


@pytest.fixture
def own_sample(sample, tmp_path):
    return shutil.copytree(sample, tmp_path / "own")


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "table.csv"
    path.write_text(
        "id,text,language,lesson_en\n"
        "1,Qui dort dîne.,fr,Sleep makes you forget hunger.\n"
        "2,Hunger is the best sauce.,en,\n"
        "3,A buen hambre no hay pan duro.,es,The hungry are not fussy.\n",
        encoding="utf-8",
    )
    return path
