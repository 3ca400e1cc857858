"""Word vectors, read from a NumPy archive or from word2vec's text format."""

import gzip
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from paremia.errors import InputError
from paremia.models.sememes.expressions import normalise


class WordVectors(Mapping[str, np.ndarray]):
    """Word i has the vector `matrix[rows[i]]`, so that several words may share one."""

    def __init__(self, words: Sequence[str], matrix: np.ndarray, rows: np.ndarray | None = None) -> None:
        if matrix.ndim != 2 or matrix.dtype.kind not in "fi" or not matrix.shape[1]:
            raise InputError("Word vectors must be a matrix of numbers, with one vector a row.")
        rows = np.arange(len(matrix)) if rows is None else rows
        if rows.shape != (len(words),):
            raise InputError(f"There are {len(words)} words for {rows.size} vectors.")
        if rows.dtype.kind not in "iu" or ((rows < 0) | (rows >= len(matrix))).any():
            raise InputError(f"`rows` must hold whole numbers from 0 to {len(matrix) - 1}.")
        broken = np.flatnonzero(~np.isfinite(matrix).all(1)[rows])
        if len(broken):
            raise InputError(f"The vector of '{words[broken[0]]}' holds NaN or infinity.")
        self.matrix = matrix
        self.rows: dict[str, int] = {}
        for word, row, filled in zip(words, rows.tolist(), np.count_nonzero(matrix, axis=1)[rows], strict=True):
            if filled:
                self.rows.setdefault(normalise(word), row)

    @property
    def dimensions(self) -> int:
        return self.matrix.shape[1]

    def __getitem__(self, word: str) -> np.ndarray:
        return self.matrix[self.rows[word]]

    def __iter__(self) -> Iterator[str]:
        return iter(self.rows)

    def __len__(self) -> int:
        return len(self.rows)


def read_vectors(path: str | Path) -> WordVectors:
    """Read an `.npz` of `words`, `vectors` and optionally `rows`, or a word2vec or GloVe text file, gzipped or not."""
    path = Path(path)
    try:
        return _read_archive(path) if path.suffix == ".npz" else _read_text(path)
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save binary word2vec files in the text format.") from error
    except (OSError, ValueError, EOFError, zipfile.BadZipFile) as error:
        raise InputError(f"Cannot read word vectors from {path}: {error}") from error


def _read_archive(path: Path) -> WordVectors:
    with path.open("rb") as file:
        if not zipfile.is_zipfile(file):
            raise InputError("it is not a NumPy archive.")
    with np.load(path, allow_pickle=False) as archive:
        if "words" not in archive or "vectors" not in archive or archive["words"].dtype.kind != "U":
            raise InputError("it needs an array of strings named `words`, and a matrix named `vectors`.")
        return WordVectors(archive["words"].ravel().tolist(), archive["vectors"], archive.get("rows"))


def _read_text(path: Path) -> WordVectors:
    words, vectors, dimensions = [], [], 0
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8-sig") as lines:
        for number, line in enumerate(lines, 1):
            cells = line.rstrip("\r\n \t").replace("\t", " ").split(" ")
            if cells == [""]:
                continue
            if not dimensions and len(cells) == 2 and all(cell.isdecimal() for cell in cells):
                dimensions = int(cells[1])
                continue
            dimensions = dimensions or len(cells) - 1
            if not 0 < dimensions < len(cells):
                raise InputError(f"line {number} should hold a word and {dimensions or 'its'} numbers.")
            try:
                vectors.append(np.array(cells[-dimensions:], np.float32))
            except ValueError as error:
                raise InputError(f"line {number}: {error}.") from error
            words.append(" ".join(cells[:-dimensions]))
    if not words:
        raise InputError("it holds none.")
    return WordVectors(words, np.stack(vectors))
