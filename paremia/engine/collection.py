"""The public face of a collection. Each method checks its arguments and hands over to the module that does the work."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self, Unpack

from paremia.engine import explaining, exporting, expressions, matching, searching, tuning, upkeep
from paremia.engine.backups import backup
from paremia.engine.database import Database
from paremia.engine.explaining import Comparison
from paremia.engine.hits import Hit
from paremia.engine.importing import Identities, Importer, ImportReport, ImportRules
from paremia.engine.options import Options, Scoring, SearchOptions, Selection, checked_k, checked_options
from paremia.engine.searching import Reading
from paremia.engine.verdicts import Verdicts
from paremia.errors import InputError, StorageError
from paremia.ingest.rows import Row, RowReader, clean_id
from paremia.processes import cores
from paremia.progress import Progress, silent
from paremia.statements import Statement

AnyPath = str | os.PathLike[str]


class Collection:
    """Statements, their vectors and the verdicts on them, in one folder. Threads may share a handle.

    `paremia.open` makes one. The search options are `types`, `p`, `weights`, `languages`, `where`, `contains` and
    `exact`: docs/python.md describes them. A sharded collection overrides the private methods.
    """

    def __init__(self, database: Database) -> None:
        self._database = database
        self.path = database.folder
        self.verdicts = Verdicts(self._database, self._statements)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._database.close()

    def __len__(self) -> int:
        return len(self._database.snapshot())

    @property
    def revision(self) -> object:
        """Differs after any change to the statements or the settings, by any process. Verdicts leave it alone."""
        return self._database.snapshot().generation

    def __contains__(self, id: str) -> bool:
        return bool(self._statements([clean_id(id)]))

    def __iter__(self) -> Iterator[Statement]:
        return iter(self.statements())

    def __repr__(self) -> str:
        return f"Collection({str(self.path)!r})"

    def ingest(
        self,
        *files: AnyPath,
        columns: Mapping[str, str] | None = None,
        encoding: str | None = None,
        sheet: str | None = None,
        sentences: bool = False,
        progress: Progress = silent,
        **rules: Any,
    ) -> ImportReport:
        """Import tables, all or nothing. The further keywords are those of `ImportRules`."""
        shares_source = sheet and not (rules.get("source") or rules.get("id_prefix"))
        if shares_source and rules.get("sync"):
            raise InputError("--sync with --sheet would remove the other sheets' rows. Name this sheet's --source.")
        reader = RowReader(columns, encoding, sheet, sentences)
        report = self._import(reader.read(map(Path, files)), ImportRules(**rules), progress)
        report.notes += reader.notes
        if shares_source:  # the other sheets' rows are not gone
            report.gone = []
        return report

    def add(
        self, statements: Iterable[Mapping[str, Any] | Statement | str], *, progress: Progress = silent, **rules: Any
    ) -> ImportReport:
        """Add statements, or change those whose ids exist. The keys are a table's columns."""
        listed = [statements] if isinstance(statements, Mapping | Statement | str) else statements
        return self._import(RowReader().from_mappings(listed), ImportRules(**rules), progress)

    def _import(self, rows: Iterable[Row], rules: ImportRules, progress: Progress) -> ImportReport:
        identities = Identities(rules)
        with self._database.writing(progress) as draft:
            importer = Importer(draft, self._database.embedder(draft.snapshot.settings), rules)
            importer.apply(map(identities.settle, rows), helped=cores() > 1)
            return importer.finish(identities.sources)

    def delete(self, ids: str | Iterable[str]) -> int:
        """Delete all of these statements or, if one does not exist, none. Their verdicts stay, marked as `deleted`."""
        distinct = list(dict.fromkeys(map(clean_id, [ids] if isinstance(ids, str) else ids)))
        self._delete(distinct)
        return len(distinct)

    def _delete(self, ids: list[str]) -> None:
        with self._database.writing() as draft:
            for found in draft.store.read(lambda stored: [draft.snapshot.locate(stored, id) for id in ids]):
                draft.remove(found)

    def show(self, id: str) -> Statement:
        return self._database.read(lambda transaction, snapshot: snapshot.locate(transaction, clean_id(id)).statement)

    def _statements(self, ids: Iterable[str]) -> dict[str, Statement]:
        return self._database.read(searching.statements_by_id, list(ids))

    def statements(
        self, *, where: str | Iterable[str] | None = None, contains: str | None = None, limit: int | None = None
    ) -> list[Statement]:
        """The statements that pass the filters, in the order in which they were first imported."""
        return self._listing(checked_options(where=where, contains=contains).selection, limit)

    def _listing(self, selection: Selection, limit: int | None) -> list[Statement]:
        return self._database.read(searching.listing, selection, limit)

    def search(
        self, phrase: str = "", k: int = 10, *, language: str | None = None, **options: Unpack[SearchOptions]
    ) -> list[Hit]:
        """The k statements nearest to a phrase. With `contains` and no phrase, the first k that hold that wording."""
        return self.search_many([phrase], k, language=language, **options)[0]

    def search_many(
        self,
        phrases: Iterable[str],
        k: int = 10,
        *,
        language: str | Sequence[str | None] | None = None,
        **options: Unpack[SearchOptions],
    ) -> list[list[Hit]]:
        """One list of hits for each phrase. `language` is one for all, or one for each."""
        listed = [phrases] if isinstance(phrases, str) else list(phrases)
        languages = [language] * len(listed) if language is None or isinstance(language, str) else list(language)
        if len(languages) != len(listed):
            raise InputError(f"There are {len(listed)} phrases but {len(languages)} languages.")
        return self._search(listed, languages, checked_k(k), checked_options(**options))

    def _search(self, phrases: list[str], languages: Sequence[str | None], k: int, options: Options) -> list[list[Hit]]:
        return self._database.read(searching.by_phrases, self._database.embedder, phrases, languages, k, options)

    def read_phrase(self, phrase: str, language: str | None = None) -> Reading:
        """The language that a search would assume, and the words that only their letters represent."""
        return searching.reading(self._database.embedder(self._database.snapshot().settings), phrase, language)

    def similar(self, id: str, k: int = 10, **options: Unpack[SearchOptions]) -> list[Hit]:
        """The k statements nearest to this one, without itself."""
        return self._similar([clean_id(id)], checked_k(k), checked_options(**options))[0]

    def similar_many(self, ids: Iterable[str], k: int = 10, **options: Unpack[SearchOptions]) -> list[list[Hit]]:
        return self._similar(list(map(clean_id, ids)), checked_k(k), checked_options(**options))

    def _similar(self, ids: list[str], k: int, options: Options) -> list[list[Hit]]:
        return self._database.read(searching.by_statements, ids, k, options)

    def compare(self, a: str, b: str, **options: Unpack[SearchOptions]) -> Comparison:
        """One pair's score, its parts, and the pairs of words that carry it."""
        return self._compare(clean_id(a), clean_id(b), checked_options(**options).scoring)

    def _compare(self, a: str, b: str, scoring: Scoring) -> Comparison:
        return self._database.read(explaining.compare, self._database.embedder, a, b, scoring)

    def match(
        self,
        k: int = 5,
        *,
        across: str | None = None,
        min_score: float | None = None,
        progress: Progress = silent,
        **options: Unpack[SearchOptions],
    ) -> matching.Matches:
        """Each statement's best k, each pair once, best first. `across` keeps to pairs that differ in that field."""
        request = matching.Request(checked_k(k), across, min_score, checked_options(**options))
        return self._match(request, progress)

    def _match(self, request: matching.Request, progress: Progress) -> matching.Matches:
        return self._database.read(matching.match, request, progress)

    def tune(self, *, apply: bool = False, reviewer: str | None = None) -> tuning.Tuning:
        """Learn p and the weights from the verdicts. They become the collection's defaults only with `apply`."""
        tuned = self._tune(reviewer)
        if apply:
            self.configure(p=tuned.p, weights=tuned.weights)
        return tuned

    def _tune(self, reviewer: str | None) -> tuning.Tuning:
        return self._database.read(tuning.tune, self.verdicts.list(reviewer=reviewer))

    def configure(
        self, *, p: float | None = None, weights: Mapping[str, float] | None = None, index: str | None = None
    ) -> None:
        """Change the defaults of queries, or the kind of index."""
        upkeep.configure(self._database, p, weights, index)

    def reembed(
        self,
        *,
        preset: str | None = None,
        models: AnyPath | None = None,
        encoders: Sequence[str] | None = None,
        progress: Progress = silent,
    ) -> int:
        """Move to another preset or to new models, all or nothing. Returns the number of statements."""
        return self._reembed(preset, os.fspath(models) if models else None, encoders, progress)

    def _reembed(
        self, preset: str | None, models: str | None, encoders: Sequence[str] | None, progress: Progress
    ) -> int:
        return upkeep.reembed(self._database, preset, models, encoders, progress)

    def expressions_near(self, expression: str, k: int = 10, *, language: str | None = None) -> list[expressions.Near]:
        """The collection's expressions that are nearest to any expression, seen or not."""
        database = self._database
        while True:
            generation = database.snapshot().generation
            try:
                return database.read(expressions.near, database.embedder, expression, language, checked_k(k))
            except StorageError:  # their file is opened late, so a writer may have replaced it
                if database.snapshot().generation == generation:
                    raise

    def index_expressions(
        self, listed: Iterable[str | tuple[str, str | None]] = (), *, forget: bool = False, progress: Progress = silent
    ) -> int:
        """Find the expressions afresh, and count them. `listed` adds texts or (text, language) pairs of your own.

        With `forget`, those that were listed before are dropped.
        """
        with self._database.turn(), self._database.draft(progress) as draft:
            return expressions.discover(draft, self._database.embedder(draft.snapshot.settings), listed, forget)

    def info(self) -> upkeep.Info:
        return self._database.read(upkeep.info)

    def export(self, path: AnyPath, *, where: str | Iterable[str] | None = None, contains: str | None = None) -> int:
        """Write the statements as a table or, to a `.npz` file, their vectors. Returns how many were written."""
        return self._export(Path(path), checked_options(where=where, contains=contains).selection)

    def _export(self, path: Path, selection: Selection) -> int:
        return self._database.read(exporting.export, path, selection)

    def check(self, *, progress: Progress = silent) -> list[str]:
        """Verify everything, and make again whatever can be derived. Returns what was repaired."""
        return upkeep.check(self._database, progress)

    def backup(self, path: AnyPath) -> None:
        """Copy the collection to a new folder, while it is in use."""
        backup(self._database, Path(path))
