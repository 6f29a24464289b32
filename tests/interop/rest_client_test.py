"""Bergy as a client: of SeaweedFS's REST catalog, and of one that vends keys to its S3 store."""

import json
import time

import pytest
from support.client import Client
from support.proxy import FaultyProxy
from support.server import Server


@pytest.fixture(scope="module")
def settings(seaweedfs):
    seaweedfs.shell("s3tables.bucket -create -name warehouse -account 000000000000")
    return {"storage": seaweedfs.settings, "rest": {"prefix": "warehouse"}}


@pytest.fixture
def client(seaweedfs, settings, tmp_path):
    return Client(tmp_path / "client", seaweedfs.iceberg_url, **settings)


def test_seaweedfs_catalog_takes_our_sql(client):
    client.sql("""
        CREATE SCHEMA shop; USE shop;
        CREATE TABLE t (id INT, name STRING) PARTITIONED BY (bucket(2, id));
        INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'c');
        ALTER TABLE t ADD COLUMN n INT;
        ALTER TABLE t CREATE TAG before;
        DELETE FROM t WHERE id = 2;
        MERGE INTO t USING (VALUES (1), (4)) s(id) ON t.id = s.id
            WHEN MATCHED THEN UPDATE SET n = 8 WHEN NOT MATCHED THEN INSERT VALUES (s.id, 'd', 9);
        CREATE TABLE total AS SELECT sum(id)::INT AS n FROM t VERSION AS OF 'before';
    """)
    rows = client.sql("FROM shop.t ORDER BY id; FROM shop.total")
    assert rows == [(1, "a", 8), (3, "c", None), (4, "d", 9), (6,)]
    client.run("check")
    client.sql("DROP SCHEMA shop CASCADE")
    assert ("shop",) not in client.sql("SHOW SCHEMAS")


def test_seaweedfs_catalog_with_a_lost_reply(client):
    client.sql("CREATE SCHEMA lost; CREATE TABLE lost.t (n INT)")
    with FaultyProxy(client.url, lambda method, _: "lost" if method == "POST" else None) as proxy:
        client.url = proxy.url
        client.sql("INSERT INTO lost.t VALUES (1); UPDATE lost.t SET n = n + 1")
        assert client.sql("FROM lost.t") == [(2,)]


def test_seaweedfs_catalog_with_a_writer_that_comes_first(client):
    """The commits do not overlap, since SeaweedFS then accepts both and keeps one."""
    client.sql("CREATE SCHEMA busy; CREATE TABLE busy.t AS SELECT 1 AS n")
    rivals = ["UPDATE busy.t SET n = n + 10", "INSERT INTO busy.t VALUES (2)"]

    def overtake(method, _):
        if method == "POST" and rivals:
            client.sql(rivals.pop())

    with FaultyProxy(client.url, overtake) as proxy:
        Client(client.path, proxy.url).sql("UPDATE busy.t SET n = n * 2")
    assert client.sql("FROM busy.t ORDER BY n") == [(22,), (24,)]


class Vendor(FaultyProxy):
    """Adds what `vend(location)` gives to each answer about a table."""

    def __init__(self, url, vend):
        super().__init__(url)
        self.vend = vend

    def forward(self, request):
        reply = super().forward(request)
        body = json.loads(reply.body or "{}")
        if "metadata" in body:
            assert request.headers["X-Iceberg-Access-Delegation"] == "vended-credentials"
            reply.body = json.dumps(body | self.vend(body["metadata"]["location"])).encode()
        return reply


@pytest.fixture
def vending(seaweedfs, lake, tmp_path):
    """A client whose own keys are wrong, and the proxy that gives it others."""
    lake.configure({"warehouse": seaweedfs.location(), "storage": seaweedfs.settings})
    wrong = seaweedfs.settings | {"s3.secret-access-key": "wrong", "s3.session-token": "stale"}
    with Server(lake) as server, Vendor(server.url, lambda _: {}) as vendor:
        yield Client(tmp_path / "client", vendor.url, storage=wrong), vendor


def test_vended_credentials(vending, seaweedfs, lake):
    client, vendor = vending
    assert "denied" in client.error("CREATE TABLE t AS SELECT 1 AS n").lower()
    vendor.vend = lambda _: {"config": seaweedfs.settings}
    client.sql("CREATE TABLE t AS SELECT 1 AS n")
    wrong = {"s3.access-key-id": "other", "s3.secret-access-key": "wrong"}
    vendor.vend = lambda location: {
        "config": wrong,
        "storage-credentials": [
            {"prefix": location, "config": seaweedfs.settings},
            {"prefix": "s3", "config": wrong},
        ],
    }
    assert client.sql("INSERT INTO t VALUES (2); FROM t ORDER BY n") == [(1,), (2,)]
    assert lake.sql("FROM t ORDER BY n") == [(1,), (2,)]


def test_vended_credentials_are_renewed_within_a_transaction(vending, seaweedfs, lake):
    client, vendor = vending
    lake.sql("CREATE TABLE t AS SELECT 1 AS n")
    soon = str(int(time.time() * 1000))
    grants = [{"s3.secret-access-key": "expired", "s3.session-token-expires-at-ms": soon}]
    vendor.vend = lambda _: {"config": seaweedfs.settings | (grants.pop() if grants else {})}
    vendor.choose = lambda _, path: time.sleep(1.1) if "namespaces?" in path else None
    assert client.sql("BEGIN; DESCRIBE t; SHOW SCHEMAS; FROM t; COMMIT")[-1] == (1,)
