"""What lasts from one statement to the next: schema, settings, ref, statements and transactions."""

import pytest
from support.trino import Client, QueryError
from support.wait import wait_until


def test_the_schema_may_be_new_nested_or_in_another_case(server):
    client = Client(server, {"X-Trino-Catalog": "lakehouse", "X-Trino-Schema": "SALES"})
    client.run("CREATE SCHEMA sales")
    client.run("CREATE TABLE t AS SELECT 1 AS i")
    client.run("CREATE SCHEMA sales.eu")
    client.run("USE sales.eu")
    client.run("CREATE TABLE t AS SELECT 2 AS i")
    assert client.sql("FROM sales.t UNION ALL FROM sales.eu.t ORDER BY 1") == [(1,), (2,)]
    with pytest.raises(QueryError, match='no catalog "hive"'):
        Client(server, {"X-Trino-Catalog": "hive"}).run("SELECT 1")


def test_the_time_zone_is_the_clients_until_it_is_set(server):
    hour = "SELECT hour(TIMESTAMP '2026-01-01 00:00:00 UTC')"
    client = Client(server, {"X-Trino-Time-Zone": "Asia/Tokyo"})
    assert client.sql(hour) == [(9,)]
    client.run("SET TIME ZONE '+02:00'")
    assert (client.sql(hour), Client(server).sql(hour)) == ([(2,)], [(0,)])
    client.run("SET TIME ZONE LOCAL")
    assert client.sql(hour) == [(9,)]


def test_settings_last_and_bad_ones_are_refused(server, client):
    client.run("SET SESSION spark.wap.id = 'a,b=''c'")
    assert ("spark.wap.id", "a,b='c") in client.sql("SET")
    client.run("RESET SESSION spark.wap.id")
    assert client.properties == {}
    with pytest.raises(QueryError, match='^session property "colour": .* not supported'):
        Client(server, colour="red").run("SELECT 1")
    with pytest.raises(QueryError, match="from 1 to 300000"):
        client.run("SET SESSION client_timeout_ms = 0")


def test_the_ref_lasts_and_a_dropped_one_can_be_left(server, client):
    client.run("CREATE TABLE t AS SELECT 1 AS i")
    client.run("CREATE BRANCH dev")
    client.run("USE REFERENCE dev")
    client.run("INSERT INTO t VALUES (2)")
    other = Client(server)
    assert (len(client.sql("FROM t")), len(other.sql("FROM t"))) == (2, 1)
    other.run("SET SESSION ref = 'dev'")
    assert len(other.sql("FROM t")) == 2
    other.run("RESET SESSION ref")
    other.run("DROP BRANCH dev")
    with pytest.raises(QueryError, match="dev"):
        client.run("INSERT INTO t VALUES (3)")
    client.run("USE REFERENCE main")
    assert client.sql("FROM t") == [(1,)]


def test_parameters_stay_values(client):
    client.run("PREPARE p FROM SELECT ? AS a, '?' AS \"?\", 10 -? * 2 AS c -- ?")
    assert client.sql("EXECUTE p USING '''; DROP ?', -1 + 3") == [("'; DROP ?", "?", 6)]
    assert client.sql("DESCRIBE INPUT p") == [(0, "unknown"), (1, "unknown")]
    described = [(row[0], row[4]) for row in client.sql("DESCRIBE OUTPUT p")]
    assert described[1:] == [("?", "varchar"), ("c", "integer")]
    with pytest.raises(QueryError, match="takes 2 parameters, not 1"):
        client.run("EXECUTE p USING 1")
    client.run("DEALLOCATE PREPARE p")
    with pytest.raises(QueryError, match='no prepared statement "p"'):
        client.run("EXECUTE p USING 1, 2")
    assert client.sql("EXECUTE IMMEDIATE 'FROM range(5) LIMIT ?' USING 1") == [(0,)]


def test_prepared_statements_never_outgrow_the_headers(client):
    text = "x" * 12000
    for _ in range(2):
        client.run(f"PREPARE big FROM SELECT '{text}'")
    with pytest.raises(QueryError, match="use EXECUTE IMMEDIATE"):
        client.run(f"PREPARE more FROM SELECT '{text[:500]}'")
    assert client.sql("EXECUTE big") == [(text,)]


@pytest.fixture
def writer(server, client):
    """In a transaction that has added a row to `t`."""
    client.run("CREATE TABLE t (i INT)")
    writer = Client(server, {"X-Trino-Schema": "default", "X-Trino-Time-Zone": "UTC"})
    writer.run("START TRANSACTION")
    writer.run("INSERT INTO t VALUES (1)")
    return writer


@pytest.mark.parametrize(("end", "rows"), [("COMMIT", [(1,)]), ("ROLLBACK", [])])
def test_a_transaction_is_private_until_it_commits(client, writer, end, rows):
    assert (writer.sql("FROM t"), client.sql("FROM t")) == ([(1,)], [])
    writer.run(end)
    assert (writer.sql("FROM t"), client.sql("FROM t")) == (rows, rows)


def test_a_failed_transaction_commits_nothing(client, writer):
    with pytest.raises(QueryError, match="missing"):
        writer.run("FROM missing")
    with pytest.raises(QueryError, match="end it with ROLLBACK"):
        writer.run("INSERT INTO t VALUES (2)")
    with pytest.raises(QueryError, match="rolled back"):
        writer.run("COMMIT")
    assert writer.sql("FROM t") == client.sql("FROM t") == []


def test_an_unread_result_does_not_fail_its_transaction(client, writer):
    rows = "SELECT repeat('x', 1000) FROM range(100000000)"
    answer = writer.start(rows)
    with pytest.raises(QueryError, match="still running"):
        writer.run("INSERT INTO t VALUES (2)")
    writer.follow(answer, "DELETE")
    writer.run("INSERT INTO t VALUES (3)")
    writer.start(rows)
    writer.run("COMMIT")
    assert client.sql("FROM t ORDER BY i") == [(1,), (3,)]


def test_an_abandoned_transaction_is_rolled_back(lake, writer):
    assert lake.files("*.parquet")
    writer.properties["client_timeout_ms"] = 2000
    writer.run("SELECT 1")
    wait_until(lambda: not lake.files("*.parquet"))
    del writer.properties["client_timeout_ms"]
    with pytest.raises(QueryError, match="not open"):
        writer.run("INSERT INTO t VALUES (2)")
    writer.run("ROLLBACK")
    assert writer.sql("FROM t") == []


def test_a_client_without_transactions_is_told_so(client):
    with pytest.raises(QueryError, match="no transaction is open"):
        client.run("ROLLBACK")
    del client.headers["X-Trino-Transaction-Id"]
    with pytest.raises(QueryError, match="X-Trino-Transaction-Id"):
        client.run("BEGIN")
