"""`paremia serve`."""

import contextlib
import ipaddress
import os
import re
import secrets
import signal
import socket
import sys
import threading
import webbrowser

import uvicorn

import paremia
from paremia.engine.collection import AnyPath, Collection
from paremia.errors import InputError
from paremia.web.app import create_app
from paremia.web.guards import LOOPBACK_NAMES, Access
from paremia.web.workbench import Workbench

_TOKEN = re.compile(r"[A-Za-z0-9._~-]{16,200}")


def serve(
    collection: Collection | AnyPath,
    *,
    host: str = "127.0.0.1",
    port: int = 8765,
    open_browser: bool = True,
    token: str | None = None,
) -> None:
    """Serve the workbench and its API until interrupted. A folder with no collection yet gets an empty one.

    Any address but loopback needs a token: this one, that of PAREMIA_TOKEN, or else a new one. Port 0 is any free port.
    """
    token = token or os.environ.get("PAREMIA_TOKEN")
    if token and not _TOKEN.fullmatch(token):
        raise InputError("A token is 16 to 200 characters long, of letters, digits and . _ ~ -")
    with contextlib.ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        if not isinstance(collection, Collection):
            collection = stack.enter_context(paremia.open(collection, create=True))
        bound, port = listener.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        if not address.is_loopback:
            token = token or secrets.token_urlsafe(24)
        name = "localhost" if address.is_unspecified else f"[{host}]" if ":" in host else host.lower()
        workbench = stack.enter_context(contextlib.closing(Workbench(collection, shared=bool(token))))
        app = create_app(workbench, Access(token, LOOPBACK_NAMES | {name}))
        url = f"http://{name}:{port}/" + (f"#token={token}" if token else "")
        print(f"The workbench is at {url}\nPress Ctrl-C to stop.", file=sys.stderr, flush=True)
        if not address.is_loopback:
            print(
                "Other machines can reach it. Whoever has the token can read and change the collection, "
                "and the connection is not encrypted.",
                file=sys.stderr,
                flush=True,
            )
        if open_browser:  # some launchers return only when the browser closes
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws="none",
            lifespan="off",
            proxy_headers=False,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=10,
        )
        if threading.current_thread() is threading.main_thread():
            # uvicorn raises the signal again once it has stopped. By default that would skip the cleaning up.
            stack.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65_535:
        raise InputError(f"A port is between 0 and 65535, not {port}.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:
        raise InputError(f"Cannot listen on {host}, port {port} ({error}). Choose another --port or --host.") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
