"""Assembling the web app, and running it."""

import mimetypes
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from threading import Event, Thread

import uvicorn
from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from xstatic.pkg import leaflet

from inkgrep.errors import InkgrepError, QueryError
from inkgrep.index import Index
from inkgrep.indexing.update import Summary
from inkgrep.sources.names import as_text
from inkgrep.web import api, iiif, images, notes, searches, viewer
from inkgrep.web.guard import Guard, Policy
from inkgrep.web.state import AppState

# Python takes these from Windows' registry, which often calls scripts plain text. Browsers then refuse them.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}


def create_app(state: AppState) -> FastAPI:
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    # The interactive documentation pages would load their scripts from the internet.
    app = FastAPI(title="inkgrep", docs_url=None, redoc_url=None, openapi_url="/api/openapi.json")
    app.state.shared = state
    for module in (api, searches, viewer, notes, images, iiif):
        app.include_router(module.router)
    app.mount("/leaflet", StaticFiles(directory=leaflet.BASE_DIR))
    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, policy=state.policy)

    @app.exception_handler(InkgrepError)
    def explain(request: Request, error: InkgrepError) -> JSONResponse:
        return JSONResponse({"detail": as_text(str(error))}, 400)

    @app.exception_handler(RequestValidationError)
    def refuse(request: Request, error: RequestValidationError) -> JSONResponse:
        # The usual answer echoes the input, which fails for NaN.
        causes = (f"{'.'.join(map(str, fault['loc'][1:]))}: {fault['msg']}" for fault in error.errors())
        return JSONResponse({"detail": as_text("; ".join(causes))}, 422)

    return app


def run_server(
    index: Index, scans: Sequence[Path], host: str, port: int, policy: Policy, announce: Callable[[str], None]
) -> None:
    """Serve until interrupted, indexing `scans` meanwhile."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InkgrepError(f"cannot listen on {host}, port {port}: {error.strerror}. Try another --port") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    state, closing = AppState(index, policy), Event()
    with listener:
        indexer = _start_indexing(state, scans, closing) if scans else None
        index.snapshot()
        Thread(target=_warm_up, args=(state,), daemon=True).start()
        name = f"[{host}]" if ":" in host else host
        announce(f"http://{'localhost' if host in ('0.0.0.0', '::') else name}:{listener.getsockname()[1]}/")
        try:
            with suppress(KeyboardInterrupt):
                uvicorn.Server(uvicorn.Config(create_app(state), log_level="warning")).run([listener])
        finally:
            closing.set()
            if indexer:
                indexer.join()


def _start_indexing(state: AppState, scans: Sequence[Path], closing: Event) -> Thread:
    """Returns once the index exists, so that there is something to serve."""
    begun = Event()

    def note(summary: Summary) -> None:
        state.indexing = summary
        begun.set()
        if closing.is_set():
            raise KeyboardInterrupt

    def run() -> None:
        try:
            state.index.add(*scans, on_progress=note)
        except (InkgrepError, OSError, KeyboardInterrupt) as error:
            state.failure = str(error)
        finally:
            state.is_indexing = False
            begun.set()

    state.is_indexing = True
    (thread := Thread(target=run)).start()
    begun.wait()
    if state.indexing is None:
        raise InkgrepError(state.failure)
    return thread


def _warm_up(state: AppState) -> None:
    """Load the search kernels before the first keystroke needs them."""
    with suppress(QueryError, IndexError):
        state.index.search(state.index.search("*e*", limit=1)[0], limit=1)
