"""Each command as a new process, and small calls in an open one, on collections of several sizes.

python -m benchmarks.commands [--sizes 10000 100000 1000000]
"""

import argparse
import csv
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import paremia
from benchmarks import memory, workloads
from benchmarks.reporting import table

PHRASE = "a small loss may prevent a greater one"
MOST_MATCHED = MOST_TRAINED = 100_000


def command(*arguments, repeats=1):
    runs = []
    for _ in range(repeats):
        began = time.perf_counter()
        line = [sys.executable, "-m", "paremia", *map(str, arguments)]
        process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        with memory.watching(process.pid) as seen:
            errors = process.communicate()[1]
        if process.returncode:
            raise SystemExit(errors.decode())
        runs.append((time.perf_counter() - began, seen[1]))
    return "{:.2f} s, {:,.0f} MB".format(*sorted(runs)[repeats // 2])


def call(job, repeats=21):
    times = []
    for number in range(repeats):
        began = time.perf_counter()
        job(number)
        times.append(time.perf_counter() - began)
    return f"{1000 * statistics.median(times):.1f} ms"


def write_inputs(folder, size):
    """A table of statements, and a corpus of one document for every ten of them."""
    with (folder / "rows.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, next(workloads.stream(1)))
        writer.writeheader()
        writer.writerows(workloads.stream(size))
    rows = workloads.statements(min(size, MOST_TRAINED))
    texts = (" ".join(row["literal_en"] for row in rows[start : start + 10]) for start in range(0, len(rows), 10))
    (folder / "corpus.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))


def measured(folder, size, keep):
    write_inputs(folder, size)
    db, rows = folder / "db", folder / "rows.csv"
    yield "`ingest`", command("ingest", db, rows)
    if keep:
        shutil.copytree(db, keep / str(size))
    yield "`ingest`, nothing changed", command("ingest", db, rows)
    yield "`search --language en`", command("search", db, PHRASE, "--language", "en", repeats=5)
    yield "`search`", command("search", db, PHRASE, repeats=5)
    yield "`search --types lesson -p 1`", command("search", db, PHRASE, "--types", "lesson", "-p", 1, repeats=3)
    yield "`similar`", command("similar", db, "s7", repeats=5)
    yield "`mwe near`", command("mwe", "near", db, "world war", "--language", "en", repeats=3)
    yield "`delete`", command("delete", db, "s8")
    yield "`export`", command("export", db, "-o", folder / "out.csv")
    yield "`backup`", command("backup", db, folder / "copy")
    shutil.rmtree(folder / "copy")
    yield "`check`", command("check", db)
    if size <= MOST_MATCHED:
        yield "`match`", command("match", db, "-o", folder / "pairs.csv")
    if size <= MOST_TRAINED:
        yield "`train`", command("train", folder / "corpus.jsonl", "--language", "en", "-o", folder / "models")
    with paremia.open(db) as collection:

        def edit(number):
            collection.add({"id": f"s{100 + number}", "lesson_en": f"{PHRASE} {number}"})
            collection.search(PHRASE, language="en")

        yield "Python: one edit and the next query", call(edit)
        yield "Python: `delete`", call(lambda number: collection.delete(f"s{200 + number}"))
        yield "Python: `expressions_near`", call(lambda _: collection.expressions_near("world war", language="en"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--keep", type=Path, help="a folder for copies of the collections, for benchmarks.throughput")
    asked = parser.parse_args()
    sizes, figures = asked.sizes, defaultdict(dict)
    for size in sizes:
        with tempfile.TemporaryDirectory() as folder:
            for name, figure in measured(Path(folder), size, asked.keep):
                figures[name][size] = figure
                print(size, name, figure, file=sys.stderr)
    rows = [[name, *(by_size.get(size, "") for size in sizes)] for name, by_size in figures.items()]
    table("Commands", ["", *(f"{size:,}" for size in sizes)], rows)


if __name__ == "__main__":
    main()
