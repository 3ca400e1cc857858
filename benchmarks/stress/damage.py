"""Each file of a closed collection is cut, altered or removed. A search is then right, or says what to do."""

import random
import shutil
from collections import Counter
from pathlib import Path

import paremia
from benchmarks.stress.ledger import Run, State, apart, next_write
from paremia import StorageError
from paremia.engine import views
from paremia.engine.snapshot import SEGMENTS

_HARMS = ("truncated", "altered", "missing")


def damage(run: Run, rng: random.Random) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for index in ("faiss", "hnsw"):
        original, folder = run.folder / f"sound-{index}", run.folder / "damaged"
        state = run.start(original, rng)
        with paremia.open(original, index=index) as collection:
            write = next_write(rng, state, "ingest", "recent-", 25)
            write.apply(collection)
            state = run.verify(collection, write.after)
        caches = sorted([*(original / SEGMENTS).iterdir(), *(original / views.INDEXES).iterdir()])
        assert {path.parent.name for path in caches} == {SEGMENTS, views.INDEXES}
        cases = [(path, harm) for path in caches for harm in _HARMS] + [(original / "data.mdb", "truncated")]
        cases = rng.sample(cases * run.count(8), min(len(cases) * run.count(8), run.count(600, 6)))
        for path, harm in cases:
            shutil.copytree(original, folder)
            _harm(rng, folder / path.relative_to(original), harm)
            kind = path.name if path.parent == original else path.parent.name
            counts[f"{kind}: {apart(_use, run, folder, state, path.parent != original)}"] += 1
            shutil.rmtree(folder)
    return dict(sorted(counts.items()))


def _harm(rng: random.Random, path: Path, harm: str) -> None:
    content = bytearray(path.read_bytes())
    place = rng.choice(
        [0, len(content) - 1, rng.randrange(min(256, len(content))), *rng.sample(range(len(content)), 3)]
    )
    if harm == "missing":
        path.unlink()
    elif harm == "truncated":
        path.write_bytes(content[:place])
    else:
        content[place] ^= 1 << rng.randrange(8)
        path.write_bytes(content)


def _use(run: Run, folder: Path, state: State, is_cache: bool) -> str:
    outcome = "right at once"
    try:
        with paremia.open(folder) as collection:
            run.verify(collection, state)
    except StorageError as error:
        assert ("paremia check" if is_cache else "backup") in str(error), error
        outcome = "error, then right after check" if is_cache else "error"
    if is_cache:
        with paremia.open(folder) as collection:
            collection.check()
            run.verify(collection, state)
            assert collection.check() == []
    return outcome
