"""A query's life: pages, values, errors, cancelling and reaping."""

import pytest
from support.lake import TIMEOUT_S
from support.server import Server
from support.trino import Client, QueryError
from support.wait import wait_until

ENDLESS_ROWS = "SELECT i, repeat('x', 1000) FROM range(100000000000) r(i)"
ENDLESS_WORK = "SELECT sum(hash(i)) FROM range(100000000000000) r(i)"

VALUES = [
    ("NULL", "unknown", None),
    ("true", "boolean", True),
    ("1::TINYINT", "tinyint", 1),
    ("9007199254740993", "bigint", 9007199254740993),
    ("REAL '0.1'", "real", 0.1),
    ("nan()", "double", "NaN"),
    ("-infinity()", "double", "-Infinity"),
    ("DECIMAL '-3.00'", "decimal(3,2)", "-3.00"),
    ("sum(1)", "decimal(38,0)", "1"),
    (f"'{2**128 - 1}'::UHUGEINT", "varchar", str(2**128 - 1)),
    ("DATE '1969-12-31'", "date", "1969-12-31"),
    ("TIME '01:02:03'", "time(6)", "01:02:03.000000"),
    ("TIME '03:00:00 +01:00'", "varchar", "02:00:00+00:00"),
    ("TIMESTAMP '2026-01-02 03:04:05'", "timestamp(6)", "2026-01-02 03:04:05.000000"),
    (
        "TIMESTAMP_NS '2026-01-02 03:04:05.123456789'",
        "timestamp(9)",
        "2026-01-02 03:04:05.123456789",
    ),
    (
        "TIMESTAMP '2026-01-02 03:04:05 +02:00'",
        "timestamp(6) with time zone",
        "2026-01-02 01:04:05.000000 UTC",
    ),
    ("INTERVAL 2 DAY", "varchar", "2 days"),
    ("'é\"' || chr(10)", "varchar", 'é"\n'),
    ("X'00ff'", "varbinary", "AP8="),
    ("X''", "varbinary", ""),
    ("{'a': 1}::VARIANT", "json", '{"a":1}'),
    ("[X'01', NULL]", "array(varbinary)", ["AQ==", None]),
    ("MAP {1: [1.5]}", "map(integer, array(decimal(2,1)))", {"1": ["1.5"]}),
    ("{'a\"b': 1, 'c': {'d': 'x'}}", 'row("a""b" integer, "c" row("d" varchar))', [1, ["x"]]),
]


def test_values_have_trinos_types_and_forms(client):
    result = client.run("SELECT " + ", ".join(sql for sql, _, _ in VALUES))
    types = [column["type"] for column in result.columns]
    assert list(zip(types, result.rows[0], strict=True)) == [value[1:] for value in VALUES]


def test_an_empty_result_has_columns(client):
    result = client.run("SELECT 1 AS n WHERE false;")
    assert ([column["name"] for column in result.columns], result.rows) == (["n"], [])
    assert result.answers[-1]["stats"]["state"] == "FINISHED"


def test_pages_give_each_row_once_even_if_asked_for_twice(client):
    first = answer = client.post("SELECT i, repeat('x', 100) FROM range(30000) r(i)")
    pages = []
    while "nextUri" in answer:
        reply = client.follow(answer)
        assert client.follow(answer).body == reply.body
        assert len(reply.body) < 600_000
        answer = reply.json
        pages.append([row[0] for row in answer.get("data", [])])
    assert [i for page in pages for i in page] == list(range(30000))
    assert len(pages) > 5
    assert client.follow(first).status == 410


def test_a_statement_runs_only_once_it_is_followed(client):
    client.run("CREATE TABLE t (i INT)")
    client.post("INSERT INTO t VALUES (1)")
    answer = client.post("INSERT INTO t VALUES (2)")
    client.finish(answer)
    client.finish(answer)
    assert client.sql("FROM t") == [(2,)]


def test_updates_count_their_rows(client):
    for sql, kind, count in [
        ("create table t as from range(5) r(i)", "CREATE TABLE", 5),
        ("INSERT INTO t VALUES (7), (8)", "INSERT", 2),
        ("UPDATE t SET i = 9 WHERE i < 3", "UPDATE", 3),
        ("DELETE FROM t WHERE i = 100", "DELETE", 0),
        ("MERGE INTO t USING (SELECT 9 AS i) s ON t.i = s.i WHEN MATCHED THEN DELETE", "MERGE", 3),
        ("DROP TABLE t", "DROP TABLE", None),
    ]:
        last = client.run(sql).answers[-1]
        assert (last["updateType"], last.get("updateCount")) == (kind, count)


