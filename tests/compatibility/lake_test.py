"""Each stored lake must open whole, give its recorded answers, and take writes."""

import json
import sqlite3
from contextlib import closing

import pytest
from compatibility.answers import ask
from compatibility.place import LAKES, empty_site, unpack
from support.identity import bearer, log_in, who
from support.lake import Lake
from support.rest import change, ok
from support.server import Server
from support.trino import Client

NAMES = sorted(path.stem for path in LAKES.glob("*.json"))


@pytest.fixture(params=NAMES)
def name(request):
    return request.param


@pytest.fixture
def record(name):
    return json.loads((LAKES / f"{name}.json").read_text())


@pytest.fixture
def lake(name):
    with empty_site() as lake:
        unpack(LAKES / f"{name}.tar.gz")
        yield lake


def check_answers(lake, record):
    for user, recorded in record["answers"].items():
        for query, rows in ask(lake, user, recorded).items():
            # A later version may add columns.
            columns = recorded[query][0]
            kept = [{key: value for key, value in row.items() if key in columns} for row in rows]
            assert kept == recorded[query], query


def test_it_gives_the_recorded_answers(lake, record):
    lake.run("check")
    check_answers(lake, record)
    assert "lacks SELECT" in lake.error("FROM v3", "--user", "ann")


def test_its_backup_restores(lake, record):
    for path in lake.path.glob("catalog.db*"):
        path.unlink()
    lake.run("catalog", "restore", lake.path / "backup.sqlite")
    check_answers(lake, record)


def test_its_logins_receipts_and_settings_hold(lake, record):
    headers, receipt = bearer(record["token"]), record["receipt"]
    with Server(lake) as server:
        assert who(server, record["token"]) == ("chief", {"admin", "public"})
        assert log_in(server, "ann", "another password").status == 401
        token = log_in(server, "ann", "a test password").json["access_token"]
        classes = "SELECT DISTINCT class FROM system.queries JOIN range(1) ON user_name = 'ann'"
        assert Client(server, bearer(token)).sql(classes) == [("L",)]

        removal = change({"action": "remove-properties", "removals": ["sent"]})
        ok(server, "POST", receipt["path"], removal, headers)
        keyed = headers | {"Idempotency-Key": receipt["key"]}
        again = ok(server, "POST", receipt["path"], receipt["body"], keyed)
        assert again["metadata-location"] == receipt["metadata-location"]
        now = ok(server, "GET", receipt["path"], None, headers)
        assert "sent" not in now["metadata"]["properties"]


WRITES = """
    INSERT INTO types (small) VALUES (8);
    UPDATE v1 SET note = 'c' WHERE id = 0;
    UPDATE v2 SET note = 'c' WHERE id = 0;
    CREATE TABLE drained AS FROM v3_feed;
    UPDATE v3 SET note = 'c' WHERE id = 0;
    DELETE FROM upgraded WHERE id = 1;
    DELETE FROM cloned WHERE id < 9;
    DELETE FROM imported;
    INSERT INTO registered VALUES (3);
    INSERT INTO evolved (id) VALUES (3);
    UPDATE sales.orders SET id = id + 10;
    CALL system.publish_changes('audited', 'job-7');
    UNDROP TABLE dropped;
    MERGE BRANCH open INTO main;
    CREATE OR REPLACE VIEW notes AS SELECT id FROM v2 WHERE note = 'c';
    REVOKE SELECT ON SCHEMA sales FROM reader;
    ALTER MAINTENANCE SCHEDULE paused RESUME;
"""
TIDYING = """
    ALTER TABLE {0} SET TBLPROPERTIES ('bergy.gc.grace-ms' = '0');
    ALTER TABLE {0} EXECUTE optimize;
    ALTER TABLE {0} EXECUTE expire_snapshots(older_than => '2026-01-05 00:20:00');
    ALTER TABLE {0} EXECUTE remove_orphan_files(older_than => '2026-01-05 00:15:00');
"""
AFTER_WRITES = {
    "SELECT small FROM types WHERE small IS NOT NULL": [(-7,), (8,)],
    "FROM v1": [(0, "c"), (2, "a"), (3, "a")],
    "FROM v2": [(0, "c"), (2, "b"), (4, "again"), (5, "a")],
    "SELECT id, _row_id FROM v3 WHERE note = 'c'": [(0, 0)],
    "FROM v3_feed": [(0, "a", "UPDATE_BEFORE"), (0, "c", "UPDATE_AFTER")],
    "SELECT count(*) FROM drained": [(4,)],
    "FROM upgraded": [(2,), (3,), (4,)],
    "FROM cloned": [(9, "new")],
    "FROM imported": [],
    "FROM registered": [(1,), (2,), (3,)],
    "SELECT id, grade FROM evolved": [(1, 1), (2, 2), (3, 2)],
    "SELECT id FROM sales.orders": [(11,), (12,), (13,)],
    "FROM audited": [(1,), (4,)],
    "FROM dropped": [("kept",)],
    "FROM merged": [(0, "done"), (2, "open"), (3, "a"), (4, "main")],
    "FROM extra": [(5,)],
    'SELECT id FROM "v2@before_merge"': [(0,), (2,), (4,), (5,)],
    "FROM notes": [(0,)],
    "SELECT DISTINCT state FROM system.maintenance_schedules": [("waiting",)],
}


def test_it_takes_writes_and_maintenance(lake):
    files = set((lake.path / "tables").rglob("*.*"))
    lake.sql(WRITES + "".join(TIDYING.format(table) for table in ["v2", "v3", "merged"]))
    assert not all(file.exists() for file in files), "the lake no longer owns its locations"

    for query, rows in ask(lake, "", AFTER_WRITES).items():
        assert sorted(tuple(row.values()) for row in rows) == AFTER_WRITES[query], query
    assert "lacks SELECT" in lake.error("FROM sales.orders", "--user", "ann")
    lake.run("check")


def format_of(lake):
    with closing(sqlite3.connect(lake.path / "catalog.db")) as store:
        names = "name IN ('format-version', 'last-step')"
        return dict(store.execute(f"SELECT name, value FROM bergy_settings WHERE {names}"))


def test_a_stored_lake_has_the_present_format(tmp_path):
    new = Lake(tmp_path)
    new.sql("CREATE SCHEMA s")
    stored = []
    for name in NAMES:
        with empty_site() as lake:
            unpack(LAKES / f"{name}.tar.gz")
            stored.append(format_of(lake))
    assert format_of(new) in stored, "the format grew: see docs/compatibility.md"
