"""PyIceberg as a client, beside the command line on the same lake."""

import sqlite3
from contextlib import closing

import pyarrow as pa
import pytest
from pyiceberg import exceptions
from pyiceberg.types import StringType
from support.rest import client


def ids(*values):
    return pa.table({"id": pa.array(values, pa.int64())})


def scan(table):
    return sorted(table.refresh().scan().to_arrow()["id"].to_pylist())


@pytest.mark.parametrize("path", ["", "/iceberg", "/iceberg/main"])
def test_both_write_one_table(server, path):
    catalog = client(server, path, warehouse="lakehouse")
    catalog.create_namespace("ns")
    table = catalog.create_table("ns.t", ids().schema)
    table.append(ids(1, 2))
    server.lake.sql("INSERT INTO ns.t VALUES (3)")
    assert scan(table) == [1, 2, 3]
    table.delete("id = 1")
    with table.update_schema() as update:
        update.add_column("note", StringType())
    catalog.rename_table("ns.t", "ns.u")
    assert server.lake.sql("FROM ns.u ORDER BY id") == [(2, None), (3, None)]
    server.lake.run("check")


def test_a_staged_table_appears_with_its_rows_and_is_the_lakes_own(server):
    catalog = client(server)
    catalog.create_namespace("ns")
    with catalog.create_table_transaction("ns.t", ids().schema) as transaction:
        transaction.append(ids(1))
        assert not catalog.table_exists("ns.t")
    table = catalog.load_table("ns.t")
    assert scan(table) == [1]
    with closing(sqlite3.connect(server.lake.path / "catalog.db")) as store:
        claims = store.execute("SELECT location FROM bergy_claims").fetchall()
    assert claims == [(table.location(),)]


def test_awkward_names_are_reachable(server):
    catalog = client(server)
    space = ("my ns", "a+b", "x/y", "é%41")
    catalog.create_namespace(space)
    catalog.create_table((*space, "t /+%"), ids().schema).append(ids(4))
    assert catalog.list_namespaces(space[:3]) == [space]
    assert catalog.list_tables(space) == [(*space, "t /+%")]
    assert scan(catalog.load_table((*space, "t /+%"))) == [4]


def test_namespaces_have_properties_and_a_location(server):
    catalog = client(server)
    assert catalog.list_namespaces() == []
    catalog.create_namespace("ns", {"a": "1", "b": "2"})
    summary = catalog.update_namespace_properties("ns", {"a", "z"}, {"c": "3"})
    assert (summary.removed, summary.updated, summary.missing) == (["a"], ["c"], ["z"])
    location = f"file://{server.lake.path}/warehouse/ns"
    assert catalog.load_namespace_properties("ns") == {"b": "2", "c": "3", "location": location}
    catalog.create_table("ns.t", ids().schema)
    with pytest.raises(exceptions.NamespaceNotEmptyError):
        catalog.drop_namespace("ns")
    catalog.purge_table("ns.t")
    catalog.drop_namespace("ns")
    assert not catalog.namespace_exists("ns")
