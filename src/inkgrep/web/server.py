"""Assembling the web app, and running it."""

import mimetypes
import socket
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path
from threading import Thread

import uvicorn
from fastapi import FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope
from xstatic.pkg import leaflet

from inkgrep.errors import InkgrepError
from inkgrep.sources.access import Source
from inkgrep.sources.names import as_text
from inkgrep.web import index_tasks
from inkgrep.web.api import manage, notes, overview, query_lists, searches, viewer
from inkgrep.web.api.serialisers import hit_json
from inkgrep.web.guard import Guard
from inkgrep.web.iiif import images, presentation, search
from inkgrep.web.state import AppState

# Python takes these from Windows' registry, which often calls scripts plain text. Browsers then refuse them.
MEDIA_TYPES = {".js": "text/javascript", ".css": "text/css", ".html": "text/html", ".svg": "image/svg+xml"}

# A mistyped address fails within this time. A large IIIF collection may take minutes to list, and is not waited for.
LISTING_SECONDS = 3


@asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncIterator[None]:
    """Uvicorn lets SIGTERM end the process as soon as it has shut down, so the tasks must end before that."""
    yield
    await run_in_threadpool(app.state.shared.tasks.close)


class _RevalidatedFiles(StaticFiles):
    """Browsers otherwise guess how long a file stays fresh, and after an upgrade would mix old modules with new."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"
        return response


def create_app(state: AppState) -> FastAPI:
    for suffix, media_type in MEDIA_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    # The interactive documentation pages would load their scripts from the internet.
    app = FastAPI(title="inkgrep", docs_url=None, redoc_url=None, openapi_url="/api/openapi.json", lifespan=_lifespan)
    app.state.shared = state
    for module in (images, searches, overview, query_lists, manage, viewer, notes, presentation, search):
        app.include_router(module.router)
    app.mount("/leaflet", StaticFiles(directory=leaflet.BASE_DIR))
    app.mount("/", _RevalidatedFiles(directory=Path(__file__).with_name("static"), html=True))
    app.add_middleware(Guard, policy=state.policy, owner=state.owner)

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
    state: AppState, sources: Sequence[Source], host: str, port: int, announce: Callable[[str], None]
) -> None:
    """Serve until interrupted, indexing `sources` meanwhile."""
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise InkgrepError(f"cannot listen on {host}, port {port}: {error.strerror}. Try another --port") from error
    # Connections inherit this. Without it, each answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with listener, closing(state.tasks):
        if sources:
            task = index_tasks.add(state.tasks, state.indexes[0], sources)
            task.begun.wait(None if all(isinstance(each, Path) for each in sources) else LISTING_SECONDS)
            if task.phase == "failed" and not task.has_reported:
                raise InkgrepError(task.message)
        # One absent index opens the welcome. Any other fault ends the command here, with its message.
        if len(state.indexes) > 1 or state.indexes[0].exists():
            state.library.revision  # noqa: B018
        Thread(target=_warm_up, args=(state,), daemon=True).start()
        name = f"[{host}]" if ":" in host else host
        announce(f"http://{'localhost' if host in ('0.0.0.0', '::') else name}:{listener.getsockname()[1]}/")
        with suppress(KeyboardInterrupt):
            uvicorn.Server(uvicorn.Config(create_app(state), log_level="warning")).run([listener])


def _warm_up(state: AppState) -> None:
    """Load the page list, the kernels and the word lists before the first keystroke needs them."""
    with suppress(InkgrepError, IndexError):
        hit = state.library.search("*e*", limit=1)[0]
        hit_json(hit, state.pages)
        state.library.search(hit, limit=1)
