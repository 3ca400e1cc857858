"""Input past a limit is refused, by a process that has little memory and little processor time."""

import json
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import openpyxl
import pytest

from paremia import InputError, limits

READ_UNDER_CAPS = """
import json, resource, sys
from pathlib import Path
from paremia.errors import InputError
from paremia.ingest.rows import RowReader
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
for path in Path(sys.argv[1]).iterdir():
    try:
        message = f"read {len(list(RowReader().read([path])))} rows"
    except InputError as error:
        message = str(error)
    print(json.dumps([path.name, message]))
"""
FULL = "a" * limits.CELL_CHARACTERS
WIDE = [f"c{number}" for number in range(limits.COLUMNS)]
FILES = {
    "full.csv": (f"text\n{FULL}", "read 1 rows"),
    "cell.csv": (f"text\n{FULL}a", "row 2, column text: a cell may hold 32,767"),
    "row.csv": ("text,a,b,c\n" + ",".join([FULL] * 4), "row 2: a row's cells may hold 125,000"),
    "id.csv": (f"id,text\n{FULL[:1001]},a", "row 2, column id: an id is one line of 1,000"),
    "columns.csv": (",".join(["text", *WIDE]) + "\na", "1,000 columns at most"),
    "columns.jsonl": (json.dumps(dict.fromkeys(["text", *WIDE], "a")), "1,000 columns at most"),
    "quote.csv": ('id,text\n1,"' + "never closed\n" * 500_000, "row 2: a quotation mark is not closed"),
    "endless row.csv": ("id,text\n" + '"a\n",' * 1_000_000, "row 2: .*too long"),
    "nested.jsonl": ('{"text": "a", "x": ' + "[" * 65 + "]" * 65 + "}", "nested 64 deep at most"),
    "bottomless.jsonl": ("[" * 900_000, "nested too deep"),
    "nested.xml": ("<a>" * 1_000_000, "nested 64 deep at most"),
    "line.txt": ("a" * 2_000_000, "line 1: a line may hold 1,000,000"),
    "bomb.xlsx": (None, "unpacks to 64 MB, which is past the limit"),
    "ZZ100000.xlsx": (None, "too large. Delete stray cells"),
    "XFD1048576.xlsx": (None, "Delete stray cells"),
}


@pytest.fixture(scope="module")
def messages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    for name, (content, _) in FILES.items():
        (folder / name).write_text(content or "")
    with (folder / "line.txt").open("ab") as file:
        file.truncate(3 << 30)  # sparse, and larger than the reader's memory
    with zipfile.ZipFile(folder / "bomb.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(64 << 20))
    for cell in ("ZZ100000", "XFD1048576"):
        book = openpyxl.Workbook()
        book.active["A1"], book.active[cell] = "text", "stray"
        book.save(folder / f"{cell}.xlsx")
    command = [sys.executable, "-c", READ_UNDER_CAPS, str(folder)]
    return dict(map(json.loads, subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()))


@pytest.mark.parametrize("name", FILES)
def test_a_file_past_a_limit(messages, name):
    assert re.search(FILES[name][1], messages[name]), messages[name]


def test_a_request_past_a_limit(calila):
    for request in (
        lambda: calila.search("late", 0),
        lambda: calila.similar("1", limits.HITS + 1),
        lambda: calila.search(FULL + "a"),
        lambda: calila.verdicts.record("1", "2", "accept", note=FULL + "a"),
    ):
        with pytest.raises(InputError, match="100,000|32,767"):
            request()
    assert len(calila.similar("1", limits.HITS)) == 2


def test_the_manual_states_every_limit():
    manual = (Path(__file__).parents[2] / "docs" / "limits.md").read_text()
    for name, value in vars(limits).items():
        if name.isupper():
            assert re.search(rf"\b({value:,}|{value >> 20:,} MiB)\b", manual), name
