"""Child processes that take work off a long job, where threads would only take turns.

`multiprocessing` would not do: it runs the caller's script again in each child, unless that script guards against it.
"""

import contextlib
import gc
import io
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Mapping
from functools import cache
from typing import IO, Any, NamedTuple, Self, TypeVar

from paremia.errors import StorageError
from paremia.progress import Progress, silent

T = TypeVar("T")
_Outcome = tuple[Any, Exception | None]
HELPERS = 2
_START = f"from {__name__} import _serve; _serve()"
KEEP_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(200 << 20), "MALLOC_TRIM_THRESHOLD_": str(400 << 20)}
"""For helpers that do batch after batch. glibc would give each one's memory back, to be cleared for the next."""


def python(*arguments: str, **variables: str) -> subprocess.Popen[bytes]:
    """This interpreter with this module path, on pipes, and silent."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), **variables}
    pipes: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    return subprocess.Popen([sys.executable, "-P", *arguments], env=environment, **pipes)


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Helpers:
    """Each starts when it is first needed, and all are killed when the block ends."""

    def __init__(self, progress: Progress = silent, variables: Mapping[str, str] = {}) -> None:
        """`progress` hears what a helper passes to `report`, and stops it by raising."""
        self._progress, self._variables, self._stack = progress, variables, contextlib.ExitStack()
        self._idle: list[Any] = []
        self._busy: deque[tuple[Any, list[_Outcome]]] = deque()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(BrokenPipeError):  # the rest of a call that was never read
            self._stack.close()

    def start(self, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        """Returns what waits for the result. If every helper is busy, this first waits for the oldest call."""
        if len(self._busy) == HELPERS:
            self._collect()
        process = self._idle.pop() if self._idle else self._spawn()
        with contextlib.suppress(BrokenPipeError):  # collecting its result says so
            _send((function, arguments), process.stdin)
        outcome: list[_Outcome] = []
        self._busy.append((process, outcome))

        def result() -> T:
            while not outcome:
                self._collect()
            value, error = outcome[0]
            if error:
                raise error
            return value

        return result

    def _spawn(self) -> Any:
        threads = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(max(1, cores() // HELPERS)))
        process = self._stack.enter_context(python("-c", _START, **threads, **self._variables))
        self._stack.callback(process.kill)
        return process

    def _collect(self) -> None:
        process, outcome = self._busy.popleft()
        try:
            while isinstance(message := pickle.load(process.stdout), _Report):
                self._relay(message, process)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            raise StorageError("A helper process stopped, perhaps for want of memory. Nothing is lost.") from None
        outcome.append(message)
        self._idle.append(process)

    def _relay(self, report: "_Report", process: Any) -> None:
        try:
            self._progress(*report)
        except BaseException:
            process.communicate()  # its input ends, so it clears up and leaves
            raise
        _send(None, process.stdin)


class _Report(NamedTuple):
    stage: str
    done: int
    total: int | None


def report(stage: str, done: int, total: int | None) -> None:
    """The progress of a call in a helper. It waits for the caller's leave to go on."""
    calls, answers = _pipes()
    _send(_Report(stage, done, total), answers)
    if not calls.peek():
        raise SystemExit
    pickle.load(calls)


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


@cache
def _pipes() -> tuple[io.BufferedReader, IO[bytes]]:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # whatever a library prints stays out of the answers
    return os.fdopen(0, "rb"), answers


def _serve() -> None:
    gc.set_threshold(100_000)
    calls, answers = _pipes()
    while calls.peek():
        function, arguments = pickle.load(calls)
        try:
            outcome: _Outcome = function(*arguments), None
        except Exception as error:
            outcome = None, error
        _send(outcome, answers)
