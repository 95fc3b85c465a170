import re

import pytest

from inkgrep.web.guard import Policy
from tests.web.flows import TOKEN, client_of

# Written out, so that opening a route means changing this test.
OPEN_TO_ALL = {"/api/uploads", "/api/list", "/api/list/log.csv", "/api/list/hits.csv", "/api/sign-in"}


@pytest.mark.parametrize("is_writable", [False, True])
@pytest.mark.parametrize("token", [None, "wrong"])
def test_every_route_that_writes_or_manages_is_closed_unless_opened(is_writable, token, index):
    client = client_of(index, Policy(is_writable=is_writable), token)
    routes = [(method, path) for path, own in client.app.openapi()["paths"].items() for method in own]
    guarded = {(method, path) for method, path in routes if method != "get" or path.startswith("/api/manage")}
    assert {("get", "/api/manage/disk"), ("post", "/api/manage/remove"), ("delete", "/api/notes/{id}")} <= guarded
    for method, path in {*guarded, ("put", "/api/added-later"), ("post", "/api/notes-and-more")}:
        is_open = path in OPEN_TO_ALL or (is_writable and re.match("/api/notes($|/)", path))
        status = client.request(method, re.sub("{.*?}", "x", path)).status_code
        assert status in ((400, 422) if is_open else (403,)), (method, path)


def test_the_token_manages_and_the_ticket_stands_for_it_once(index):
    assert client_of(index, token=TOKEN).get("/api/status").json()["manages"]
    client = client_of(index)
    assert not client.get("/api/status").json()["manages"]
    ticket = client.app.state.shared.owner.ticket
    answers = [client.post("/api/sign-in", json={"token": each}) for each in (ticket, ticket, "", "é", TOKEN)]
    assert [answer.json().get("token") for answer in answers] == [TOKEN, None, None, None, TOKEN]
