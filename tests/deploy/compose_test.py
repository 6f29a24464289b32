import json
from http.client import HTTPConnection

import pytest
from deploy.host import Endpoint, conda, free_port, refusal
from deploy.stack import PASSWORDS, compose_command, render
from support.identity import basic, bearer, log_in
from support.trino import Client

ADMIN = basic("root", PASSWORDS["BERGY_ADMIN_PASSWORD"])
CORE = {"postgres", "seaweedfs", "bucket", "admin", "bergy"}


def test_profiles_add_trino_and_workers():
    assert set(render()["services"]) == CORE
    assert set(render("--profile", "trino")["services"]) == CORE | {"trino", "trino-worker"}
    assert set(render("--profile", "workers")["services"]) == CORE | {"worker"}


@pytest.mark.parametrize("missing", PASSWORDS)
def test_no_password_has_a_default(missing):
    assert missing in refusal(*compose_command(), "config", env=PASSWORDS | {missing: ""})


def test_ports_are_published_on_loopback_only():
    services = render("--profile", "*")["services"].values()
    assert {port["host_ip"] for each in services for port in each.get("ports", [])} == {"127.0.0.1"}


def test_the_server_and_the_store_want_a_login(stack):
    assert stack.bergy.request("GET", "/v1/namespaces").status == 401
    assert stack.bergy.request("GET", "/v1/namespaces", headers=ADMIN).status == 200
    assert Endpoint(stack.ports[8333]).request("GET", "/lake").status == 403


def start_trino(stack, name, port):
    """With the stack's files, and what the image's launcher adds."""
    programs = conda("trino-server=434", "openjdk=17")
    home = programs.parent / "opt/trino-server"
    container = stack.create(name, {8090: port})
    etc = container.folder / "etc/trino"
    (etc / "plugin").mkdir()
    (etc / "plugin/iceberg").symlink_to(home / "plugin/iceberg")
    options = f"""-Xmx1g -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData
        -Dfile.encoding=UTF-8 -Djdk.attach.allowAttachSelf=true
        -Djava.net.preferIPv4Stack=true -Djava.io.tmpdir=. -Dnode.environment=docker
        -Dnode.bind-ip=127.0.0.1 -Dnode.internal-address=127.0.0.1 -Dnode.external-address=127.0.0.1
        -Dconfig=etc/trino/config.properties -Dcatalog.config-dir=etc/trino/catalog
        -Dplugin.dir=etc/trino/plugin -cp {home}/lib/* io.trino.server.TrinoServer"""
    return container.start(programs / "java", *options.split())


def ask_trino(port, sql):
    rows = []
    connection = HTTPConnection("127.0.0.1", port, timeout=60)
    connection.request("POST", "/v1/statement", sql, {"X-Trino-User": "test"})
    while True:
        answer = json.load(connection.getresponse())
        assert "error" not in answer, answer["error"]["message"]
        rows += answer.get("data", [])
        if "nextUri" not in answer:
            connection.close()
            return rows
        connection.request("GET", answer["nextUri"].partition(str(port))[2])


def test_trino_and_its_worker_read_and_write_the_lake(stack):
    port = stack.ports[8090]
    nodes = [start_trino(stack, "trino", port), start_trino(stack, "trino-worker", free_port())]
    # A new store is slow to take its first write, so that happens while the nodes start.
    Client(stack.bergy, ADMIN).sql("CREATE TABLE both_ways AS SELECT 1 AS n")
    for node in nodes:
        node.wait_until(lambda node=node: "SERVER STARTED" in node.log)
    active = "SELECT coordinator FROM system.runtime.nodes WHERE state = 'active' ORDER BY 1"
    nodes[0].wait_until(lambda: ask_trino(port, active) == [[False], [True]])

    table = "lakehouse.default.both_ways"
    assert ask_trino(port, f"INSERT INTO {table} SELECT n + 1 FROM {table}") == [[1]]
    assert Client(stack.bergy, ADMIN).sql("FROM both_ways ORDER BY n") == [(1,), (2,)]
    for node in nodes:
        node.close()


def test_a_worker_shares_the_lake(stack):
    port = free_port()
    stack.start("worker", own_ports={8181: port})
    Client(stack.bergy, ADMIN).sql("CREATE TABLE shared AS SELECT 1 AS n")
    Client(Endpoint(port), ADMIN).sql("INSERT INTO shared VALUES (2)")
    assert Client(stack.bergy, ADMIN).sql("FROM shared ORDER BY n") == [(1,), (2,)]

    table = stack.bergy.request("GET", "/v1/namespaces/default/tables/shared", headers=ADMIN).json
    assert table["metadata-location"].startswith("s3://lake/warehouse/")
    # The folder of the configuration is root's in the container.
    folder = stack.containers["bergy"].folder / "etc/bergy"
    assert [path.name for path in folder.iterdir()] == ["bergy.json"]


def test_a_second_up_keeps_the_tables_and_the_logins(stack):
    token = log_in(stack.bergy, "root", PASSWORDS["BERGY_ADMIN_PASSWORD"]).json["access_token"]
    Client(stack.bergy, ADMIN).sql("CREATE TABLE kept AS SELECT 7 AS n")
    stack.run("bucket")
    stack.run("admin")
    assert Client(stack.bergy, bearer(token)).sql("FROM kept") == [(7,)]
    # A new container has no cached copy of the files.
    assert stack.create("bergy").run("bergy", "sql", "--format=csv", "FROM kept") == "n\n7\n"
