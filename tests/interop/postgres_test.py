"""The catalog in a real PostgreSQL server."""

import os
import socket
import socketserver
import subprocess
import threading
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.client import HTTPException
from pathlib import Path
from select import select

import pytest
from support.lake import BERGY, TIMEOUT_S, Lake
from support.postgres import PASSWORD
from support.server import Server

TABLES = "/v1/namespaces/default/tables"


@pytest.fixture
def url(postgres):
    return postgres.new_database()


@pytest.fixture
def machines(url, tmp_path):
    """Two lakes that share nothing but the database and the warehouse."""
    lakes = [Lake(tmp_path / name) for name in ("one", "two")]
    for lake in lakes:
        lake.configure({"catalog": url, "warehouse": str(tmp_path / "warehouse")})
    return lakes


def test_the_store_contract(url):
    program = Path(BERGY).parent / "tests/catalog_store_contract_test"
    subprocess.run([program], env=os.environ | {"BERGY_TEST_POSTGRES": url}, check=True)


def test_processes_on_one_database_are_one_catalog(postgres, url, machines):
    machines[0].sql("CREATE TABLE t (a INT)")
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: machines[n % 2].sql(f"INSERT INTO t VALUES ({n})"), range(8)))
    machines[1].sql("CREATE TABLE u AS FROM t")
    assert machines[0].sql("FROM u ORDER BY a") == [(n,) for n in range(8)]
    assert postgres.sql("SELECT count(*), count(DISTINCT home) FROM bergy_claims", url) == "2|1"
    assert not any((lake.path / "catalog.db").exists() for lake in machines)
    machines[0].run("check")
    postgres.sql("ALTER TABLE bergy_records SET UNLOGGED", url)
    assert "unlogged" in machines[0].run("check", status=1).stderr


def test_machines_share_branches_and_tags(machines):
    one, two = machines
    one.sql('CREATE TABLE t (a INT); CREATE BRANCH etl; INSERT INTO "t@etl" VALUES (1)')
    commit = two.sql("SHOW LOG etl")[0][0]
    two.sql(f"CREATE TAG Z FROM {commit[:8]}; ASSIGN BRANCH main TO Z; DROP BRANCH etl")
    assert one.sql("LIST REFERENCES") == [("tag", "Z", commit), ("branch", "main", commit)]
    assert one.sql("FROM t") == [(1,)]


def test_a_catalog_moves_to_postgresql_and_back(lake, url, tmp_path):
    lake.sql(
        "CREATE TABLE t AS SELECT 1 AS a;" + "".join(f"CREATE SCHEMA s{n};" for n in range(70))
    )
    lake.run("catalog", "backup", tmp_path / "there")
    lake.run("catalog", "restore", tmp_path / "there", "--catalog", url, "--take-over")
    lake.sql("INSERT INTO t VALUES (2)", "--catalog", url)
    lake.run("catalog", "backup", tmp_path / "back", "--catalog", url)
    again = Lake(tmp_path / "again")
    again.run("catalog", "restore", tmp_path / "back")
    assert again.sql("FROM t ORDER BY a") == [(1,), (2,)]
    assert "catalog commits 72" in again.run("check").stderr
    assert lake.sql("FROM t") == [(1,)]


def test_failures_name_their_cause_and_no_password(lake, postgres, url):
    latin = postgres.new_database("ENCODING LATIN1 TEMPLATE template0")
    for bad, cause in [
        (url.replace(PASSWORD, PASSWORD + "2"), "password authentication failed"),
        (url + "_absent", "does not exist"),
        (latin, "needs UTF8"),
    ]:
        message = lake.error("SHOW TABLES", "--catalog", bad)
        assert cause in message
        assert PASSWORD not in message


def mark(server, table, name, key=None):
    """One commit, which leaves a property."""
    updates = [{"action": "set-properties", "updates": {name: "set"}}]
    headers = {"Idempotency-Key": key} if key else {}
    body = {"requirements": [], "updates": updates}
    return server.request("POST", f"{TABLES}/{table}", body, headers).status


def marks(server, table):
    properties = server.request("GET", f"{TABLES}/{table}").json["metadata"]["properties"]
    return {name for name, value in properties.items() if value == "set"}


