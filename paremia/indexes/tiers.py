"""Picks the plain or the compiled kernels, whichever answers sooner."""

from functools import cache
from types import ModuleType

from paremia.indexes import kernels

_PLAIN_ROWS = 10_000
_asked = False


def choose(rows: int) -> ModuleType:
    """The kernels for a request that may score this many rows. Only a process's first request gets the plain ones."""
    global _asked
    first, _asked = not _asked, True
    return kernels if first and rows <= _PLAIN_ROWS else compiled()


@cache
def compiled() -> ModuleType:
    from paremia.indexes import native

    return native
