"""`match` beside an exact FAISS search of the same vectors against themselves, on one thread each.

python -m benchmarks.matching [--size 100000] [--sample 10000]

FAISS's time grows in step with its queries, so it answers a sample and its time is scaled up.
"""

import argparse
import tempfile
import time

import numpy as np
from threadpoolctl import threadpool_limits

import paremia
from benchmarks import cases, workloads
from benchmarks.cases import K
from benchmarks.reporting import table


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--sample", type=int, default=10_000)
    asked = parser.parse_args()
    statements = workloads.statements(asked.size)
    with tempfile.TemporaryDirectory() as folder, paremia.open(folder, create=True, expressions=False) as collection:
        collection.add(statements)
        rows, _ = cases.statement_cases(collection, statements, 1, 0)
        sample = np.random.default_rng(0).permutation(asked.size)[: asked.sample]
        with threadpool_limits(1):
            began = time.perf_counter()
            matches = collection.match(K)
            ours = time.perf_counter() - began
            scores, _ = rows.flat.search(rows.vectors[sample], K + 1)
            theirs = (time.perf_counter() - began - ours) * asked.size / len(sample)
    tenths = np.full(asked.size, np.inf)
    tenths[sample] = scores[:, K] - 1e-5
    right = sum(np.bincount(end, matches.scores >= tenths[end], asked.size) for end in matches.ends.T)
    recall = np.minimum(right[sample], K).mean() / K
    line = [f"{asked.size:,}", f"{recall:.3f}", f"{ours:.1f}", f"{theirs:.0f}", f"**{theirs / ours:.1f}**"]
    table("match", ["Statements", "Exact pairs found", "Seconds", "FAISS flat, seconds", "Ratio"], [line])


if __name__ == "__main__":
    main()
