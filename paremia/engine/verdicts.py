"""Reviewers' judgements on pairs of statements.

Each is its own record, keyed by pair, reviewer and time. A later one hides an earlier one of the same reviewer, and
undoing it brings that back. Nothing else removes a verdict, and none needs the writer's turn.
"""

import builtins
import getpass
import os
from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import msgspec
import xxhash

from paremia import limits
from paremia.engine.database import Database
from paremia.engine.manifest import VERDICTS, encode
from paremia.engine.sheets import write_table
from paremia.errors import InputError, NotFoundError
from paremia.indexes.store import Transaction, scan
from paremia.ingest.cells import checked_text
from paremia.ingest.rows import clean_id
from paremia.ingest.verdict_tables import RELATIONS, VERDICT_NAMES, choice, read_verdicts
from paremia.statements import Statement

_TIME_BYTES = len("2000-01-01T00:00:00.000000+00:00")


class Verdict(msgspec.Struct, frozen=True):
    """The texts and the digests are those of the two statements when they were judged.

    `status` is `current`, or `changed` or `deleted` once that has happened to either statement.
    """

    a: str
    b: str
    verdict: str
    relation: str = ""
    note: str = ""
    reviewer: str = ""
    time: str = ""
    status: str = "current"
    a_text: str = ""
    b_text: str = ""
    a_digest: str = ""
    b_digest: str = ""


_decode = msgspec.msgpack.Decoder(Verdict).decode


def default_reviewer() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return "reviewer"


def _name(reviewer: str | None) -> str:
    return checked_text(reviewer or "") or default_reviewer()


def _digest(statement: Statement) -> str:
    """Starts with a letter, so that no spreadsheet reads it as a number."""
    return "h" + xxhash.xxh3_64_hexdigest(encode((statement.text, sorted(statement.annotations.items()))))


def _prefix(verdict: Verdict) -> bytes:
    return VERDICTS + xxhash.xxh3_128_digest(encode((sorted((verdict.a, verdict.b)), verdict.reviewer)))


def _stamp(time: datetime) -> str:
    return time.astimezone(UTC).isoformat(timespec="microseconds")


def _history(transaction: Transaction, prefix: bytes = VERDICTS) -> Iterator[Verdict]:
    return (_decode(value) for _, value in scan(transaction, prefix))


def _save(transaction: Transaction, verdict: Verdict) -> Verdict:
    if not verdict.time:  # it must come last even if the clock has been set back
        after = [
            datetime.fromisoformat(old.time) + timedelta(microseconds=1)
            for old in _history(transaction, _prefix(verdict))
        ]
        verdict = msgspec.structs.replace(verdict, time=_stamp(max([datetime.now(UTC), *after])))
    transaction.put(_prefix(verdict) + verdict.time.encode(), encode(verdict))
    return verdict


def standing(transaction: Transaction) -> list[Verdict]:
    """Each reviewer's last word on each pair, oldest first."""
    latest = {key[:-_TIME_BYTES]: value for key, value in scan(transaction, VERDICTS)}
    return sorted(map(_decode, latest.values()), key=lambda verdict: (verdict.time, verdict.a, verdict.b))


