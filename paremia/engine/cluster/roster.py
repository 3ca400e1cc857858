"""What a coordinator knows of its shards. Saving the roster is the commit point of a sharded collection."""

import re
from typing import NamedTuple

import msgspec
import xxhash

from paremia.engine.manifest import Manifest, Settings, encode, read_manifest, write_manifest
from paremia.indexes.store import Transaction

ROSTER_KEY = b"#roster"
_REPEATED = re.compile(r"(?<=[0-9a-f]{16})-\d+\Z")


class Whole(msgspec.Struct, frozen=True):
    """What scores and filters take from the whole collection, which no shard could work out alone."""

    statements: int = 0
    parts: frozenset[tuple[str, str]] = frozenset()
    languages: tuple[str, ...] = ("fr", "en", "es")
    fields: tuple[str, ...] = ("id", "source", "language")


class Roster(msgspec.Struct, frozen=True):
    """`homes` says where each shard was made. `begun` numbers the last write tried, and `published` the last kept."""

    name: str
    homes: tuple[str, ...]
    begun: int = 0
    published: int = 0
    next_position: int = 0
    whole: Whole = Whole()

    def shard_of(self, id: str) -> int:
        """Repeats of a text differ only in their id's last number. They share a shard, which can then count them."""
        return xxhash.xxh3_64_intdigest(_REPEATED.sub("", id).encode("utf-8", "surrogatepass")) % len(self.homes)


class Commit(NamedTuple):
    roster: Roster
    manifest: Manifest


def read_commit(transaction: Transaction) -> Commit:
    return Commit(msgspec.msgpack.decode(transaction.get(ROSTER_KEY), type=Roster), read_manifest(transaction))


def is_sharded(transaction: Transaction) -> bool:
    return transaction.get(ROSTER_KEY) is not None


def write_roster(transaction: Transaction, roster: Roster, settings: Settings | None = None) -> None:
    """With `settings` it is a commit, and the generation moves on."""
    transaction.put(ROSTER_KEY, encode(roster))
    if settings:
        manifest = read_manifest(transaction)
        changes = {"settings": settings, "languages": roster.whole.languages, "generation": manifest.generation + 1}
        write_manifest(transaction, msgspec.structs.replace(manifest, **changes))
