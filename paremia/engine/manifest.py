"""What one commit says a collection is, and its keys in LMDB. docs/storage.md describes the format."""

import msgspec

from paremia.errors import StorageError
from paremia.indexes.segment import SegmentFile
from paremia.indexes.store import Transaction
from paremia.ingest.presets import ModelChoice
from paremia.statements import Statement

FORMAT = 1

FORMAT_KEY = b"#format"
GENERATION_KEY = b"#generation"
MANIFEST_KEY = b"#manifest"
LISTED_KEY = b"#listed"
STATEMENTS = b"s"
VERDICTS = b"v"
EXPRESSIONS = b"e"
USES = b"u"

encode = msgspec.msgpack.Encoder().encode
decode_statement = msgspec.msgpack.Decoder(Statement).decode


class Settings(msgspec.Struct, frozen=True):
    """A collection's models, and the defaults of its queries."""

    models: ModelChoice
    fingerprints: dict[str, str]
    index: str = "faiss"
    p: float = 0.7
    weights: dict[str, float] = {}
    expressions: bool = True


class Phrasebook(msgspec.Struct, frozen=True):
    """The collection's expressions. LMDB holds their uses in statements numbered below `covered`.

    When collocations were last sought, the numbers stood at `discovered` and there were `statements` statements.
    """

    file: SegmentFile | None = None
    fingerprint: str = ""
    covered: int = 0
    discovered: int = 0
    statements: int = 0


class Manifest(msgspec.Struct, frozen=True):
    """Records numbered below `next_number` are the live statements. Any above belong to an unfinished write."""

    settings: Settings
    generation: int = 0
    next_number: int = 0
    languages: tuple[str, ...] = ("fr", "en", "es")
    segments: tuple[SegmentFile, ...] = ()
    phrasebook: Phrasebook = Phrasebook()

    @property
    def files(self) -> list[SegmentFile]:
        return [*self.segments, *filter(None, [self.phrasebook.file])]


def numbered(table: bytes, number: int) -> bytes:
    return table + number.to_bytes(8, "big")


def read_manifest(transaction: Transaction) -> Manifest:
    stored = transaction.get(FORMAT_KEY)
    if stored is None or not stored.isdigit():
        raise StorageError("This folder holds an LMDB database, but not a paremia collection.")
    if int(stored) > FORMAT:
        raise StorageError(
            f"This collection has format {int(stored)}, and this paremia reads up to format {FORMAT}. Upgrade paremia."
        )
    try:
        return msgspec.msgpack.decode(transaction.get(MANIFEST_KEY, b""), type=Manifest)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise StorageError(f"This collection's data.mdb is damaged ({error}). Restore it from a backup.") from error


def write_manifest(transaction: Transaction, manifest: Manifest) -> None:
    transaction.put(FORMAT_KEY, b"%d" % FORMAT)
    transaction.put(GENERATION_KEY, b"%d" % manifest.generation)
    transaction.put(MANIFEST_KEY, encode(manifest))