class Verdicts:
    """A collection's verdicts: `collection.verdicts`."""

    def __init__(self, database: Database, statements: Callable[[Iterable[str]], dict[str, Statement]]) -> None:
        self._database, self._statements = database, statements

    def record(
        self, a: str, b: str, verdict: str, *, relation: str | None = None, note: str = "", reviewer: str | None = None
    ) -> Verdict:
        """Accept, reject or be unsure of a pair. It is on the disk when this returns."""
        named = choice(verdict, VERDICT_NAMES), choice(relation, RELATIONS) if relation else ""
        given = Verdict(clean_id(a), clean_id(b), *named, checked_text(note), _name(reviewer))
        return self._database.store.write(_save, _completed(given, self._statements([given.a, given.b])))

    def undo(self, *, reviewer: str | None = None, pair: tuple[str, str] | None = None) -> Verdict | None:
        """Take back a reviewer's latest verdict, or their latest on one pair. Returns it."""
        name = _name(reviewer)
        prefix = _prefix(Verdict(clean_id(pair[0]), clean_id(pair[1]), "", reviewer=name)) if pair else VERDICTS

        def take_back(transaction: Transaction) -> Verdict | None:
            own = (verdict for verdict in _history(transaction, prefix) if verdict.reviewer == name)
            if last := max(own, key=lambda verdict: verdict.time, default=None):
                transaction.delete(_prefix(last) + last.time.encode())
            return last

        return self._database.store.write(take_back)

    def list(self, *, reviewer: str | None = None, ids: Iterable[str] | None = None) -> builtins.list[Verdict]:
        """The standing verdicts, oldest first: all, one reviewer's, or those that involve some statements."""
        wanted = None if ids is None else set(map(clean_id, [ids] if isinstance(ids, str) else ids))
        reviewer = reviewer and _name(reviewer)
        verdicts = [
            verdict
            for verdict in self._database.store.read(standing)
            if reviewer in (None, verdict.reviewer) and (wanted is None or verdict.a in wanted or verdict.b in wanted)
        ]
        digests = {id: _digest(found) for id, found in self._statements(_ids(verdicts)).items()}

        def status(verdict: Verdict) -> str:
            now = (digests.get(verdict.a), digests.get(verdict.b))
            return "deleted" if None in now else "current" if now == (verdict.a_digest, verdict.b_digest) else "changed"

        return [msgspec.structs.replace(verdict, status=status(verdict)) for verdict in verdicts]

    def export(self, path: str | os.PathLike[str], *, reviewer: str | None = None) -> int:
        return write_table(
            Path(path), Verdict.__struct_fields__, map(msgspec.structs.astuple, self.list(reviewer=reviewer))
        )

    def ingest(self, path: str | os.PathLike[str], *, reviewer: str | None = None, encoding: str | None = None) -> int:
        """Import verdicts, all or nothing, beside those already there. Returns how many were new."""
        rows = read_verdicts(Path(path), encoding)
        statements = self._statements({cells[end] for _, cells in rows for end in "ab"})
        verdicts = []
        for place, cells in rows:
            time = cells.get("time") and _stamp(datetime.fromisoformat(cells["time"]))
            cells |= {"reviewer": _name(cells.get("reviewer") or reviewer), "time": time or ""}
            try:
                verdicts.append(_completed(Verdict(**cells), statements))
            except (InputError, NotFoundError) as error:
                raise InputError(f"{place}: {error}") from None
        return self._database.store.write(lambda transaction: sum(_merge(transaction, verdict) for verdict in verdicts))


def _judgement(verdict: Verdict) -> tuple[str, str, str]:
    return verdict.verdict, verdict.relation, verdict.note


def _merge(transaction: Transaction, verdict: Verdict) -> bool:
    """A row that says what is already stored adds nothing. One corrected in the file counts as judged now."""
    history = list(_history(transaction, _prefix(verdict)))
    same = [old for old in history if _judgement(old) == _judgement(verdict)]
    taken = any(old.time == verdict.time for old in history)
    is_standing = bool(same) and same[-1] is history[-1]
    if any(old.time == verdict.time for old in same) or (is_standing and (taken or not verdict.time)):
        return False
    _save(transaction, msgspec.structs.replace(verdict, time="") if taken else verdict)
    return True


def _ids(verdicts: Iterable[Verdict]) -> set[str]:
    return {id for verdict in verdicts for id in (verdict.a, verdict.b)}


def _completed(verdict: Verdict, statements: dict[str, Statement]) -> Verdict:
    """With the statements' present texts, unless it comes from an export and has its own."""
    if verdict.a == verdict.b or not (verdict.a and verdict.b):
        raise InputError("A verdict is on two different statements.")
    if max(len(verdict.note), len(verdict.reviewer)) > limits.CELL_CHARACTERS:
        raise InputError(f"A note or a name may hold {limits.CELL_CHARACTERS:,} characters at most.")
    if verdict.a_digest and verdict.b_digest:
        return verdict
    for id in (verdict.a, verdict.b):
        if id not in statements:
            raise NotFoundError(f"No statement has the id {id!r}.")
    a, b = statements[verdict.a], statements[verdict.b]
    return msgspec.structs.replace(verdict, a_text=a.text, b_text=b.text, a_digest=_digest(a), b_digest=_digest(b))
