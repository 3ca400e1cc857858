"""Kills, full disks, damaged files, concurrency, a model and fuzzing: `python -m benchmarks.stress`."""
