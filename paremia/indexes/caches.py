"""Index files: named arrays behind one checksum, so that native code never reads a damaged one."""

import contextlib
import mmap
from pathlib import Path

import msgspec
import numpy as np
import xxhash

from paremia.errors import StorageError
from paremia.files import replacing

FOLDER = "indexes"
_VERSION = b"3"


def save(path: Path, arrays: dict[str, np.ndarray]) -> None:
    """A cache that cannot be written is no error: the index serves from memory, and exact scans serve after it."""
    content = msgspec.msgpack.encode(
        {name: (values.dtype.str, values.shape, np.ascontiguousarray(values).data) for name, values in arrays.items()}
    )
    with contextlib.suppress(StorageError), replacing(path) as scratch:
        path.parent.mkdir(exist_ok=True)
        with scratch.open("wb") as file:
            file.writelines([_checksum(path, content), content])


def load(path: Path) -> dict[str, np.ndarray] | None:
    """None for a file that is missing, damaged, or made for something else."""
    try:
        with path.open("rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except (OSError, ValueError):
        return None
    if content[:8] != _checksum(path, content[8:]):
        return None
    arrays = msgspec.msgpack.decode(content[8:], type=dict[str, tuple[str, list[int], memoryview]])
    return {name: np.frombuffer(values, dtype).reshape(shape) for name, (dtype, shape, values) in arrays.items()}


def _checksum(path: Path, content: bytes | memoryview) -> bytes:
    return xxhash.xxh3_64_digest(content, seed=xxhash.xxh3_64_intdigest(_VERSION + path.name.encode()))
