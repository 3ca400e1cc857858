"""Queries a second at recall@10 of 0.98, for paremia with its defaults and for each peer at its best setting.

python -m benchmarks.throughput [--size 100000] [--absent 0.3 | --preset deep | --expressions] [--plot FILE]

Queries run on one thread and builds on all cores. docs/speed.md has the method and the results.
"""

import argparse
import gc
import sys
import tempfile
import time
from bisect import bisect_left
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

import paremia
from benchmarks import cases, memory, workloads
from benchmarks.cases import K
from benchmarks.peers import PEERS
from benchmarks.reporting import table
from paremia.indexes import search

RECALL, HOPELESS = 0.98, 0.93
FEWEST = 50
OURS = "paremia"


class Run(NamedTuple):
    setting: str
    recall: float
    rate: float
    p50: float
    p99: float


class Judge:
    """Ground truth by NumPy. A row counts as right if it scores no less than the true tenth, so ties do not matter."""

    def __init__(self, rows, case):
        self.vectors, self.case = rows.vectors, case
        best = np.full((len(case.queries), K + 1), -np.inf, np.float32)
        for span in rows.spans():
            block = rows.vectors[span][case.keep.rows[span]] if case.keep else rows.vectors[span]
            best = np.partition(np.hstack([best, case.queries @ block.T]), -K - 1)[:, -K - 1 :]
        best = -np.sort(-best)
        among = np.zeros(len(best), bool) if case.own is None else case.keep.rows[case.own] if case.keep else True
        self.tenths = np.where(among, best[:, K], best[:, K - 1]) - 1e-6
        self.due = np.minimum(K, np.isfinite(best).sum(axis=1) - among)

    def recall(self, answers):
        case, right = self.case, 0
        for place, found in enumerate(answers):
            kept = [int(row) for row in found if row >= 0 and (case.own is None or row != case.own[place])][:K]
            right += np.count_nonzero(self.vectors[kept] @ case.queries[place] >= self.tenths[place])
        return right / self.due[: len(answers)].sum()

    def run(self, setting, ask, rows_of=list, seconds=np.inf):
        """It stops early when `seconds` have passed or, given those, if its recall is hopeless."""
        batch, answers, times = self.case.batch, [], []
        ask(slice(0, batch))
        for start in range(0, len(self.case.queries), batch):
            began = time.perf_counter()
            answers += list(ask(slice(start, start + batch)))
            times.append(time.perf_counter() - began)
            if (seconds := seconds - times[-1]) < 0 and len(answers) >= (FEWEST if seconds > -2 else 5):
                break
            if len(answers) == FEWEST and seconds < np.inf and self.recall(answers) < HOPELESS:
                break
        recall = self.recall(list(map(rows_of, answers))) if rows_of else np.nan
        return Run(setting, recall, len(answers) / sum(times), *np.percentile(times, [50, 99]) * 1000)


def sweep(peer, judge, seconds):
    """Every run made, and the call of the fastest that has the recall. More effort stops once it only slows."""
    case, runs, best, worse = judge.case, [], (0, None, None), 0
    for ladder in peer.ladders(case.keep):

        def enough(setting):
            nonlocal best, worse

            def ask(some):
                return setting[1](case.queries[some], K + (case.own is not None))

            try:
                runs.append(run := judge.run(setting[0], ask, seconds=seconds))
            except RuntimeError:  # hnswlib, when its beam finds fewer than k rows that pass
                return False
            if run.recall >= RECALL and run.rate > best[0]:
                best, worse = (run.rate, setting[0], ask), -1
            return run.recall >= RECALL or run.rate < best[0] / 1.5

        bisect_left(ladder, True, key=enough)
        if best[0] and (worse := worse + 1) == 2:
            break
    return runs, best[1:]


def ours(judge):
    case = judge.case
    return judge.run("defaults", case.ask, case.rows_of)


def compared(rows, chosen, peers, folder, seconds, builds):
    """For each case and system, its runs. Each peer's best is run again in turns with paremia."""
    judges, runs, finals = [Judge(rows, case) for case in chosen], defaultdict(dict), defaultdict(dict)
    search.SCANS_PER_BUILD = 0  # each kind of query is timed with the index that it would earn
    for case in chosen:
        for start in range(0, len(case.queries), case.batch):
            case.ask(slice(start, start + case.batch))
    with threadpool_limits(1):
        for judge in judges:
            runs[judge.case.name][OURS] = [ours(judge)]
    for name in peers:
        with memory.watching() as seen:
            began = time.perf_counter()
            peer = PEERS[name](rows, folder)
        builds.append([name, f"{time.perf_counter() - began:.1f}", f"{seen[1] - seen[0]:,.0f}"])
        with threadpool_limits(1):
            for judge in judges:
                runs[judge.case.name][name], (setting, ask) = sweep(peer, judge, seconds)
                if ask:
                    turns = [(judge.run(setting, ask, seconds=seconds), ours(judge)) for _ in range(3)]
                    finals[judge.case.name][name] = [
                        sorted(side, key=lambda run: run.rate)[1] for side in zip(*turns, strict=True)
                    ]
                ask = None
        print(
            name,
            {case: f"{pairs[name][0].rate:.0f}" for case, pairs in finals.items() if name in pairs},
            file=sys.stderr,
        )
        del peer
        gc.collect()
    return judges, runs, finals


