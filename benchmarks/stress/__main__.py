"""Runs the stress scenarios and prints what each did, as JSON. A wrong answer ends it with a traceback."""

import argparse
import json
import os
import random
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor, as_completed
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"  # a pool of threads does not survive a fork

from benchmarks.stress import concurrency, damage, disks, fuzzing, kills, model  # noqa: E402
from benchmarks.stress.ledger import FORK, Run  # noqa: E402

SCENARIOS = {
    "kills": kills.kills,
    "interrupts": kills.interrupts,
    "full-disk": disks.full_disk,
    "read-only": disks.read_only,
    "damage": damage.damage,
    "processes": concurrency.processes,
    "threads": concurrency.threads,
    "model": model.model,
    "fuzzing": fuzzing.fuzzing,
}


def _scenario(run: Run, name: str, seed: int) -> str:
    start = time.monotonic()
    run.folder /= name
    run.folder.mkdir()
    counts = SCENARIOS[name](run, random.Random(f"{seed} {name}"))
    return json.dumps({"scenario": name, **counts, "seconds": round(time.monotonic() - start)})


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.stress", description=__doc__)
    parser.add_argument("scenarios", nargs="*", help=f"some of {', '.join(SCENARIOS)} (default: all)")
    parser.add_argument("--size", type=float, default=1.0, help="scales every count; 1 gives 1,000 kills")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=2, help="how many scenarios run at once")
    parser.add_argument("--small-disk", type=Path, help="a folder on a spare file system of 32 to 256 MB, to fill")
    given = parser.parse_args()
    if unknown := set(given.scenarios) - SCENARIOS.keys():
        parser.error(f"there is no scenario {unknown.pop()}")
    with tempfile.TemporaryDirectory(prefix="paremia-stress-") as scratch:
        run = Run(Path(scratch), given.size, given.small_disk)
        pool = ProcessPoolExecutor(given.jobs, FORK)
        try:
            names = dict.fromkeys(given.scenarios or SCENARIOS)
            for ended in as_completed([pool.submit(_scenario, run, name, given.seed) for name in names]):
                print(ended.result(), flush=True)
        finally:
            pool.shutdown(cancel_futures=True)


main()
