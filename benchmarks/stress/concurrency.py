"""Two writers and eight readers at once. Each answer must show a state that was committed while it was being given."""

import random
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import paremia
from benchmarks.stress.ledger import FORK, KINDS, PHRASE, Run, State, Write, finish, forked, next_write, stored
from paremia import Collection
from paremia.indexes import store

_WRITERS, _READERS = "ab", 8


class _Race:
    """Each writer has its own statements and a script, so a committed state is a prefix of each script."""

    def __init__(self, run: Run, rng: random.Random, folder: Path) -> None:
        self.run = run
        self.scripts: dict[str, list[Write]] = {}
        for writer in _WRITERS:
            script = self.scripts[writer] = [Write("start", None, State())]
            for _ in range(run.count(200, 10)):
                script.append(next_write(rng, script[-1].after, rng.choices(KINDS, (4, 3, 2, 1))[0], writer, 250))
        self.done = FORK.RawArray("i", len(_WRITERS))
        self.answers = FORK.RawArray("i", _READERS)
        self.ended = FORK.RawArray("b", len(_WRITERS))
        run.create(folder).close()

    def jobs(self) -> list[tuple[Callable[[Collection, int], None], int]]:
        return [(self.read, n) for n in range(_READERS)] + [(self.write, n) for n in range(len(_WRITERS))]

    def write(self, collection: Collection, number: int) -> None:
        try:
            for write in self.scripts[_WRITERS[number]][1:]:
                write.apply(collection)
                self.done[number] += 1
        finally:
            self.ended[number] = 1

    def read(self, collection: Collection, number: int) -> None:
        while not all(self.ended) or not self.answers[number]:
            start = time.thread_time()
            before, way = list(self.done), (self.answers[number] + number) % 3
            if way:
                hits = collection.search(PHRASE, 1000 if way == 1 else 10, language="en", exact=way == 1)
                self.run.check_scores(hits)
            seen = stored(hit.statement for hit in hits) if way else stored(collection)
            for writer, first, last in zip(_WRITERS, before, list(self.done), strict=True):
                own = {id: statement for id, statement in seen.items() if id.startswith(writer)}
                states = [write.after.statements for write in self.scripts[writer][first : last + 2]]
                fits = any(own.items() <= state.items() for state in states) if way == 2 else own in states
                assert fits, f"an answer matches no state committed by writer {writer}"
            self.answers[number] += 1
            time.sleep(2 * _READERS * min(time.thread_time() - start, 0.02))  # together they use half a core

    def result(self, collection: Collection) -> dict[str, int]:
        a, b = (script[-1].after for script in self.scripts.values())
        self.run.verify(collection, State(a.statements | b.statements, a.verdicts | b.verdicts))
        collection.check()
        return {"writes": sum(self.done), "answers": sum(self.answers)}


def processes(run: Run, rng: random.Random) -> dict[str, int]:
    folder = run.folder / "processes"
    race = _Race(run, rng, folder)

    def in_own_process(job: Callable[[Collection, int], None], number: int) -> None:
        store.FIRST_MAP_BYTES = 1 << 15  # so that the map grows under the readers
        with paremia.open(folder) as collection:
            job(collection, number)

    for process in [forked(in_own_process, *job) for job in race.jobs()]:
        finish(process)
    with paremia.open(folder) as collection:
        return race.result(collection)


def threads(run: Run, rng: random.Random) -> dict[str, int]:
    folder = run.folder / "threads"
    race = _Race(run, rng, folder)
    with paremia.open(folder) as collection, ThreadPoolExecutor(len(race.jobs())) as pool:
        for future in [pool.submit(job, collection, number) for job, number in race.jobs()]:
            future.result()
        return race.result(collection)