def report(title, judges, runs, finals, peers):
    summary, ratios = [], []
    for judge in judges:
        case, pairs = judge.case, finals[judge.case.name]
        name = max(pairs, key=lambda name: pairs[name][0].rate, default=None)
        theirs, own = pairs[name] if name else (None, runs[case.name][OURS][0])
        with threadpool_limits(1):
            whole = f"{judge.run('', case.whole, None).rate:,.0f}" if case.whole else ""
        line = [case.name, f"{own.recall:.3f}", f"{own.rate:,.0f}", f"{own.p50:.2f} / {own.p99:.2f}", whole]
        if name:
            line += [f"{name}: {theirs.setting}", f"{theirs.rate:,.0f}", f"**{own.rate / theirs.rate:.1f}**"]
        summary.append(line)
        ratios.append(
            [case.name, *(f"{pairs[n][1].rate / pairs[n][0].rate:.1f}" if n in pairs else "–" for n in peers)]
        )
    header = ["Workload", "Recall", "Queries/s", "p50 / p99, ms", "From text", "Fastest peer", "Its queries/s", "Ratio"]
    table(title, header, summary)
    table("Times as fast as each peer (– where it never has the recall)", ["Workload", *peers], ratios)


def plot(title, runs, path):
    from matplotlib import pyplot

    across = min(3, len(runs))
    down = -(-len(runs) // across)
    figure, panels = pyplot.subplots(
        down, across, figsize=(4 * across, 3 * down + 1), squeeze=False, layout="constrained"
    )
    for panel, (case, systems) in zip(panels.flat, runs.items(), strict=False):
        for number, (name, made) in enumerate(systems.items()):
            front = [a for a in made if not any(b.recall > a.recall and b.rate > a.rate for b in made)]
            points = sorted((run.recall, run.rate) for run in front)
            style = {"marker": "*", "markersize": 14} if name == OURS else {"marker": "."}
            panel.plot(*zip(*points, strict=True), label=name, color=f"C{number}", **style)
        panel.axvline(RECALL, color="grey", linestyle=":")
        panel.set(title=case, yscale="log", xlim=(0.9, 1.003), xlabel="recall@10", ylabel="queries a second")
    figure.suptitle(title)
    figure.legend(*panels.flat[0].get_legend_handles_labels(), loc="outside lower center", ncols=2 * across - 1)
    figure.savefig(path, dpi=80)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, default=100_000)
    parser.add_argument("--absent", type=float, default=0.0)
    parser.add_argument("--preset", default="classic")
    parser.add_argument("--encoders", nargs="+", help="in place of deep's own")
    parser.add_argument("--expressions", action="store_true")
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--workloads", nargs="*", help="names as in the tables; all by default")
    parser.add_argument("--queries", type=int, default=500)
    parser.add_argument("--seconds", type=float, default=0.7, help="after which one run of a peer stops")
    parser.add_argument("--skip", type=int, default=0, help="paremia was tuned on the statements from 270,000 on")
    parser.add_argument("--kept", type=Path, help="the collection of this size that benchmarks.commands has kept")
    parser.add_argument("--plot", type=Path)
    asked = parser.parse_args()
    if asked.expressions:
        given = workloads.expressions(asked.queries + asked.size)
    else:
        given = workloads.statements(asked.size, skip=asked.skip, absent=asked.absent)
    with (
        tempfile.TemporaryDirectory() as folder,
        paremia.open(
            asked.kept or Path(folder) / OURS,
            create=True,
            preset=asked.preset,
            encoders=asked.encoders,
            expressions=False,
        ) as collection,
    ):
        stages = {}
        with memory.watching() as seen:

            def note(stage, *_):
                stages.setdefault(stage, time.perf_counter())

            if asked.expressions:
                collection.index_expressions([(text, "en") for text in given[asked.queries :]], progress=note)
            elif not asked.kept:
                collection.add(given, progress=note)
        indexing = f"{time.perf_counter() - stages['Indexing']:.1f}" if "Indexing" in stages else ""
        builds = [["paremia, all its indexes", indexing, f"{seen[1] - seen[0]:,.0f}"]]
        if asked.expressions:
            rows, chosen = cases.expression_cases(collection, given[: asked.queries])
        else:
            rows, chosen = cases.statement_cases(collection, given, asked.queries, asked.skip)
        del given
        chosen = [case for case in chosen if case.name in (asked.workloads or [case.name])]
        judges, runs, finals = compared(rows, chosen, asked.peers, Path(folder), asked.seconds, builds)
        title = f"{len(rows.vectors):,} rows of {rows.vectors.shape[1]:,} dimensions"
        report(title, judges, runs, finals, asked.peers)
        table("Builds", ["Index", "Seconds", "Peak memory, MB"], builds)
        if asked.plot:
            plot(title, runs, asked.plot)


if __name__ == "__main__":
    main()
