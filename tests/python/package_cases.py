"""The Python API. package_test.py runs these in a process that can load it."""

import gc
import itertools
import math
import os
import re
import signal
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor, wait
from datetime import UTC, date, datetime, time, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import bergy
import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support.lake import ROOT

ENDLESS = "SELECT max(hash(range)) AS id FROM range(1000000000000000)"


@pytest.fixture
def db(lake, capfd):
    with bergy.connect(lake.path) as connection:
        yield connection
    assert capfd.readouterr() == ("", "")


def rows(result):
    return list(zip(*(column.to_pylist() for column in result.to_arrow().columns), strict=True))


def value(result):
    [(only,)] = rows(result)
    return only


SAME = [
    None,
    True,
    0,
    -7,
    2**63 - 1,
    -(2**63),
    2**64,
    -(10**38) + 1,
    0.1,
    5e-324,
    1e300,
    -math.inf,
    Decimal("-12.50"),
    Decimal("0.001"),
    Decimal("1E+3"),
    b"",
    b"\x00'\xff",
    date(1, 1, 1),
    time(23, 59, 59, 999999),
    datetime(1969, 12, 31, 23, 59, 59, 5),
    datetime(2026, 1, 5, 1, 2, 3, tzinfo=timezone(timedelta(hours=-3, minutes=-30))),
    pd.Timestamp("2026-01-05 01:02:03.123456789"),
    pd.Timestamp("2026-01-05 01:02:03.123456789+02:00"),
    [],
    [[1, None], [-3]],
    {"type": "date", 'a"b': [date(2026, 1, 5)]},
]
CHANGED = [
    (UUID(int=5), str(UUID(int=5))),
    (timedelta(seconds=-2), pa.MonthDayNano([0, 0, -2 * 10**9])),
    (bytearray(b"ab"), b"ab"),
    ((1, 2), [1, 2]),
    ({1: "a"}, [(1, "a")]),
    ({}, []),
    (np.int64(2**60 + 1), 2**60 + 1),
    (np.float64(0.1), 0.1),
    (np.bool_(True), True),
    (np.array([1, 2]), [1, 2]),
    (pd.NA, None),
    (pd.NaT, None),
]


def test_parameters_of_each_type(db):
    for given, expected in [(each, each) for each in SAME] + CHANGED:
        assert value(db.sql("SELECT ?", [given])) == expected, given
    assert math.isnan(value(db.sql("SELECT ?", [math.nan])))
    assert math.copysign(1, value(db.sql("SELECT ?", [-0.0]))) == -1
    assert rows(db.sql("SELECT 1-?, ?::STRING, round(1.25, ?)", [-1, -2, 1])) == [
        (2, "-2", Decimal("1.3"))
    ]


TEXTS = [
    "",
    "it's",
    "'); DROP TABLE t; --",
    "\\",
    "\\'",
    "?",
    '$1 $$ `x` "y"',
    "*/ /*",
    "a\nb\r\n",
    "a\0b",
    "\u00a0\ufeff\u2003é🐧",
    "%s %I",
    "now() VERSION AS OF 1",
]


def test_text_stays_text(db):
    db.sql("CREATE TABLE t (id INT, v STRING)")
    marks = ", ".join("(?, ?)" for _ in TEXTS)
    db.sql(f"INSERT INTO t VALUES {marks}", [*itertools.chain(*enumerate(TEXTS))])
    assert rows(db.sql("FROM t ORDER BY id")) == list(enumerate(TEXTS))
    for number, text in enumerate(TEXTS):
        sql = "SELECT id /* it's ? */, '?' AS \"?\", E'\\'?', ? -- it's ?\nFROM t WHERE v = ?"
        assert rows(db.sql(sql, [[text], text])) == [(number, "?", "'?", [text])]


