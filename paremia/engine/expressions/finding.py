"""The writer's side: finding the expressions, and catching up with the statements that came since."""

import contextlib
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import msgspec
import numpy as np

from paremia import limits
from paremia.engine.expressions.looking_up import lookup_of
from paremia.engine.expressions.records import SEMEMES, Record, open_segment
from paremia.engine.expressions.uses import BATCH, Matcher, Passage, Reader, by_row, live_numbers
from paremia.engine.manifest import EXPRESSIONS, LISTED_KEY, USES, Phrasebook, encode, numbered
from paremia.engine.snapshot import SEGMENTS, Snapshot
from paremia.engine.writer import Draft
from paremia.errors import InputError
from paremia.indexes.segment import Entry, SegmentFile, SegmentWriter
from paremia.indexes.store import Transaction, scan
from paremia.ingest.embedding import Embedder
from paremia.models.arrays import quantise
from paremia.models.collocations import collocations
from paremia.models.sememes.multilingual import Spoken, StarterModel
from paremia.models.sememes.starter import Composer
from paremia.progress import Progress

Listed = Iterable[str | tuple[str, str | None]]

SAMPLE = 50_000
"""Collocations are sought in this many statements at most. Their uses are then found in all."""
ALWAYS_ALLOWED = 10_000
UNCOVERED = 500
CHANGED_SHARE = 0.1


class Found(NamedTuple):
    key: int
    length: int
    text: str
    language: str
    listed: bool


def are_due(snapshot: Snapshot) -> bool:
    manifest, book = snapshot.manifest, snapshot.manifest.phrasebook
    if not (book.fingerprint or snapshot.settings.expressions and manifest.next_number):
        return False
    return _is_stale(snapshot) or manifest.next_number - book.covered >= UNCOVERED


def _is_stale(snapshot: Snapshot) -> bool:
    book = snapshot.manifest.phrasebook
    added = snapshot.manifest.next_number - book.discovered
    removed = book.statements + added - len(snapshot)
    return max(added, removed) > CHANGED_SHARE * book.statements or book.fingerprint != Composer.load().about.checksum


def refresh(draft: Draft, embedder: Embedder) -> None:
    if _is_stale(draft.snapshot):
        discover(draft, embedder)
        return
    book = draft.manifest.phrasebook
    if book.file:
        segment = open_segment(draft.snapshot, book.file)
        matcher = Matcher(segment.numbers, segment.positions)
        uses = matcher.uses(_read(draft, Reader(embedder), live_numbers(draft.snapshot, book.covered)))
        later = {numbered(USES, row): numbers for row, numbers in by_row(uses)}
        draft.keys |= draft.store.read(lambda stored: {key: stored.get(key, b"") + later[key] for key in later})
    draft.revise(phrasebook=msgspec.structs.replace(book, covered=draft.manifest.next_number))


