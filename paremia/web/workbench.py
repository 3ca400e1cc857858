"""What a running server holds: the collection, its jobs and its uploads."""

import contextlib
import threading
from typing import Annotated

from fastapi import Depends, Request

from paremia.engine.collection import Collection
from paremia.engine.verdicts import default_reviewer
from paremia.errors import InputError, ParemiaError
from paremia.web.jobs import Jobs
from paremia.web.uploads import Uploads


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
