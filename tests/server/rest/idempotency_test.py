"""Requests that are sent more than once."""

import sqlite3
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from support.rest import SCHEMA, TABLE, TABLES, change, create, ok, refusal, set_properties
from support.server import Server


def key(number):
    return {"Idempotency-Key": str(uuid.UUID(int=number))}


def test_a_retry_gets_the_first_answer_even_after_a_restart(lake):
    requests = [
        ("POST", "/v1/namespaces", {"namespace": ["ns"], "properties": {"k": "v"}}),
        ("POST", "/v1/namespaces/ns/properties", {"removals": ["k"]}),
        ("DELETE", TABLE, None),
        ("POST", TABLES, {"name": "t", "schema": SCHEMA, "stage-create": True}),
        ("POST", TABLES, {"name": "t", "schema": SCHEMA}),
        ("POST", TABLE, change()),
        ("POST", TABLE, change(set_properties({"k": "1"}))),
        ("POST", f"{TABLE}/unregister", None),
    ]

    def send_all(server):
        replies = [server.request(*request, key(i)) for i, request in enumerate(requests)]
        return [(reply.status, reply.body) for reply in replies]

    with Server(lake) as server:
        first = send_all(server)
        assert [status for status, _ in first] == [200, 200, 404, 200, 200, 200, 200, 200]
        newer = ok(server, "POST", TABLES, {"name": "t", "schema": SCHEMA})
    with Server(lake) as server:
        assert send_all(server) == first
        assert ok(server, "GET", TABLE) == newer


def test_twins_at_two_servers_commit_once(server):
    create(server, "t")
    with Server(server.lake) as other, ThreadPoolExecutor(8) as pool:
        for number in range(10):
            field = {"id": number + 2, "name": f"c{number}", "type": "int", "required": False}
            body = change(
                {"action": "add-schema", "schema": {"type": "struct", "fields": [field]}},
                requirements=[
                    {"type": "assert-last-assigned-field-id", "last-assigned-field-id": number + 1}
                ],
            )
            twins = [
                pool.submit(ok, to, "POST", TABLE, body, key(number)) for to in [server, other] * 4
            ]
            assert len({twin.result()["metadata-location"] for twin in twins}) == 1
    assert len(server.lake.files()) == 11


def test_a_key_is_a_uuid_and_serves_one_request_until_it_expires(server):
    create(server, "t", "u")
    reply = server.request("DELETE", TABLE, None, {"Idempotency-Key": "1"})
    assert refusal(reply) == (400, "BadRequest")
    ok(server, "DELETE", TABLE, None, key(1))
    assert refusal(server.request("DELETE", f"{TABLES}/u", None, key(1))) == (400, "BadRequest")
    with closing(sqlite3.connect(server.lake.path / "catalog.db")) as store, store:
        store.execute("UPDATE bergy_receipts SET expires_ms = 0")
    ok(server, "POST", f"{TABLES}/u", change(), key(2))
    ok(server, "DELETE", f"{TABLES}/u", None, key(1))
