"""Each metric moves by the right amount. Those of S3 are in tests/interop."""

import os
import re

import pytest
from support import rest
from support.identity import User, basic
from support.lake import ROOT
from support.metrics import Metrics
from support.proxy import MockServer, Reply
from support.schedules import fragment, pass_downtime
from support.server import Server
from support.trino import Client, QueryError

IDLE = {"S": 0, "M": 0, "L": 0, "control": 0}


def test_a_new_server_has_each_documented_metric_and_no_other(server):
    reply = server.request("GET", "/metrics")
    assert reply.headers["Content-Type"] == "text/plain; version=0.0.4; charset=utf-8"
    served = re.findall(r"^# TYPE (\w+) (\w+)", reply.body.decode(), re.MULTILINE)
    manual = (ROOT / "docs/metrics.md").read_text()
    assert sorted(served) == sorted(re.findall(r"^\| `(bergy_\w+)` \| (\w+)", manual, re.MULTILINE))
    version = server.lake.run("--version").stdout.split()[1]
    assert Metrics(server).by("version", "build_info") == {version: 1}
    assert server.request("POST", "/metrics").status == 405


def test_requests_are_counted_by_api_and_status(server):
    for path in ["/health"] * 3 + ["/v1/config", "/iceberg/v1/config", "/v1/namespaces/absent"]:
        server.request("GET", path)
    for path in "/api/v2/config", "/v1/oauth/userinfo", "/a", "/b":
        server.request("GET", path)
    answers = Client(server).run("SELECT 1").answers
    metrics = Metrics(server)
    assert {tuple(s.labels.values()): s.value for s in metrics.select("requests_total")} == {
        ("health", "200"): 3,
        ("iceberg", "200"): 2,
        ("iceberg", "404"): 1,
        ("nessie", "200"): 1,
        ("oauth", "200"): 1,
        ("other", "404"): 2,
        ("sql", "200"): len(answers),
    }
    assert metrics.value("request_duration_seconds_count", api="iceberg") == 3
    assert metrics.value("request_duration_seconds_bucket", api="iceberg", le="+Inf") == 3
    assert metrics.value("request_duration_seconds_sum", api="iceberg") > 0
    assert Metrics(server).value("requests_total", api="metrics") == 1


def commits(server):
    metrics = Metrics(server)
    return metrics.value("commits_total"), metrics.value("commit_conflicts_total")


def test_commits_and_failed_requirements(server):
    rest.create(server, "t")
    rest.ok(server, "POST", rest.TABLE, rest.change())
    assert commits(server) == (2, 0)
    stale = {"type": "assert-current-schema-id", "current-schema-id": 7}
    change = rest.change(rest.set_properties({"a": "b"}), requirements=[stale])
    assert server.request("POST", rest.TABLE, change).status == 409
    assert commits(server) == (2, 1)


def test_a_transaction_that_is_overtaken_is_one_conflict(lake):
    lake.sql("CREATE TABLE t AS SELECT 1 AS a")
    with Server(lake) as server:
        slow = Client(server)
        slow.sql("START TRANSACTION")
        slow.sql("UPDATE t SET a = 2")
        Client(server).sql("UPDATE t SET a = 3")
        with pytest.raises(QueryError):
            slow.sql("COMMIT")
        assert commits(server) == (1, 1)


def test_a_stale_nessie_commit_is_one_conflict(server):
    head = rest.ok(server, "GET", "/api/v2/trees/main")["reference"]["hash"]
    content = {"type": "NAMESPACE", "elements": ["n"]}
    put = {"type": "PUT", "key": {"elements": ["n"]}, "content": content}
    body = {"commitMeta": {"message": "m"}, "operations": [put]}
    path = f"/api/v2/trees/main@{head}/history/commit"
    assert [server.request("POST", path, body).status for _ in range(2)] == [200, 409]
    assert commits(server) == (1, 1)


def test_writes_match_the_files_that_appear(server):
    Client(server).sql("CREATE TABLE t AS FROM range(1000)")
    sizes = [file.stat().st_size for file in server.lake.files()]
    metrics = Metrics(server)
    written = metrics.by("backend", "storage_calls_total", call="write")
    assert written == {"local": len(sizes), "s3": 0, "hdfs": 0}
    assert metrics.value("storage_written_bytes_total", backend="local") == sum(sizes)
    assert not any(sample.value for sample in metrics.select("storage_errors_total"))


