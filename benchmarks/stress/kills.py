"""A writer is stopped at a random moment. Acknowledged writes must be there, and the last whole or absent."""

import contextlib
import os
import random
import signal
import time
from collections import Counter
from collections.abc import Iterator
from multiprocessing.connection import Connection
from pathlib import Path

import paremia
from benchmarks.stress.ledger import FORK, KINDS, PHRASE, Run, State, Write, finish, forked, next_write

_PLANNED = 6


def kills(run: Run, rng: random.Random) -> dict[str, int]:
    return _stop_writers(run, rng, run.count(1000, len(KINDS)), signal.SIGKILL)


def interrupts(run: Run, rng: random.Random) -> dict[str, int]:
    """Ctrl-C, after which the same handle must go on working, as it would in a notebook."""
    return _stop_writers(run, rng, run.count(200, len(KINDS)), signal.SIGINT)


def _stop_writers(run: Run, rng: random.Random, rounds: int, how: signal.Signals) -> dict[str, int]:
    folder = run.folder / how.name
    state = run.start(folder, rng)
    counts: Counter[str] = Counter()
    seconds = dict.fromkeys(KINDS, 0.005)
    attempt = 0
    while counts["stopped in a write"] < rounds:
        kind = KINDS[counts["stopped in a write"] % len(KINDS)]
        writes = [next_write(rng, state, rng.choice(KINDS[:3]))]
        while len(writes) < _PLANNED:
            writes.append(next_write(rng, writes[-1].after, kind))
        # While another process has the collection open, LMDB must recover the dead one's locks and cannot reset them.
        with _held_open(folder) if (attempt := attempt + 1) % 3 == 0 else contextlib.nullcontext():
            done = _stop_writer(run, folder, state, writes, rng.uniform(0, 2 * seconds[kind]), how)
            states = [state, *(write.after for write in writes)]
            with paremia.open(folder) as collection:
                seen = run.verify(collection, *states[done : done + 2])
                collection.delete([])  # a commit that was all but complete may show only at the next write
                state = run.verify(collection, seen, *states[done + 1 : done + 2])
                counts["shown at the next write"] += state != seen
                if attempt % 10 == 0:
                    collection.check()
        # Aim at twice a write's length, so that every stage of it is hit.
        seconds[kind] *= 1.2 if done == 1 else 0.8 ** (done - 2)
        counts["acknowledged writes"] += done
        if done < len(writes):
            counts["stopped in a write"] += 1
            counts[f"in {writes[done].kind}"] += 1
            counts["committed but not acknowledged"] += state != states[done]
    return dict(counts)


def _stop_writer(run: Run, folder: Path, state: State, writes: list[Write], delay: float, how: int) -> int:
    """Stops it `delay` seconds after its first write. Returns how many it acknowledged."""
    acknowledgements, sender = FORK.Pipe(duplex=False)
    process = forked(_write, run, folder, state, writes, sender)
    sender.close()
    assert process.pid and acknowledgements.poll(300)
    time.sleep(delay)
    os.kill(process.pid, how)
    if how == signal.SIGINT:
        finish(process)
    process.join()
    assert process.exitcode in (0, -how), f"the writer ended with status {process.exitcode}"
    done = 0
    with contextlib.suppress(EOFError):
        while True:
            done += acknowledgements.recv()
    return done


def _write(run: Run, folder: Path, state: State, writes: list[Write], acknowledgements: Connection) -> None:
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with paremia.open(folder) as collection:
        with contextlib.suppress(KeyboardInterrupt):
            for write in writes:
                write.apply(collection)
                acknowledgements.send(1)
            time.sleep(2)
        run.verify(collection, state, *(write.after for write in writes))
        collection.check()


@contextlib.contextmanager
def _held_open(folder: Path) -> Iterator[None]:
    ready, released = FORK.Event(), FORK.Event()

    def hold() -> None:
        with paremia.open(folder) as collection:
            len(collection)
            ready.set()
            released.wait(300)
            collection.search(PHRASE, language="en")

    process = forked(hold)
    assert ready.wait(300)
    yield
    released.set()
    finish(process)
