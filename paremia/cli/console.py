"""Messages and progress bars, which go to standard error."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from paremia.progress import Progress, silent

_BREAKS = re.compile("[\t\n\r\u2028\u2029]+")
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """One line, in which any character that would command the terminal is spelt out."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], _BREAKS.sub(" ", text))


def say(message: str) -> None:
    sys.stdout.flush()  # keeps a message after the results that it is about
    print(printable(message), file=sys.stderr)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some_of(names: Sequence[str], most: int = 10) -> str:
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """One bar a stage, drawn only on a terminal."""
    if not sys.stderr.isatty():
        yield silent
        return
    from rich import console, progress

    stage_column = progress.TextColumn("{task.description}", markup=False)
    columns = (stage_column, progress.BarColumn(), "{task.completed:,.0f}", progress.TimeElapsedColumn())
    with progress.Progress(*columns, console=console.Console(stderr=True), transient=True) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def report(stage: str, done: int, total: int | None) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(printable(stage), total=total)
            bars.update(tasks[stage], completed=done, total=total)

        yield report
