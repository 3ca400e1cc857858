"""The errors that paremia raises. Each message names the cause and, where there is one, the remedy."""

import importlib
from types import ModuleType


class ParemiaError(Exception):
    """Base of every error that paremia raises on purpose."""


class InputError(ParemiaError, ValueError):
    """A file, row, option or query cannot be used as given."""


class NotFoundError(ParemiaError, LookupError):
    """No statement, verdict or collection goes by that name."""


class ModelError(ParemiaError):
    """A model is missing, damaged, or not the one that made a collection's vectors."""


class StorageError(ParemiaError):
    """A collection cannot be read or written."""


class ClusterError(StorageError):
    """A Dask cluster, or a shard on it, cannot be reached."""


class MissingExtraError(ParemiaError, ImportError):
    """A feature needs an optional dependency that does not load."""


def unmasked(error: SystemError) -> BaseException:
    """Numba reports a Ctrl-C that lands in a compiled kernel as the cause of a SystemError."""
    cause: BaseException | None = error
    while isinstance(cause, SystemError):
        cause = cause.__cause__
    return KeyboardInterrupt() if isinstance(cause, KeyboardInterrupt) else error


def require(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say in one line how to install it."""
    try:
        return importlib.import_module(module)
    except (ImportError, OSError) as error:
        raise MissingExtraError(
            f"This needs the '{extra}' extra ({error}). In a clone of paremia, run: pip install \".[{extra}]\""
        ) from error
