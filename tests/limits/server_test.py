"""Requests past the limits of docs/server.md and docs/trino.md, under a cap.

tests/server/server_test.c has those that need a small setting: connections, time and all bodies.
"""

import gzip

import pytest
from support.capped import STACK_MIB
from support.server import Server
from support.trino import Client, QueryError

MIB = 2**20
PATH = "/v1/namespaces"


@pytest.fixture
def server(lake):
    with Server(lake) as running:
        yield running
        assert running.request("GET", PATH).status == 200


def test_a_body_that_states_its_size(server):
    assert server.request("POST", PATH, b"", {"Content-Length": 2**40}).status == 413


def test_a_body_that_inflates(server):
    body = gzip.compress(bytes(MIB)) * 4096
    assert server.request("POST", PATH, body, {"Content-Encoding": "gzip"}).status == 413


def test_a_chunked_body_without_end(server):
    chunks = (bytes(MIB) for _ in range(1024))
    with pytest.raises(ConnectionError):
        server.connect().request("POST", PATH, chunks)


def test_the_url_and_headers(server):
    assert server.request("GET", "/" + "a" * 2**15).status == 414
    assert server.request("GET", PATH, None, {"Long": "a" * 2**15}).status == 431


@pytest.mark.parametrize("depth", [2048, 8_000_000])
def test_the_nesting_of_json(server, depth):
    reply = server.request("POST", PATH, b'{"a":' + b"[" * depth + b"]" * depth + b"}")
    assert reply.status == 400
    assert b"depth" in reply.body


def test_a_statement(server):
    with pytest.raises(QueryError, match="the limit is 1048576"):
        Client(server).run("SELECT 1" + " " * MIB)


def test_prepared_statements(server):
    client = Client(server)
    client.run(f"PREPARE a FROM SELECT '{'a' * 6200}'")
    with pytest.raises(QueryError, match="the limit is 12288"):
        client.run(f"PREPARE b FROM SELECT '{'b' * 6200}'")


def test_open_transactions(lake):
    # Each statement's thread keeps its unused stack until the server next looks for ended ones.
    lake.cap_mib += 101 * STACK_MIB
    with Server(lake) as server:
        for _ in range(100):
            Client(server).run("START TRANSACTION")
        with pytest.raises(QueryError, match="too many transactions are open: .* room for 100,"):
            Client(server).run("START TRANSACTION")


def test_open_queries(server):
    replies = [server.request("POST", "/v1/statement", b"SELECT 1") for _ in range(1001)]
    assert [reply.status for reply in replies] == [200] * 1000 + [503]
    assert replies[-1].headers["Retry-After"] == "1"
