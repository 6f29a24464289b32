"""Garbage collection as whole lakes and other engines see it."""

import shutil

from support.lake import Lake
from support.rest import change, ok

CREATE = "CREATE TABLE t (a INT) TBLPROPERTIES ('bergy.gc.grace-ms' = '0')"
EXPIRE = "CALL system.expire_snapshots('t', TIMESTAMP '2999-01-01')"
ORPHANS = "CALL system.remove_orphan_files('t', now())"
TABLE = "/v1/namespaces/default/tables/t"


def overwritten(lake):
    lake.sql(f"{CREATE}; INSERT INTO t VALUES (1); INSERT OVERWRITE t VALUES (2)")


def test_500_appends_leave_under_2_mb(lake):
    appends = "".join(f"INSERT INTO t VALUES ({n});" for n in range(500))
    lake.run("sql", stdin=f"{CREATE}; {appends}")
    lake.run("sql", f"ALTER TABLE t EXECUTE optimize; {EXPIRE}")
    assert lake.sql("SELECT count(*), max(a) FROM t") == [(500, 499)]
    size = sum(path.stat().st_size for path in lake.path.rglob("*") if path.is_file())
    print(size, sum(path.stat().st_size for path in lake.files()))
    assert size < 2_000_000


def test_a_copied_or_restored_lake_deletes_none_of_the_originals_files(lake, tmp_path):
    overwritten(lake)
    before = set(lake.files())
    shutil.copytree(lake.path, tmp_path / "copy")
    lake.run("catalog", "backup", str(tmp_path / "backup.db"))
    restored = Lake(tmp_path / "restored")
    restored.run("catalog", "restore", str(tmp_path / "backup.db"))
    for other in Lake(tmp_path / "copy"), restored:
        other.run("sql", f"{EXPIRE}; {ORPHANS}; DROP TABLE t PURGE")
    assert before <= set(lake.files())


def test_engines_cannot_remove_snapshots_that_another_root_shares(lake, server):
    overwritten(lake)
    first = lake.value("SELECT snapshot_id FROM t.snapshots WHERE parent_id IS NULL")
    removal = change({"action": "remove-snapshots", "snapshot-ids": [first]})
    for make, name, drop in [
        ("CREATE BRANCH dev", "dev", "DROP BRANCH dev"),
        ("CREATE TABLE c CLONE t", "default.c", "DROP TABLE c PURGE"),
        ("CREATE STREAM s ON TABLE t", "default.s", "DROP STREAM s"),
    ]:
        tag = server.request("GET", TABLE).headers["ETag"]
        lake.sql(make)
        shown = server.request("GET", TABLE, headers={"If-None-Match": tag}).json
        assert shown["metadata"]["properties"]["gc.enabled"] == "false"
        reply = server.request("POST", TABLE, removal)
        assert (reply.status, name in reply.json["error"]["message"]) == (400, True)
        lake.sql(drop)
    assert "gc.enabled" not in ok(server, "POST", TABLE, removal)["metadata"]["properties"]
    assert lake.value("SELECT count(*) FROM t.snapshots") == 1


def test_a_purge_over_rest_deletes_files_and_a_drop_does_not(lake, server):
    overwritten(lake)
    assert server.request("DELETE", TABLE).status == 204
    lake.sql("UNDROP TABLE t")
    assert server.request("DELETE", f"{TABLE}?purgeRequested=true").status == 204
    assert lake.files() == []


def test_an_unregistered_table_is_no_longer_ours(lake, server):
    overwritten(lake)
    ok(server, "POST", f"{TABLE}/unregister")
    before = lake.files()
    lake.sql("UNDROP TABLE t; DROP TABLE t PURGE")
    assert lake.files() == before


def test_on_another_catalog_it_honours_gc_enabled(lake, server, tmp_path):
    overwritten(lake)
    client = Lake(tmp_path / "client")
    client.configure({"catalog": server.url})
    lake.sql("CREATE TAG held")
    assert "gc.enabled" in client.error(EXPIRE)
    lake.sql("DROP TAG held")
    assert client.records(EXPIRE)[0]["deleted_data_files_count"] == 1
    assert client.sql(ORPHANS) == []
    assert client.sql("FROM t") == [(2,)]
    client.sql("DROP TABLE t PURGE")
    assert lake.files() == []
