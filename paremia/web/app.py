"""The application: its routes, its page, and how errors become answers."""

import mimetypes
from importlib.metadata import version
from pathlib import Path

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles

from paremia.errors import InputError, NotFoundError, ParemiaError, StorageError
from paremia.web.answers import Problem
from paremia.web.guards import Access, Guard
from paremia.web.jobs import BusyError
from paremia.web.routes import exports, imports, matches, statements, verdicts
from paremia.web.workbench import Workbench

_STATIC = Path(__file__).parent / "static"
_STATUSES = {InputError: 400, NotFoundError: 404, BusyError: 429, StorageError: 503, ParemiaError: 409}


def create_app(workbench: Workbench, access: Access) -> FastAPI:
    app = FastAPI(
        title="Paremia",
        summary="Search, match and review one collection of sayings.",
        version=version("paremia"),
        docs_url=None,  # both pages load their code from another site
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.workbench = workbench
    for routes in (statements, matches, verdicts, imports, exports):
        app.include_router(
            routes.router,
            prefix="/api",
            responses={"4XX": {"model": Problem, "description": "The request was refused."}},
            # This only describes the token. The guard checks it.
            dependencies=[Depends(HTTPBearer(auto_error=False))] if access.token else [],
        )

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_STATIC / "index.html")

    @app.exception_handler(ParemiaError)
    async def refused(_: Request, error: ParemiaError) -> JSONResponse:
        return _problem(str(error), next(status for kind, status in _STATUSES.items() if isinstance(error, kind)))

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        faults = [
            f"{'.'.join(map(str, fault['loc'][1:] or fault['loc']))}: {fault['msg']}." for fault in error.errors()
        ]
        return _problem(" ".join(faults[:5]), 422)

    # Windows may name another type in its registry, and a browser then refuses the module.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))
    app.add_middleware(Guard, access=access)
    return app


def _problem(message: str, status: int) -> JSONResponse:
    return JSONResponse({"detail": message[:2_000].encode(errors="replace").decode()}, status)
