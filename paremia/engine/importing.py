"""The rules by which rows add or change statements. Importing again never loses work."""

from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import islice

import numpy as np
import xxhash

from paremia.engine.snapshot import Located
from paremia.engine.writer import Draft, Version
from paremia.errors import InputError
from paremia.indexes.store import Transaction
from paremia.ingest.cells import checked_text
from paremia.ingest.embedding import Embedded, Embedder, embedded_by
from paremia.ingest.rows import Row, checked_id
from paremia.models.languages import UNKNOWN, language_code, modern
from paremia.models.terms import normalise
from paremia.processes import HELPERS, KEEP_MEMORY, Helpers
from paremia.statements import TYPES, Statement, annotation_name, split_annotation_name

_Revision = tuple[Statement, Located | None]
"""A statement as it will be, and the stored one that it replaces."""

HELPED_ROWS = 6_000
_ADDED_SOURCE = "added"
_name_key = lru_cache(4096)(normalise)  # sources and headers repeat on every row


@dataclass
class ImportReport:
    """What an import did or, in a dry run, would do.

    `gone` lists statements of the imported sources that no row mentioned, and `removed` counts those that `sync` took.
    `identified` counts the rows that stated no language, by the language assumed.
    """

    added: int = 0
    changed: int = 0
    unchanged: int = 0
    removed: int = 0
    gone: list[str] = field(default_factory=list)
    without_vector: list[str] = field(default_factory=list)
    identified: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class ImportRules:
    """`language` and `source` are for rows that state none. docs/tables.md explains the rest."""

    language: str | None = None
    annotation_language: str | None = None
    source: str | None = None
    id_prefix: str = ""
    update: bool = False
    sync: bool = False
    dry_run: bool = False


def batches(items: Iterable, size: int) -> Iterator[list]:
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


class Identities:
    """Gives each row of one import its id and its source, and refuses an id that comes twice."""

    def __init__(self, rules: ImportRules) -> None:
        self._rules = rules
        self._source, self._prefix = checked_text(rules.source or ""), rules.id_prefix
        if self._prefix:  # checked with a letter after it, so that a final space stays
            self._prefix = checked_id(checked_text(self._prefix + "x"))[:-1]
        self._occurrences: Counter[bytes] = Counter()
        self.places: dict[str, str] = {}
        self.sources: set[str] = set()

    def settle(self, row: Row) -> Row:
        default = self._source or row.default_source
        source = row.fields.get("source") or default
        id = row.fields.get("id")
        if not id:
            wording = row.fields.get("text") or "\n".join(sorted(filter(None, row.annotations.values())))
            digest = xxhash.xxh3_64_digest(f"{_name_key(source)}\0{' '.join(normalise(wording).split())}".encode())
            self._occurrences[digest] += 1
            id = digest.hex() + (f"-{self._occurrences[digest]}" if self._occurrences[digest] > 1 else "")
        id = self._prefix + id
        if id in self.places:
            raise InputError(
                f"{row.place}, column id: the id {id!r} is also that of {self.places[id]}. Give each row its own id, "
                "or import each file or sheet apart with its own --id-prefix."
            )
        self.places[id] = row.place
        if source and (row.default_source or self._rules.sync):  # a few rows from Python say nothing of the rest
            self.sources.add(_name_key(source))
        return Row(row.place, default, {**row.fields, "id": id}, row.annotations, row.metadata)


def _laid_over(stored: dict[str, str], given: dict[str, str]) -> dict[str, str]:
    """A header retyped in another case is still the same column."""
    if not stored:
        return given
    spelling = {_name_key(key): key for key in stored if key not in given}
    return stored | {key if key in stored else spelling.get(_name_key(key), key): cell for key, cell in given.items()}


