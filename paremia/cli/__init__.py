"""The command line. Each command parses, calls the Python API and prints, and imports what it needs when it runs."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from paremia.cli.console import say
from paremia.errors import InputError, ParemiaError


def main(arguments: Sequence[str] | None = None) -> None:
    """Run a command, and exit with its status."""
    for stream in (sys.stdout, sys.stdin):
        if isinstance(stream, io.TextIOWrapper) and stream.errors != "replace":
            stream.reconfigure(errors="replace")
    gc.set_threshold(100_000)  # commands make many objects, and hardly a cycle
    try:
        try:
            from paremia.cli.commands import app

            _check_encoding(sys.argv[1:] if arguments is None else arguments)
            app(arguments, prog_name="paremia")
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        _drop_output()
        sys.exit(1)
    except ParemiaError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except OSError as error:
        _drop_output()
        say(f"Error: {error.strerror or error}" + (f": {error.filename}." if error.filename else "."))
        sys.exit(1)


def _check_encoding(arguments: Sequence[str]) -> None:
    """Bytes that are not in the locale's encoding reach Python as half-characters, which can be stored nowhere."""
    for argument in arguments:
        if argument != argument.encode(errors="replace").decode():
            raise InputError(f"{argument!r} is not in the expected encoding. Set the terminal or file name to UTF-8.")


def _drop_output() -> None:
    """Otherwise Python flushes it again on exit, and complains."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
