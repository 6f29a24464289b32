"""Tables on SeaweedFS, with their catalog in PostgreSQL."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest
from interop.harness.changes import CHANGES, create_table, states
from interop.harness.tables import in_order, rows
from support.lake import Lake
from support.proxy import FaultyProxy, Reply
from support.server import Server

FILL = "INSERT INTO t SELECT i, i % 8, md5(i::STRING) FROM range(200000) r(i)"
DIGEST = "SELECT count(*), bit_xor(hash(id, note)) FROM t"
EXPECTED = "SELECT count(*), bit_xor(hash(i, md5(i::STRING))) FROM range(200000) r(i)"


@pytest.fixture
def place(lake, seaweedfs, postgres):
    """Configures the lake. Call it again to reach the same tables through another endpoint."""
    config = {"catalog": postgres.new_database(), "warehouse": seaweedfs.location()}

    def configure(endpoint=seaweedfs.endpoint):
        lake.configure({**config, "storage": {**seaweedfs.settings, "s3.endpoint": endpoint}})

    configure()
    return configure


def data_requests(proxy, method):
    return [path for verb, path, _ in proxy.requests if verb == method and ".parquet" in path]


@pytest.mark.parametrize("version", [2, 3])
def test_spark_reads_our_changes(lake, place, seaweedfs, spark, version):
    lake.sql(";".join([create_table(version, "merge-on-read"), *CHANGES]))
    assert rows(lake, "t") == states()[-1]
    assert lake.files() == []
    with Server(lake) as server:
        catalog = {"type": "rest", "uri": server.url, **seaweedfs.settings}
        catalog["io-impl"] = "org.apache.iceberg.aws.s3.S3FileIO"
        assert in_order(spark.sql(catalog, "SELECT * FROM default.t")) == states()[-1]


def test_trino_reads_our_changes_and_we_read_its_own(lake, place, seaweedfs, trino):
    lake.sql(";".join([create_table(2, "merge-on-read"), *CHANGES[:3]]))
    with Server(lake) as server:
        catalog = trino.add_catalog(
            {
                "iceberg.catalog.type": "rest",
                "iceberg.rest-catalog.uri": server.url,
                "hive.s3.endpoint": seaweedfs.endpoint,
                "hive.s3.region": seaweedfs.env["AWS_REGION"],
                "hive.s3.path-style-access": "true",
                "hive.s3.aws-access-key": seaweedfs.env["AWS_ACCESS_KEY_ID"],
                "hive.s3.aws-secret-key": seaweedfs.env["AWS_SECRET_ACCESS_KEY"],
            }
        )
        assert in_order(trino.sql(catalog, "SELECT * FROM default.t")) == states()[2]
        trino.sql(catalog, "USE default", *CHANGES[3:5])
    assert rows(lake, "t") == states()[4]


def test_scan_reads_a_table_by_its_location(lake, place, seaweedfs, tmp_path, monkeypatch):
    lake.sql(";".join([create_table(2, "merge-on-read"), *CHANGES]))
    file = lake.metadata_file("t")

    def scan(on, *words):
        return in_order(json.loads(on.run("scan", "--format", "json", *words).stdout))

    assert scan(lake, file.rsplit("/", 2)[0]) == states()[-1]
    for name, value in seaweedfs.env.items():
        monkeypatch.setenv(name, value)
    assert scan(Lake(tmp_path / "none"), file, "--moved") == states()[-1]


def test_limit_opens_one_file_and_a_warm_cache_none(lake, place, seaweedfs):
    lake.sql(f"{create_table(2, 'merge-on-read')}; {FILL}")
    with FaultyProxy(seaweedfs.endpoint) as proxy:
        place(proxy.url)
        assert len(lake.sql("SELECT * FROM t LIMIT 10")) == 10
        assert len(set(data_requests(proxy, "GET"))) == 1
        assert lake.sql(DIGEST) == lake.sql(EXPECTED)
        proxy.requests.clear()
        assert lake.sql(DIGEST) == lake.sql(EXPECTED)
        assert data_requests(proxy, "GET") == data_requests(proxy, "HEAD") == []


def test_processes_share_a_small_cache_through_faults(
    lake, place, seaweedfs, read_cache, monkeypatch
):
    monkeypatch.setenv("BERGY_CACHE_SIZE", "2MB")
    dice = random.Random(1)
    fates = [None] * 27 + ["503", "reset", "cut"]
    with FaultyProxy(seaweedfs.endpoint, lambda *_: dice.choice(fates)) as proxy:
        place(proxy.url)
        lake.sql(f"{create_table(2, 'merge-on-read')}; {FILL}")
        assert lake.value("SELECT sum(file_size_in_bytes) FROM t.files") > 3_000_000
        with ThreadPoolExecutor(4) as pool:
            assert list(pool.map(lake.sql, [DIGEST] * 8)) == [lake.sql(EXPECTED)] * 8
    assert {fault for _, path, fault in proxy.requests if ".parquet" in path} == set(fates)
    used = sum(file.stat().st_blocks * 512 for file in read_cache.glob("*/*"))
    assert 0 < used <= 2_000_000


def test_a_refused_upload_leaves_no_file(lake, place, seaweedfs, tmp_path, monkeypatch):
    def refuse(method, path):
        return Reply(403) if method == "PUT" and "part%3D5" in path.replace("=", "%3D") else None

    scratch = tmp_path / "scratch"
    scratch.mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    with FaultyProxy(seaweedfs.endpoint, refuse) as proxy:
        place(proxy.url)
        lake.sql(create_table(2, "merge-on-read"))
        assert "part=5" in lake.error(FILL)
    stored = {path for path in data_requests(proxy, "PUT") if not refuse("PUT", path)}
    assert stored and stored <= set(data_requests(proxy, "DELETE"))
    assert list(scratch.iterdir()) == []
    place()
    assert lake.value("SELECT count(*) FROM t") == 0
