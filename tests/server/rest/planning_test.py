"""Server-side scan planning. tests/interop compares it with Java's planner."""

import pytest
from pyiceberg.catalog.rest import RestCatalog

TABLE = "/v1/namespaces/db/tables/t"


@pytest.fixture
def table(server):
    """Three appends, of one file each: ids 0 to 9, 10 to 19 and 20 to 29."""
    inserts = "".join(
        f"""INSERT INTO db.t SELECT i, DATE '2024-01-01' + {n}, {{'x': i}}, -i
            FROM range({n * 10}, {n * 10 + 10}) AS r(i);"""
        for n in range(3)
    )
    server.lake.sql(f"""
        CREATE NAMESPACE db;
        CREATE TABLE db.t (id BIGINT, day DATE, point STRUCT<x: INT>, "a.b" INT)
        PARTITIONED BY (day); {inserts}""")
    return server


def plan(server, **request):
    body = {key.replace("_", "-"): value for key, value in request.items()}
    return server.request("POST", f"{TABLE}/plan", body)


def days(reply):
    assert reply.status == 200, reply.body
    tasks = reply.json["file-scan-tasks"]
    return sorted(int(task["data-file"]["partition"][0][-2:]) for task in tasks)


def snapshots(server):
    listed = server.request("GET", TABLE).json["metadata"]["snapshots"]
    return [each["snapshot-id"] for each in sorted(listed, key=lambda s: s["sequence-number"])]


def compare(kind, term, value):
    return {"type": kind, "term": term, "value": value}


def refusal(reply):
    return reply.status, reply.json["error"]["type"]


def test_filters_prune_and_come_back_as_residuals(table):
    bucket = compare("eq", {"type": "transform", "transform": "bucket[4]", "term": "id"}, 1)
    for where, expected in [
        (True, [1, 2, 3]),
        (False, []),
        (compare("eq", "id", 12), [2]),
        (compare("gt", "point.x", 19), [3]),
        (compare("gt", "a.b", -5), [1]),
        (compare("eq", "day", "2024-01-02"), [2]),
        (compare("eq", "day", 19724), [2]),
        ({"type": "lt", "left": {"type": "reference", "id": 1}, "right": 10}, [1]),
        ({"type": "not", "child": compare("lt", "id", 10)}, [2, 3]),
        ({"type": "not", "child": bucket}, [1, 2, 3]),
        ({"type": "and", "left": bucket, "right": compare("lt", "id", 10)}, [1]),
        ({"type": "or", "left": bucket, "right": compare("lt", "id", 10)}, [1, 2, 3]),
    ]:
        reply = plan(table, filter=where)
        assert days(reply) == expected, where
        assert all(task["residual-filter"] == where for task in reply.json["file-scan-tasks"])
    assert days(plan(table, filter=compare("eq", "ID", 12), case_sensitive=False)) == [2]
    nested = b'{"filter":' + b'{"type":"not","child":' * 2000 + b"false" + b"}" * 2001
    assert days(table.request("POST", f"{TABLE}/plan", nested)) == []

    reply = plan(table, filter=compare("eq", "day", 19724), stats_fields=["id"])
    file = reply.json["file-scan-tasks"][0]["data-file"]
    assert file["value-counts"] == {"keys": [1], "values": [10]}
    assert file["upper-bounds"] == {"keys": [1], "values": ["1300000000000000"]}


def test_snapshots_ranges_and_their_schemas(table):
    table.lake.sql("""
        DELETE FROM db.t WHERE id = 15;
        ALTER TABLE db.t RENAME COLUMN id TO key;
        ALTER TABLE db.t SET TBLPROPERTIES ('commit.manifest.min-count-to-merge' = '2');
        INSERT INTO db.t (key, day) VALUES (30, DATE '2024-01-04')""")
    first, second, _, deleted, last = snapshots(table)
    assert days(plan(table, snapshot_id=second, filter=compare("gt", "key", 9))) == [2]
    old_name = compare("gt", "id", 9)
    assert days(plan(table, snapshot_id=second, filter=old_name, use_snapshot_schema=True)) == [2]
    assert len(plan(table).json["delete-files"]) == 1

    appended = plan(table, start_snapshot_id=first, end_snapshot_id=last)
    assert (days(appended), appended.json["delete-files"]) == ([2, 3, 4], [])
    assert days(plan(table, start_snapshot_id=deleted, end_snapshot_id=last)) == [4]
    assert days(plan(table, start_snapshot_id=last, end_snapshot_id=last)) == []


