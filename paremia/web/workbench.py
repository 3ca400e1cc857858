"""What a running server holds: the collection, its jobs and its uploads."""

import contextlib
import threading
from functools import partial
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request

from paremia.engine.collection import Collection
from paremia.engine.founding import ingest_into
from paremia.engine.importing import ImportReport
from paremia.engine.verdicts import default_reviewer
from paremia.errors import InputError, ParemiaError
from paremia.processes import Helpers, report
from paremia.progress import Progress
from paremia.web.jobs import Jobs
from paremia.web.uploads import Uploads

_LONG_IMPORT_BYTES = 100_000


class Workbench:
    def __init__(self, collection: Collection, shared: bool) -> None:
        self.collection = collection
        # People who shared one default name would hide each other's verdicts.
        self.default_reviewer = None if shared else default_reviewer()
        self.imports, self.matches, self.uploads = Jobs(), Jobs(), Uploads()
        self._warming = threading.Thread(target=self._warm)
        self._warming.start()

    def _warm(self) -> None:
        """Load the models while the page opens."""
        with contextlib.suppress(ParemiaError):
            self.collection.search("time", 1)

    def ingest(self, path: Path, options: dict[str, Any], progress: Progress) -> ImportReport:
        """A long import gets its own process, or busy searches would leave it hardly a turn at the interpreter.

        A cluster has its workers for that, and `deep`'s encoders are too large to load twice.
        """
        collection = self.collection
        if (
            path.stat().st_size < _LONG_IMPORT_BYTES
            or type(collection) is not Collection
            or collection.info().preset != "classic"
        ):
            return collection.ingest(path, progress=progress, **options)
        with Helpers(progress) as helpers:
            return helpers.start(partial(ingest_into, collection.path, [path], {}, progress=report, **options))()

    def reviewer(self, given: str | None) -> str:
        if name := (given or "").strip() or self.default_reviewer:
            return name
        raise InputError("This server is shared, so a verdict needs a reviewer's name.")

    def close(self) -> None:
        self.imports.close()
        self.matches.close()
        self._warming.join()
        self.uploads.close()


async def _workbench(request: Request) -> Workbench:
    return request.app.state.workbench


Bench = Annotated[Workbench, Depends(_workbench)]
