"""The stress command, short and seeded. It forks, so it runs in a process of its own."""

import json
import subprocess
import sys
from pathlib import Path


def test_a_short_stress_run():
    command = [sys.executable, "-m", "benchmarks.stress", "--size", "0.02", "--seed", "7"]
    run = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    counts = {line["scenario"]: line for line in map(json.loads, run.stdout.splitlines())}
    assert counts["kills"]["stopped in a write"] == 20
    assert counts["full-disk"]["capped: refused"] and counts["read-only"]["refused"]
    assert counts["processes"]["answers"] and counts["threads"]["answers"]
    assert counts["fuzzing"]["read"] and counts["fuzzing"]["refused"]
