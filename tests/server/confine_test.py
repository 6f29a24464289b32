"""Locations that clients name. "Outside" is always a folder of the test's own."""

import json
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from pyiceberg.exceptions import ForbiddenError
from support.rest import (
    SCHEMA,
    TABLE,
    TABLES,
    VIEWS,
    change,
    client,
    create,
    ok,
    refusal,
    set_properties,
    state,
    view,
)
from support.server import Server

DENIED = (403, "Forbidden")
REGISTER = "/v1/namespaces/ns/register"


@pytest.fixture
def outside(tmp_path):
    (tmp_path / "outside").mkdir()
    return tmp_path / "outside"


def add_snapshot(manifest_list):
    snapshot = {
        "snapshot-id": 1,
        "sequence-number": 9,
        "timestamp-ms": 1,
        "summary": {"operation": "append"},
        "manifest-list": manifest_list,
    }
    return change({"action": "add-snapshot", "snapshot": snapshot})


def requests_naming(place):
    new = {"name": "n", "schema": SCHEMA}
    file = f"{place}/file"
    statistics = {"snapshot-id": 1, "statistics-path": file, "file-size-in-bytes": 1}
    puffin = {**statistics, "file-footer-size-in-bytes": 1, "blob-metadata": []}
    yield "/v1/namespaces", {"namespace": ["n"], "properties": {"location": place}}
    yield "/v1/namespaces/ns/properties", {"updates": {"location": place}}
    yield TABLES, {**new, "location": place}
    yield TABLES, {**new, "location": place, "stage-create": True}
    yield VIEWS, view("v", location=place)
    yield VIEWS, view("v", properties={"write.metadata.path": place})
    yield REGISTER, {"name": "n", "metadata-location": file}
    yield f"{REGISTER}-view", {"name": "n", "metadata-location": file}
    yield TABLE, change({"action": "set-location", "location": place})
    yield TABLE, add_snapshot(file)
    yield TABLE, change({"action": "set-statistics", "statistics": puffin})
    yield TABLE, change({"action": "set-partition-statistics", "partition-statistics": statistics})
    for kind in ["data", "metadata", "object-storage", "folder-storage"]:
        yield TABLES, {**new, "properties": {f"write.{kind}.path": place}}
        yield TABLE, change(set_properties({f"write.{kind}.path": place}))


def test_no_request_names_a_place_outside(server, outside):
    create(server, "t")
    warehouse = server.lake.path / "warehouse"
    (warehouse / "link").symlink_to(outside)
    (warehouse / "dangling").symlink_to(outside / "new")
    before = state(server)
    for place in [
        str(outside),
        f"file://{server.lake.path}",
        f"file://{warehouse}2",
        f"file://{warehouse}/new/../../../outside",
        f"file:{warehouse}/link/new",
        f"{warehouse}/dangling",
    ]:
        for path, body in requests_naming(place):
            assert refusal(server.request("POST", path, body)) == DENIED, (path, body)
    assert state(server) == before
    assert list(outside.iterdir()) == []


def test_a_manifest_names_a_file_outside_only_if_that_is_allowed(lake, outside):
    rows = outside / "rows.parquet"
    pq.write_table(pa.table({"id": [7]}), rows)
    with Server(lake) as server:
        create(server, "t")
        with pytest.raises(ForbiddenError, match=r"rows\.parquet"):
            client(server).load_table("ns.t").add_files([f"file://{rows}"])
        assert lake.sql("FROM ns.t") == []
    lake.configure({"allowed-locations": [str(outside)]})
    with Server(lake) as server:
        client(server).load_table("ns.t").add_files([f"file://{rows}"])
        assert lake.sql("FROM ns.t") == [(7,)]
        ok(server, "POST", TABLES, {"name": "n", "schema": SCHEMA, "location": f"{outside}/n"})


def test_a_registered_file_and_a_manifest_list_lead_nowhere_outside(server, outside):
    create(server, "t")
    server.lake.sql(f"CREATE TABLE ns.far LOCATION '{outside}' AS SELECT 1::BIGINT AS id")
    warehouse = server.lake.path / "warehouse"
    far = ok(server, "GET", f"{TABLES}/far")["metadata"]
    [snapshot] = far["snapshots"]
    copy = shutil.copy(Path(snapshot["manifest-list"].removeprefix("file://")), warehouse)
    assert refusal(server.request("POST", TABLE, add_snapshot(copy))) == DENIED
    snapshot["manifest-list"] = copy
    file = warehouse / "far.metadata.json"
    file.write_text(json.dumps({**far, "location": str(warehouse / "far"), "metadata-log": []}))
    reply = server.request("POST", REGISTER, {"name": "n", "metadata-location": str(file)})
    assert refusal(reply) == DENIED
    reply = server.request("POST", f"{TABLES}/far", change(set_properties({"k": "v"})))
    assert refusal(reply) == DENIED


def test_missing_and_damaged_files_are_the_clients_fault(server):
    create(server, "t")
    warehouse = server.lake.path / "warehouse"
    (warehouse / "damaged").write_text("{}")
    for file in [f"{warehouse}/missing", f"{warehouse}/damaged"]:
        register = {"name": "n", "metadata-location": file}
        for path, body in [
            (TABLE, add_snapshot(file)),
            (REGISTER, register),
            (f"{REGISTER}-view", register),
        ]:
            assert refusal(server.request("POST", path, body)) == (400, "BadRequest")
