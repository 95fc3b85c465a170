"""An HTTP client for other people's servers, with retries, limits, and a guard against request forgery (SSRF)."""

import functools
import ipaddress
import re
import socket
import ssl
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from importlib.metadata import version
from threading import BoundedSemaphore, Event
from typing import NamedTuple
from urllib.parse import unquote, urljoin

import certifi
import urllib3
from urllib3.exceptions import ConnectTimeoutError, HTTPError, InvalidHeader, LocationValueError, ProxyError, SSLError

from inkgrep.errors import ScanError
from inkgrep.sources.remote import Reach, web_address

REQUESTS_AT_ONCE = 3
MOST_REDIRECTS = 5
# Seconds to connect, to wait for the next bytes, and to receive a whole answer.
CONNECT_SECONDS, SILENT_SECONDS, ANSWER_SECONDS = 10, 60, 600
# Exponential back-off: the seconds before each further try, unless Retry-After asks for more, up to LONGEST_WAIT.
PAUSES, LONGEST_WAIT = (0.5, 1, 2, 4), 300
# A circuit breaker: once so many requests in a row have used up their tries, a server is left alone for LONGEST_WAIT.
MOST_FAILURES = 6
TOO_MANY_REQUESTS, INTERNAL_ERROR = 429, 500
THROTTLING_STATUSES, LOGIN_STATUSES = (TOO_MANY_REQUESTS, 503), (401, 403, 407)
TRANSIENT_STATUSES = (*THROTTLING_STATUSES, 408, INTERNAL_ERROR, 502, 504)
STOPPED = "the run was stopped before it was fetched"
CHUNK = 65_536
WEB_PAGE = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*<(!doctype html|html|head)")
# An IPv6 address in one of these stands for the IPv4 address in its last 32 bits.
CARRYING_IPV4 = tuple(map(ipaddress.IPv6Network, ("::ffff:0:0/96", "64:ff9b::/96")))


class Answer(NamedTuple):
    content: bytes
    url: str
    """After any redirects."""
    reach: Reach
    """How far the addresses in the content may lead."""


class _Request(NamedTuple):
    url: urllib3.util.Url
    reach: Reach
    most_bytes: int
    accept: str


class _Reply(NamedTuple):
    content: bytes
    redirect: str | None
    reach: Reach


class RefusedError(ScanError):
    """The server is there, and will not give this. It may give something else."""


class LoginError(RefusedError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause}: inkgrep cannot log in, so download the scans in your browser and index their folder"
        )


class _TransientError(Exception):
    """A failure that is worth another try."""

    def __init__(self, cause: str, status: int | None = None, retry_after: float = 0) -> None:
        super().__init__(cause)
        self.status, self.retry_after = status, retry_after


@dataclass
class _Server:
    """The throttling and the circuit breaker of one host and port."""

    turns: BoundedSemaphore = field(default_factory=lambda: BoundedSemaphore(REQUESTS_AT_ONCE))
    not_before: float = 0
    """By the monotonic clock, when the pause that the server asked for ends."""
    given_up_until: float = 0
    """Until then, requests fail without being sent."""
    served: int = 0
    failures: int = 0
    """The requests that have used up their tries since the last that was served."""


