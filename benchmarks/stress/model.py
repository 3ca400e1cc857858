"""A Hypothesis state machine: any run of operations leaves a collection equal to two plain dictionaries."""

import csv
import random
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import hypothesis
from hypothesis import stateful
from hypothesis import strategies as st

import paremia
from benchmarks.stress.ledger import PHRASE, TEXTS, Run
from paremia import InputError, NotFoundError, Statement

IDS = st.sampled_from(["1", "2", "007", "1.10", "é", "=x"])
CELLS = st.sampled_from(["", "", "…", *TEXTS[::90]])
COLUMNS = st.lists(st.sampled_from(["text", "lesson_en", "figurative_fr", "year"]), unique=True, min_size=1)
TABLES = COLUMNS.flatmap(
    lambda names: st.dictionaries(IDS, st.fixed_dictionaries(dict.fromkeys(names, CELLS)), min_size=1)
)
REVIEWERS = st.sampled_from(["reviewer-1", "reviewer-2"])


def _wording(statement: Statement | None) -> object:
    return statement and (statement.text, statement.annotations)


class Machine(stateful.RuleBasedStateMachine):
    def __init__(self, folder: Path, counts: Counter[str]) -> None:
        super().__init__()
        self.folder, self.counts = Path(tempfile.mkdtemp(dir=folder)), counts
        self.collection = paremia.open(self.folder / "first", create=True)
        self.statements: dict[str, Statement] = {}
        self.history: list[tuple[tuple[str, ...], str, str, list[object]]] = []
        counts["runs"] += 1

    @stateful.initialize()
    def begin(self) -> None:
        self.ingest(
            "calila", {id: {"text": text} for id, text in zip(["1", "2", "é"], TEXTS, strict=False)}, False, False
        )

    @stateful.rule(
        source=st.sampled_from(["calila", "lucanor"]), table=TABLES, sync=st.booleans(), update=st.booleans()
    )
    def ingest(self, source: str, table: dict[str, dict[str, str]], sync: bool, update: bool) -> None:
        path = self.folder / f"{source}.csv"
        with path.open("w", encoding="utf-8", newline="") as file:
            writer = csv.DictWriter(file, ["id", *next(iter(table.values()))])
            writer.writeheader()
            writer.writerows({"id": id, **row} for id, row in table.items())
        after = {id: old for id, old in self.statements.items() if id in table or not (sync and old.source == source)}
        valid = True
        for id, row in table.items():
            old = self.statements.get(id, Statement(id, source, "", "en"))
            cells = {
                name: cell for name, cell in ({"text": old.text} | old.annotations | old.metadata | row).items() if cell
            }
            metadata = {"year": cells.pop("year")} if "year" in cells else {}
            new = after[id] = Statement(id, old.source, cells.pop("text", ""), "en", cells, metadata)
            valid &= bool(new.text or new.annotations) and (update or old.source == source or new == old)
        try:
            self.collection.ingest(path, language="en", sync=sync, update=update)
            self.statements = after
            assert valid
        except InputError:
            assert not valid

    @stateful.rule(ids=st.lists(IDS, max_size=2))
    def delete(self, ids: list[str]) -> None:
        try:
            self.collection.delete(ids)
            assert set(ids) <= self.statements.keys()
            self.statements = {id: statement for id, statement in self.statements.items() if id not in ids}
        except NotFoundError:
            assert set(ids) - self.statements.keys()

    @stateful.precondition(lambda self: len(self.statements) > 1)
    @stateful.rule(data=st.data(), reviewer=REVIEWERS, verdict=st.sampled_from(["accept", "reject", "unsure"]))
    def judge(self, data: st.DataObject, reviewer: str, verdict: str) -> None:
        a, b = data.draw(st.permutations(list(self.statements)))[:2]
        self.collection.verdicts.record(a, b, verdict, reviewer=reviewer)
        pair = tuple(sorted((a, b)))
        self.history.append((pair, reviewer, verdict, [_wording(self.statements[id]) for id in pair]))

    @stateful.rule(reviewer=REVIEWERS)
    def undo(self, reviewer: str) -> None:
        own = [place for place, entry in enumerate(self.history) if entry[1] == reviewer]
        assert bool(self.collection.verdicts.undo(reviewer=reviewer)) == bool(own)
        if own:
            del self.history[own[-1]]

    @stateful.rule(what=st.sampled_from(["reopen", "backup", "reembed", "check"]))
    def keep_up(self, what: str) -> None:
        path = Path(tempfile.mkdtemp(dir=self.folder)) if what == "backup" else self.collection.path
        if what == "backup":
            self.collection.backup(path)
        elif what == "reembed":
            assert self.collection.reembed() == len(self.statements)
        elif what == "check":
            assert self.collection.check() == []
        self.collection.close()
        self.collection = paremia.open(path)

    @stateful.invariant()
    def agrees(self) -> None:
        self.counts["states compared"] += 1
        assert self.collection.statements() == list(self.statements.values())
        standing = {}
        for pair, reviewer, verdict, judged in self.history:
            now = [_wording(self.statements.get(id)) for id in pair]
            standing[pair, reviewer] = (
                verdict,
                "deleted" if None in now else "current" if now == judged else "changed",
            )
        listed = self.collection.verdicts.list()
        assert {(tuple(sorted((v.a, v.b))), v.reviewer): (v.verdict, v.status) for v in listed} == standing

    def teardown(self) -> None:
        """Whatever its past, the collection searches like a fresh one that holds the survivors."""
        with self.collection as used, paremia.open(self.folder / "fresh", create=True) as fresh:
            fresh.add(used.statements())
            answers = [collection.search(PHRASE, language="en", exact=True) for collection in (used, fresh)]
            assert len({tuple((hit.id, round(hit.score, 5)) for hit in hits) for hits in answers}) == 1
        shutil.rmtree(self.folder)


def model(run: Run, rng: random.Random) -> dict[str, int]:
    counts: Counter[str] = Counter()
    settings = hypothesis.settings(
        max_examples=run.count(150, 4),
        stateful_step_count=30,
        deadline=None,
        database=None,
        phases=[hypothesis.Phase.generate],  # shrinking a failure would take hours
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    machine = hypothesis.seed(rng.getrandbits(32))(lambda: Machine(run.folder, counts))
    stateful.run_state_machine_as_test(machine, settings=settings)
    return dict(counts)
