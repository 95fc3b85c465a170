import socket

import pytest

from tests.samples import picture
from tests.sources.archive import serving


@pytest.fixture(autouse=True)
def names(monkeypatch, tmp_path):
    """The host names that resolve. No test asks a real resolver, or connects to any but the loopback address."""
    known, resolve, connect = {}, socket.getaddrinfo, socket.socket.connect

    def getaddrinfo(host, port, *arguments, **options):
        found = known.get(host, [host])
        return [each for own in found for each in resolve(own, port, 0, socket.SOCK_STREAM, 0, socket.AI_NUMERICHOST)]

    def only_loopback(self, address):
        if address[0] != "127.0.0.1":
            pytest.fail(f"a connection to {address} was about to be made")
        connect(self, address)

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    monkeypatch.setattr(socket.socket, "connect", only_loopback)
    monkeypatch.setattr("urllib.request.getproxies", dict)
    monkeypatch.setattr("inkgrep.sources.http.PAUSES", (0, 0))
    monkeypatch.setenv("INKGREP_CACHE", str(tmp_path / ".cache"))
    return known


@pytest.fixture
def archive():
    with serving() as archive:
        yield archive


@pytest.fixture(scope="session")
def strip():
    """A few lines of the letter, which are quick to read."""
    return picture().convert("L").crop((0, 240, picture().width, 560))
