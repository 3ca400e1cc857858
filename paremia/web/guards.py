"""Who may ask, and how much. Every request passes here before any of its body is read."""

import secrets
from dataclasses import dataclass

from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from paremia.web import limits

LOOPBACK_NAMES = frozenset({"localhost", "127.0.0.1", "[::1]"})
_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


@dataclass(frozen=True)
class Access:
    """Without a token, the server answers only to `names`: another site's name may have been pointed at loopback."""

    token: str | None = None
    names: frozenset[str] = LOOPBACK_NAMES

    def check(self, headers: Headers, is_page: bool) -> None:
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if not self.token and (name if port.isdigit() else host) not in self.names:
            raise HTTPException(403, "This server answers only to localhost. To share it, start it with --host.")
        if is_page:  # it holds no data, and a link from anywhere may open it
            return
        own = (None, f"http://{host}", f"https://{host}")
        if headers.get("origin") not in own or headers.get("sec-fetch-site", "none") not in ("none", "same-origin"):
            raise HTTPException(403, "Requests from another site are refused.")
        scheme, _, given = headers.get("authorization", "").partition(" ")
        if self.token and not (
            scheme.lower() == "bearer" and secrets.compare_digest(given.encode(), self.token.encode())
        ):
            message = "This server needs its token, as 'Authorization: Bearer TOKEN'."
            raise HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


def _too_large(limit: int) -> HTTPException:
    remedy = " Import a larger file with 'paremia ingest'." if limit == limits.UPLOAD_BYTES else ""
    return HTTPException(413, f"This request may hold {limit >> 20:,} MB at most.{remedy}")


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        headers, path = Headers(scope=scope), scope["path"]
        is_page = scope["method"] in ("GET", "HEAD") and (path == "/" or path.startswith("/static/"))
        limit = limits.UPLOAD_BYTES if path == "/api/uploads" else limits.REQUEST_BYTES
        received = 0

        async def counted() -> Message:
            """A chunked body states no length."""
            nonlocal received
            message = await receive()
            received += len(message.get("body", b""))
            if received > limit:
                raise _too_large(limit)
            return message

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(
                    _HEADERS | {"Cache-Control": "no-cache" if is_page else "no-store"}
                )
            await send(message)

        try:
            self._access.check(headers, is_page)
            if int(headers.get("content-length", 0)) > limit:
                raise _too_large(limit)
        except HTTPException as refusal:
            await JSONResponse({"detail": refusal.detail}, refusal.status_code, refusal.headers)(
                scope, receive, with_headers
            )
        else:
            await self._app(scope, counted, with_headers)
