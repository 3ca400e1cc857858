"""The manual names every command, option and method, and its examples run."""

import re
import shlex
from pathlib import Path

import pytest
import typer

import paremia
from paremia.cli.commands import app
from paremia.engine.verdicts import Verdicts

DOCS = Path(__file__).parents[2] / "docs"


def page(name):
    return (DOCS / name).read_text(encoding="utf-8")


def commands(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


COMMANDS = dict(commands(typer.main.get_command(app)))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_help_and_is_in_the_manual(run, name):
    manual = page("commands.md") + (page("sememes.md") if name.startswith("mwe") else "")
    assert COMMANDS[name].help and "Usage" in run(*name.split(), "--help").out
    assert re.search(rf"(`|paremia ){name}\b", manual)
    for parameter in COMMANDS[name].params:
        assert parameter.help, parameter.name
        flags = [flag for flag in parameter.opts if flag.startswith("-")]
        assert not flags or any(re.search(rf"(?<![\w-]){flag}(?![\w-])", manual) for flag in flags), flags


def test_the_python_page_names_every_public_method():
    names = [*paremia.__all__, *vars(paremia.Collection), *vars(Verdicts)]
    missing = [name for name in names if name[0] != "_" and not re.search(rf"[`.]{name}\b", page("python.md"))]
    assert not missing


@pytest.mark.parametrize("name", ["tutorial.md", "commands.md", "python.md"])
def test_the_examples_run(run, name):
    ran, variables = 0, {}
    for kind, file, code in re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page(name), re.MULTILINE | re.DOTALL):
        if file:
            Path(file).write_text(code, encoding="utf-8")
        elif kind == "python":
            exec(code, variables)
            ran += 1
        elif kind == "sh":
            for _, *arguments in map(shlex.split, code.splitlines()):
                if arguments[0] != "serve":  # it runs until stopped
                    assert "No hits" not in run(*arguments).err
                    ran += 1
    assert ran > 3