def discover(draft: Draft, embedder: Embedder, listed: Listed = (), forget: bool = False) -> int:
    """`listed` joins the expressions listed before or, with `forget`, takes their place."""
    reader, numbers = Reader(embedder), live_numbers(draft.snapshot)
    kept = _listed(draft, reader.model, listed, forget)
    sampled = np.zeros(len(numbers), bool)
    sampled[np.random.default_rng(0).permutation(len(numbers))[:SAMPLE]] = True
    draft.progress("Finding expressions", 0, None)
    sample = draft.store.read(reader.passages, numbers[sampled])
    # One for every four statements keeps their cost a small share of the import's.
    limit = min(max(len(numbers) // 4, ALWAYS_ALLOWED), limits.COLLOCATIONS)
    found = sorted({x.key: x for x in (*_collocations(sample, limit), *_keyed(reader, kept[::-1]))}.values())

    draft.keys |= dict.fromkeys(draft.store.read(_stored_keys))
    file = None
    if found:
        matcher = Matcher(np.array([x.key for x in found]), np.array([x.length for x in found]))
        uses = np.concatenate([matcher.uses(sample), matcher.uses(_read(draft, reader, numbers[~sampled]))])
        draft.keys |= {numbered(USES, row): used for row, used in by_row(uses)}
        vectors, records = _composed(reader.model, found, draft.progress)
        draft.keys |= {numbered(EXPRESSIONS, row): record for row, record in enumerate(records)}
        file = _write_segment(draft.snapshot, found, vectors)
        lookup_of(draft.snapshot, open_segment(draft.snapshot, file)).build()
    end, fingerprint = draft.manifest.next_number, reader.model.composer.about.checksum
    draft.revise(phrasebook=Phrasebook(file, fingerprint, end, end, len(numbers)))
    return len(found)


def _listed(draft: Draft, model: StarterModel, listed: Listed, forget: bool) -> list[Spoken]:
    stored = None if forget else draft.store.read(lambda transaction: transaction.get(LISTED_KEY))
    kept = dict.fromkeys(msgspec.msgpack.decode(stored, type=list[Spoken]) if stored else ())
    known = len(kept)
    for item in [listed] if isinstance(listed, str) else listed:
        text, language = model.spoken(*item) if isinstance(item, tuple | list) else model.spoken(item)
        if any(map(str.isalnum, text)):
            kept[text, language] = None
        if len(kept) > limits.LISTED_EXPRESSIONS:
            raise InputError(f"A collection can list {limits.LISTED_EXPRESSIONS:,} expressions at most.")
    if forget or len(kept) > known:
        draft.keys[LISTED_KEY] = encode(list(kept))
    return list(kept)


def _keyed(reader: Reader, listed: Sequence[Spoken]) -> Iterator[Found]:
    for language, tokeniser in reader.tokenisers.items():
        if texts := [text for text, its_language in listed if its_language == language]:
            for text, key, length in zip(texts, *(x.tolist() for x in tokeniser.keys(texts)), strict=True):
                if length:
                    yield Found(key, length, text, language, True)


def _collocations(sample: Sequence[Passage], limit: int) -> list[Found]:
    found, scores = [], []
    for tokeniser, tokens, _, _ in sample:
        best = collocations(tokeniser, tokens, limit)
        rows = zip(best.keys.tolist(), best.lengths.tolist(), best.texts, strict=True)
        found += [Found(*row, tokeniser.language, False) for row in rows]
        scores += best.scores.tolist()
    return [found[place] for place in np.argsort(scores, kind="stable")[::-1][:limit].tolist()]


def _read(draft: Draft, reader: Reader, numbers: np.ndarray) -> Iterator[Passage]:
    for start in range(0, len(numbers), BATCH):
        yield from draft.store.read(reader.passages, numbers[start : start + BATCH])
        draft.progress("Finding uses", min(start + BATCH, len(numbers)), len(numbers))


def _stored_keys(transaction: Transaction) -> list[bytes]:
    return [key for table in (EXPRESSIONS, USES) for key, _ in scan(transaction, table)]


def _composed(model: StarterModel, found: Sequence[Found], progress: Progress) -> tuple[np.ndarray, list[bytes]]:
    vectors, records = np.empty((len(found), model.composer.space.dimensions), np.int8), [b""] * len(found)
    done = 0
    for rows, constituents, composition in model.compose([(x.text, x.language) for x in found]):
        vectors[rows] = quantise(model.composer.vectors(composition))
        for row, words, sememes in zip(rows, constituents, composition.likeliest(SEMEMES), strict=True):
            records[row] = encode(Record(found[row].text, found[row].language, words, sememes, found[row].listed))
        progress("Composing", done := done + len(rows), len(found))
    return vectors, records


def _write_segment(snapshot: Snapshot, found: Sequence[Found], vectors: np.ndarray) -> SegmentFile:
    layout = (("expression", vectors.shape[1]),)
    writer = SegmentWriter(snapshot.folder / SEGMENTS)
    with contextlib.ExitStack() as unfinished:
        unfinished.callback(writer.close)
        for expression, vector in zip(found, vectors, strict=True):
            writer.add(Entry(expression.key, expression.length, expression.text, layout, vector.tobytes(), {}, b""))
        unfinished.pop_all()
    return writer.finish()
