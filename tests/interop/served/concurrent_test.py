"""Spark, PyIceberg and Bergy append to one table at the same time."""

import itertools
import random
import threading
from concurrent.futures import ThreadPoolExecutor

import pyarrow
from interop.harness.peer import PeerError
from interop.harness.tables import in_order, rows
from pyiceberg.exceptions import CommitFailedException

APPENDS = 12  # Every writer goes on until the slowest has made this many.
ATTEMPTS_MAX = 2000
PAUSE_MAX_S = 0.3  # Lets the clients win a race within their few retries.


def batch(writer, number):
    return [{"writer": writer, "batch": number, "n": n} for n in range(3)]


def insert(records):
    values = ", ".join(str(tuple(record.values())) for record in records)
    return f"INSERT INTO t VALUES {values}"


def race(writers):
    """The rows of each append that its writer, a function, reported as committed."""
    acknowledged = {name: [] for name in writers}
    over = threading.Event()

    def run(name):
        pauses = random.Random(name)
        try:
            for number in range(ATTEMPTS_MAX):
                if writers[name](records := batch(name, number)):
                    acknowledged[name].append(records)
                if min(map(len, acknowledged.values())) >= APPENDS:
                    return
                if over.wait(pauses.uniform(0, PAUSE_MAX_S)):
                    return
        finally:
            over.set()

    with ThreadPoolExecutor(len(writers)) as pool:
        list(pool.map(run, writers))
    assert min(map(len, acknowledged.values())) >= APPENDS
    return list(itertools.chain(*acknowledged.values()))


def test_every_acknowledged_row_is_there_once(lake, server, spark_sql, pyiceberg):
    def with_bergy(records):
        lake.sql(insert(records))
        return True

    def with_spark(records):
        try:
            spark_sql(insert(records))
        except PeerError as error:
            if "CommitFailedException" not in str(error):
                raise
            return False
        return True

    def with_pyiceberg(records):
        # The handle is as old as the last append, so many commits start from a stale snapshot.
        try:
            table.append(pyarrow.Table.from_pylist(records))
        except CommitFailedException:
            table.refresh()
            return False
        return True

    lake.sql("""CREATE TABLE t (writer STRING, batch BIGINT, n BIGINT)
                TBLPROPERTIES ('commit.manifest.min-count-to-merge' = '8')""")
    assert spark_sql("SELECT * FROM t") == []
    table = pyiceberg.load_table("default.t")
    appends = race({"bergy": with_bergy, "spark": with_spark, "pyiceberg": with_pyiceberg})

    expected = in_order(itertools.chain(*appends))
    assert rows(lake, "t") == expected
    assert in_order(spark_sql("SELECT * FROM t")) == expected
    assert in_order(table.refresh().scan().to_arrow().to_pylist()) == expected
    assert lake.value("SELECT count(*) FROM t.snapshots") == len(appends)
    assert "/tables/t 409 " in server.log, "no commit lost a race"