def test_a_table_is_read_once_and_then_cached(lake):
    lake.sql("CREATE SCHEMA ns; CREATE TABLE ns.t (a INT)")
    [file] = lake.files()
    with Server(lake) as server:
        for _ in range(3):
            rest.ok(server, "GET", rest.TABLE)
        metrics = Metrics(server)
    assert metrics.by("cache", "cache_misses_total") == {"metadata": 1, "read": 0}
    assert metrics.by("cache", "cache_hits_total") == {"metadata": 2, "read": 0}
    calls = metrics.by("call", "storage_calls_total", backend="local")
    assert calls == {"read": 1, "stat": 2, "write": 0, "list": 0, "remove": 0}
    assert metrics.value("storage_read_bytes_total", backend="local") == file.stat().st_size


def test_a_lost_file_is_an_error(lake):
    lake.sql("CREATE SCHEMA ns; CREATE TABLE ns.t (a INT)")
    lake.files()[0].unlink()
    with Server(lake) as server:
        assert server.request("GET", rest.TABLE).status != 200
        assert Metrics(server).value("storage_errors_total", backend="local", call="read") == 1


def test_removing_an_orphan_is_one_call(lake):
    lake.sql("CREATE TABLE t AS SELECT 1 AS a")
    orphan = lake.files("*.parquet")[0].with_name("orphan.parquet")
    orphan.write_text("x")
    os.utime(orphan, (1e9, 1e9))
    with Server(lake) as server:
        Client(server).sql("CALL system.remove_orphan_files('t')")
        assert not orphan.exists()
        assert Metrics(server).value("storage_calls_total", backend="local", call="remove") == 1


def test_retries_are_the_requests_after_the_first_of_a_call(lake):
    seen = []

    def refuse(request):
        seen.append(request.path)
        request.send(Reply(503))

    with MockServer(refuse) as store:
        storage = {"webhdfs.endpoint.lake": store.url, "webhdfs.retry.num-retries": "2"}
        lake.configure({"warehouse": "hdfs://lake/w", "storage": storage | {"webhdfs.user": "me"}})
        with Server(lake) as server:
            with pytest.raises(QueryError, match="503"):
                Client(server).sql("CREATE TABLE t (a INT)")
            metrics = Metrics(server)
    calls = metrics.by("call", "storage_calls_total", backend="hdfs")
    assert metrics.by("call", "storage_errors_total", backend="hdfs") == calls
    assert metrics.value("storage_retries_total", backend="hdfs") == len(seen) * 2 / 3 > 0


def test_maintenance_runs_are_counted_by_status(lake):
    lake.sql(fragment("damaged"))
    lake.files("*.parquet")[0].unlink()
    for table in "a", "b":
        lake.sql(f"CREATE TABLE {table} (n INT)")
    for table in "a", "b", "damaged":
        lake.sql(f"CREATE MAINTENANCE SCHEDULE {table} ON TABLE {table} CRON '@yearly'")
    pass_downtime(lake)
    with Server(lake) as server:
        for table in "a", "b", "damaged":
            server.wait_for(f'maintenance "{table}": (failed|succeeded)')
        metrics = Metrics(server)
    runs = metrics.by("status", "maintenance_runs_total")
    assert runs == {"succeeded": 2, "failed": 1, "interrupted": 0}
    assert metrics.value("storage_calls_total", backend="local", call="list") > 0


def load(server):
    metrics = Metrics(server)
    return metrics.by("class", "queries_running"), metrics.by("class", "queries_queued")


def test_queries_are_counted_while_they_run_or_wait(lake):
    lake.configure({"workloads": {"default": "L", "L": {"running": 1}}})
    with Server(lake) as server:
        assert load(server) == (IDLE, IDLE)
        client = Client(server)
        running = client.start("FROM range(1000000000000)")
        waiting = [client.next(client.post("SELECT 1")) for _ in range(2)]
        assert load(server) == (IDLE | {"L": 1}, IDLE | {"L": 2})
        client.follow(running, "DELETE")
        for answer in waiting:
            client.finish(answer)
        assert load(server) == (IDLE, IDLE)


def test_any_login_will_do_and_no_name_shows(server):
    user = User(server.lake, "hidden_user")
    assert server.request("GET", "/metrics").status == 401
    server.request("GET", "/v1/namespaces/hidden_schema", headers=user.headers)
    Metrics(server, basic(user.name, user.secret))
    metrics = Metrics(server, user.headers)
    assert metrics.by("status", "requests_total", api="metrics") == {"200": 1, "401": 1}
    assert "hidden" not in str(metrics.samples)


def test_public_metrics_open_nothing_else(lake):
    User(lake, "root", admin=True)
    with Server(lake, "--public-metrics") as server:
        assert server.request("GET", "/v1/config").status == 401
        assert Metrics(server).by("status", "requests_total", api="iceberg") == {"401": 1}