def test_bad_requests_are_refused_with_their_cause(table):
    first, _, last = snapshots(table)
    deep = compare("eq", "id", 1)
    for level in range(510):
        deep = {"type": ("and", "or")[level % 2], "left": deep, "right": compare("eq", "id", 2)}
    for request, cause in [
        ({"snapshot_id": 7}, "no snapshot 7"),
        ({"snapshot_id": "7"}, "snapshot-id"),
        ({"start_snapshot_id": first}, "end-snapshot-id"),
        ({"start_snapshot_id": last, "end_snapshot_id": first}, "not an ancestor"),
        ({"snapshot_id": last, "start_snapshot_id": first, "end_snapshot_id": last}, "not both"),
        ({"filter": compare("eq", "ID", 1)}, 'no column "ID"'),
        ({"filter": compare("like", "id", 1)}, "like"),
        ({"filter": {"type": "and", "left": True}}, "a filter is"),
        ({"filter": deep}, "500 deep"),
        ({"stats_fields": ["nope"]}, 'no column "nope"'),
        ({"select": "id"}, "select"),
    ]:
        reply = plan(table, **request)
        assert (reply.status, cause in reply.json["error"]["message"]) == (400, True), reply.body

    plan_path = f"{TABLE}/plan/{plan(table).json['plan-id']}"
    assert table.request("DELETE", plan_path).status == 204
    for method in ("GET", "DELETE"):
        assert refusal(table.request(method, f"{TABLE}/plan/x")) == (404, "NoSuchPlanIdException")
    reply = table.request("POST", f"{TABLE}/tasks", {"plan-task": "x"})
    assert refusal(reply) == (404, "NoSuchPlanTaskException")


def test_pages_hold_each_file_once_whatever_is_committed_between_them(server):
    rows = "INSERT INTO db.t SELECT i, i % 15 FROM range({}, {}) AS r(i);"
    server.lake.sql(f"""
        CREATE NAMESPACE db;
        CREATE TABLE db.t (id BIGINT, part INT) PARTITIONED BY (part);
        {rows.format(0, 30)} {rows.format(30, 60)}
        DELETE FROM db.t WHERE id % 30 < 15""")
    files = server.lake.sql("SELECT file_path FROM db.t.data_files")

    # Each task repeats the filter, so a long one makes short pages.
    padded = compare("gt-eq", "id", 0) | {"comment": "x" * 700_000}
    pages = [plan(server, filter=padded).json]
    server.lake.sql(rows.format(60, 61) + "ALTER TABLE db.t RENAME COLUMN id TO key")
    while pages[-1]["plan-tasks"]:
        [token] = pages[-1]["plan-tasks"]
        pages.append(server.request("POST", f"{TABLE}/tasks", {"plan-task": token}).json)

    assert [len(page["file-scan-tasks"]) for page in pages] == [12, 12, 6]
    tasks = [(task, page["delete-files"]) for page in pages for task in page["file-scan-tasks"]]
    assert sorted((task["data-file"]["file-path"],) for task, _ in tasks) == sorted(files)
    for task, deletes in tasks:
        [index] = task["delete-file-references"]
        assert deletes[index]["partition"] == task["data-file"]["partition"]

    server.lake.sql("DROP TABLE db.t; CREATE TABLE db.t (id BIGINT)")
    reply = server.request("POST", f"{TABLE}/tasks", {"plan-task": token})
    assert refusal(reply) == (404, "NoSuchPlanTaskException")
    assert days(plan(server)) == []


def test_pyiceberg_reads_through_the_servers_plan(table):
    table.lake.sql("DELETE FROM db.t WHERE id = 15")
    catalog = RestCatalog("bergy", uri=table.url, **{"scan-planning-mode": "server"})
    scan = catalog.load_table("db.t").scan("id > 12 AND day = '2024-01-02'", ("id",))
    assert sorted(scan.to_arrow()["id"].to_pylist()) == [13, 14, 16, 17, 18, 19]
    table.wait_for("POST .*/plan")
