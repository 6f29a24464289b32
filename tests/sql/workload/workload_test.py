"""Workload classes, system.queries and kill_query, as a client of the server meets them."""

import os
from pathlib import Path

import pytest
from support.identity import User
from support.server import Server
from support.trino import Client, QueryError
from support.wait import wait_until

# While its rows are unread, it holds its turn and uses no processor.
ENDLESS = "FROM range(1000000000000)"
BUSY = "SELECT max(hash(range)) FROM range(1000000000000)"


def enqueue(client, sql):
    answer = client.next(client.post(sql))
    assert answer["stats"]["state"] == "QUEUED"
    return answer


def states(client):
    rows = client.sql("SELECT query_id, state FROM system.queries WHERE class <> 'control'")
    return dict(rows)


def kill(client, answer):
    client.sql(f"CALL system.kill_query('{answer['id']}')")


def test_a_class_runs_queues_and_refuses(lake):
    lake.configure({"workloads": {"M": {"running": 1, "queued": 2}}})
    with Server(lake) as server:
        client = Client(server)
        running = client.start(ENDLESS)
        first = enqueue(client, ENDLESS)
        second = enqueue(client, "SELECT 2")
        with pytest.raises(QueryError, match="class M is full, with 1 running and 2 queued"):
            client.sql("CREATE TABLE t (a INT)")
        assert sorted(states(client).values()) == ["queued", "queued", "refused", "running"]

        client.sql(f"CALL system.kill_query(query_id => '{running['id']}', message => 'too long')")
        with pytest.raises(QueryError, match="killed by the administrator: too long"):
            client.finish(running)
        assert [states(client)[each["id"]] for each in (running, first, second)] == [
            "killed",
            "running",
            "queued",
        ]
        client.follow(first, "DELETE")
        assert client.finish(second).rows == [(2,)]
        assert states(client)[first["id"]] == "cancelled"
        with pytest.raises(QueryError, match="is queued or running"):
            kill(client, second)
        assert client.sql("SHOW TABLES") == []


def test_a_queued_write_that_is_killed_never_runs(lake):
    lake.configure({"workloads": {"M": {"running": 1, "queued": 1}}})
    lake.sql("CREATE TABLE t (a INT)")
    with Server(lake) as server:
        client = Client(server)
        client.start(ENDLESS)
        write = enqueue(client, "INSERT INTO t VALUES (1)")
        kill(client, write)
        with pytest.raises(QueryError, match="killed"):
            client.finish(write)
        # Its place is free again, and the server stops though this one still waits.
        enqueue(client, "INSERT INTO t VALUES (2)")
    assert (1,) not in lake.sql("FROM t")


def test_commit_passes_a_full_class(lake):
    lake.configure({"workloads": {"M": {"running": 1, "queued": 0}}})
    with Server(lake) as server:
        writer = Client(server)
        for sql in "START TRANSACTION", "CREATE TABLE t AS SELECT 1 AS a":
            writer.sql(sql)
        Client(server).start(ENDLESS)
        for sql in "SELECT (SELECT 1) FROM system.queries", "SELECT 1 FROM system.queries, t":
            with pytest.raises(QueryError, match="is full"):
                Client(server).sql(sql)
        writer.sql("COMMIT")
    assert lake.sql("FROM t") == [(1,)]


def test_the_time_limit_stops_busy_and_unread_queries(lake):
    lake.configure({"workloads": {"M": {"time-limit-s": 1, "threads": 1}}})
    with Server(lake) as server:
        client = Client(server)
        # The first request starts a query. On a slow machine, its reply already has the error.
        queries = ENDLESS, f"CREATE TABLE t AS {BUSY}"
        replies = [client.follow(client.post(sql)) for sql in queries]
        wait_until(lambda: list(states(client).values()) == ["failed", "failed"])
        for reply in replies:
            with pytest.raises(QueryError, match="time limit of workload class M, 1 s") as caught:
                client.finish(client.read(reply))
            assert caught.value.error["errorType"] == "INSUFFICIENT_RESOURCES"
    assert lake.sql("SHOW TABLES") == []


