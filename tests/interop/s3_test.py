"""The S3 backend against SeaweedFS, directly and through a faulty proxy."""

import json
import random
from collections import Counter

import pytest
from support.contract import check_storage_contract
from support.lake import Lake
from support.proxy import FaultyProxy, Reply
from support.server import Server

FAULTS = ["503", "reset", "cut", "lost"]
SMALL_PARTS = {"s3.multipart.part-size-bytes": str(5 << 20)}
LARGE = "CREATE TABLE t AS SELECT range AS id, (hash(range) >> 1)::BIGINT AS h FROM range(1000000)"


def use(lake, seaweedfs, endpoint=None, settings=None):
    storage = seaweedfs.settings | {"s3.endpoint": endpoint or seaweedfs.endpoint}
    lake.configure({"warehouse": seaweedfs.location(), "storage": storage | (settings or {})})


def at_random(share):
    dice = random.Random(1)
    return lambda method, path: dice.choice(FAULTS) if dice.random() < share else None


def test_the_contract_holds_with_the_bucket_in_the_host_name(seaweedfs):
    endpoint = seaweedfs.endpoint.replace("127.0.0.1", "localhost")
    virtual = {"s3.endpoint": endpoint, "s3.path-style-access": "false"}
    check_storage_contract(seaweedfs.location(), seaweedfs.settings | virtual)


def test_the_contract_holds_through_faults(seaweedfs):
    with FaultyProxy(seaweedfs.endpoint, at_random(0.1)) as proxy:
        settings = seaweedfs.settings | SMALL_PARTS | {"s3.endpoint": proxy.url}
        check_storage_contract(seaweedfs.location(), settings)
    assert {fault for _, _, fault in proxy.requests} == {None, *FAULTS}
    assert sum(method == "DELETE" for method, _, _ in proxy.requests) < 20, "deletes go in batches"
    assert any("continuation-token" in path for _, path, _ in proxy.requests)


def test_no_row_is_lost_or_doubled_through_faults(lake, seaweedfs):
    with FaultyProxy(seaweedfs.endpoint, at_random(0.15)) as proxy:
        use(lake, seaweedfs, proxy.url, {"s3.retry.num-retries": "12"})
        lake.sql("CREATE TABLE t (id BIGINT, n INT) PARTITIONED BY (bucket(2, id))")
        for start in range(0, 500, 100):
            lake.sql(f"INSERT INTO t SELECT range, 0 FROM range({start}, {start + 100})")
        lake.sql("DELETE FROM t WHERE id % 7 = 0; UPDATE t SET n = n + 1 WHERE id < 250")
        rows = lake.sql("SELECT id, n FROM t ORDER BY id")
        assert rows == [(i, int(i < 250)) for i in range(500) if i % 7]
        assert lake.value("SELECT count(*) FROM t.snapshots") == 7
        lake.run("check")
    assert {fault for _, _, fault in proxy.requests} == {None, *FAULTS}


def test_an_export_cannot_replace_a_local_file_of_a_remote_table(lake, seaweedfs, tmp_path):
    use(lake, seaweedfs)
    export = f"COPY (SELECT 1 AS a) TO '{tmp_path}/added' (FORMAT parquet, PER_THREAD_OUTPUT"
    lake.sql(f"{export}); CREATE TABLE t (a INT)")
    lake.sql(f"CALL system.add_files('t', 'parquet.`{tmp_path}/added`')")
    assert "the lake keeps its files" in lake.error(f"{export}, OVERWRITE)")
    assert lake.sql("FROM t") == [(1,)]


def is_completion(method, path):
    return method == "POST" and "uploadId=" in path


@pytest.mark.parametrize(
    "fault",
    ["lost", "cut", Reply(200, b" \n<Error><Code>InternalError</Code></Error>"), Reply(501)],
    ids=["lost", "cut", "error in a 200", "no conditional writes"],
)
def test_each_write_survives_a_fault_in_its_last_step(lake, seaweedfs, fault):
    seen = Counter()

    def choose(method, path):
        seen[method, path] += 1
        is_put = method == "PUT" and "?" not in path and getattr(fault, "status", 0) != 200
        return (
            fault if (is_put or is_completion(method, path)) and seen[method, path] == 1 else None
        )

    with FaultyProxy(seaweedfs.endpoint, choose) as proxy:
        use(lake, seaweedfs, proxy.url, SMALL_PARTS)
        lake.sql(LARGE)
        assert lake.sql("SELECT count(*), count(DISTINCT h) FROM t") == [(1000000, 1000000)]
    assert any(is_completion(*key) and count > 1 for key, count in seen.items())


def test_a_failed_upload_is_aborted(lake, seaweedfs):
    def choose(method, path):
        return "503" if "partNumber=2" in path else None

    with FaultyProxy(seaweedfs.endpoint, choose) as proxy:
        use(lake, seaweedfs, proxy.url, SMALL_PARTS | {"s3.retry.num-retries": "1"})
        assert "HTTP 503" in lake.error(LARGE)
    uploads = {path.split("uploadId=")[1] for _, path, _ in proxy.requests if "uploadId=" in path}
    left = seaweedfs.shell(f"fs.ls /buckets/{seaweedfs.bucket}/.uploads")
    assert uploads
    for upload in uploads:
        assert any(method == "DELETE" and upload in path for method, path, _ in proxy.requests)
        assert upload not in left
    assert lake.sql("SHOW TABLES") == []


def test_a_wrong_secret_is_denied_and_not_shown(lake, seaweedfs):
    use(lake, seaweedfs, settings={"s3.secret-access-key": "hidden"})
    said = lake.error("CREATE TABLE t (id INT)")
    assert "denied" in said
    assert "SignatureDoesNotMatch" in said
    assert "hidden" not in said


def test_the_server_names_the_endpoint_and_keeps_clients_in_the_warehouse(lake, seaweedfs):
    use(lake, seaweedfs)
    warehouse = json.loads((lake.path / "bergy.json").read_text())["warehouse"]
    schema = {
        "type": "struct",
        "fields": [{"id": 1, "name": "a", "type": "int", "required": False}],
    }

    def create(location):
        table = {"name": "t", "schema": schema, "location": location}
        return server.request("POST", "/v1/namespaces/n/tables", table)

    with Server(lake) as server:
        assert server.request("GET", "/v1/config").json["defaults"] == {
            "s3.endpoint": seaweedfs.endpoint,
            "s3.path-style-access": "true",
            "client.region": "us-east-1",
        }
        server.request("POST", "/v1/namespaces", {"namespace": ["n"]})
        assert create(f"{warehouse}-other/t").status == 403
        assert create(f"{warehouse}/../t").status in (400, 403)
        created = create(f"{warehouse}/t")
    assert created.status == 200
    assert seaweedfs.settings["s3.secret-access-key"].encode() not in created.body


def test_the_demo_runs_and_its_lake_remembers_the_warehouse(tmp_path, seaweedfs, monkeypatch):
    for name, value in seaweedfs.env.items():
        monkeypatch.setenv(name, value)
    lake, warehouse = Lake(tmp_path / "tour"), seaweedfs.location()
    lake.run("demo", "--warehouse", warehouse)
    lake.sql("CREATE TABLE later AS FROM sample")
    assert lake.value("SELECT count(*) FROM later") == 350
    assert lake.metadata_file("later").startswith(f"{warehouse}/")
    assert lake.files() == []