@pytest.mark.parametrize(
    ("sql", "name", "position"),
    [
        ("SELECT 1\nFROM missing", "NOT_FOUND", (2, 6)),
        ("SELECT 1; SELECT 2", "GENERIC_USER_ERROR", (1, 11)),
        ("SELECT 'open", "GENERIC_USER_ERROR", (1, 8)),
        ("CREATE TEMP VIEW v AS SELECT 1", "NOT_SUPPORTED", (1, 1)),
        ("", "GENERIC_USER_ERROR", None),
        (b"SELECT 1\0 + 1", "GENERIC_USER_ERROR", None),
        pytest.param("SELECT 1" + " " * 2**20, "GENERIC_INSUFFICIENT_RESOURCES", None, id="long"),
    ],
)
def test_errors_have_a_name_and_a_position(client, sql, name, position):
    with pytest.raises(QueryError) as raised:
        client.run(sql)
    location = raised.value.error.get("errorLocation")
    assert raised.value.error["errorName"] == name
    assert (location and (location["lineNumber"], location["columnNumber"])) == position


def test_a_failure_after_some_pages_is_reported(client):
    sql = "SELECT CASE WHEN i < 400000 THEN i ELSE error('late') END FROM range(500000) r(i)"
    with pytest.raises(QueryError, match="late"):
        client.run(sql)


def test_the_servers_files_are_out_of_reach(client, tmp_path):
    (tmp_path / "a.csv").write_text("n\n1\n")
    for sql in [
        f"FROM '{tmp_path}/a.csv'",
        f"FROM read_csv('{tmp_path}/a.csv')",
        f"COPY (SELECT 1) TO '{tmp_path}/b.csv'",
        f"EXECUTE IMMEDIATE 'FROM read_text(?)' USING '{tmp_path}/a.csv'",
        f"CREATE TABLE t (i INT) LOCATION '{tmp_path}/t'",
    ]:
        with pytest.raises(QueryError) as raised:
            client.run(sql)
        assert raised.value.error["errorName"] == "PERMISSION_DENIED", sql
    assert sorted(path.name for path in tmp_path.iterdir()) in (["a.csv"], ["a.csv", "lake"])


def test_a_query_needs_its_secret(client):
    answer = client.post("SELECT 1")
    start, secret, token = answer["nextUri"].rsplit("/", 2)
    wrong = {"nextUri": f"{start}/{secret[::-1]}/{token}"}
    assert [client.follow(wrong, method).status for method in ("GET", "DELETE")] == [404, 404]
    assert client.finish(answer).rows == [(1,)]


def test_a_running_query_reports_progress_and_is_cancelled(client):
    answer = client.next(client.post(ENDLESS_WORK))
    while "progressPercentage" not in answer["stats"]:
        assert answer["stats"]["elapsedTimeMillis"] < TIMEOUT_S * 1000
        answer = client.next(answer)
    assert answer["stats"]["state"] == "RUNNING"
    assert client.follow(answer, "DELETE").status == 204
    with pytest.raises(QueryError, match="cancelled by its client"):
        client.finish(answer)


def test_an_unread_result_waits_and_is_then_reaped(server):
    client = Client(server, client_timeout_ms=2000)
    answer = client.start(ENDLESS_ROWS)
    assert answer["stats"]["processedRows"] < 2000
    state = f"SELECT state FROM system.queries WHERE query_id = '{answer['id']}'"
    wait_until(lambda: Client(server).sql(state) != [("running",)])
    with pytest.raises(QueryError, match="abandoned"):
        client.next(client.next(client.next(answer)))


def test_the_server_stops_with_queries_and_transactions_open(lake):
    with Server(lake) as server:
        client = Client(server)
        client.run("CREATE TABLE t (i INT)")
        client.post("SELECT 1")
        client.start(ENDLESS_ROWS)
        client.run("BEGIN")
        client.run("INSERT INTO t VALUES (1)")
        client.start(ENDLESS_ROWS)
    assert lake.sql("FROM t") == []
    assert lake.files("*.parquet") == []
