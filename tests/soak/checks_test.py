"""Each check of the soak must notice the fault that it is there for."""

from random import Random

import pytest
from soak import ledger, others, usage, writers
from support.trino import Client, QueryError


@pytest.fixture
def writer(lake, server):
    """It has the entries 1 to 3, in the table `positions`."""
    ledger.create(lake)
    writer = writers.Writer(server, 0, Random(0))
    for _ in range(3):
        change = writer.account.insert("positions")
        assert writers.commits(writer.client, change.script)
        writer.acknowledge(change, change.kind)
    return writer


DAMAGE = [
    ("DELETE FROM positions WHERE entry = 1 AND part = 7", "is not whole"),
    ("INSERT INTO positions FROM positions WHERE entry = 1 AND part = 7", "is not whole"),
    ("UPDATE positions SET part = 8 WHERE entry = 1 AND part = 7", "is not whole"),
    ("UPDATE positions SET amount = -1 WHERE entry = 1 AND part = 7", "is not whole"),
    ("INSERT INTO vectors FROM positions WHERE entry = 3", "is not whole"),
    ("DELETE FROM positions WHERE entry = 2", "lost the entry before 3"),
]


def test_readers_and_owners_see_lost_and_doubled_rows(writer):
    sql = writer.client.sql
    ledger.check_invariants(sql)
    writer.account.check(sql)
    for damage, message in DAMAGE:
        sql("START TRANSACTION")
        sql(damage)
        with pytest.raises(AssertionError, match=message):
            ledger.check_invariants(sql)
        with pytest.raises(AssertionError, match="acknowledged"):
            writer.account.check(sql)
        sql("ROLLBACK")


def test_a_killed_write_must_be_whole_or_absent(writer):
    sql, account = writer.client.sql, writer.account
    move = account.move()
    assert not account.settle(sql, move)
    sql(move.statements[0])
    with pytest.raises(AssertionError, match="acknowledged"):
        account.settle(sql, move)
    sql(move.statements[1])
    assert account.settle(sql, move)

    update = account.update()
    sql(update.statements[0])
    sql(update.statements[0])
    with pytest.raises(AssertionError, match="acknowledged"):
        account.settle(sql, update)


def test_a_change_that_a_stream_skips_is_seen(writer, server):
    consumer = others.Consumer(server, 1, Random(0))
    consumer.consume("positions")
    writer.client.sql(writer.account.delete().statements[0])
    writer.client.sql("CREATE OR REPLACE STREAM positions_feed ON TABLE positions")
    with pytest.raises(AssertionError, match="the replica of positions differs"):
        consumer.consume("positions")


def test_a_stream_that_an_expiry_overtakes_loses_nothing(writer, server):
    sql = writer.client.sql

    class Overtaken(others.Consumer):
        def apply(self, table):
            sql("CALL system.expire_snapshots('positions', older_than => now())")
            super().apply(table)

    consumer = others.Consumer(server, 1, Random(0))
    consumer.consume("positions")
    sql(writer.account.insert("positions").statements[0])
    sql("ALTER TABLE positions SET TBLPROPERTIES ('bergy.gc.grace-ms' = '0')")
    sql("ALTER TABLE positions EXECUTE optimize")
    assert Overtaken(server, 1, Random(0)).consume("positions") == "stream overtaken by an expiry"
    assert consumer.consume("positions") == "stream consumed"


def test_a_tag_whose_rows_change_is_seen(writer, server):
    reader = others.TagReader(server, 1, Random(0))
    reader.step()
    writer.client.sql(writer.account.delete().statements[0])
    writer.client.sql("ASSIGN TAG pinned TO main")
    with pytest.raises(AssertionError, match="the rows of a tag changed"):
        reader.step()


def test_a_lost_file_is_never_excused(writer, lake, server):
    lake.files("*.parquet")[0].unlink()
    with pytest.raises(QueryError):
        writers.commits(Client(server), ["UPDATE positions SET amount = 0"])
    with pytest.raises(QueryError, match=others.MISSING_FILE):
        others.Consumer(server, 1, Random(0)).consume("positions")
    lake.run("check", status=1)


@pytest.mark.parametrize("name", usage.MEASURES)
def test_steady_growth_is_seen(name):
    level = dict.fromkeys(usage.MEASURES, 200)
    noise = [level | {name: 200 + second % 30} for second in range(900)]
    usage.check_flat(noise)
    leak = [each | {name: each[name] + second / 40} for second, each in enumerate(noise)]
    with pytest.raises(AssertionError, match=f"{name} grew"):
        usage.check_flat(leak)


def test_a_thread_that_stays_is_seen(server):
    pid = server.process.pid
    before = usage.count_threads(pid)
    Client(server).start("FROM range(1000000000000)")
    with pytest.raises(AssertionError, match="threads are left"):
        usage.check_threads_end(pid, before + 2, patience_s=0.5)
