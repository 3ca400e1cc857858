"""Mutated files of every kind that paremia reads. Each is imported, or refused with one of paremia's own errors."""

import io
import random
import zipfile
from collections import Counter

import paremia
from benchmarks.stress.ledger import Run
from paremia import ParemiaError

_TABLE = (
    'id,text,language,Leçon (fr),year\n007,"Año de nieves,\naño de bienes.",es,Patience.,1335\n2,Qui dort dîne.,fr,,\n'
)
_TEXT_SAMPLES = {
    "t.csv": _TABLE.encode(),
    "t.tsv": ("sep=\t\r\nProverbes\r\n" + _TABLE.replace(",", "\t")).encode("cp1252"),
    "t.txt": "Tel père, tel fils.\nQui dort dîne.\n".encode("utf-16"),
    "t.jsonl": b'{"id": 1.10, "text": "\\u00e9t\\u00e9", "annotations": {"lesson_en": "Wait."}, "x": [{"a": null}]}\n',
    "t.xml": b'<?xml version="1.0" encoding="UTF-8"?><TEI><titleStmt><title>T</title></titleStmt><p xml:lang="fr">'
    b'<seg type="proverb" xml:id="x" n="1">Qui <choice><corr>dort</corr></choice><lb break="no"/> d&#238;ne'
    b'<note type="lesson" xml:lang="en">Sleep.</note></seg><note type="literal" target="#x">Dormir</note></p></TEI>',
    "verdicts.csv": b"a,b,verdict,relation,note,reviewer,time\na,b,accept,variant,x,r,2026-03-31T14:05+02:00\n",
    "filter": b"language!=fr",
}
_ODS = {
    "mimetype": b"application/vnd.oasis.opendocument.spreadsheet",
    "META-INF/manifest.xml": b"<manifest:manifest/>",
    "content.xml": b'<office:document-content><table:table table:name="S">'
    b'<table:table-row table:number-rows-repeated="1">'
    b'<table:table-cell office:value-type="string"><text:p>text</text:p></table:table-cell></table:table-row>'
    b'<table:table-row><table:table-cell table:number-columns-repeated="1"'
    b' office:value-type="float" office:value="12"/>'
    b"</table:table-row></table:table></office:document-content>",
}
_PIECES = [
    *(
        b'"',
        b"'",
        b",",
        b";",
        b"\t",
        b"\n",
        b"\r",
        b"\0",
        b"\xff",
        b"\xef\xbb\xbf",
        b"\xed\xa0\x80",
        b"\\ud800",
        b"\\u0000",
    ),
    *(
        b"{",
        b"[" * 2000,
        b"<a>",
        b"&x;",
        b"=",
        b"<",
        b"sep=",
        b"meta:",
        b"id",
        b"lesson",
        b"9999999",
        b"1e999",
        b"-",
        b" ",
    ),
]


def _mutated(rng: random.Random, sample: bytes) -> bytes:
    content = bytearray(sample)
    for _ in range(rng.choice([1, 1, 2, 5])):
        start, source = rng.randrange(len(content) + 1), rng.randrange(len(sample))
        piece = rng.choice(
            [b"", rng.randbytes(1), sample[source : source + rng.randrange(40)], *rng.sample(_PIECES, 2)]
        )
        content[start : start + rng.choice([0, 0, 1, 4, 30])] = piece
    return bytes(content)


def _mutated_archive(rng: random.Random, members: dict[str, bytes]) -> bytes:
    """A mutation of the archive itself mostly stops at a checksum, so most go into one of its members."""
    chosen = rng.choice(
        [None, rng.choice(list(members)), *[name for name in members if "sheet1" in name or "content" in name] * 3]
    )
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, content in members.items():
            archive.writestr(name, _mutated(rng, content) if name == chosen else content)
    return file.getvalue() if chosen else _mutated(rng, file.getvalue())


def fuzzing(run: Run, rng: random.Random) -> dict[str, int]:
    counts: Counter[str] = Counter()
    with paremia.open(run.folder / "fuzzed", create=True) as collection:
        collection.add([{"id": id, "text": "Qui dort dîne.", "language": "fr"} for id in "ab"])
        collection.export(run.folder / "t.xlsx")
        with zipfile.ZipFile(run.folder / "t.xlsx") as archive:
            archives = {"t.xlsx": {name: archive.read(name) for name in archive.namelist()}, "t.ods": _ODS}
        for name in list(_TEXT_SAMPLES) * run.count(2000) + list(archives) * run.count(300):
            path = run.folder / name
            content = _mutated_archive(rng, archives[name]) if name in archives else _mutated(rng, _TEXT_SAMPLES[name])
            path.write_bytes(content)
            try:
                if name == "filter":
                    collection.statements(where=content.decode(errors="surrogateescape"))
                elif name == "verdicts.csv":
                    collection.verdicts.ingest(path)
                else:
                    collection.ingest(path, language="fr", update=True, dry_run=rng.random() < 0.9)
                counts["read"] += 1
            except ParemiaError:
                counts["refused"] += 1
            except Exception as error:
                raise AssertionError(f"{name} holding {content!r} raised {error!r}") from error
        collection.check()
    return dict(counts)
