"""A column of dates as spreadsheets save them in text. Whether the day or the month comes first is never guessed."""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime

from paremia.errors import InputError

_NUMERIC = re.compile(r"(\d{1,4})([-/.])(\d\d?)\2(\d{1,4})(?: (\d\d?:\d\d(?::\d\d)?))?", re.ASCII)
_REMEDY = "like 2026-03-31 or 2026-03-31T14:05."


class Dates:
    """A date such as 31/03/2026 anywhere in the column settles the order for all of it."""

    def __init__(self, column: Iterable[str]) -> None:
        found = [match for cell in column if (match := _NUMERIC.fullmatch(cell)) and len(match[4]) == 4]
        self._day_first = any(int(match[1]) > 12 or match[2] == "." for match in found)
        self._month_first = any(int(match[3]) > 12 for match in found)

    def iso(self, cell: str) -> str:
        text = self._reordered(match) if (match := _NUMERIC.fullmatch(cell)) else cell
        with suppress(ValueError):
            if 1900 < (time := datetime.fromisoformat(text)).year < 9000:
                return time.isoformat()
        raise InputError(f"write {cell!r} {_REMEDY}")

    def _reordered(self, match: re.Match[str]) -> str:
        year, _, month, day, clock = match.groups("0:00")
        if len(day) == 4:
            if self._day_first == self._month_first and int(year) != int(month):
                raise InputError(
                    f"the column does not show whether {match[0]!r} starts with its day. Write it {_REMEDY}"
                )
            year, month, day = (day, month, year) if self._day_first else (day, year, month)
        return f"{year}-{month:0>2}-{day:0>2}T{clock if clock[2] == ':' else '0' + clock}"
