"""Who may ask the server what. Any site that a reader visits can make their browser call a local port."""

import ipaddress
import socket
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.middleware.cors import CORSMiddleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from inkgrep.web.owner import Owner

LARGEST_BODY = 10_000_000
"""Bytes, of an uploaded picture or anything else."""

MANAGEMENT = "/api/manage"
"""Even reading below this needs the owner's token. So does every request that may write, but for the next two."""
NOTES = "/api/notes"
"""Every reader of a writable server may write below this."""
OPEN_POSTS = frozenset({"/api/uploads", "/api/list", "/api/list/log.csv", "/api/list/hits.csv", "/api/sign-in"})
"""These are posted only because they have a body. They change nothing in the index, and are open to all."""

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}


@dataclass(frozen=True)
class Policy:
    is_local: bool = True
    """Whether the server listens on loopback alone."""
    is_writable: bool = True
    shows_remarks: bool = True
    hosts: frozenset[str] = frozenset()
    """Further host names that the server answers to."""
    origins: frozenset[str] = frozenset()
    """Other sites that may read its IIIF."""

    @property
    def is_private(self) -> bool:
        """Whether only this machine's users can reach it."""
        return self.is_local and not self.hosts

    @classmethod
    def for_address(
        cls, host: str, writable: bool, hosts: Iterable[str], origins: Iterable[str], show_remarks: bool = False
    ) -> "Policy":
        is_local = host == "localhost" or bool((address := _address(host)) and address.is_loopback)
        names = frozenset(name.lower() for name in (*hosts, *([] if is_local else [host, socket.gethostname()])))
        # A name for a loopback server means a proxy in front of it, and so readers on other machines.
        writable = writable or (is_local and not names)
        return cls(is_local, writable, writable or show_remarks, names, frozenset(o.rstrip("/") for o in origins))


def _address(name: str | None) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    with suppress(ValueError):
        return ipaddress.ip_address(name or "")
    return None


class Guard:
    """Checks the host against DNS rebinding, refuses cross-site requests, and denies writes by default."""

    def __init__(self, app: ASGIApp, policy: Policy, owner: Owner) -> None:
        self._app, self._policy, self._owner = app, policy, owner
        self._iiif = CORSMiddleware(app, allow_origins=list(policy.origins))
        self._check_host = TrustedHostMiddleware(self._guard, ["localhost", *policy.hosts], www_redirect=False)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        # DNS rebinding needs a name, so a host that is an IP address needs no list of allowed ones.
        address = None
        with suppress(ValueError):
            address = _address(urlsplit(f"//{Headers(scope=scope).get('host')}").hostname)
        is_trusted = address and (address.is_loopback or not self._policy.is_local)
        await (self._guard if is_trusted else self._check_host)(scope, receive, send)

    async def _guard(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Headers(scope=scope)
        # An <img> sends no Origin, only a Referer.
        origin = request.get("origin") or "/".join(request.get("referer", "").split("/")[:3])
        is_guest = scope["path"].startswith("/iiif/") and self._iiif.is_allowed_origin(origin)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers["Cross-Origin-Resource-Policy"] = "cross-origin" if is_guest else "same-origin"
                headers.add_vary_header("Origin")
            await send(message)

        refusal = self._refusal(scope, request, is_guest)
        app = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._iiif if is_guest else self._app
        await app(scope, receive, send_guarded)

    def _refusal(self, scope: Scope, request: Headers, is_guest: bool) -> tuple[int, str] | None:
        """The status and the message with which a request is refused, if it is. A guest is an allowed IIIF viewer."""
        host = request.get("host", "")
        is_foreign = request.get("origin", f"//{host}").partition("//")[2] != host
        is_foreign |= request.get("sec-fetch-site", "none") not in ("none", "same-origin")
        path, is_reading = scope["path"], scope["method"] in ("GET", "HEAD", "OPTIONS")
        if is_reading:
            if is_foreign and not is_guest and request.get("sec-fetch-mode") != "navigate":
                return 403, "other sites may not read this server: start it with --allow-origin URL for IIIF"
        elif is_foreign:
            return 403, "other sites may not write to this server"
        elif "transfer-encoding" in request or int(request.get("content-length", 0)) > LARGEST_BODY:
            return 413, f"a request must state its length, which may be {LARGEST_BODY // 10**6} MB at most"
        elif _is_below(path, NOTES):
            return None if self._policy.is_writable else (403, "this reading room is read-only")
        is_open = not _is_below(path, MANAGEMENT) if is_reading else path in OPEN_POSTS
        if not is_open and not self._owner.has_sent(request):
            return 403, "only the person who started inkgrep may do this, with the token that it printed"
        return None


def _is_below(path: str, prefix: str) -> bool:
    return f"{path}/".startswith(f"{prefix}/")
