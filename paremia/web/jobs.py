"""Long work in the background, with progress that a client can ask for."""

import logging
import secrets
import threading
from collections.abc import Callable
from typing import Any, Literal

from paremia.errors import NotFoundError, ParemiaError
from paremia.progress import Progress
from paremia.web import limits

State = Literal["running", "done", "failed", "cancelled"]
# Later stages follow the commit: stopping there would call an import cancelled that has happened.
_STOPPABLE_STAGES = ("Importing", "Reading", "Matching")


class BusyError(ParemiaError):
    """Too many jobs are running."""


class _Cancelled(BaseException):
    """Passes through any handler on its way out of the work."""


class Job:
    def __init__(self, work: Callable[[Progress], Any], key: object) -> None:
        self.id, self.key = secrets.token_hex(8), key
        self.state: State = "running"
        self.stage, self.done = "", 0
        self.total: int | None = None
        self.error: str | None = None
        self.result: Any = None
        self._cancelled = self._abandoned = False
        self._thread = threading.Thread(target=self._run, args=(work,))
        self._thread.start()

    def _progress(self, stage: str, done: int, total: int | None) -> None:
        if self._abandoned or (self._cancelled and stage in _STOPPABLE_STAGES):
            raise _Cancelled
        self.stage, self.done, self.total = stage, done, total

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.result = work(self._progress)
            self.state = "done"
        except _Cancelled:
            self.state = "cancelled"
        except ParemiaError as error:
            self.error, self.state = str(error), "failed"
        except BaseException:
            logging.getLogger("uvicorn.error").exception("A job failed")
            self.error, self.state = "This failed unexpectedly. The server's terminal shows why.", "failed"

    def cancel(self) -> None:
        self._cancelled = True

    def abandon(self) -> None:
        """Stop at any stage, since nobody will ask how it ended."""
        self._abandoned = True

    def wait(self) -> None:
        self._thread.join()


class Jobs:
    """The running jobs of one kind, and the last few that have ended."""

    def __init__(self) -> None:
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    def start(self, work: Callable[[Progress], Any], key: object = None) -> Job:
        """A job with the same key that is running or done is returned instead."""
        with self._lock:
            for job in self._jobs.values():
                if key is not None and job.key == key and job.state in ("running", "done"):
                    self._jobs[job.id] = self._jobs.pop(job.id)
                    return job
            ended = [id for id, job in self._jobs.items() if job.state != "running"]
            if len(self._jobs) - len(ended) >= limits.RUNNING_JOBS:
                raise BusyError(f"{limits.RUNNING_JOBS} such jobs are running already. Try again when one has ended.")
            for id in ended[: -limits.KEPT_JOBS]:
                del self._jobs[id]
            job = Job(work, key)
            self._jobs[job.id] = job
            return job

    def __getitem__(self, id: str) -> Job:
        with self._lock:
            if job := self._jobs.get(id):
                return job
        raise NotFoundError("This job is no longer known: the server has restarted or has run others. Start it again.")

    def close(self) -> None:
        """The collection must outlive the threads that use it."""
        for job in self._jobs.values():
            job.abandon()
        for job in self._jobs.values():
            job.wait()