def test_parameters_in_each_kind_of_statement(db):
    db.sql("CREATE TABLE t (id INT, day DATE, tags MAP<STRING, INT>) COMMENT ?", ["it's"])
    db.sql("INSERT INTO t VALUES (?, ?, ?), (2, NULL, ?)", [1, "2026-01-05", {"a": 1}, {}])
    first = value(db.sql("SELECT snapshot_id FROM t.snapshots"))
    now = datetime.now(UTC)
    db.sql("UPDATE t SET id = ? WHERE day = ?; DELETE FROM t WHERE id = ?", [-1, "2026-01-05", 2])
    assert rows(db.sql("FROM t WHERE id IN ? LIMIT ?", [[-1, 2], 5])) == [
        (-1, date(2026, 1, 5), [("a", 1)])
    ]
    assert len(db.sql("FROM t VERSION AS OF ?", [first])) == 2
    assert len(db.sql("FROM t TIMESTAMP AS OF ?", [now])) == 2
    db.sql("CALL system.rollback_to_snapshot(?, ?)", ["t", first])
    assert len(db.sql("FROM t")) == 2
    db.sql("CALL system.expire_snapshots(table => ?, older_than => ?)", ["t", datetime.now(UTC)])
    assert len(db.sql("FROM t.snapshots")) == 1


def test_bad_parameters_run_nothing(db, lake):
    for parameters, error, fragment in [
        ([], bergy.InvalidError, "takes 1 parameter, not 0"),
        ([1, 2], bergy.InvalidError, "takes 1 parameter, not 2"),
        ("a", TypeError, "list or tuple, not str"),
        ({"a": 1}, TypeError, "list or tuple, not dict"),
        ([{1}], TypeError, "of type set"),
        ([np.datetime64(1, "ns")], TypeError, "of type datetime64"),
        ([10**38], bergy.InvalidError, "38 digits"),
        ([Decimal("NaN")], bergy.InvalidError, "not a number"),
        ([time(1, tzinfo=UTC)], bergy.InvalidError, "with a zone"),
        ([timedelta.max], bergy.InvalidError, "64 bits"),
        ([pd.Timedelta(1)], bergy.InvalidError, "microseconds"),
        (["\ud800"], UnicodeEncodeError, "surrogates"),
    ]:
        with pytest.raises(error, match=fragment):
            db.sql("CREATE TABLE t (id INT); SELECT ?", parameters)
    with pytest.raises(ValueError, match="null character"):
        db.sql("CREATE TABLE t (id INT)\0 PARTITIONED BY (id)")
    assert lake.sql("SHOW TABLES") == []


TABLE = pa.table(
    {
        "id": [2**62 + 1, None, 3],
        "name": ["a", None, "é" * 40],
        "at": pa.array([0, 1, None], pa.timestamp("us")),
        "tags": [["x"], None, []],
    }
)


@pytest.mark.parametrize(
    "convert",
    [
        lambda table: table,
        lambda table: table.to_reader(1),
        lambda table: table.to_batches()[0],
        pl.DataFrame,
        lambda table: table.to_pandas(integer_object_nulls=True).set_axis([9, 2, 4]),
        lambda table: table.to_pandas(integer_object_nulls=True).set_index("name"),
        lambda table: duckdb.connect().from_arrow(table),
    ],
    ids=["table", "reader", "batch", "polars", "pandas", "pandas with an index", "duckdb"],
)
def test_appends(db, convert):
    db.sql(
        "CREATE SCHEMA s; CREATE TABLE s.t (id LONG, name STRING, at TIMESTAMP, tags ARRAY<TEXT>)"
    )
    assert db.append("s.t", convert(TABLE)) == 3
    assert db.sql("FROM s.t").to_arrow().to_pylist() == TABLE.to_pylist()


def test_each_consumer_reads_the_same_result(db):
    result = db.sql(
        "SELECT nullif(range, 1) + ? AS id, 'b'::ENUM('a', 'b') AS kind, {'x': [range]} AS nested "
        "FROM range(5000)",
        [2**62],
    )
    ids = [None if n == 1 else n + 2**62 for n in range(5000)]
    assert (len(result), result.columns) == (5000, ("id", "kind", "nested"))
    assert repr(result) == "<bergy.Result rows=5000 columns=('id', 'kind', 'nested')>"
    table = result.to_arrow()
    table.validate(full=True)
    assert table["id"].to_pylist() == ids
    assert result.to_polars().row(-1) == (ids[-1], "b", {"x": [4999]})
    assert result.to_pandas().id.to_numpy(object, na_value=None).tolist() == ids
    assert pd.DataFrame.from_arrow(result).shape == (5000, 3)
    assert duckdb.sql("SELECT max(id), min(kind) FROM result").fetchall() == [(ids[-1], "b")]
    again = pa.table(result)
    assert again[0].chunk(0).buffers()[1].address == table[0].chunk(0).buffers()[1].address


