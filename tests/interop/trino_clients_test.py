"""Trino's Python client, SQLAlchemy dialect, JDBC driver and command line, on `bergy serve`."""

import base64
import math
import subprocess
from contextlib import closing
from datetime import UTC, date, datetime, time
from decimal import Decimal
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest
import sqlalchemy as sa
from interop.harness.peer import (
    INTEROP,
    LOOPBACK,
    Peer,
    PeerError,
    java_command,
    jvm_options,
    script,
)
from support import every_type
from support.lake import TIMEOUT_S
from trino import dbapi
from trino.exceptions import TrinoUserError
from trino.transaction import IsolationLevel

# Row 13 of every_type, as Python has it.
ROW = {
    "id": 13,
    "flag": False,
    "small": -9,
    "big": -7 * 9007199254740993,
    "single": -0.6666667,
    "wide": 13 / 7 - 2,
    "eighths": -0.375,
    "price": Decimal("-8.96"),
    "total": Decimal("-8641975230864193.75"),
    "day": date(1969, 8, 18),
    "clock": time(6, 43, 0, 1),
    "at": datetime(1969, 12, 31, 16, 45),
    "zoned": datetime(1970, 2, 7, 1, 45, tzinfo=UTC),
    "name": "a/b=c d13",
    "key": UUID("c51ce410-c124-a10e-0db5-e4b97fc2af39"),
    "blob": bytes.fromhex("c51ce410"),
    "tags": ["x"],
    "scores": {"a": 13, "b": None},
    "place": ("c1", [(13, "y"), None]),
}


@pytest.fixture(autouse=True)
def tables(lake):
    every_type.create(lake, list(every_type.COLUMNS))
    lake.sql("""COMMENT ON TABLE t IS 'each type'; CREATE SCHEMA sales;
                CREATE TABLE sales.log (n INT, note STRING COMMENT 'why');
                CREATE VIEW sales.v AS SELECT id FROM lakehouse.default.t""")


def connect(server, **options):
    return dbapi.connect(LOOPBACK, server.port, "anyone", catalog="lakehouse", **options)


def test_python_reads_every_type(server):
    cursor = connect(server).cursor()
    rows = cursor.execute("SELECT * FROM t WHERE id IN (13, 17) ORDER BY id").fetchall()
    assert dict(zip([column.name for column in cursor.description], rows[0], strict=True)) == ROW
    assert rows[1] == [17] + [None] * (len(ROW) - 1)
    assert cursor.execute("FROM range(200000)").fetchall() == [[i] for i in range(200000)]


@pytest.mark.parametrize("legacy", [False, True])
def test_python_parameters_come_back_unchanged(server, legacy):
    zoned = datetime(2026, 7, 1, 12, tzinfo=ZoneInfo("Europe/Oslo"))
    values = [*list(ROW.values())[:-1], None, "it's ? \\", -math.inf, zoned, (1, "a")]
    cursor = connect(server, legacy_prepared_statements=legacy).cursor()
    assert cursor.execute("SELECT " + ", ".join("?" * len(values)), values).fetchall() == [values]


def test_python_keeps_a_session_and_transactions(server, lake):
    cursor = connect(server, timezone="Asia/Tokyo").cursor()
    for sql in "CREATE BRANCH dev", "USE REFERENCE dev", "USE sales":
        cursor.execute(sql)
    assert cursor.execute("INSERT INTO log VALUES (hour(to_timestamp(0)), 'a')").rowcount == 1
    assert lake.sql("FROM sales.log", "--ref", "dev") == [(9, "a")]
    with pytest.raises(TrinoUserError) as raised:
        cursor.execute("SELECT n,\n  nope FROM log")
    assert raised.value.error_location == (2, 3)
    cursor.execute("FROM range(100000000000)").cancel()

    connection = connect(server, schema="sales", isolation_level=IsolationLevel.REPEATABLE_READ)
    connection.cursor().execute("INSERT INTO log VALUES (1, 'lost')")
    connection.rollback()
    connection.cursor().executemany("INSERT INTO log VALUES (?, ?)", [(2, "b"), (3, "c")])
    assert lake.sql("FROM sales.log") == []
    connection.commit()
    assert lake.sql("FROM sales.log ORDER BY n") == [(2, "b"), (3, "c")]