def test_two_servers_under_load_lose_and_double_nothing_when_one_is_killed(postgres, url, machines):
    clients, rounds = 12, 15
    machines[0].sql("CREATE TABLE t0 (a INT); CREATE TABLE t1 (a INT); CREATE TABLE t2 (a INT)")
    doomed = Server(machines[0])
    failovers = []

    def work(client):
        for turn in range(rounds):
            request = (f"t{client % 3}", f"{client}-{turn}", str(uuid.uuid4()))
            if (client, turn) == (0, rounds // 3):
                doomed.process.kill()
            try:
                assert mark(survivor if client % 2 else doomed, *request) == 200
            except (OSError, HTTPException):
                failovers.append(request)
                assert mark(survivor, *request) == 200

    try:
        with Server(machines[1]) as survivor, ThreadPoolExecutor(clients) as pool:
            list(pool.map(work, range(clients)))
            for table in range(3):
                sent = {f"{c}-{turn}" for c in range(table, clients, 3) for turn in range(rounds)}
                assert marks(survivor, f"t{table}") == sent
    finally:
        doomed.process.kill()
        doomed.process.wait()
    assert failovers
    assert postgres.sql("SELECT count(*) FROM bergy_commits", url) == str(3 + clients * rounds)
    machines[0].run("check")


def test_a_server_outlives_a_crash_of_the_database(postgres, machines):
    machines[0].sql("CREATE TABLE t (a INT)")
    with Server(machines[0]) as server:
        assert mark(server, "t", "before") == 200
        postgres.crash()
        postgres.start()
        assert mark(server, "t", "after") == 200
        postgres.crash()
        status = mark(server, "t", "during")
        postgres.start()
        assert status >= 500
        assert marks(server, "t") == {"before", "after"}
        assert PASSWORD not in server.log


def test_a_server_sees_the_new_history_after_a_failover_has_lost_a_commit(postgres, url, machines):
    machines[0].sql("CREATE TABLE t (a INT)")
    kept, root = postgres.sql("SELECT id, root FROM bergy_commits", url).split("|")
    with Server(machines[0]) as server:
        assert mark(server, "t", "lost") == 200
        assert marks(server, "t") == {"lost"}
        postgres.sql(
            f"DELETE FROM bergy_records WHERE id > {root}; UPDATE bergy_refs SET commit_id = "
            f"'{kept}'; DELETE FROM bergy_commits WHERE id <> '{kept}'",
            url,
        )
        machines[1].sql("ALTER TABLE t SET TBLPROPERTIES ('new' = 'set')")
        assert marks(server, "t") == {"new"}


class Relay(socketserver.BaseRequestHandler):
    """Passes bytes on, but hangs up on the client at the first COMMIT."""

    def handle(self):
        with socket.create_connection(self.server.target) as database, suppress(ConnectionError):
            is_committing = False
            while True:
                source = select([self.request, database], [], [], TIMEOUT_S)[0][0]
                if not (data := source.recv(1 << 16)):
                    return
                if source is database:
                    self.request.sendall(data)
                elif is_committing and not self.server.has_cut:
                    return self.cut(database, data)
                else:
                    # This prepares the statement, and the client's next message runs it.
                    is_committing = b"\0COMMIT\0" in data
                    database.sendall(data)

    def cut(self, database, commit):
        self.server.has_cut = True
        self.request.shutdown(socket.SHUT_RDWR)
        if self.server.fault == "late":
            time.sleep(0.5)
        if self.server.fault != "undelivered":
            database.sendall(commit)
            database.recv(1 << 16)

    def setup(self):
        if self.server.has_cut and self.server.fault == "cut off":
            self.request.shutdown(socket.SHUT_RDWR)


@contextmanager
def faulty_url(postgres, url, fault):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as proxy:
        proxy.target, proxy.fault, proxy.has_cut = ("127.0.0.1", postgres.port), fault, False
        threading.Thread(target=proxy.serve_forever, args=[0.01]).start()
        try:
            yield url.replace(f":{postgres.port}/", f":{proxy.server_address[1]}/")
        finally:
            proxy.shutdown()
        assert proxy.has_cut


@pytest.mark.parametrize(
    ("fault", "is_known", "is_made"),
    [
        ("lost reply", True, True),
        ("late", True, True),
        ("cut off", False, True),
        ("undelivered", False, False),
    ],
)
def test_a_commit_without_a_reply(lake, postgres, url, fault, is_known, is_made):
    lake.sql("CREATE TABLE t AS SELECT 1 AS a", "--catalog", url)
    with faulty_url(postgres, url, fault) as faulty:
        statement = "INSERT INTO t VALUES (2)"
        done = lake.run("sql", statement, "--catalog", faulty, status=0 if is_known else 1)
    assert is_known or "may or may not" in done.stderr
    assert lake.sql("FROM t ORDER BY a", "--catalog", url) == ([(1,), (2,)] if is_made else [(1,)])
    assert len(lake.files("*.parquet")) == 2
    lake.run("check", "--catalog", url)
