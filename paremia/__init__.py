"""Semantic search for proverbs, maxims and multiword expressions. Start with `paremia.open`."""

import importlib
from typing import TYPE_CHECKING, Any

from paremia.errors import InputError, MissingExtraError, ModelError, NotFoundError, ParemiaError, StorageError

if TYPE_CHECKING:
    from paremia.engine.collection import Collection
    from paremia.engine.demo import demo
    from paremia.engine.hits import Hit
    from paremia.engine.opening import open
    from paremia.engine.training import align, train
    from paremia.statements import Part, Statement

__all__ = [
    "Collection", "Hit", "InputError", "MissingExtraError", "ModelError", "NotFoundError", "ParemiaError", "Part",
    "Statement", "StorageError", "align", "demo", "open", "train",
]  # fmt: skip

# Loaded on first use, so that importing paremia costs nothing.
_MODULES = {
    "Collection": "engine.collection",
    "Hit": "engine.hits",
    "Part": "statements",
    "Statement": "statements",
    "align": "engine.training",
    "demo": "engine.demo",
    "open": "engine.opening",
    "train": "engine.training",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'paremia' has no attribute {name!r}")
    return getattr(importlib.import_module(f"paremia.{_MODULES[name]}"), name)
