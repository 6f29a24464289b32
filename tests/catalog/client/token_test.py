"""Signing in to a REST catalog. The gateway plays the token server, and guards our own."""

import json
import time
from urllib.parse import parse_qs

import pytest
from support.proxy import Reply


class Guard:
    def __init__(self):
        self.tokens = ["fixed"]
        self.forms = []
        self.life_s = 3600
        self.refusals = 0
        self.revokes_on_commit = False

    def __call__(self, request):
        if request.path in ("/v1/oauth/tokens", "/idp"):
            return self.issue(request)
        if self.revokes_on_commit and request.command == "POST" and "/tables/" in request.path:
            self.revokes_on_commit = False
            self.tokens.append("revoked")
        if request.headers["Authorization"] == f"Bearer {self.tokens[-1]}":
            return None
        self.refusals += 1
        return Reply(401, b'{"error": {"message": "who are you?"}}')

    def issue(self, request):
        form = {key: value for key, [value] in parse_qs(request.body.decode()).items()}
        self.forms.append((request.path, form))
        if form["client_secret"] != "s&:t":
            return Reply(400, json.dumps({"error": "invalid_client", "sent": form}).encode())
        self.tokens.append(f"token-{len(self.tokens)}")
        body = {"access_token": self.tokens[-1], "expires_in": self.life_s}
        return Reply(200, json.dumps(body).encode())


@pytest.fixture
def guard(gateway):
    gateway.intercept = Guard()
    return gateway.intercept


def test_a_bearer_token(client, guard, monkeypatch):
    assert "denied: the REST catalog answered 401: who are you?" in client.error("SHOW TABLES")
    client.configure({"rest": {"token": "fixed"}})
    assert client.sql("SHOW SCHEMAS") == [("default",)]
    monkeypatch.setenv("BERGY_REST_TOKEN", "hunter2")
    message = client.error("SHOW TABLES")
    assert "denied" in message
    assert "hunter2" not in message
    assert guard.refusals == 2


def test_a_revoked_token_is_replaced(client, guard, lake, monkeypatch):
    monkeypatch.setenv("BERGY_REST_CREDENTIAL", "ana:s&:t")
    guard.revokes_on_commit = True
    client.sql("CREATE TABLE t AS SELECT 1 AS n")
    form = {"grant_type": "client_credentials", "client_id": "ana", "client_secret": "s&:t"}
    assert guard.forms == [("/v1/oauth/tokens", form | {"scope": "catalog"})] * 2
    assert lake.sql("FROM t") == [(1,)]


def test_a_token_is_replaced_before_it_expires(client, gateway, guard):
    guard.life_s = 1
    settings = {"credential": "ana:s&:t", "oauth2-server-uri": f"{gateway.url}/idp", "scope": "a b"}
    client.configure({"rest": settings})
    gateway.choose = lambda *_: time.sleep(1) if len(gateway.requests) == 1 else None
    client.sql("SHOW SCHEMAS")
    assert len(guard.forms) > 1
    assert {(path, form["scope"]) for path, form in guard.forms} == {("/idp", "a b")}
    assert guard.refusals == 0


@pytest.mark.usefixtures("guard")
def test_a_wrong_secret_is_not_shown(client):
    client.configure({"rest": {"credential": "ana:hunter2"}})
    message = client.error("SHOW TABLES")
    assert "denied: the token server answered 400: invalid_client" in message
    assert "hunter2" not in message


def test_headers_are_sent(client, gateway):
    client.configure({"rest": {"header.X-Realm": "blue"}})
    gateway.intercept = lambda request: None if request.headers["X-Realm"] == "blue" else Reply(400)
    assert client.sql("SHOW SCHEMAS") == [("default",)]
