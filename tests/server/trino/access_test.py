"""Queries, transactions and listings belong to the user who logged in."""

import pytest
from support.identity import User
from support.server import Server
from support.trino import Client, QueryError


@pytest.fixture
def clients(lake):
    """An administrator's, and that of a user who may read one of two tables."""
    users = User(lake, "root", admin=True), User(lake, "ann")
    lake.sql("""CREATE SCHEMA s; CREATE TABLE s.open AS SELECT 1 AS i; CREATE TABLE s.shut (i INT);
                CREATE ROLE readers; GRANT readers TO ann;
                GRANT SELECT ON TABLE s.open TO readers""")
    with Server(lake) as server:
        headers = {"X-Trino-Schema": "s", "X-Trino-User": "root"}
        yield [Client(server, headers | user.headers) for user in users]


def test_statements_and_listings_have_the_callers_rights(clients):
    root, ann = clients
    assert root.server.request("POST", "/v1/statement", b"SELECT 1").status == 401
    assert ann.sql("FROM open") == [(1,)]
    with pytest.raises(QueryError, match="denied"):
        ann.run("INSERT INTO open VALUES (2)")
    ann.run("PREPARE p FROM SELECT * FROM shut")
    with pytest.raises(QueryError, match="denied"):
        ann.run("DESCRIBE OUTPUT p")
    for table in "jdbc.tables", "jdbc.columns", "metadata.table_comments":
        sql = f"SELECT table_name FROM system.{table} ORDER BY 1"
        assert (ann.sql(sql), root.sql(sql)) == ([("open",)], [("open",), ("shut",)])


def test_nobody_takes_over_anothers_query_or_transaction(clients):
    root, ann = clients
    root.run("BEGIN")
    answer = root.post("FROM shut")
    assert [ann.follow(answer, method).status for method in ("GET", "DELETE")] == [404, 404]
    ann.headers["X-Trino-Transaction-Id"] = root.headers["X-Trino-Transaction-Id"]
    with pytest.raises(QueryError, match="not open"):
        ann.run("FROM shut")
    ann.run("ROLLBACK")
    assert root.finish(answer).rows == []
    root.run("COMMIT")


def test_a_hidden_schema_does_not_lock_its_client_out(clients):
    root, ann = clients
    root.run("CREATE SCHEMA hidden")
    root.run("CREATE TABLE hidden.t AS SELECT 2 AS i")
    ann.headers["X-Trino-Schema"] = "hidden"
    with pytest.raises(QueryError, match="denied"):
        ann.run("FROM t")
    ann.run("USE s")
    assert ann.sql("FROM open") == [(1,)]


def test_one_user_cannot_take_every_place_for_a_query(clients):
    root, ann = clients
    assert ann.sql("SELECT 1") == [(1,)]  # One that is over does not count.
    answers = [ann.post("SELECT 1") for _ in range(500)]
    assert ann.server.request("POST", "/v1/statement", b"SELECT 1", ann.headers).status == 503
    assert root.sql("SELECT 2") == [(2,)]
    ann.finish(answers[0])
    assert ann.sql("SELECT 3") == [(3,)]


def test_one_user_cannot_take_every_place_for_a_transaction(clients):
    root, ann = clients
    for _ in range(50):
        ann.run("BEGIN")
        ann.headers["X-Trino-Transaction-Id"] = "NONE"
    with pytest.raises(QueryError, match="too many transactions"):
        ann.run("BEGIN")
    root.run("BEGIN")
    root.run("COMMIT")
