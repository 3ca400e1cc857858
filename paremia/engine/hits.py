"""A statement found by a search, with the parts of its score."""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from paremia.engine.manifest import decode_statement
from paremia.engine.scoring import Term
from paremia.statements import Part, Statement


class Hit(msgspec.Struct, frozen=True, gc=False):
    """Read in the same snapshot as its score, and decoded only when looked at."""

    score: float
    _record: bytes | Statement
    _terms: Sequence[Term] = ()
    _cosines: np.ndarray | tuple[()] = ()

    @property
    def statement(self) -> Statement:
        if isinstance(record := self._record, bytes):
            msgspec.structs.force_setattr(self, "_record", record := decode_statement(record))
        return record

    @property
    def id(self) -> str:
        return self.statement.id

    @property
    def text(self) -> str:
        return self.statement.text

    @property
    def parts(self) -> list[Part]:
        return [
            Part(term.model, term.type, term.language, term.query_language, float(cosine), term.weight)
            for term, cosine in zip(self._terms, self._cosines, strict=False)
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "score": self.score,
            **self.statement.to_dict(),
            "parts": msgspec.to_builtins(self.parts),
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Hit) and self.to_dict() == other.to_dict()

    def __repr__(self) -> str:
        return f"Hit(id={self.id!r}, score={self.score:.3f}, text={self.text!r})"
