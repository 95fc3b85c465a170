"""Steps that the tests of the reading room share."""

import re

from fastapi.testclient import TestClient
from playwright.sync_api import expect

from inkgrep.web.guard import Policy
from inkgrep.web.server import create_app
from inkgrep.web.state import AppState

TOKEN = "0123abcd"


def client_of(index, policy=Policy(), token=None):  # noqa: B008
    headers = {"Authorization": f"token {token}"} if token else {}
    return TestClient(create_app(AppState(index, policy, TOKEN)), "http://127.0.0.1:8465", headers=headers)


def first_hit(client, query):
    return client.get("/api/search", params={"q": query}).json()["hits"][0]


def search(tab, query):
    tab.get_by_role("searchbox", name="Search", exact=True).fill(query)
    tab.wait_for_url(re.compile("q="))
    expect(tab.locator(".results[aria-busy=false]")).to_be_visible()


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).first.click()


def poll(tab):
    """Have the tab ask for the server's status now, and not in a few seconds."""
    tab.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
