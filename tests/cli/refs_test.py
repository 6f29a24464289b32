"""bergy branch, tag, log and diff; --ref; and a ref over REST."""

import json

import pyarrow as pa
from support.rest import SCHEMA, TABLE, TABLES, change, client, create, identifier, ok, refusal


def records(lake, *words):
    return json.loads(lake.run(*words, "--format", "json").stdout)


def test_commands_manage_refs_and_show_history(lake, tmp_path):
    (tmp_path / "more.csv").write_text("a\n2\n3\n")
    lake.sql("CREATE TABLE t AS SELECT 1 AS a")
    lake.run("branch", "etl")
    lake.run("load", "t", tmp_path / "more.csv", "--ref", "etl")
    lake.run("tag", "loaded", "etl")
    newest, oldest = records(lake, "log", "etl")
    assert newest["message"] == "2 rows loaded into t"
    assert records(lake, "log", "--ref", "loaded", "-n", "1") == [newest]
    assert records(lake, "tag") == [{"name": "loaded", "commit_id": newest["commit_id"]}]
    assert records(lake, "diff", "main", "etl") == [
        {"kind": "table", "name": "default.t", "change": "rows", "rows_before": 1, "rows_after": 3}
    ]
    lake.run("branch", "--assign", "etl", oldest["commit_id"][:8])
    assert records(lake, "diff", "etl") == []
    lake.run("branch", "--drop", "etl")
    assert [each["name"] for each in records(lake, "branch")] == ["main"]


def test_wrong_calls_change_nothing(lake):
    refused = lake.run("branch", 'x"; CREATE TAG "y', status=1).stderr
    assert "cannot name a branch" in refused
    assert "line 1" not in refused
    assert 'no branch or tag "nope"' in lake.error("SELECT 1", "--ref", "nope")
    for words in (["branch", "--drop"], ["tag", "--assign", "x"], ["log", "-n", "x"], ["diff"]):
        lake.run(*words, status=2)
    assert "/iceberg/REF" in lake.run("serve", "--ref", "etl", status=2).stderr
    assert not lake.path.exists()


def test_check_covers_the_files_of_every_ref(lake):
    lake.sql('CREATE TABLE t (a INT); CREATE BRANCH etl; INSERT INTO "t@etl" VALUES (1)')
    lake.run("check")
    [data] = lake.files("*.parquet")
    data.unlink()
    assert "default.t@etl" in lake.run("check", status=1).stdout


def test_an_engine_reaches_a_branch_by_its_uri_or_by_name(server):
    create(server, "t")
    server.lake.sql("CREATE BRANCH etl; CREATE TAG frozen")
    client(server, "/iceberg/etl").load_table("ns.t").append(pa.table({"id": [1]}))
    client(server).load_table("ns.t@etl").append(pa.table({"id": [2]}))
    ok(server, "POST", TABLES, {"name": "u@etl", "schema": SCHEMA})
    assert server.lake.sql("FROM ns.t ORDER BY id; FROM ns.u", "--ref", "etl") == [(1,), (2,)]
    assert server.lake.sql("FROM ns.t") == []
    assert client(server).list_tables("ns") == [("ns", "t")]

    note = change({"action": "set-properties", "updates": {"k": "v"}})
    mixed = [{"identifier": identifier(name), **note} for name in ("t@etl", "t")]
    refs = server.lake.sql("LIST REFERENCES")
    for path, body in (
        (f"{TABLE}@frozen", note),
        ("/iceberg/frozen" + TABLE, note),
        ("/v1/transactions/commit", {"table-changes": mixed}),
    ):
        assert refusal(server.request("POST", path, body)) == (400, "BadRequest")
    assert refusal(server.request("GET", f"{TABLE}@nope")) == (404, "NoSuchTable")
    assert server.lake.sql("LIST REFERENCES") == refs


def test_pyiceberg_reads_and_appends_to_a_clone(server):
    create(server, "t")
    server.lake.sql(
        "INSERT INTO ns.t VALUES (1), (2); DELETE FROM ns.t WHERE id = 1;"
        "CREATE TABLE ns.c CLONE ns.t"
    )
    clone = client(server).load_table("ns.c")
    clone.append(pa.table({"id": [3]}))
    assert sorted(clone.scan().to_arrow()["id"].to_pylist()) == [2, 3]
    assert server.lake.sql("FROM ns.t") == [(2,)]
