"""The chart's pods as processes, with a real Prometheus that answers KEDA's query."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from urllib.parse import urlencode

import pytest
from deploy.chart import Pod, render
from deploy.host import Container, Endpoint, certificate, conda, free_port
from deploy.stack import PASSWORDS
from support.identity import basic
from support.trino import Client

ADMIN = basic("root", PASSWORDS["BERGY_ADMIN_PASSWORD"])
LONG_RESULT = "SELECT repeat('x', 1000) FROM range(5000)"


@pytest.fixture
def start_pod(stack, tmp_path):
    variables = stack.services["bergy"]["environment"]
    secrets = {
        "bergy-environment": {k: v for k, v in variables.items() if not k.startswith("BERGY")},
        "bergy-admin": {"password": PASSWORDS["BERGY_ADMIN_PASSWORD"]},
        "bergy-tls": certificate(tmp_path),
    }
    addresses = {
        "db.example.com:5432": f"127.0.0.1:{stack.ports[5432]}",
        "https://s3.example.com": f"http://127.0.0.1:{stack.ports[8333]}",
    }
    with ExitStack() as exits:

        def start(name, *settings):
            pod = Pod(render(*settings), name, secrets, addresses, tmp_path / name)
            return exits.enter_context(closing(pod))

        yield start


def test_a_warehouse_writes_what_the_catalog_serves(start_pod):
    catalog = start_pod("lake-catalog", "tlsSecret=", "plainHttp=true", "publicMetrics=false")
    warehouse = start_pod("lake-sql-bi")
    client = Client(warehouse.endpoint, ADMIN)
    client.sql("CREATE TABLE charted AS SELECT 5 AS n")
    assert client.sql("FROM charted") == [(5,)]
    assert list((warehouse.container.folder / "var/cache/bergy/reads").iterdir())

    path = "/v1/namespaces/default/tables/charted"
    assert catalog.endpoint.request("GET", path, headers=ADMIN).status == 200
    assert catalog.endpoint.request("GET", path).status == 401
    assert catalog.endpoint.request("GET", "/metrics").status == 401


def test_a_pod_that_is_scaled_away_finishes_its_query(start_pod):
    pod = start_pod("lake-sql-bi")
    client = Client(pod.endpoint, ADMIN)
    answer = client.start(LONG_RESULT)
    pod.container.process.terminate()
    pod.container.wait_until(lambda: not pod.is_ready())
    assert len(client.finish(answer).rows) == 5000
    assert pod.container.process.wait(30) == 0


def start_prometheus(folder, authority, pods):
    """`pods` are by name. They get the labels that discovery in Kubernetes gives."""
    targets = [
        {"targets": [f"127.0.0.1:{pod.port}"], "labels": {"namespace": "data", "pod": name}}
        for name, pod in pods.items()
    ]
    job = {"job_name": "pods", "scheme": "https", "tls_config": {"ca_file": str(authority)}}
    job |= {"scrape_interval": "1s", "static_configs": targets}
    prometheus = Container(folder, {}, {}, [conda("prometheus=2.34.0")])
    (folder / "prometheus.yml").write_text(json.dumps({"scrape_configs": [job]}))
    port = free_port()
    prometheus.start("prometheus", f"--web.listen-address=127.0.0.1:{port}")
    prometheus.wait_until(lambda: "ready to receive" in prometheus.log)
    return prometheus, Endpoint(port)


def test_kedas_query_counts_one_warehouses_statements(start_pod, tmp_path):
    [trigger] = render()["ScaledObject", "lake-sql-etl"]["spec"]["triggers"]
    path = "/api/v1/query?" + urlencode({"query": trigger["metadata"]["query"]})
    etl = start_pod("lake-sql-etl")
    other = start_pod("lake-sql-etl-2", "warehouses.etl-2.minReplicas=1")
    pods = {"lake-sql-etl-6d4cf56db6-x7k2p": etl, "lake-sql-etl-2-6d4cf56db6-x7k2p": other}
    prometheus, api = start_prometheus(tmp_path / "prometheus", tmp_path / "tls.crt", pods)

    def wait_for(count):
        def values():
            return [each["value"][1] for each in api.request("GET", path).json["data"]["result"]]

        prometheus.wait_until(lambda: values() == [str(count)])

    with ThreadPoolExecutor() as threads, closing(prometheus):
        Client(other.endpoint, ADMIN).start(LONG_RESULT)
        wait_for(0)
        # An unread result holds the warehouse's one turn, so the other two statements queue.
        client = Client(etl.endpoint, ADMIN)
        answer = client.start(LONG_RESULT)
        queued = [threads.submit(Client(etl.endpoint, ADMIN).sql, "SELECT 1") for _ in range(2)]
        wait_for(3)
        assert b'bergy_queries_queued{class="L"} 2' in etl.endpoint.request("GET", "/metrics").body
        client.finish(answer)
        assert [each.result() for each in queued] == [[(1,)], [(1,)]]
        wait_for(0)
