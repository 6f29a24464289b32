"""The WebHDFS backend against Hadoop: its name nodes, its gateway, and a faulty proxy."""

import random
from contextlib import closing

import pytest
from interop.harness.hadoop import Hdfs
from support.contract import check_storage_contract
from support.proxy import FaultyProxy

TABLE = "CREATE TABLE t (n int, part string) PARTITIONED BY (part);"
INSERT = "INSERT INTO t SELECT range, ['a b', 'x:y/z', '5%+é'][range % 3 + 1] FROM range(30);"
TOTALS = "SELECT count(*), sum(n)::int, count(DISTINCT part) FROM t"


@pytest.fixture(scope="module")
def hdfs(tmp_path_factory):
    with closing(Hdfs(tmp_path_factory.mktemp("hdfs"))) as cluster:
        yield cluster


def test_the_contract_holds_on_name_nodes(hdfs):
    check_storage_contract(hdfs.location(), hdfs.settings)


def test_the_contract_holds_through_httpfs(hdfs):
    check_storage_contract(hdfs.location(), hdfs.gateway_settings)


def test_a_table_outlives_a_failover(hdfs, lake):
    lake.configure({"warehouse": hdfs.location(), "storage": hdfs.settings})
    lake.sql(TABLE + INSERT)
    hdfs.fail_over()
    lake.sql("DELETE FROM t WHERE n < 10")
    assert lake.sql(TOTALS) == [(20, 390, 3)]
    assert lake.metadata_file("t").startswith("hdfs://lake/")


def test_the_data_node_syncs_what_is_written(hdfs, lake):
    lake.configure({"warehouse": hdfs.location(), "storage": hdfs.settings})
    lake.sql(TABLE)
    before = hdfs.ask("syncs")
    lake.sql(INSERT)
    # Three data files, a manifest, its list and the metadata.
    assert hdfs.ask("syncs") - before >= 6


@pytest.mark.parametrize("route", ["settings", "gateway_settings"])
def test_a_user_without_rights_is_told_so(hdfs, lake, route):
    storage = getattr(hdfs, route) | {"webhdfs.user": "nobody"}
    lake.configure({"warehouse": hdfs.location(), "storage": storage})
    assert "Permission denied: user=nobody" in lake.error(TABLE)


def test_faults_lose_and_double_nothing(hdfs, lake):
    """The gateway redirects to the host that it was asked by, so data passes the proxy too."""
    chance = random.Random(1)
    faults = ["503", "reset", "cut", "lost"]

    def choose(method, path):
        return chance.choice(faults) if chance.random() < 0.15 else None

    with FaultyProxy(hdfs.url("gateway"), choose) as proxy:
        storage = hdfs.settings | {"webhdfs.endpoint.lake": proxy.url}
        lake.configure({"warehouse": hdfs.location(), "storage": storage})
        lake.sql(TABLE + INSERT * 3 + "DELETE FROM t WHERE n < 10")
        assert lake.sql(TOTALS) == [(60, 1170, 3)]
    assert {fault for _, _, fault in proxy.requests} == {None, *faults}


@pytest.mark.parametrize("step", ["data=true", "op=RENAME"])
def test_a_write_survives_a_lost_reply(hdfs, lake, step):
    seen = []

    def choose(method, path):
        if step not in path:
            return None
        seen.append(path)
        return "lost" if len(seen) == 1 else None

    with FaultyProxy(hdfs.url("gateway"), choose) as proxy:
        storage = hdfs.settings | {"webhdfs.endpoint.lake": proxy.url}
        location = hdfs.location()
        lake.configure({"warehouse": location, "storage": storage})
        lake.sql(TABLE)
        assert len(seen) == 2
        assert hdfs.ask("files", location=location) == [lake.metadata_file("t")]
