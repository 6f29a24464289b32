"""Commits to a REST catalog, among other writers and through faults."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.proxy import Reply

KEYLESS = {"idempotency-key-lifetime": None}


@pytest.fixture(autouse=True)
def table(lake):
    lake.sql("CREATE TABLE t AS SELECT 1 AS n")


def rows(lake):
    lake.run("check")
    return [n for (n,) in lake.sql("SELECT n FROM t ORDER BY n")]


def test_with_keys_every_fault_is_retried_and_applied_once(client, gateway, lake):
    gateway.on_commit("503", "reset", "lost", None, "cut", None, "lost")
    client.sql("INSERT INTO t VALUES (2); UPDATE t SET n = n + 1; ALTER TABLE t ADD COLUMN m INT")
    assert sum(fate is not None for _, _, fate in gateway.requests) == 5
    assert rows(lake) == [2, 3]


def test_without_keys_a_lost_reply_is_settled_by_looking(client, gateway, lake):
    gateway.config = KEYLESS
    gateway.on_commit("lost", "cut", "lost")
    client.sql("INSERT INTO t VALUES (2); UPDATE t SET n = n + 1; CREATE TABLE u (n INT)")
    assert sum(fate is not None for _, _, fate in gateway.requests) == 3
    assert rows(lake) == [2, 3]


def test_a_commit_in_doubt_keeps_its_files_for_when_it_arrives(client, gateway, lake, server):
    gateway.config = KEYLESS
    held = []

    def hold(request):
        if request.command != "POST":
            return None
        held.append((request.path, request.body))
        return Reply(504)

    gateway.intercept = hold
    assert "may or may not have been made" in client.error("INSERT INTO t VALUES (2)")
    [(path, body)] = held
    assert server.request("POST", path, body).status == 200
    assert rows(lake) == [1, 2]


@pytest.mark.parametrize(
    "in_progress",
    [
        Reply(409, b'{"error": {"type": "request_in_progress"}}'),
        Reply(409, b'{"error": {"type": "CommitFailedException"}}', {"Retry-After": "0"}),
    ],
)
def test_a_repeat_that_meets_its_first_attempt_keeps_the_files(
    client, gateway, lake, server, in_progress
):
    held = []

    def hold(request):
        if request.command != "POST":
            return None
        held.append((request.path, request.body))
        return Reply(504) if len(held) == 1 else in_progress

    gateway.intercept = hold
    message = client.error("INSERT INTO t VALUES (2)")
    assert server.request("POST", *held[0]).status == 200
    assert rows(lake) == [1, 2]
    assert "may or may not have been made" in message


def test_a_repeat_that_was_overtaken_runs_again(client, gateway, lake):
    gateway.on_commit("503", lambda: lake.sql("UPDATE t SET n = n + 10"))
    client.sql("UPDATE t SET n = n * 2")
    assert rows(lake) == [22]


def test_a_commit_that_a_proxy_sends_twice_is_made_once(client, gateway, lake, server):
    gateway.config = KEYLESS

    def repeat(request):
        if request.command == "POST":
            assert server.request("POST", request.path, request.body).status == 200

    gateway.intercept = repeat
    client.sql("INSERT INTO t VALUES (2)")
    assert rows(lake) == [1, 2]


@pytest.mark.parametrize("status", [400, 403, 409])
def test_a_refused_commit_removes_its_files(client, gateway, lake, status):
    files = lake.files()
    gateway.on_commit(Reply(status, b'{"error": {"message": "not today"}}'))
    assert f"answered {status}: not today" in client.error("INSERT INTO t VALUES (2)")
    assert lake.files() == files


def test_an_overtaken_statement_runs_again(client, gateway, lake):
    gateway.on_commit(lambda: lake.sql("UPDATE t SET n = n + 10"))
    client.sql("UPDATE t SET n = n * 2")
    assert rows(lake) == [22]


@pytest.mark.parametrize(
    ("rival", "message", "left"),
    [
        ("UPDATE t SET n = 5", 'changing table "default.t"', [5]),
        ("DROP TABLE t; CREATE TABLE t (n INT)", "dropped or renamed", []),
    ],
)
def test_an_overtaken_transaction_fails(client, gateway, lake, rival, message, left):
    gateway.on_commit(lambda: lake.sql(rival))
    assert message in client.error("BEGIN; UPDATE t SET n = n * 2; COMMIT")
    assert rows(lake) == left


def test_a_name_taken_meanwhile_is_left_alone(client, gateway, lake):
    gateway.on_commit(lambda: lake.sql("CREATE TABLE u AS SELECT 5 AS n"))
    assert "already exists" in client.error("CREATE TABLE u AS SELECT 6 AS n")
    assert lake.sql("FROM u") == [(5,)]
    assert len(lake.files("*.parquet")) == 2


def test_writers_lose_nothing(client, lake):
    scripts = [";".join(f"INSERT INTO t VALUES ({n})" for n in range(i, 17, 3)) for i in (2, 3, 4)]
    with ThreadPoolExecutor() as pool:
        list(pool.map(client.sql, scripts))
    assert rows(lake) == list(range(1, 17))
