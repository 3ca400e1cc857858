"""Faults that users have reported against similar tools. Each test's name starts with the number of its kind."""

import subprocess
import sys

import pytest

import paremia
from paremia.indexes import search


@pytest.fixture
def new(tmp_path):
    with paremia.open(tmp_path / "collection", create=True, expressions=False) as collection:
        yield collection


@pytest.fixture(params=["faiss", "hnsw"])
def indexed(request, new, monkeypatch):
    """An empty collection that indexes whatever has a few hundred rows."""
    monkeypatch.setattr(search, "INDEXED_ROWS", 200)
    new.configure(index=request.param)
    return new


@pytest.fixture
def python(tmp_path):
    """Runs a program in another process, with the collection's path as `PATH`, and returns what it prints."""

    def run(program, status=0, **options):
        start = f"import paremia; PATH = {str(tmp_path / 'collection')!r}\n"
        ended = subprocess.run([sys.executable, "-c", start + program], capture_output=True, text=True, **options)
        assert ended.returncode == status, ended.stderr
        return ended.stdout.strip()

    return run
