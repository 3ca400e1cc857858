"""Uploaded files, held in a private folder until they are imported."""

import contextlib
import os
import re
import secrets
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from paremia.errors import InputError, NotFoundError, StorageError
from paremia.web import limits

_UNSAFE = re.compile(r'[\x00-\x1f\x7f\ud800-\udfff<>:"|?*]' if os.name == "nt" else r"[\x00-\x1f\x7f\ud800-\udfff]")
_NAME_BYTES = 255


class Upload:
    """The file keeps its name, which is its statements' default source. It goes when nothing refers to it any more."""

    def __init__(self, name: str, content: BinaryIO) -> None:
        self.id, self.name = secrets.token_hex(8), _UNSAFE.sub("_", re.split(r"[/\\]", name)[-1])
        if not self.name.strip(". ") or len(self.name.encode()) > _NAME_BYTES:
            raise InputError(f"A file needs a name of {_NAME_BYTES} bytes at most, such as sayings.xlsx.")
        try:
            self._path = Path(tempfile.mkdtemp(prefix="paremia-")) / self.name
            self.remove = weakref.finalize(self, shutil.rmtree, self._path.parent, ignore_errors=True)
            with self._path.open("wb") as file:
                shutil.copyfileobj(content, file)
                self.bytes = file.tell()
        except OSError as error:
            raise StorageError(f"Cannot keep {self.name}: {error.strerror or error}.") from error

    @contextlib.contextmanager
    def reading(self) -> Iterator[Path]:
        """Messages name the file as its owner knows it."""
        try:
            yield self._path
        except InputError as error:
            raise InputError(str(error).replace(str(self._path), self.name)) from error


class Uploads:
    def __init__(self) -> None:
        self._uploads: dict[str, Upload] = {}
        self._lock = threading.Lock()

    def add(self, name: str, content: BinaryIO) -> Upload:
        upload = Upload(name, content)
        with self._lock:
            self._uploads = dict([*self._uploads.items(), (upload.id, upload)][-limits.KEPT_UPLOADS :])
        return upload

    def __getitem__(self, id: str) -> Upload:
        if upload := self._uploads.get(id):
            return upload
        raise NotFoundError("This upload is no longer here. Send the file again.")

    def close(self) -> None:
        for upload in self._uploads.values():
            upload.remove()