def test_sqlalchemy_browses_queries_and_writes(server):
    engine = sa.create_engine(f"trino://anyone@{LOOPBACK}:{server.port}/lakehouse/default")
    inspector = sa.inspect(engine)
    assert inspector.get_schema_names() == ["default", "sales"]
    assert (inspector.get_table_names("sales"), inspector.get_view_names("sales")) == (
        ["log"],
        ["v"],
    )
    assert inspector.get_table_comment("t") == {"text": "each type"}
    with engine.connect() as connection:
        assert engine.dialect.get_catalog_names(connection) == ["lakehouse"]
        # The dialect takes the columns of "t$partitions" for a Hive table's partition keys.
        with pytest.warns(sa.exc.SAWarning, match="index key"):
            t = sa.Table("t", sa.MetaData(), autoload_with=connection)
        assert [name for name in ROW if isinstance(t.c[name].type, sa.types.NullType)] == []
        assert t.c.zoned.type.timezone
        assert not t.c.id.nullable
        query = sa.select(t.c.price, t.c.day).where(t.c.id > 11).order_by(t.c.id).offset(1).limit(1)
        assert connection.execute(query).all() == [(ROW["price"], ROW["day"])]

        made = sa.Table(
            "made", sa.MetaData(), sa.Column("n", sa.Integer), sa.Column("s", sa.String)
        )
        made.create(connection)
        connection.execute(made.insert(), [{"n": 1, "s": "a"}, {"n": 2, "s": None}])
        assert connection.execute(made.select().order_by(made.c.n)).all() == [(1, "a"), (2, None)]


@pytest.fixture(scope="module")
def jdbc(tmp_path_factory):
    folder = tmp_path_factory.mktemp("jdbc")
    with closing(
        Peer(java_command(INTEROP / "jdbc/JdbcPeer.java", folder, "256m"), folder)
    ) as peer:
        yield peer


def jdbc_url(server, options=""):
    return f"jdbc:trino://{LOOPBACK}:{server.port}/lakehouse/default?user=anyone{options}"


def test_jdbc_browses(server, jdbc):
    def browse(method, *values):
        return jdbc.ask("browse", method=method, values=values)

    assert jdbc.ask("connect", url=jdbc_url(server, "&validateConnection=true"), autocommit=True)
    assert browse("getCatalogs") == [{"table_cat": "lakehouse"}]
    assert [row["table_schem"] for row in browse("getSchemas")] == ["default", "sales"]
    tables = browse("getTables", "lakehouse", "sal%")
    assert [(row["table_name"], row["table_type"]) for row in tables] == [
        ("log", "TABLE"),
        ("v", "VIEW"),
    ]
    columns = browse("getColumns", None, "default", "t")
    assert [row["column_name"] for row in columns] == list(ROW)
    price = columns[list(ROW).index("price")]
    assert (price["type_name"], price["column_size"], price["decimal_digits"]) == (
        "decimal(9,2)",
        9,
        2,
    )
    described = jdbc.ask("describe", sql="SELECT * FROM t WHERE id = ?")
    assert described == [1, [row["data_type"] for row in columns]]
    assert "varchar" in [row["type_name"] for row in browse("getTypeInfo")]
    assert len(browse("getTableTypes")) == 2
    for absent in "PrimaryKeys", "ImportedKeys", "Procedures", "ProcedureColumns", "UDTs":
        assert browse(f"get{absent}") == []
    for absent in "SuperTypes", "SuperTables", "Attributes", "PseudoColumns":
        assert browse(f"get{absent}") == []


@pytest.mark.parametrize("options", ["", "&explicitPrepare=false"])
def test_jdbc_queries_and_writes(server, lake, jdbc, options):
    def execute(sql, *values):
        return jdbc.ask("execute", sql=sql, values=values)

    jdbc.ask("connect", url=jdbc_url(server, options), autocommit=False)
    assert execute("SELECT * FROM t WHERE name = ?", ROW["name"]) == [
        ROW
        | {name: str(ROW[name]) for name in ("price", "day", "key")}
        | {
            "total": "-8641975230864193.7500000000",
            "clock": "06:43:00",
            "at": "1969-12-31 16:45:00.0",
            "zoned": "1970-02-07 01:45:00.0",
            "blob": base64.b64encode(ROW["blob"]).decode(),
            "place": "{city=c1, stops=[{n=13, note=y}, null]}",
        }
    ]
    assert len(execute("FROM range(100000)")) == 100000
    execute("USE sales")
    assert execute("INSERT INTO log VALUES (?, ?), (2, ?)", 1, "it's", None) == 2
    assert lake.sql("FROM sales.log") == []
    jdbc.ask("commit")
    assert lake.sql("FROM sales.log ORDER BY n") == [(1, "it's"), (2, None)]
    with pytest.raises(PeerError, match="line 1, column 6.*missing"):
        execute("FROM missing")
    jdbc.ask("connect", url=jdbc_url(server), autocommit=True)


def test_the_command_line_runs_a_script(server, tmp_path):
    [jar] = script("java-env", INTEROP / "jdbc/pom.xml").glob("*trino-cli*")
    sql = """USE sales; START TRANSACTION; INSERT INTO log VALUES (1, 'a'); COMMIT;
             SELECT n, note, [1.5] FROM log; SHOW TABLES"""
    command = ["java", *jvm_options(tmp_path), f"-Duser.home={tmp_path}", "-jar", jar]
    output = subprocess.check_output(
        [*command, "--server", server.url, "--execute", sql], text=True, timeout=TIMEOUT_S
    )
    assert output.splitlines() == ['"1","a","[1.5]"', '"log"', '"v"']
