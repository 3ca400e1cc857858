"""Checks a release as users get it: `make release-check`.

It installs the wheel with the lowest stated version of each dependency, and the repository by its git URL with the
newest, each in a new environment outside the checkout, and runs the main job in both. Then it resolves every extra.
"""

import json
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
SAYINGS = "id,language,text\n1,es,Perro que ladra no muerde.\n2,en,Make hay while the sun shines.\n"


def run(*line, folder):
    return subprocess.run(list(map(str, line)), cwd=folder, check=True, stdout=subprocess.PIPE, text=True).stdout


def check(folder, *requirements):
    venv.create(folder)
    python = folder / "bin" / "python"
    run(sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile", *requirements, folder=folder)

    def paremia(*arguments):
        return run(folder / "bin" / "paremia", *arguments, folder=folder)

    (folder / "sayings.csv").write_text(SAYINGS)
    paremia("demo")
    paremia("ingest", "db", "sayings.csv")
    paremia("export", "db", "-o", "sayings.xlsx")
    paremia("ingest", "again", "sayings.xlsx")
    paremia("match", "again")
    found = json.loads(paremia("search", "again", "chien qui aboie ne mord pas", "--format", "json"))
    if found["hits"][0]["id"] != "1":
        raise SystemExit(f"A French phrase did not find its Spanish saying: {found}")
    run(python, "-c", "import gensim, paremia.web.server, paremia.indexes.faiss_index", folder=folder)
    print(f"{requirements[0]} installs and runs.")


def main():
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", scratch, ROOT, folder=scratch)
        (wheel,) = scratch.glob("paremia-*.whl")
        lowest = [requirement.replace(">=", "==") for requirement in PROJECT["dependencies"]]
        check(scratch / "lowest", wheel, *lowest, "--only-binary", ":all:")
        check(scratch / "newest", f"git+{ROOT.as_uri()}")
        # The tests run on the extras. Here the wheel must name them, and accept the versions that were tested.
        extras = ",".join(PROJECT["optional-dependencies"])
        run(sys.executable, "-m", "pip", "install", "-q", "--dry-run", f"{wheel}[{extras}]", folder=scratch)


if __name__ == "__main__":
    main()
