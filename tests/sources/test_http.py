import base64
import gzip
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event, Timer
from urllib.parse import quote, unquote

import pytest
import urllib3

from inkgrep.errors import ScanError
from inkgrep.sources import http
from inkgrep.sources.http import Client
from inkgrep.sources.remote import Reach

PRIVATE = """
127.0.0.1 127.1 2130706433 0x7f.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 100.64.0.1 169.254.7.7 224.0.0.1
[::1] [::] [fc00::1] [fe80::1] [::ffff:10.0.0.1] [64:ff9b::a00:1] [2002:a00:1::] inner.test mixed.test
"""


def get(url, reach=Reach.ANY, client=None):
    return (client or Client()).get(url, reach, 10**6)


@pytest.fixture
def sent(monkeypatch):
    """The addresses that requests would go to. Nothing connects: /to?URL redirects, and all else is empty."""
    sent = []

    @contextmanager
    def request(self, url, addresses, proxy, accept):
        sent.extend(addresses)
        headers = {"Location": unquote(url.query)} if url.path == "/to" else {}
        yield urllib3.HTTPResponse(b"", headers, 302 if headers else 200)

    monkeypatch.setattr(Client, "_request", request)
    return sent


@pytest.mark.parametrize("host", PRIVATE.split())
def test_a_public_manifest_reaches_no_private_address_directly_or_by_a_redirect(host, names, sent):
    names |= {"public.test": ["8.8.8.8"], "inner.test": ["10.0.0.5"], "mixed.test": ["8.8.8.8", "127.0.0.1"]}
    with pytest.raises(ScanError, match=r"private address|cannot be found"):
        get(f"http://{host}/a.jpg", get("http://public.test/manifest").reach)
    with pytest.raises(ScanError, match=r"private address|cannot be found"):
        get(f"http://public.test/to?http://{quote(host)}/a.jpg")
    assert set(sent) == {"8.8.8.8"}


@pytest.mark.parametrize(
    ("start", "allowed"),
    [
        ("http://10.0.0.1/", ["8.8.8.8", "127.0.0.1", "192.168.0.1"]),
        ("http://127.0.0.1/", ["8.8.8.8", "127.0.0.1", "192.168.0.1"]),
        ("http://10.0.0.1/to?http://8.8.8.8/", ["8.8.8.8"]),
        ("a file", ["8.8.8.8", "127.0.0.1"]),
    ],
)
def test_what_a_manifest_reaches_depends_on_where_it_came_from(start, allowed, sent):
    reach = Reach.LOOPBACK if start == "a file" else get(start).reach
    sent.clear()
    for host in ("8.8.8.8", "127.0.0.1", "192.168.0.1", "169.254.7.7"):
        try:
            get(f"http://{host}/", reach)
        except ScanError as error:
            assert "private address" in str(error)
    assert sent == allowed


@pytest.mark.parametrize("target", ["file:///a.jpg", "ftp://a.test/a.jpg", "data:,a", "http://[", "http://u:p@a.test/"])
def test_only_http_is_followed(archive, target):
    archive.mishaps["/a"] = [(302, {"Location": target}, b"")]
    with pytest.raises(ScanError, match=r"no HTTP address|password"):
        get(archive.base + "/a")


def test_a_name_is_looked_up_once_for_a_request(archive, names):
    class Rebinding(list):
        def __iter__(self):
            yield self.pop(0)

    names["a.test"] = Rebinding(["127.0.0.1", "10.0.0.1"])
    assert get(archive.put("/a", b"one").replace("127.0.0.1", "a.test")).content == b"one"
    assert archive.headers[0]["User-Agent"].startswith("inkgrep/")


def test_it_tries_again_and_waits_as_it_is_told(archive):
    archive.mishaps["/a"] = [(429, {"Retry-After": 1}, b""), (200, {"Content-Length": 99}, b"cut short")]
    start = time.monotonic()
    assert get(archive.put("/a", b"whole")).content == b"whole"
    assert time.monotonic() - start >= 1


@pytest.mark.parametrize(
    ("answer", "message", "requests"),
    [
        ((500, {}, b""), "failing .HTTP 500., in 3 tries", 3),
        ((503, {"Retry-After": 3600}, b""), "a pause of 60 minutes", 1),
        ((404, {}, b""), "does not have it", 1),
        ((401, {}, b""), "wants a login", 1),
        ((200, {}, b"\n<!DOCTYPE html><form>"), "login page", 1),
        ((302, {"Location": "/a"}, b""), "redirected more than 5 times", 6),
        ((200, {"Content-Length": 10**9}, b""), "over the limit of 1 MB", 1),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(2 * 10**6))), "over the limit of 1 MB", 1),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_failure_names_its_cause(archive, answer, message, requests):
    archive.mishaps["/a"] = [answer] * 9
    with pytest.raises(ScanError, match=message):
        get(archive.base + "/a")
    assert len(archive.requests) == requests


def test_a_silent_server_times_out_and_is_then_left_alone(archive, monkeypatch):
    monkeypatch.setattr(http, "SILENT_SECONDS", 0.02)
    monkeypatch.setattr(http, "MOST_FAILURES", 1)
    archive.delay, client = 1, Client()
    for message in ("did not answer", "times in a row"):
        with pytest.raises(ScanError, match=message):
            get(archive.put("/a", b""), client=client)


def test_a_throttled_request_waits_its_turn_while_others_are_served(archive):
    client, url, answer = Client(), archive.put("/a", b"a"), archive.answer

    def favour_others(path):
        if path == "/a" and archive.requests.count("/a") < 9:
            get(archive.put("/b", b"b"), client=client)
            return 429, {}, b""
        return answer(path)

    archive.answer = favour_others
    assert get(url, client=client).content == b"a"


def test_few_requests_are_made_at_once(archive):
    archive.delay, client, url = 0.03, Client(), archive.put("/a", b"a")
    with ThreadPoolExecutor(9) as threads:
        assert len(list(threads.map(lambda _: get(url, client=client), range(9)))) == 9
    assert archive.busiest <= http.REQUESTS_AT_ONCE


def test_stopping_ends_a_wait(archive):
    archive.mishaps["/a"], stop = [(429, {"Retry-After": 200}, b"")], Event()
    Timer(0.1, stop.set).start()
    with pytest.raises(ScanError, match="stopped"):
        get(archive.base + "/a", client=Client(stop))


def test_a_proxy_is_used_for_names_that_only_it_knows(archive, monkeypatch):
    monkeypatch.setattr("urllib.request.getproxies", lambda: {"http": archive.base})
    archive.put("http://far.test/a", b"by proxy")
    assert get("http://far.test/a", Reach.PUBLIC).content == b"by proxy"
    with pytest.raises(ScanError, match="private address"):
        get("http://10.0.0.1/a", Reach.PUBLIC)


def test_a_proxy_gets_the_login_in_its_address(archive, monkeypatch):
    monkeypatch.setattr("urllib.request.getproxies", lambda: {"http": archive.base.replace("//", "//ann:p%40ss@")})
    archive.put("http://far.test/a", b"by proxy")
    assert get("http://far.test/a").content == b"by proxy"
    assert archive.headers[0]["Proxy-Authorization"] == f"Basic {base64.b64encode(b'ann:p@ss').decode()}"