class Client:
    """It is thread-safe. Once `stop` is set, every wait ends and every request fails."""

    def __init__(self, stop: Event | None = None) -> None:
        self._stop = stop or Event()
        self._servers: dict[str, _Server] = {}
        self._headers = {"User-Agent": f"inkgrep/{version('inkgrep')} (handwriting search)", "Accept-Encoding": "gzip"}
        self._pools = functools.cache(_pools)

    def get(self, url: str, reach: Reach, most_bytes: int, accept: str = "*/*") -> Answer:
        """Each redirect can only narrow the reach, so a public server cannot lead to a private one."""
        for _ in range(MOST_REDIRECTS + 1):
            content, redirect, reach = self._retrying(_Request(_parsed(url), reach, most_bytes, accept))
            if redirect is None:
                return Answer(content, url, reach)
            try:
                url = urljoin(url, redirect)
            except ValueError:
                url = redirect
        raise ScanError(f"it is redirected more than {MOST_REDIRECTS} times")

    def _retrying(self, request: _Request) -> _Reply:
        server, pauses = self._servers.setdefault(request.url.netloc or "", _Server()), list(PAUSES)
        served = server.served
        while True:
            with server.turns:
                self._wait(server, request.url)
                try:
                    reply = self._once(request)
                except _TransientError as error:
                    failure, pause = error, pauses[0] if pauses else 0
                    if failure.status in THROTTLING_STATUSES:
                        server.not_before = max(server.not_before, time.monotonic() + max(failure.retry_after, pause))
                else:
                    server.served, server.failures = server.served + 1, 0
                    return reply
            if failure.status == TOO_MANY_REQUESTS and served != server.served:
                served = server.served  # Others got their turn, so this one will, and the try does not count.
            elif pauses:
                self._stop.wait(pauses.pop(0))
            else:
                break
        # An internal error is often one damaged picture's, and says nothing of the others.
        server.failures += failure.status != INTERNAL_ERROR
        if server.failures >= MOST_FAILURES:
            server.given_up_until = time.monotonic() + LONGEST_WAIT
        raise ScanError(f"{failure}, in {len(PAUSES) + 1} tries: run this again later")

    def _wait(self, server: _Server, url: urllib3.util.Url) -> None:
        if server.given_up_until > time.monotonic():
            raise ScanError(f"{url.host} has failed {server.failures} times in a row: run this again later")
        while (seconds := server.not_before - time.monotonic()) > 0 and not self._stop.is_set():
            if seconds > LONGEST_WAIT:
                raise ScanError(f"{url.host} asks for a pause of {seconds / 60:,.0f} minutes: run this again then")
            self._stop.wait(seconds)
        if self._stop.is_set():
            raise ScanError(STOPPED)

    def _once(self, request: _Request) -> _Reply:
        url, reach, most_bytes, accept = request
        proxy = _proxy_for(url)
        addresses = _resolve(url, is_optional=bool(proxy))
        needs = [_reach_needed(address) for address in addresses] or [Reach.PUBLIC]
        if max(needs) > reach:
            raise ScanError(
                f"{url.host} is a private address, which inkgrep follows only from a manifest that is on one itself"
            )
        # An answer may lead only to addresses like its server's. One on this machine counts as private.
        reach = min(reach, Reach.PRIVATE if min(needs) == Reach.LOOPBACK else min(needs))
        try:
            with self._request(url, addresses, proxy if max(needs) != Reach.LOOPBACK else None, accept) as response:
                if redirect := response.get_redirect_location():
                    return _Reply(b"", redirect, reach)
                _check_status(response)
                return _Reply(_content(response, most_bytes, self._stop), None, reach)
        except SSLError as error:
            raise ScanError(f"there is no secure connection to {url.host}: {error}") from error
        except ProxyError as error:
            raise _TransientError(f"the proxy did not answer, or refused to connect to {url.host}") from error
        except (HTTPError, OSError) as error:
            raise _TransientError(f"{url.host} did not answer, or broke off") from error

    @contextmanager
    def _request(
        self, url: urllib3.util.Url, addresses: list[str], proxy: str | None, accept: str
    ) -> Iterator[urllib3.BaseHTTPResponse]:
        send = functools.partial(
            self._send, headers=self._headers | {"Host": url.netloc or "", "Accept": accept}, url=url
        )
        if proxy:
            response = send(self._pools(proxy, None), url.host or "")
        else:
            # It connects to the addresses that were checked, since a second look-up could differ (DNS rebinding).
            pools = self._pools(None, (url.host or "").strip("[]"))
            for address in addresses[:-1]:
                with suppress(ConnectTimeoutError):
                    response = send(pools, address)
                    break
            else:
                response = send(pools, addresses[-1])
        try:
            yield response
        finally:
            response.close()
            response.release_conn()

    @staticmethod
    def _send(
        pools: urllib3.PoolManager, host: str, url: urllib3.util.Url, headers: dict[str, str]
    ) -> urllib3.BaseHTTPResponse:
        host = f"[{host}]" if ":" in host and "[" not in host else host
        target = urllib3.util.Url(url.scheme, None, host, url.port, url.path, url.query)
        timeout = urllib3.Timeout(connect=CONNECT_SECONDS, read=SILENT_SECONDS)
        return pools.request(
            "GET", target.url, headers=headers, timeout=timeout, retries=False, redirect=False, preload_content=False
        )


