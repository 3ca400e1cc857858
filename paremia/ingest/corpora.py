"""Training corpora as streams of documents: JSON Lines, folders of text, and MediaWiki dumps."""

import bz2
import gzip
import json
import lzma
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO, Any
from xml.etree.ElementTree import ParseError

from paremia.errors import InputError
from paremia.ingest.cells import reading
from paremia.models.corpus import Markup
from paremia.progress import Progress

_OPENERS: dict[str, Callable[..., Any]] = {".xz": lzma.open, ".bz2": bz2.open, ".gz": gzip.open}
_TEXT_CHARACTERS = 200_000


def documents(paths: Iterable[Path], progress: Progress) -> Iterator[str]:
    files = [file for path in paths for file in _files(path)]
    total, done = sum(file.stat().st_size for file in files), 0
    for path in files:
        with reading(path), path.open("rb") as raw:
            stream = _OPENERS[path.suffix.lower()](raw) if path.suffix.lower() in _OPENERS else raw
            try:
                for count, document in enumerate(_READERS.get(_kind(path), _plain)(stream, path.name)):
                    yield document
                    if count % 100 == 0:
                        progress("Reading", done + raw.tell(), total)
            except UnicodeDecodeError as error:
                raise InputError(f"{path} is not UTF-8 ({error}). Save it as UTF-8.") from error
            except (lzma.LZMAError, zlib.error, ParseError) as error:
                raise InputError(f"{path} is damaged: {error}.") from error
        done += path.stat().st_size


def _kind(path: Path) -> str:
    suffix = (path.with_suffix("") if path.suffix.lower() in _OPENERS else path).suffix.lower()
    return ".xml" if suffix.startswith(".xml") else suffix  # parts of dumps end in .xml-p1p41242


def _files(path: Path) -> list[Path]:
    if path.is_file():
        return [path]
    if found := sorted(file for file in path.rglob("[!.]*") if file.is_file() and _kind(file) in _READERS):
        return found
    raise InputError(f"No corpus at {path}. Give JSON Lines, a MediaWiki dump, or a folder of .txt files.")


def _json_lines(stream: IO[bytes], name: str) -> Iterator[str]:
    for number, line in enumerate(stream, 1):
        if line.strip():
            try:
                text = json.loads(line)["text"] + ""
            except (ValueError, KeyError, TypeError, RecursionError) as error:
                raise InputError(f'{name}, line {number}: expected an object with a "text" string.') from error
            yield text


def _plain(stream: IO[bytes], name: str) -> Iterator[str]:
    while lines := stream.readlines(_TEXT_CHARACTERS):
        yield b"".join(lines).decode("utf-8-sig")


def _dump(stream: IO[bytes], name: str) -> Iterator[str]:
    from gensim.corpora.wikicorpus import extract_pages

    try:
        for _, markup, _ in extract_pages(stream, filter_namespaces=("0",)):
            # A redirect, in any language, is one line that starts with # and names its target.
            if markup and not (markup.startswith("#") and "[[" in markup.partition("\n")[0]):
                yield Markup(markup)
    except ValueError as error:
        raise InputError(f"{name} is not a MediaWiki dump: {error}.") from error


_READERS = {
    ".jsonl": _json_lines,
    ".ndjson": _json_lines,
    ".xml": _dump,
    ".txt": _plain,
    ".text": _plain,
    ".md": _plain,
}
