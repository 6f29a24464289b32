"""`bergy serve --drain`"""

import subprocess
import time

import pytest
from support.lake import TIMEOUT_S
from support.server import Server
from support.trino import Client

LONGER_THAN_IDLE_S = 6


def begin_to_stop(server):
    server.process.terminate()
    deadline = time.monotonic() + TIMEOUT_S / 10
    while (reply := server.request("GET", "/health")).status == 200:
        assert time.monotonic() < deadline, "the server still calls itself ready"
        time.sleep(0.01)
    assert (reply.status, reply.json) == (503, {"status": "draining"})


def test_a_query_or_a_transaction_keeps_the_server_until_it_ends(lake):
    lake.sql("CREATE TABLE t (n INT)")
    with Server(lake, "--drain", "3600") as reading, Server(lake, "--drain", "3600") as writing:
        reader, writer = Client(reading), Client(writing)
        answer = reader.start("SELECT repeat('x', 1000) FROM range(5000)")
        writer.sql("START TRANSACTION")
        writer.sql("INSERT INTO t VALUES (1)")
        begin_to_stop(reading)
        begin_to_stop(writing)
        with pytest.raises(subprocess.TimeoutExpired):
            writing.process.wait(LONGER_THAN_IDLE_S)

        writer.sql("COMMIT")
        assert len(reader.finish(answer).rows) == 5000
        assert reading.process.wait(TIMEOUT_S) == writing.process.wait(TIMEOUT_S) == 0
    assert lake.sql("FROM t") == [(1,)]


def test_the_limit_rolls_back_what_is_still_open(lake):
    lake.sql("CREATE TABLE t (n INT)")
    with Server(lake, "--drain", "1") as server:
        client = Client(server)
        client.sql("START TRANSACTION")
        client.sql("INSERT INTO t VALUES (1)")
        server.process.terminate()
        # Well before the server would give up on a silent client.
        assert server.process.wait(TIMEOUT_S / 2) == 0
    assert lake.sql("FROM t") == []


def test_a_bad_limit_is_refused(lake):
    for limit in ("-1", "soon", "86401"):
        assert "0 to 86400" in lake.run("serve", "--drain", limit, status=2).stderr
