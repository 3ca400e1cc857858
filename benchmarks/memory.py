"""The most private memory of a process and its children. Mapped files do not count: the system takes those back."""

import contextlib
import threading

import psutil


@contextlib.contextmanager
def watching(pid=None):
    """Yields a list, which holds the megabytes at the start and then at the peak so far."""
    process, over = psutil.Process(pid), threading.Event()

    def private():
        held = 0
        for one in (process, *process.children()):
            with contextlib.suppress(psutil.NoSuchProcess):
                held += (memory := one.memory_info()).rss - getattr(memory, "shared", 0)
        return held / 1e6

    def watch():
        with contextlib.suppress(psutil.Error):
            while not over.wait(0.05):
                seen[1] = max(seen[1], private())

    seen = [private()] * 2
    threading.Thread(target=watch, daemon=True).start()
    try:
        yield seen
    finally:
        over.set()