def test_results_without_rows(db):
    created = db.sql("CREATE TABLE t (id INT)")
    assert (len(created), created.columns, created.to_arrow().shape) == (0, (), (0, 0))
    assert db.sql("FROM t").to_polars().schema == {"id": pl.Int32}
    assert db.append("t", db.sql("FROM t")) == 0
    assert list(db.batches("FROM t")) == []


def test_a_failed_append_commits_nothing_and_lets_go_of_the_rows(db):
    db.sql('CREATE TABLE "a.b" (id BIGINT)')
    batch = pa.record_batch({"id": [1, 2]})

    def failing():
        yield batch
        raise RuntimeError("the source broke")

    def reentrant():
        yield batch
        db.sql("SELECT 1")

    for batches, fragment in [(failing(), "source broke"), (reentrant(), "another statement")]:
        with pytest.raises(bergy.Error, match=fragment):
            db.append(["a.b"], pa.RecordBatchReader.from_batches(batch.schema, batches))
    gc.collect()
    before = pa.total_allocated_bytes()
    with pytest.raises(bergy.NotFoundError):
        db.append("missing", pa.table({"id": range(1000)}))
    with pytest.raises(TypeError, match="list does not"):
        db.append(["a.b"], [{"id": 1}])
    assert db.append(["a.b"], pa.table({"id": range(1000)})) == 1000
    gc.collect()
    assert pa.total_allocated_bytes() == before
    assert len(db.sql('FROM "a.b"')) == 1000


def test_batches(db):
    parts = list(db.batches("FROM range(?)", [25000], rows=10000))
    assert [len(part) for part in parts] == [10240, 10240, 4520]
    assert pa.concat_tables(map(pa.table, parts))[0].to_pylist() == list(range(25000))

    overtaken = db.batches("FROM range(1000000000000)", rows=1)
    next(overtaken)
    db.sql("SELECT 1")
    with pytest.raises(bergy.InvalidError, match="another statement began"):
        next(overtaken)
    with pytest.raises(bergy.InvalidError, match="after a failure"):
        next(overtaken)


def test_a_late_failure_is_raised(db):
    sql = "SELECT if(range < 3000000, range, error('late')) FROM range(4000000)"
    with pytest.raises(bergy.InvalidError, match="late"):
        db.sql(sql)
    with pytest.raises(bergy.InvalidError, match="late"):
        list(db.batches(sql))


def test_each_status_has_its_exception():
    header = (ROOT / "include/bergy/error.h").read_text()
    for name, number in re.findall(r"BERGY_(\w+) = ([1-9]\d*),", header):
        words = "Storage" if name == "IO" else name.title().replace("_", "")
        with pytest.raises(getattr(bergy, f"{words}Error"), match="^a\ufffd$"):
            bergy._errors.fail(int(number), b"a\xc3")


def test_failures_are_typed(db, lake):
    db.sql("CREATE SCHEMA s; CREATE TABLE s.t AS SELECT 1 AS id")
    for sql, error in [
        ("SELEC", bergy.InvalidError),
        ("FROM missing", bergy.NotFoundError),
        ("CREATE SCHEMA s", bergy.ExistsError),
        ("DROP SCHEMA s", bergy.NotEmptyError),
    ]:
        with pytest.raises(error):
            db.sql(sql)
    db.sql("BEGIN; UPDATE s.t SET id = 2")
    bergy.connect(lake.path).sql("UPDATE s.t SET id = 3")
    with pytest.raises(bergy.ConflictError):
        db.sql("COMMIT")
    assert value(db.sql("FROM s.t")) == 3


