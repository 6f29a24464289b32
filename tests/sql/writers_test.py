"""Several processes that write to one lake at once, and are killed."""

import random
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

from support.lake import TIMEOUT_S

ACCOUNTS = """
CREATE TABLE checking AS SELECT range AS id, 1000 AS balance FROM range(3);
CREATE TABLE savings AS SELECT range AS id, 0 AS balance FROM range(3);
CREATE TABLE ledger (amount INT)
"""
TOTALS = """
SELECT (SELECT sum(balance) FROM checking)::INT AS checking,
       (SELECT sum(balance) FROM savings)::INT AS savings,
       (SELECT coalesce(sum(amount), 0) FROM ledger)::INT AS moved;
"""


def transfer(account, amount):
    return f"""
        BEGIN;
        INSERT INTO ledger VALUES ({amount});
        UPDATE checking SET balance = balance - {amount} WHERE id = {account};
        UPDATE savings SET balance = balance + {amount} WHERE id = {account};
        COMMIT;
    """


def at_once(function, count):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(function, range(count)))


def test_eight_processes_append_a_hundred_times_each(lake):
    lake.sql("CREATE TABLE t (writer INT, n INT)")
    at_once(lambda w: lake.sql("".join(f"INSERT INTO t VALUES ({w}, {n});" for n in range(100))), 8)
    assert lake.sql("SELECT count(*), count(DISTINCT (writer, n)) FROM t") == [(800, 800)]
    assert lake.value("SELECT count(*) FROM t.snapshots") == 800
    assert len(lake.files("*.parquet")) == 800
    lake.run("check")


def test_single_statements_on_one_row_lose_no_update(lake):
    lake.sql("CREATE TABLE t AS SELECT 0 AS n")
    at_once(lambda _: lake.sql("UPDATE t SET n = n + 1;" * 5), 4)
    assert lake.sql("FROM t") == [(20,)]
    lake.run("check")


def test_transfers_keep_their_sum(lake):
    def teller(number):
        generator = random.Random(number)
        moved = 0
        for _ in range(5):
            amount = generator.randrange(1, 50)
            script = TOTALS + transfer(generator.randrange(3), amount)
            done = subprocess.run(
                lake.command("sql", "--format", "csv", script),
                capture_output=True,
                text=True,
                timeout=TIMEOUT_S,
            )
            checking, savings, seen = map(int, done.stdout.split()[1].split(","))
            assert (checking + savings, savings) == (3000, seen)
            assert done.returncode == 0 or "conflict with commit" in done.stderr, done.stderr
            moved += amount if done.returncode == 0 else 0
        return moved

    lake.sql(ACCOUNTS)
    moved = sum(at_once(teller, 4))
    assert moved > 0
    assert lake.sql(TOTALS) == [(3000 - moved, moved, moved)]
    lake.run("check")


def test_a_writer_killed_at_any_moment_loses_no_acknowledged_transfer(lake):
    generator = random.Random(1)
    lake.sql(ACCOUNTS)
    moved = 0
    for _ in range(5):
        command = lake.command("sql", transfer(0, 1) * 200)
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as writer:
            start = time.monotonic()
            assert any("transaction committed" in line for line in writer.stderr)
            time.sleep(generator.random() * (time.monotonic() - start))
            writer.kill()
            acknowledged = moved + 1 + writer.stderr.read().count("transaction committed")
        [(checking, savings, moved)] = lake.sql(TOTALS)
        assert moved in (acknowledged, acknowledged + 1)
        assert (checking, savings) == (3000 - moved, moved)
        lake.run("check")


def test_a_script_that_ends_inside_a_transaction_fails(lake):
    assert "no COMMIT" in lake.error("CREATE TABLE t (a INT); BEGIN; INSERT INTO t VALUES (1)")
    assert lake.files("*.parquet") == []