class Importer:
    """Applies rows that have their ids to a draft."""

    def __init__(self, draft: Draft, embedder: Embedder, rules: ImportRules) -> None:
        self._draft, self._embedder, self._rules = draft, embedder, rules
        self._language = language_code(rules.language) if rules.language else None
        self._annotation_language = language_code(rules.annotation_language) if rules.annotation_language else None
        self._mentioned = {shelf: np.zeros(shelf.file.rows, bool) for shelf in draft.snapshot.shelves}
        self._annotation_names: set[str] = set()
        self.report = ImportReport()

    def apply(self, rows: Iterable[Row], helped: bool = False) -> None:
        """If `helped`, other processes embed the long batches while this one reads the next and stores the last."""
        report, waiting = self.report, deque[Callable[[], None]]()
        with Helpers(variables=KEEP_MEMORY) as helpers:
            for batch in batches(rows, self._embedder.batch):
                changes = self._draft.store.read(self._changes, batch)
                if not self._rules.dry_run:
                    waiting.append(self._start(changes, helpers if helped else None))
                if len(waiting) > HELPERS * helped:
                    waiting.popleft()()
                self._draft.progress("Importing", report.added + report.changed + report.unchanged, None)
            while waiting:
                waiting.popleft()()

    def _changes(self, transaction: Transaction, rows: list[Row]) -> list[_Revision]:
        changes = []
        for row in rows:
            stored = self._draft.snapshot.find(transaction, row.fields["id"])
            statement = self._merged(row, stored.statement if stored else None)
            if stored:
                self._mentioned[stored.shelf][stored.row] = True
                if statement == stored.statement:
                    self.report.unchanged += 1
                    continue
                self._check_source(row, stored.statement)
            self.report.changed += bool(stored)
            self.report.added += not stored
            self._annotation_names.update(statement.annotations)
            changes.append((statement, stored))
        return changes

    def _check_source(self, row: Row, stored: Statement) -> None:
        source = row.fields.get("source") or row.default_source
        if source and _name_key(source) != _name_key(stored.source) and not self._rules.update:
            raise InputError(
                f"{row.place}, column id: {stored.id!r} is already a statement of the source {stored.source!r}, and "
                f"this row is from {source!r}. Keep both with --id-prefix, or change the stored one with --update."
            )

    def _merged(self, row: Row, stored: Statement | None) -> Statement:
        """The stored statement with the row's cells laid over it."""
        old = stored or Statement(row.fields["id"], row.default_source or _ADDED_SOURCE, "", "")
        text = row.fields.get("text", old.text)
        language = row.fields.get("language") or self._language or (old.language if old.language != UNKNOWN else "")
        if not language:
            bare = " ".join(row.annotations.get(type, "") for type in TYPES)
            language = self._embedder.identify(text or bare)
            if language != UNKNOWN:
                self.report.identified[language] = self.report.identified.get(language, 0) + 1
        annotations = dict(old.annotations)
        for header, cell in sorted(row.annotations.items(), key=lambda item: bool(item[1])):  # text outlasts a blank
            annotations[self._name_of_bare(row, header, language) if header in TYPES else header] = cell
        annotations = {name: annotations[name] for name in sorted(annotations) if annotations[name]}
        if not (text or annotations):
            cause = "has no text and no annotation" + ("" if stored or "text" in row.fields else ", and its id is new")
            raise InputError(f"{row.place}, column text: this row {cause}. Fill it in or remove it.")
        metadata = {key: value for key, value in _laid_over(old.metadata, row.metadata).items() if value}
        return Statement(old.id, row.fields.get("source") or old.source, text, language, annotations, metadata)

    def _name_of_bare(self, row: Row, type: str, language: str) -> str:
        language = modern(self._annotation_language or language)
        name = annotation_name(type, language)
        if row.annotations[type] and not self._embedder.covers(language):
            raise InputError(
                f"{row.place}, column {type}: no model covers the language {language!r}. Name the column {type}_fr, "
                f"{type}_en or {type}_es, or give --annotation-language."
            )
        if row.annotations[type] and row.annotations.get(name) not in (None, "", row.annotations[type]):
            raise InputError(
                f"{row.place}, column {type}: the column {name} holds another text for the same annotation."
            )
        return name

    def _start(self, changes: list[_Revision], helpers: Helpers | None) -> Callable[[], None]:
        """Start to embed the texts that have changed. Returns what stores the batch."""
        embedder = self._embedder
        texts = [embedder.texts(statement) for statement, _ in changes]
        same = [
            old is not None and embedder.texts(old.statement) == new
            for (_, old), new in zip(changes, texts, strict=True)
        ]
        needed = [new for new, kept in zip(texts, same, strict=True) if not kept]
        if helpers and len(needed) >= HELPED_ROWS:
            embedded = helpers.start(embedded_by, embedder.choice, embedder.fingerprints, needed)
            return lambda: self._store(changes, same, iter(embedded()))
        return partial(self._store, changes, same, iter(embedder.embed(needed)))

    def _store(self, changes: list[_Revision], same: list[bool], fresh: Iterator[Embedded]) -> None:
        versions = []
        for (statement, stored), kept in zip(changes, same, strict=True):
            if stored and kept:
                layout, codes = stored.shelf.segment.vector(stored.row)
                vectors = (layout, codes.tobytes())
            else:
                vectors = next(fresh)
            if stored:
                self._draft.remove(stored)
            if not vectors[0]:
                self.report.without_vector.append(statement.id)
            versions.append(
                Version(statement, vectors, int(stored.shelf.segment.positions[stored.row]) if stored else None)
            )
        self._draft.put(versions)

    def finish(self, sources: set[str]) -> ImportReport:
        """Report the statements of these sources that no row has mentioned and, with `sync`, remove them."""
        for name in sorted(self._annotation_names):
            if not self._embedder.covers(split_annotation_name(name)[1]):
                self.report.notes.append(f"No model covers {name}: it is stored, and found only by its wording.")
        if sources:
            self._draft.store.read(self._find_gone, sources)
        return self.report

    def _find_gone(self, transaction: Transaction, sources: set[str]) -> None:
        self.report.gone = []
        for shelf, mentioned in self._mentioned.items():
            column = shelf.segment.column("source")
            rows = column.rows[np.array([normalise(value) in sources for value in column.values], bool)[column.codes]]
            for row in rows[shelf.alive[rows] & ~mentioned[rows]].tolist():
                located = shelf.located(transaction, row)
                if not located.statement.id.startswith(self._rules.id_prefix):  # another sheet's, or another file's
                    continue
                self.report.gone.append(located.statement.id)
                if self._rules.sync and not self._rules.dry_run:
                    self._draft.remove(located)
        self.report.removed = len(self.report.gone) if self._rules.sync else 0
