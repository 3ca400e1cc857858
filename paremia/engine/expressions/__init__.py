"""A collection's multiword expressions: collocations of its annotations, and any that the user lists.

Their vectors lie in one segment, whose rows are in the order of the expressions' keys. LMDB holds each row's record
and its uses. Readers scan the few statements that came later, so a small edit does no work here.
"""

from paremia.engine.expressions.finding import are_due, discover, refresh
from paremia.engine.expressions.looking_up import Near, build_index, near

__all__ = ["Near", "are_due", "build_index", "discover", "near", "refresh"]
