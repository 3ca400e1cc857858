"""A Dask cluster as paremia uses it: how it is reached, and how its results are waited for."""

import asyncio
import contextlib
import logging
import secrets
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, wait
from dataclasses import dataclass
from typing import Any

from paremia.errors import ClusterError, InputError, require
from paremia.progress import Progress, silent

Future = Any
LOCAL = "local"
_TICK_SECONDS = 0.5
_PATIENCE_SECONDS = 30
_CONNECT_SECONDS = 10
# With no dashboard to show them, Dask's samples of itself would only take the processor from the work.
_UNWATCHED = {
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
}


def _nothing() -> None:
    pass


class Opaque:
    """An argument or a result that Dask passes on whole. It would search and send a list item by item."""

    def __init__(self, value: Any) -> None:
        self.value = value


def unwrapped(value: Any) -> Any:
    return value.value if isinstance(value, Opaque) else value


class Workers:
    """Wraps a client, an address or `local`. It closes only what it has opened."""

    def __init__(self, cluster: Any) -> None:
        self.dask = require("distributed", "cluster")
        self._opened = contextlib.ExitStack()
        try:
            self.client = self._connect(cluster)
        except BaseException:
            self.close()
            raise

    def _connect(self, cluster: Any) -> Any:
        if isinstance(cluster, self.dask.Client):
            return cluster
        if cluster == LOCAL:
            cluster = self._opened.enter_context(local_cluster())
        elif not (isinstance(cluster, str) and cluster.strip() or hasattr(cluster, "scheduler_address")):
            raise InputError(f"A cluster is a Dask client, a scheduler's address or 'local', not {cluster!r}.")
        elif str(cluster).startswith("tls://") and not self.dask.Security().tls_ca_file:
            raise InputError(f"{cluster} needs TLS certificates. Name them in Dask's configuration.")
        try:
            client = self.dask.Client(cluster, set_as_default=False, timeout=min(_CONNECT_SECONDS, self.patience))
        except (OSError, ValueError, RuntimeError, TypeError) as error:
            raise ClusterError(
                f"Cannot reach a Dask scheduler at {cluster} ({error}). Give its address, such as tcp://HOST:8786, "
                "or 'local' to start a cluster on this machine."
            ) from error
        self._opened.callback(client.close)
        return client

    def close(self) -> None:
        self._opened.close()

    @property
    def patience(self) -> float:
        """How many seconds a job waits for a missing worker to come back."""
        return float(require("dask", "cluster").config.get("paremia.patience", _PATIENCE_SECONDS))

    @contextlib.contextmanager
    def reaching(self) -> Iterator[None]:
        """Dask's own failures, as ours. Tasks turn their disks' errors into StorageError, so an OSError is a link's."""
        try:
            if self.client.status != "running":
                raise CancelledError(f"the client is {self.client.status}")
            yield
        except self.dask.KilledWorker as error:
            raise ClusterError(
                "Several workers have died in turn on the same task. They may lack memory: see their logs."
            ) from error
        except (CancelledError, OSError) as error:
            raise ClusterError(f"The link to the Dask cluster is lost ({error}).") from error

    def present(self) -> dict[str, dict[str, Any]]:
        """What the scheduler knows of each worker, by address."""
        with self.reaching():
            return dict(sorted(self.client.scheduler_info(n_workers=-1)["workers"].items()))

    def addresses(self) -> list[str]:
        """Those of the workers, once there is one."""
        with self.reaching(), contextlib.suppress(TimeoutError):
            self.client.wait_for_workers(1, self.patience)
        if found := list(self.present()):
            return found
        raise ClusterError(f"The cluster has no worker. Start some with: dask worker {self.client.scheduler.address}")

    def idlest_first(self) -> list[str]:
        addresses = self.addresses()
        with self.reaching():
            tasks = self.client.processing()
        return sorted(addresses, key=lambda address: len(tasks.get(address, ())))

    def ask(self, question: Callable[..., Any], *arguments: Any, among: list[str] | None = None) -> dict[str, Any]:
        """Each worker's answer to a quick question, even if it is busy. One that dies meanwhile gives none."""
        with self.reaching():
            answers = self.client.run(question, *arguments, workers=among, on_error="return")
        for answer in answers.values():
            if isinstance(answer, ImportError):
                raise ClusterError(f"A worker lacks this version of paremia ({answer}). Install it on every machine.")
            if isinstance(answer, Exception) and not isinstance(answer, OSError):
                raise answer
        return {address: answer for address, answer in answers.items() if not isinstance(answer, Exception)}

    def submit(self, task: Callable[..., Any], *arguments: Any, near: str | None = None, **options: Any) -> Future:
        """`near` is the worker that should run it. If that one is dead, Dask picks another."""
        if near:
            options |= {"workers": [near], "allow_other_workers": True}
        with self.reaching():
            return self.client.submit(task, *arguments, pure=False, **options)

    def hold(self, value: Any) -> Future:
        """A value that many tasks need. Unlike a scattered one, it outlives the workers that hold it."""
        return self.submit(unwrapped, Opaque(value))

    def gather(self, futures: Sequence[Future], tick: Callable[[], None] = _nothing) -> list[Any]:
        """The results, or the first error. `tick` is called while they are awaited, and may raise to give up."""
        with self.reaching():
            # Dask's gather would wait for ever for a worker that is gone, so it runs aside, where it can be given up.
            gathering = asyncio.run_coroutine_threadsafe(self._gathered(futures), self.client.loop.asyncio_loop)
            try:
                while not wait([gathering], _TICK_SECONDS).done:
                    tick()
                    self.addresses()
                return list(map(unwrapped, gathering.result()))
            finally:
                gathering.cancel()

    async def _gathered(self, futures: Sequence[Future]) -> list[Any]:
        return await asyncio.gather(*futures)  # the client's own gather logs a traceback when it is given up

    def in_order(self, futures: Iterable[Future], tick: Callable[[], None] = _nothing) -> Iterator[Any]:
        """Each result in turn. Futures are drawn only a few ahead, so that no input piles up in the scheduler."""
        ahead = 2 * sum(worker["nthreads"] for worker in self.present().values()) + 2
        window: deque[Future] = deque()
        for future in futures:
            window.append(future)
            if len(window) > ahead:
                yield self.gather([window.popleft()], tick)[0]
        while window:
            yield self.gather([window.popleft()], tick)[0]

    @contextlib.contextmanager
    def reports(self, progress: Progress) -> Iterator[tuple[Callable[[object], Progress], Callable[[], None]]]:
        """A maker of `Progress` for tasks, and a tick that passes on the sum of what they have reported."""
        topic = f"paremia-{secrets.token_hex(8)}"
        latest: dict[tuple[str, str], tuple[int, int | None]] = {}

        def note(event: tuple[float, Any]) -> None:
            stage, task, done, total = event[1]
            latest[stage, task] = done, total

        def tick() -> None:
            reported = dict(latest)
            for stage in dict.fromkeys(stage for stage, _ in reported):
                done, totals = zip(*(counts for (name, _), counts in reported.items() if name == stage), strict=True)
                progress(stage, sum(done), None if None in totals else sum(totals))

        with self.reaching():
            self.client.subscribe_topic(topic, note)
        try:
            yield (lambda task: silent if progress is silent else _Reporter(topic, str(task))), tick
            tick()
        finally:
            with contextlib.suppress(ClusterError), self.reaching():
                self.client.unsubscribe_topic(topic)


@dataclass
class _Reporter:
    topic: str
    task: str
    last: float = 0.0
    worker: Any = None

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        from distributed import get_worker

        self.worker = self.worker or get_worker()  # only the task's own thread can ask, and others may report later
        if done == total or time.time() > self.last + _TICK_SECONDS:
            self.last = time.time()
            self.worker.log_event(self.topic, (stage, self.task, done, total))


def local_cluster(workers: int | None = None, **options: Any) -> Any:
    """One single-threaded process a core. Whoever reaches a Dask port can run code, so all are on loopback."""
    distributed = require("distributed", "cluster")  # first, or its defaults would be unset along with ours
    with require("dask", "cluster").config.set(_UNWATCHED):
        return distributed.LocalCluster(
            n_workers=workers or require("dask.system", "cluster").CPU_COUNT,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address=None,
            scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
            worker_dashboard_address=None,
            silence_logs=logging.CRITICAL,
            memory_limit=0,
            **options,
        )
