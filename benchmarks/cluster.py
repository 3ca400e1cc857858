"""One single-threaded Dask worker against two: WikiRI training, ingest and match, with each worker's memory.

python -m benchmarks.cluster [--articles N] [--terms N] [--ingested N] [--matched N] [--only JOB ...] [--data DIR]

Every figure comes from a fresh cluster on loopback, once its workers have loaded their code and models.
"""

import argparse
import contextlib
import lzma
import os
import tempfile
import threading
import time
from functools import partial
from itertools import islice, product
from pathlib import Path
from typing import NamedTuple

import psutil

import paremia
from benchmarks import workloads
from benchmarks.tasks import DATA
from paremia.engine.cluster import training
from paremia.engine.cluster.workers import Workers, local_cluster
from paremia.engine.sheets import write_table
from paremia.indexes.base import index_kind
from paremia.ingest.corpora import documents
from paremia.models.training import Recipe
from paremia.progress import silent

WARM_UP = 500


class Measure(NamedTuple):
    """The coordinator's processor time includes the scheduler's. Memory is each worker's resident size, in bytes."""

    seconds: float
    coordinator: float
    workers: float
    idle: list[int]
    peak: list[int]


@contextlib.contextmanager
def cluster_of(count):
    with local_cluster(count) as cluster, contextlib.closing(Workers(cluster)) as workers:
        yield workers


def measured(workers, job):
    processes = list(map(psutil.Process, workers.client.run(os.getpid).values()))
    samples, over = [], threading.Event()

    def sample():
        samples.append([process.memory_info().rss for process in processes])

    def watch():
        while not over.wait(0.1):
            sample()

    def clocks():
        return time.perf_counter(), time.process_time(), sum(sum(process.cpu_times()[:2]) for process in processes)

    sample()
    (watcher := threading.Thread(target=watch)).start()
    before = clocks()
    try:
        job()
        spent = [end - start for start, end in zip(before, clocks(), strict=True)]
    finally:
        over.set()
        watcher.join()
    return Measure(*spent, samples[0], list(map(max, zip(*samples, strict=True))))


def train(count, folder, given):
    def run():
        recipe, texts = Recipe(terms=given.terms), documents([folder / "articles.jsonl"], silent)
        training.wikiri_vectors(workers, training.extract(workers, texts, "en", recipe, silent), recipe, silent)

    with cluster_of(count) as workers:
        workers.client.run(training.lemma, "sayings", "en")
        return measured(workers, run)


@contextlib.contextmanager
def warm_cluster(count, folder):
    with cluster_of(count) as workers, tempfile.TemporaryDirectory() as scratch:
        workers.client.run(lambda: index_kind("faiss") and None)
        with paremia.open(scratch, create=True, cluster=workers.client) as small:
            small.ingest(folder / "small.csv")
            small.match()
        yield workers


def ingest(count, folder, given, table="ingested"):
    with (
        warm_cluster(count, folder) as workers,
        paremia.open(folder / f"{table}-{count}", create=True, cluster=workers.client) as collection,
    ):
        return measured(workers, lambda: collection.ingest(folder / f"{table}.csv"))


def match(count, folder, given, sharded=True, **options):
    path = folder / f"matched-{count if sharded else 1}"
    if not path.exists():
        ingest(count if sharded else 1, folder, given, "matched")
    if not sharded:  # a lone shard is an ordinary collection of all the statements
        (path,) = (path / "shards").iterdir()
    with warm_cluster(count, folder) as workers, paremia.open(path, cluster=workers.client) as collection:
        return measured(workers, lambda: collection.match(**options))


JOBS = {
    "train": train,
    "ingest": ingest,
    "match-ordinary": partial(match, sharded=False),
    "match-shards": match,
    "match-shards-exact": partial(match, exact=True, where="percent<10"),
}


def write_inputs(folder, given):
    with lzma.open(given.data / "corpora" / "wikipedia.en.jsonl.xz") as file:
        (folder / "articles.jsonl").write_bytes(b"".join(islice(file, given.articles)))
    sizes = {"small": WARM_UP, "ingested": given.ingested, "matched": given.matched}
    rows = workloads.statements(max(sizes.values()), data=given.data)
    for name, size in sizes.items():
        write_table(folder / f"{name}.csv", list(rows[0]), (row.values() for row in rows[:size]))


def print_sizing(run, collection, statements):
    def size(pattern):
        return sum(path.stat().st_size for path in collection.glob(pattern) if path.is_file())

    print("\n| Extrapolated | Measured, a statement | 10 million | 100 million |\n|---|---|---|---|")
    sizes = {"Disk": size("**/*"), "Vectors and wording": size("*/*/segments/*"), "Indexes": size("*/*/indexes/*")}
    for name, total in sizes.items():
        each = total / statements
        print(f"| {name}, all shards together | {each:,.0f} B | {each / 100:,.0f} GB | {each / 10:,.0f} GB |")
    for name, total in {"all workers together": run.workers, "coordinator": run.coordinator}.items():
        each = total / statements
        print(f"| Ingest, {name} | {each * 1e6:,.0f} µs | {each * 1e7 / 60:,.0f} min | {each * 1e8 / 60:,.0f} min |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in {"articles": 16_000, "terms": 16_000, "ingested": 150_000, "matched": 40_000}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--only", nargs="+", choices=JOBS, default=list(JOBS))
    parser.add_argument("--data", type=Path, default=DATA)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        write_inputs(folder := Path(scratch), given)
        print(f"{(folder / 'articles.jsonl').stat().st_size / 1e6:.0f} MB of articles and {given.terms:,} terms.")
        print(f"{given.ingested:,} statements ingested, {given.matched:,} matched, a tenth of those exactly.\n")
        print("| Job | Workers | Time | Speed-up | Coordinator's CPU | Workers' CPU | Each worker's MB: idle → peak |")
        print("|---|---|---|---|---|---|---|")
        runs = {}
        for name, count in product(given.only, (1, 2)):
            run = runs[name, count] = JOBS[name](count, folder, given)
            memory = ", ".join(f"{a / 1e6:,.0f} → {b / 1e6:,.0f}" for a, b in zip(run.idle, run.peak, strict=True))
            times = f"{run.seconds:.1f} s | {runs[name, 1].seconds / run.seconds:.2f}x | {run.coordinator:.1f} s"
            print(f"| {name} | {count} | {times} | {run.workers:.1f} s | {memory} |", flush=True)
        if "ingest" in given.only:
            print_sizing(runs["ingest", 2], folder / "ingested-2", given.ingested)


if __name__ == "__main__":
    main()
