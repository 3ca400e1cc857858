"""Index files: named arrays behind one checksum, so that native code never reads a damaged one.

After the checksum and the length of a MessagePack table of contents come that table and the arrays. Each array ends on
a multiple of 64 bytes, as FAISS's lists have a header of any length before codes that must be aligned.
"""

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
_ALIGNMENT = 64


def save(path: Path, arrays: dict[str, np.ndarray]) -> None:
    """A cache that cannot be written is no error: the index serves from memory, and exact scans serve after it."""
    contents = msgspec.msgpack.encode({name: (x.dtype.str, x.shape, x.nbytes) for name, x in arrays.items()})
    pieces: list[bytes | memoryview] = [len(contents).to_bytes(8), contents]
    end = 16 + len(contents)
    for values in arrays.values():
        pieces += [bytes(padding := -(end + values.nbytes) % _ALIGNMENT), values.ravel().view(np.uint8).data]
        end += padding + values.nbytes
    with contextlib.suppress(StorageError), replacing(path) as scratch:
        path.parent.mkdir(exist_ok=True)
        with scratch.open("wb") as file:
            file.writelines([_checksum(path, pieces), *pieces])


def load(path: Path) -> dict[str, np.ndarray] | None:
    """None for a file that is missing, damaged, or made for something else."""
    try:
        with path.open("rb") as file:
            content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    except (OSError, ValueError):
        return None
    if content[:8] != _checksum(path, [content[8:]]):
        return None
    arrays, end = {}, 16 + int.from_bytes(content[8:16])
    for name, (dtype, shape, size) in msgspec.msgpack.decode(content[16:end]).items():
        end += size + -(end + size) % _ALIGNMENT
        arrays[name] = np.frombuffer(content[end - size : end], dtype).reshape(shape)
    return arrays


def as_loaded(values: np.ndarray) -> np.ndarray:
    """A copy that is aligned and read-only, as if from a file. Numba would compile again for a writable one."""
    room = np.empty(values.nbytes + _ALIGNMENT, np.uint8)
    start = -(room.ctypes.data + values.nbytes) % _ALIGNMENT
    copy = room[start : start + values.nbytes].view(values.dtype).reshape(values.shape)
    copy[...], copy.flags.writeable = values, False
    return copy


def _checksum(path: Path, pieces: list[bytes | memoryview]) -> bytes:
    digest = xxhash.xxh3_64(seed=xxhash.xxh3_64_intdigest(_VERSION + path.name.encode()))
    for piece in pieces:
        digest.update(piece)
    return digest.digest()
