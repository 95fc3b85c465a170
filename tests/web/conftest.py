import re
import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

# The very first search compiles its kernels.
TIMEOUT = 60_000


@pytest.fixture
def serve(program):
    with ExitStack() as stack:

        def serve(*arguments):
            command = [program, "serve", "--port", "0", *map(str, arguments)]
            server = stack.enter_context(subprocess.Popen(command, stderr=subprocess.PIPE, text=True))
            stack.callback(server.terminate)
            return re.search(r"http\S+", server.stderr.readline())[0]

        yield serve


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    expect.set_options(timeout=TIMEOUT)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def tab(browser):
    """A page that may raise no error, and ask nothing of any other machine."""
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        tab, faults = context.new_page(), []
        tab.set_default_timeout(TIMEOUT)
        tab.on("pageerror", faults.append)
        context.route(
            re.compile(r"^https?://(?!127\.0\.0\.1)"), lambda route: (faults.append(route.request.url), route.abort())
        )
        yield tab
        assert faults == []
