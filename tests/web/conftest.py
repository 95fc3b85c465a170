import functools
import re
import shutil
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from threading import Thread

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

import inkgrep
from inkgrep.web.guard import Policy
from inkgrep.web.server import create_app
from inkgrep.web.state import AppState
from tests.samples import DIARY, LETTER, SAMPLES, picture
from tests.web.flows import TOKEN, client_of

# The very first search compiles its kernels.
TIMEOUT = 60_000
FOREIGN = re.compile(r"https?://(?!127\.0\.0\.1)")


class Server:
    """The app on a thread of this process, which has its kernels loaded already. It restarts on the same port."""

    def __init__(self, index, policy):
        self._index, self._policy, self._port = index, policy, 0
        self.start()

    def start(self):
        listener = socket.create_server(("127.0.0.1", self._port))
        self._port, self.state = listener.getsockname()[1], AppState(self._index, self._policy, TOKEN)
        self.address = f"http://127.0.0.1:{self._port}/"
        self._server = uvicorn.Server(uvicorn.Config(create_app(self.state), log_level="warning"))
        self._thread = Thread(target=self._server.run, args=([listener],))
        self._thread.start()
        while not self._server.started:
            time.sleep(0.01)

    def stop(self):
        self._server.should_exit = True
        self._thread.join()


@pytest.fixture
def serve():
    with ExitStack() as stack:

        def serve(index, policy=Policy()):  # noqa: B008
            stack.callback((server := Server(index, policy)).stop)
            return server

        yield serve


@pytest.fixture
def quick_tasks(monkeypatch, threads):
    """The server's tasks read on threads, which start at once."""
    monkeypatch.setattr(inkgrep.Index, "add", functools.partialmethod(inkgrep.Index.add, workers=threads))


@pytest.fixture(scope="session")
def archive(tmp_path_factory, threads):
    """Folders in folders, a book, and catalogue data. Tests must leave it as it is."""
    root = tmp_path_factory.mktemp("archive")
    for name, sample in (("letters/1846/IMG0012.jpg", LETTER), ("letters/1851/IMG0120.jpg", DIARY)):
        (root / "scans" / name).parent.mkdir(parents=True)
        shutil.copy(sample, root / "scans" / name)
    picture(DIARY).save(root / "scans/book.pdf", save_all=True, append_images=[picture()])
    (root / "scans/data.csv").write_text("path,title,date\nletters/1846,Letters home,1846\nbook.pdf,Copies,1900\n")
    index = inkgrep.Index(root / "archive.inkgrep")
    index.add(root / "scans", metadata=root / "scans/data.csv", workers=threads)
    return index


@pytest.fixture(scope="session")
def indexed_samples(tmp_path_factory, threads):
    root = tmp_path_factory.mktemp("indexed")
    inkgrep.Index(root / "own.inkgrep").add(shutil.copytree(SAMPLES, root / "scans"), workers=threads)
    return root / "own.inkgrep"


@pytest.fixture
def own_index(indexed_samples, scans, tmp_path):
    """A copy, which is quicker than indexing. An index finds its scans by relative paths, so it takes `scans`."""
    return inkgrep.Index(shutil.copytree(indexed_samples, tmp_path / "own.inkgrep"))


@pytest.fixture
def client(own_index):
    return client_of(own_index)


@pytest.fixture
def serve_command(program):
    with ExitStack() as stack:

        def serve(*arguments):
            command = [program, "serve", "--port", "0", *map(str, arguments)]
            server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
            stack.callback(server.terminate)
            return re.search(r"http\S+", server.stderr.readline())[0]

        yield serve


@pytest.fixture(scope="session")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    expect.set_options(timeout=TIMEOUT)
    with sync_playwright() as playwright:
        # No other host resolves. Routing requests to block them would send each one through the driver.
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
        yield playwright.chromium.launch(executable_path=path, args=offline)


@pytest.fixture
def tab(browser):
    """A page that may raise no error, and ask nothing of any other machine."""
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        tab, faults = context.new_page(), []
        tab.set_default_timeout(TIMEOUT)
        tab.on("pageerror", faults.append)
        context.on("requestfailed", lambda request: FOREIGN.match(request.url) and faults.append(request.url))
        yield tab
        assert faults == []