def test_options(db, lake, tmp_path):
    db.sql("CREATE TABLE t AS SELECT 1 AS id; CREATE BRANCH dev; CREATE USER ada")
    bergy.connect(lake.path, ref="dev").append("t", pa.table({"id": [2]}))
    assert (len(db.sql("FROM t")), lake.value("SELECT count(*) FROM t", "--ref", "dev")) == (1, 2)

    ada = bergy.connect(lake.path, user="ada")
    db.sql("GRANT SELECT ON t TO ada")
    assert value(ada.sql("FROM t")) == 1
    with pytest.raises(bergy.DeniedError):
        ada.append("t", pa.table({"id": [2]}))

    bergy.connect(lake.path, warehouse=tmp_path / "other").sql("CREATE TABLE u AS FROM t")
    assert len(list((tmp_path / "other").rglob("*.parquet"))) == 1
    with pytest.raises(bergy.Error, match="URL must start with postgresql://"):
        bergy.connect(lake.path, catalog="gopher://127.0.0.1/")


def test_a_relative_lake_stays_put(tmp_path, monkeypatch, lake):
    monkeypatch.chdir(tmp_path)
    db = bergy.connect("lake")
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    db.sql("CREATE TABLE t AS SELECT 1 AS id")
    assert lake.sql("FROM t") == [(1,)]


def test_closing_rolls_back(db, lake):
    db.sql("CREATE TABLE t (id BIGINT); BEGIN")
    db.append("t", pa.table({"id": [1]}))
    unread = db.batches("FROM t")
    assert len(lake.files("*.parquet")) == 1
    db.close()
    assert lake.files("*.parquet") == []
    db.close()
    db.cancel()
    for use in (lambda: db.sql("SELECT 1"), lambda: next(unread)):
        with pytest.raises(bergy.InvalidError, match="closed"):
            use()


def test_a_failure_does_not_keep_the_connection(lake):
    db = bergy.connect(lake.path)
    reference = weakref.ref(db)
    gc.disable()
    try:
        with pytest.raises(bergy.NotFoundError):
            db.sql("FROM missing")
        for thread in threading.enumerate():
            if thread.name == "bergy":
                thread.join()
        del db
        assert reference() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("survivor", ["result", "reader", "column", "batches"])
def test_any_object_may_outlive_the_others(lake, survivor):
    db = bergy.connect(lake.path)
    sql = "SELECT [range::STRING] FROM range(3000)"
    result = db.sql(sql)
    alive = {
        "result": result,
        "reader": pa.RecordBatchReader.from_stream(result),
        "column": result.to_arrow()[0],
        "batches": db.batches(sql),
        "capsule": result.__arrow_c_stream__(),
    }
    kept = alive[survivor]
    del db, result, alive
    if survivor == "batches":
        kept = next(kept)
    column = kept if survivor == "column" else pa.table(kept)[0]
    del kept
    assert column.to_pylist() == [[str(n)] for n in range(3000)]


def test_another_thread_runs_meanwhile_and_cancels(db):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(db.sql, ENDLESS)
        while not wait([running], 0.05).done:
            db.cancel()
    assert isinstance(running.exception(), bergy.CancelledError)
    assert value(db.sql("SELECT 1")) == 1


def test_ctrl_c_cancels_a_query(db):
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    with pytest.raises(KeyboardInterrupt):
        db.sql(ENDLESS)
    assert value(db.sql("SELECT 1")) == 1


def test_ctrl_c_cancels_an_append(db, lake):
    db.sql("CREATE TABLE t (id BIGINT)")
    batch = pa.record_batch({"id": [1]})

    def endless():
        yield batch
        os.kill(os.getpid(), signal.SIGINT)
        yield from itertools.repeat(batch)

    with pytest.raises(KeyboardInterrupt):
        db.append("t", pa.RecordBatchReader.from_batches(batch.schema, endless()))
    assert (len(db.sql("FROM t")), lake.files("*.parquet")) == (0, [])


def test_connections_write_at_once(db, lake):
    db.sql("CREATE TABLE t (id BIGINT)")
    with ThreadPoolExecutor(4) as pool:
        counts = pool.map(
            lambda n: bergy.connect(lake.path).append("t", pa.table({"id": [n]})), range(4)
        )
        assert list(counts) == [1] * 4
    assert rows(db.sql("FROM t ORDER BY id")) == [(0,), (1,), (2,), (3,)]
