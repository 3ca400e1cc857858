"""Statements, and the hits that a search makes of them."""

from functools import lru_cache
from typing import Any

import msgspec

TYPES = ("literal", "figurative", "lesson")


class Statement(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A saying as written, with its annotations under names such as `lesson_fr`. Field order is the stored format."""

    id: str
    source: str
    text: str
    language: str
    annotations: dict[str, str] = {}
    metadata: dict[str, str] = {}

    def fields(self) -> dict[str, str]:
        """What a filter can name."""
        return {**self.metadata, "id": self.id, "source": self.source, "language": self.language}

    def to_dict(self) -> dict[str, Any]:
        return msgspec.structs.asdict(self)


class Part(msgspec.Struct, frozen=True, gc=False):
    """One model on one annotation type. A hit's `weight * cosine` terms add up to its score."""

    model: str
    type: str
    language: str
    query_language: str
    cosine: float
    weight: float


def annotation_name(type: str, language: str) -> str:
    return f"{type}_{language}"


@lru_cache(4096)
def split_annotation_name(name: str) -> tuple[str, str]:
    """The type and the language."""
    type, _, language = name.partition("_")
    return type, language
