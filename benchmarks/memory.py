"""The most private memory that a process holds. Mapped files do not count: the system takes those back at will."""

import contextlib
import threading

import psutil


@contextlib.contextmanager
def watching(pid=None):
    """Yields a list, which holds the megabytes at the start and then at the peak so far."""
    process, over = psutil.Process(pid), threading.Event()

    def private():
        memory = process.memory_info()
        return (memory.rss - getattr(memory, "shared", 0)) / 1e6

    def watch():
        with contextlib.suppress(psutil.Error):
            while not over.wait(0.02):
                seen[1] = max(seen[1], private())

    seen = [private()] * 2
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield seen
    finally:
        over.set()
