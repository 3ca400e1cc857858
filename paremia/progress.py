"""How long jobs tell their caller where they are."""

from collections.abc import Callable

Progress = Callable[[str, int, int | None], None]
"""Called with a stage's name, the units done, and the units in all where that is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """The progress of a job that nobody watches."""
