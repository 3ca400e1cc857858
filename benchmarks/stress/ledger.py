"""Random writes, the state that each must leave, and the check of a collection against that state."""

import itertools
import multiprocessing
import random
import shutil
from collections.abc import Callable, Iterable
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import paremia
from paremia import Collection, Hit, Statement
from paremia.engine import views
from paremia.indexes import search, tuned
from paremia.models.classic import Classic
from paremia.models.forms import Forms
from paremia.models.terms import words
from paremia.models.word_model import Finished

PHRASE = "the wise man keeps his gold"
KINDS = ("ingest", "delete", "verdict", "index")
FORK = multiprocessing.get_context("fork")
TEXTS = [
    f"The {who} {does} the {what}."
    for who, does, what in itertools.product(
        ["fool", "king", "wolf", "miser", "child", "friend", "priest", "thief"],
        ["loves", "loses", "fears", "buys", "hides", "breaks"],
        ["gold", "bread", "truth", "night", "horse", "river", "fire", "door"],
    )
]
_MOST_STATEMENTS = 500
_DIMENSIONS = 32


class State(NamedTuple):
    """Each statement's text and the number of the write that last gave it, and each judged pair's note."""

    statements: dict[str, tuple[str, str]] = {}
    verdicts: dict[tuple[str, str], str] = {}


class Write(NamedTuple):
    kind: str
    argument: Any
    after: State

    def apply(self, collection: Collection) -> None:
        if self.kind == "ingest":
            collection.add(rows(self.argument))
        elif self.kind == "delete":
            collection.delete(self.argument)
        elif self.kind == "verdict":
            collection.verdicts.record(*self.argument, "accept", note=self.after.verdicts[self.argument])
        elif self.argument:
            collection.configure(index=self.argument)
        else:
            shutil.rmtree(collection.path / views.INDEXES, ignore_errors=True)
            collection.check()


def rows(statements: dict[str, tuple[str, str]]) -> list[dict[str, str]]:
    return [
        {"id": id, "text": text, "language": "en", "lesson_en": text[4:], "write": mark}
        for id, (text, mark) in statements.items()
    ]


def next_write(rng: random.Random, state: State, kind: str, prefix: str = "", most: int = _MOST_STATEMENTS) -> Write:
    """An ingest adds some statements and edits others. No two writes carry the same mark."""
    mark, ids = f"w{rng.getrandbits(48)}", list(state.statements)
    if kind == "ingest" or len(ids) < most // 5:
        numbers = rng.sample(range(most), rng.choice([1, most // 25, most // 2]))
        given = {f"{prefix}{number}": (rng.choice(TEXTS), mark) for number in numbers}
        return Write("ingest", given, state._replace(statements=state.statements | given))
    if kind == "delete":
        gone = set(rng.sample(ids, rng.choice([1, 5, len(ids) // 3])))
        left = {id: stored for id, stored in state.statements.items() if id not in gone}
        return Write(kind, sorted(gone), state._replace(statements=left))
    if kind == "verdict":
        a, b = sorted(rng.sample(ids[:20], 2))
        return Write(kind, (a, b), state._replace(verdicts=state.verdicts | {(a, b): mark}))
    return Write(kind, rng.choice(["faiss", "hnsw", None]), state)


def stored(statements: Iterable[Statement]) -> dict[str, tuple[str, str]]:
    return {statement.id: (statement.text, statement.metadata["write"]) for statement in statements}


def state_of(collection: Collection) -> State:
    return State(stored(collection), {(verdict.a, verdict.b): verdict.note for verdict in collection.verdicts.list()})


def _save_small_model(folder: Path) -> None:
    """The starter's vectors for these few words, cut short, so that a write spends its time on storage."""
    starter, terms = Classic.load().languages["en"], sorted(set(words(" ".join([PHRASE, *TEXTS]), "en")))
    vectors = starter.word_vectors(terms, starter.forms.rows(terms))[..., :_DIMENSIONS]
    forms = Forms.of({term: row for row, term in enumerate(terms)}, "en")
    Finished(terms, forms, np.ones(len(terms)), vectors, np.stack([np.eye(_DIMENSIONS)] * 2)).save(folder / "en")


class Run:
    """What the scenarios share. Making one loads every library, so that forked children start at once."""

    def __init__(self, folder: Path, size: float, small_disk: Path | None) -> None:
        self.folder, self.size, self.small_disk = folder, size, small_disk
        search.INDEXED_ROWS = 100  # so that small collections build, load and search indexes
        tuned._TRIALS = 12
        self._models = folder / "models"
        _save_small_model(self._models)
        with self.create(folder / "reference") as reference:
            reference.add(rows({str(number): (text, "w") for number, text in enumerate(TEXTS)}))
            self.scores = {hit.text: hit.score for hit in reference.search(PHRASE, len(TEXTS), exact=True)}
            for index in ("hnsw", "faiss"):
                reference.configure(index=index)
                self.verify(reference, state_of(reference))

    def create(self, folder: Path) -> Collection:
        return paremia.open(folder, create=True, models=self._models)

    def count(self, full: int, least: int = 1) -> int:
        return max(least, round(full * self.size))

    def start(self, folder: Path, rng: random.Random) -> State:
        """Make a collection with some history, and close it."""
        state = State()
        with self.create(folder) as collection:
            while len(state.statements) < _MOST_STATEMENTS // 2 or not state.verdicts:
                write = next_write(rng, state, rng.choice(KINDS[:3]))
                write.apply(collection)
                state = write.after
        return state

    def check_scores(self, hits: list[Hit]) -> None:
        """A vector that belongs to another record, or to another version of it, gives another score."""
        assert len({hit.id for hit in hits}) == len(hits), "a statement is found twice"
        for hit in hits:
            assert abs(hit.score - self.scores[hit.text]) < 1e-5, f"{hit} should score {self.scores[hit.text]}"

    def verify(self, collection: Collection, *allowed: State) -> State:
        """The collection's state, which must be one of those allowed, by its records and by its searches."""
        state = state_of(collection)
        assert state in allowed, "the collection is in no committed state"
        every = collection.search(PHRASE, len(state.statements) + 1, language="en", exact=True)
        assert stored(hit.statement for hit in every) == state.statements, "vectors and records disagree"
        best = collection.search(PHRASE, language="en")
        assert (
            len(best) == len(every[:10]) and stored(hit.statement for hit in best).items() <= state.statements.items()
        )
        assert not best or best[0].score >= every[:10][-1].score, "the index has missed all of the best"
        self.check_scores(every)
        self.check_scores(best)
        return state


def forked(job: Callable[..., object], *arguments: Any) -> BaseProcess:
    """Call it only while this process has no collection open."""
    process = FORK.Process(target=job, args=arguments, daemon=True)
    process.start()
    return process


def finish(process: BaseProcess) -> None:
    process.join(300)
    assert process.exitcode == 0, f"a process hung or ended with status {process.exitcode}"


def apart(job: Callable[..., Any], *arguments: Any) -> Any:
    """The job's result, from a child process, where a crash in native code shows as its status."""
    results, sender = FORK.Pipe(duplex=False)
    process = forked(lambda: sender.send(job(*arguments)))
    sender.close()
    try:
        return results.recv() if results.poll(300) else None
    finally:
        finish(process)