def test_a_query_spills_past_its_memory_and_cannot_raise_it(lake, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    lake.configure({"workloads": {"M": {"memory-mb": 40, "threads": 1}}})
    with Server(lake) as server:
        client = Client(server)
        client.sql("SELECT 1")
        assert not list(tmp_path.glob("bergy-spill-*/*"))
        client.start("SELECT hash(range) AS h, range FROM range(4000000) ORDER BY h")
        assert list(tmp_path.glob("bergy-spill-*/*"))
        with pytest.raises(QueryError) as caught:
            client.sql("SELECT len(list(range)) FROM range(20000000)")
        assert caught.value.error["errorType"] == "INSUFFICIENT_RESOURCES"
        for sql in "SET memory_limit = '9GB'", "RESET memory_limit", "SET threads = 9":
            with pytest.raises(QueryError, match="denied"):
                client.sql(sql)
    assert not list(tmp_path.glob("bergy-spill-*"))


def test_roles_choose_the_class_and_users_see_only_their_own(lake):
    lake.configure(
        {"workloads": {"default": "S", "L": {"roles": ["ETL"], "running": 1, "queued": 0}}}
    )
    users = [User(lake, "root", admin=True), User(lake, "ann"), User(lake, "bob")]
    lake.sql("CREATE ROLE etl; CREATE ROLE workload_m; GRANT workload_m TO ann; GRANT etl TO ann")
    with Server(lake) as server:
        root, ann, bob = (Client(server, user.headers) for user in users)
        heavy = ann.start(ENDLESS)
        threads = Path(f"/proc/{server.process.pid}/task").iterdir()
        own = os.getpriority(os.PRIO_PROCESS, server.process.pid)
        priorities = {os.getpriority(os.PRIO_PROCESS, int(each.name)) for each in threads}
        assert priorities == {own, min(own + 10, 19)}
        with pytest.raises(QueryError, match="class L is full"):
            ann.sql("SELECT 1")
        assert bob.sql("VALUES (1), (2)") == [(1,), (2,)]
        root.sql("REVOKE etl FROM ann")
        assert ann.sql("SELECT 3") == [(3,)]

        listing = (
            "SELECT user_name, class, state, query, row_count FROM system.queries "
            "WHERE class <> 'control' AND user_name <> 'root' ORDER BY created_at"
        )
        expected = [
            ("ann", "L", "running", ENDLESS, None),
            ("ann", "L", "refused", "SELECT 1", None),
            ("bob", "S", "finished", "VALUES (1), (2)", 2),
            ("ann", "M", "finished", "SELECT 3", 1),
        ]
        assert root.sql(listing) == expected
        assert bob.sql(listing) == [expected[2]]
        root.sql("CREATE VIEW everything AS FROM system.queries")
        root.sql("GRANT SELECT ON everything TO bob")
        assert bob.sql("SELECT DISTINCT user_name FROM everything") == [("bob",)]
        with pytest.raises(QueryError, match="is queued or running"):
            kill(bob, heavy)
        kill(ann, heavy)
        with pytest.raises(QueryError, match="killed by ann"):
            ann.finish(heavy)

        root.sql("DROP USER bob")
        assert Client(server, User(lake, "bob").headers).sql(listing) == []


def test_the_text_is_cut_and_keeps_no_secret(server):
    client = Client(server)
    client.sql(f"SELECT '{'é' * 3000}' AS password")
    with pytest.raises(QueryError):
        client.sql("CRATE USER ann PASSWORD 'hunter2'")
    rows = client.sql("SELECT query, error FROM system.queries WHERE class = 'M' ORDER BY 1")
    assert rows == [
        ("CRATE USER ...", "not shown: it may quote a secret"),
        (f"SELECT '{'é' * 2044} ...", None),
    ]


def test_outside_a_server_there_are_no_queries(lake):
    assert lake.sql("FROM system.queries") == []
    assert "only a server" in lake.error("CALL system.kill_query('x')")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"XL": {}}, 'unknown key "XL"'),
        ({"S": {"runing": 1}}, 'class S: unknown key "runing"; did you mean "running"'),
        ({"L": {"running": 0}}, '"running" is 0, but must be from 1 to 800'),
        ({"M": {"memory-mb": "1GB"}}, "memory-mb"),
        ({"M": {"roles": [1]}}, "must hold strings"),
        ({"M": {"queued": 700}}, "936 queries in all"),
        ({"default": "control"}, "S, M or L"),
    ],
)
def test_bad_settings_stop_the_start(lake, settings, message):
    lake.configure({"workloads": settings})
    assert message in lake.run("serve", "--listen", "127.0.0.1:0", status=1).stderr
