"""How expressions are stored. In their segment, a row's number is its key and its position is its length in tokens."""

import msgspec

from paremia.engine.snapshot import SEGMENTS, Snapshot
from paremia.indexes.segment import Segment, SegmentFile, damaged

SEMEMES = 6
"""How many of its likeliest sememes an expression keeps."""


class Record(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """`sememes` are places in the model's list, likeliest first. A `listed` expression stays even when unused."""

    text: str
    language: str
    constituents: list[str]
    sememes: list[int]
    listed: bool


decode_record = msgspec.msgpack.Decoder(Record).decode


def open_segment(snapshot: Snapshot, file: SegmentFile) -> Segment:
    try:
        return Segment(snapshot.folder / SEGMENTS, file)
    except FileNotFoundError:
        raise damaged(snapshot.folder / SEGMENTS / file.name) from None