def _proxy_for(url: urllib3.util.Url) -> str | None:
    return None if urllib.request.proxy_bypass(url.host or "") else urllib.request.getproxies().get(url.scheme or "")


def _pools(proxy: str | None, server_hostname: str | None) -> urllib3.PoolManager:
    if proxy:
        address = urllib3.util.parse_url(proxy if "://" in proxy else f"http://{proxy}")
        login = urllib3.make_headers(proxy_basic_auth=unquote(address.auth, "latin-1") if address.auth else None)
        return urllib3.ProxyManager(address.url, proxy_headers=login, ssl_context=_tls_context())
    return urllib3.PoolManager(maxsize=REQUESTS_AT_ONCE, ssl_context=_tls_context(), server_hostname=server_hostname)


@functools.cache
def _tls_context() -> ssl.SSLContext:
    """It trusts the system's authorities and Mozilla's, since Python on macOS may find none of the former."""
    context = ssl.create_default_context()
    context.load_verify_locations(certifi.where())
    return context


def _parsed(url: str) -> urllib3.util.Url:
    with suppress(LocationValueError):
        if (address := web_address(url)) and (parsed := urllib3.util.parse_url(address)).host:
            if parsed.auth:
                raise LoginError("its address holds a user's name or password")
            return parsed
    raise RefusedError(f"{url} is no HTTP address, and inkgrep follows no others")


def _resolve(url: urllib3.util.Url, is_optional: bool) -> list[str]:
    """The host's IP addresses. They are optional behind a proxy, which alone may know public names."""
    try:
        found = socket.getaddrinfo((url.host or "").strip("[]"), None, type=socket.SOCK_STREAM)
    except (OSError, UnicodeError) as error:
        if is_optional:
            return []
        raise ScanError(f"{url.host} cannot be found: check the address, and that you are online") from error
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def _reach_needed(address: str) -> Reach:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        is_carrier = any(ip in network for network in CARRYING_IPV4)
        ip = ipaddress.IPv4Address(ip.packed[-4:]) if is_carrier else ip.sixtofour or ip
    if ip.is_loopback or ip.is_unspecified:
        return Reach.LOOPBACK
    if ip.is_link_local or ip.is_multicast or ip.is_reserved:
        return Reach.ANY
    return Reach.PUBLIC if ip.is_global and not getattr(ip, "is_site_local", False) else Reach.PRIVATE


def _check_status(response: urllib3.BaseHTTPResponse) -> None:
    status = f"HTTP {response.status}"
    if response.status in TRANSIENT_STATUSES:
        seconds = 0.0
        with suppress(InvalidHeader):
            seconds = urllib3.Retry().get_retry_after(response) or 0
        raise _TransientError(f"the server is busy or failing ({status})", response.status, seconds)
    if response.status in LOGIN_STATUSES:
        raise LoginError(f"the server wants a login, or forbids it ({status})")
    if response.status != 200:
        raise RefusedError(f"the server does not have it ({status})")


def _content(response: urllib3.BaseHTTPResponse, most_bytes: int, stop: Event) -> bytes:
    """The body of an answer. The limit holds after decompression."""
    content, deadline = bytearray(), time.monotonic() + ANSWER_SECONDS
    stated = response.length_remaining or 0
    while max(stated, len(content)) <= most_bytes and (chunk := response.read1(CHUNK, decode_content=True)):
        content += chunk
        if stop.is_set():
            raise ScanError(STOPPED)
        if time.monotonic() > deadline:
            raise ScanError(f"the server took more than {ANSWER_SECONDS // 60} minutes to send it")
    if max(stated, len(content)) > most_bytes:
        raise RefusedError(f"it is over the limit of {most_bytes // 10**6} MB")
    if WEB_PAGE.match(content):
        raise LoginError("the server sent a web page in its place, perhaps a login page")
    return bytes(content)
