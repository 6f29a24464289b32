"""Each route of the REST catalog and of Nessie's API, with each privilege missing."""

import json
import uuid

import pyarrow as pa
import pytest
from pyiceberg.exceptions import ForbiddenError
from support.identity import User
from support.nessie import delete, key, namespace, put, rewritten
from support.rest import (
    SCHEMA,
    TABLE,
    TABLES,
    VIEWS,
    change,
    client,
    identifier,
    ok,
    set_properties,
    view,
)

NS = "/v1/namespaces/ns"
SELECT, ALTER, CREATE = "SELECT ON ns.t", "ALTER ON ns.t", "CREATE ON SCHEMA ns"
WRITE, ADMIN = "WRITE ON BRANCH main", "admin"
OWN_TABLE, OWN_VIEW = "OWNERSHIP ON ns.t", "OWNERSHIP ON ns.v"
FILTER = "ALTER TABLE ns.t SET ROW FILTER (id = 1)"
SET = change(set_properties({"k": "v"}))
REPORT = {"report-type": "scan-report", "snapshot-id": 1, "metrics": {}}
FILE = {"name": "u", "metadata-location": "/nowhere"}


def renaming(name):
    return {"source": identifier(name), "destination": identifier("u")}


# Method, path, body, all that it needs, and the status that it then gets.
REST = [
    ("GET", "/v1/namespaces", None, [], 200),
    ("GET", "/v1/namespaces?parent=ns", None, [SELECT], 200),
    ("POST", "/v1/namespaces", {"namespace": ["new"]}, ["CREATE ON CATALOG", WRITE], 200),
    ("POST", "/v1/namespaces", {"namespace": ["ns", "new"]}, [CREATE, WRITE], 200),
    ("GET", NS, None, [SELECT], 200),
    ("HEAD", NS, None, [SELECT], 204),
    ("DELETE", NS, None, ["OWNERSHIP ON SCHEMA ns", WRITE], 409),
    ("POST", f"{NS}/properties", {"updates": {"k": "v"}}, ["OWNERSHIP ON SCHEMA ns", WRITE], 200),
    ("GET", TABLES, None, [SELECT], 200),
    ("POST", TABLES, {"name": "u", "schema": SCHEMA}, [CREATE, WRITE], 200),
    ("POST", TABLES, {"name": "u", "schema": SCHEMA, "stage-create": True}, [CREATE, WRITE], 200),
    ("POST", f"{NS}/register", FILE, [ADMIN], 403),
    ("GET", TABLE, None, [SELECT], 200),
    ("HEAD", TABLE, None, [ALTER], 204),
    ("POST", TABLE, SET, [SELECT, ALTER, WRITE], 200),
    (
        "POST",
        TABLE,
        change({"action": "remove-statistics", "snapshot-id": 1}),
        [SELECT, "MAINTAIN ON ns.t", WRITE],
        200,
    ),
    (
        "POST",
        TABLE,
        change({"action": "remove-snapshot-ref", "ref-name": "main"}),
        [SELECT, ALTER, WRITE],
        200,
    ),
    ("DELETE", TABLE, None, [OWN_TABLE, WRITE], 204),
    ("POST", f"{TABLE}/unregister", None, [OWN_TABLE, WRITE], 200),
    ("POST", f"{TABLE}/metrics", REPORT, [SELECT], 204),
    ("POST", f"{TABLE}/plan", {}, [SELECT], 200),
    ("GET", f"{TABLE}/plan/x", None, [SELECT], 404),
    ("DELETE", f"{TABLE}/plan/x", None, [SELECT], 404),
    ("POST", f"{TABLE}/tasks", {"plan-task": "x"}, [SELECT], 404),
    ("POST", "/v1/tables/rename", renaming("t"), [OWN_TABLE, CREATE, WRITE], 204),
    (
        "POST",
        "/v1/transactions/commit",
        {"table-changes": [{"identifier": identifier("t"), **SET}]},
        [SELECT, ALTER, WRITE],
        204,
    ),
    ("GET", VIEWS, None, [SELECT], 200),
    ("POST", VIEWS, view("u"), [CREATE, WRITE], 200),
    ("POST", f"{NS}/register-view", FILE, [ADMIN], 403),
    ("GET", f"{VIEWS}/v", None, ["SELECT ON ns.v"], 200),
    ("HEAD", f"{VIEWS}/v", None, ["SELECT ON ns.v"], 204),
    ("POST", f"{VIEWS}/v", SET, [OWN_VIEW, WRITE], 200),
    ("DELETE", f"{VIEWS}/v", None, [OWN_VIEW, WRITE], 204),
    ("POST", "/v1/views/rename", renaming("v"), [OWN_VIEW, CREATE, WRITE], 204),
]

TREES = "/api/v2/trees"
COMMIT = TREES + "/main@{head}/history/commit"
MAIN = {"type": "BRANCH", "name": "main"}
NESSIE = [
    ("POST", f"{TREES}?name=new&type=BRANCH", MAIN, ["CREATE BRANCH ON CATALOG"], 200),
    ("PUT", TREES + "/dev@{head}", MAIN, ["OWNERSHIP ON BRANCH dev"], 200),
    ("DELETE", TREES + "/dev@{head}", None, ["OWNERSHIP ON BRANCH dev"], 200),
    ("GET", f"{TREES}/main/contents/ns.t", None, [SELECT], 200),
    ("GET", f"{TREES}/dev/contents/ns.v", None, ["SELECT ON ns.v"], 200),
    ("POST", f"{TREES}/main/contents", {"requestedKeys": [key("ns.t")]}, [SELECT], 200),
    ("POST", COMMIT, {"operations": [delete("ns.t")]}, [OWN_TABLE, WRITE], 200),
    ("POST", COMMIT, {"operations": [namespace("ns.new")]}, [CREATE, WRITE], 200),
    (
        "POST",
        TREES + "/main@{head}/history/merge",
        {"fromRefName": "dev"},
        ["MERGE ON BRANCH main"],
        200,
    ),
]


@pytest.fixture
def root(lake):
    lake.sql("""
        CREATE SCHEMA ns; CREATE TABLE ns.t AS SELECT range AS id FROM range(1, 3);
        CREATE TABLE ns.other AS SELECT 9::BIGINT AS id; CREATE VIEW ns.v AS SELECT 1 AS id;
        CREATE BRANCH dev""")
    return User(lake, "root", admin=True)


@pytest.fixture
def ann(lake, root):
    return User(lake, "ann")


def head(server, user):
    return ok(server, "GET", f"{TREES}/main", None, user.headers)["reference"]["hash"]


def grant(lake, *needs):
    lake.sql(";".join(f"GRANT {need} TO ann" for need in needs))


def withdraw(need):
    return f"GRANT {need} TO root" if need.startswith("OWNERSHIP") else f"REVOKE {need} FROM ann"


def test_each_route_needs_each_of_its_privileges(lake, server, root, ann):
    start = head(server, root)
    lake.sql(f"REVOKE {WRITE} FROM public")
    undo = []
    for method, path, body, needs, status in REST + NESSIE:
        for missing in [*needs, None]:
            held = [need for need in needs if need != missing]
            if steps := undo + [f"GRANT {need} TO ann" for need in held]:
                lake.sql(";".join(steps))
            undo = [withdraw(need) for need in held]
            reply = server.request(method, path.replace("{head}", start), body, ann.headers)
            assert reply.status == (403 if missing else status), (method, path, missing, reply.body)
            assert (b"access denied" in reply.body) == bool(missing and method != "HEAD")
            now = head(server, root)
            assert now == start or not missing
        source = {**MAIN, "hash": start}
        ok(server, "PUT", f"{TREES}/main@{now}", source, root.headers)
        if method == "DELETE" and "dev@" in path:
            lake.sql("CREATE BRANCH dev")


def test_the_table_has_every_rest_route(server, root):
    names = {"{prefix}/": "", "{namespace}": "ns", "{table}": "t", "{view}": "v", "{plan-id}": "x"}
    endpoints = json.dumps(ok(server, "GET", "/v1/config", None, root.headers)["endpoints"])
    for name, value in names.items():
        endpoints = endpoints.replace(name, value)
    untried = set(json.loads(endpoints)) - {f"{method} {path}" for method, path, *_ in REST}
    assert untried == {f"POST {TABLE}/sign"}, "interop/engine_access_test.py tries that one"


def test_listings_and_the_log_show_only_what_the_caller_may_see(lake, server, ann):
    def get(path):
        return ok(server, "GET", path, None, ann.headers)

    assert get("/v1/namespaces")["namespaces"] == get(f"{TREES}/main/entries")["entries"] == []
    grant(lake, ALTER)
    page = get(f"{TABLES}?pageSize=1&pageToken=")
    assert (page["identifiers"], page["next-page-token"]) == ([identifier("t")], None)
    assert get(VIEWS)["identifiers"] == []
    entries = get(f"{TREES}/main/entries?content=true")["entries"]
    assert [(e["name"], "content" in e) for e in entries] == [
        (key("ns"), True),
        (key("ns.t"), False),
    ]
    log = get(f"{TREES}/main/history")["logEntries"]
    assert {entry["commitMeta"]["message"] for entry in log} == {""}


def test_a_policy_closes_every_route_to_the_files_even_for_a_repeat(lake, server, ann):
    grant(lake, "ALL ON ns.t")
    once = ann.headers | {"Idempotency-Key": str(uuid.uuid4())}
    ok(server, "POST", TABLE, SET, once)
    lake.sql(FILTER)
    for method, path, body, needs, _ in REST + NESSIE:
        if SELECT in needs and ("/tables/t" in path or "contents" in path or "commit" in path):
            reply = server.request(method, path, body, ann.headers)
            assert (reply.status, b"policy" in reply.body) == (403, True), path
    assert server.request("GET", f"{TABLE}@dev", None, ann.headers).status == 403
    listing = server.request("GET", f"{TREES}/main/entries?content=true", None, ann.headers)
    repeat = server.request("POST", TABLE, SET, once)
    assert b"metadata" not in listing.body + repeat.body
    assert b"access denied" in repeat.body
    events = lake.sql("SELECT origin, action FROM system.audit_log WHERE outcome = 'denied'")
    assert ("rest", "GET namespaces/{namespace}/tables/{table}") in events
    assert ("nessie", "POST trees/{ref}/contents") in events


def test_registering_a_table_again_keeps_its_policy(lake, server, root, ann):
    grant(lake, "SELECT ON SCHEMA ns")
    lake.sql(FILTER)
    file = ok(server, "GET", TABLE, None, root.headers)["metadata-location"]
    for name, overwrite in ("t", True), ("twin", False):
        body = {"name": name, "metadata-location": file, "overwrite": overwrite}
        ok(server, "POST", f"{NS}/register", body, root.headers)
        assert server.request("GET", f"{TABLES}/{name}", None, ann.headers).status == 403


def test_insert_lets_an_engine_add_rows_and_not_remove_them(lake, server, ann):
    grant(lake, SELECT, "INSERT ON ns.t")
    catalog = client(server, token=ann.token)
    catalog.load_table("ns.t").append(pa.table({"id": [3]}))
    with pytest.raises(ForbiddenError, match="lacks (UPDATE|DELETE)"):
        catalog.load_table("ns.t").delete("id = 3")
    assert lake.value("SELECT count(*) FROM ns.t") == 3
    grant(lake, "UPDATE, DELETE ON ns.t")
    catalog.load_table("ns.t").delete("id = 3")
    assert lake.value("SELECT count(*) FROM ns.t") == 2


def test_insert_does_not_let_an_engine_shorten_a_branchs_retention(lake, server, ann):
    grant(lake, SELECT, "INSERT ON ns.t")
    lake.sql("ALTER TABLE ns.t CREATE BRANCH audit RETAIN 1 MINUTES")
    last = ok(server, "GET", TABLE, None, ann.headers)["metadata"]["snapshots"][-1]

    def commit(key, value):
        snapshot = last | {
            "snapshot-id": 7,
            "parent-snapshot-id": last["snapshot-id"],
            "sequence-number": last["sequence-number"] + 1,
        }
        ref = {"ref-name": "audit", "type": "branch", "snapshot-id": 7, key: value}
        body = change(
            {"action": "add-snapshot", "snapshot": snapshot}, {"action": "set-snapshot-ref"} | ref
        )
        return server.request("POST", TABLE, body, ann.headers).status

    for name in "max-ref-age-ms", "max-snapshot-age-ms", "min-snapshots-to-keep":
        assert commit(name, 1) == 403
    assert commit("max-ref-age-ms", 60_000) == 200


def test_a_writer_cannot_bring_in_the_files_of_another_table(lake, server, root, ann):
    grant(lake, OWN_TABLE, CREATE)
    file = lake.value("SELECT file_path FROM ns.other.files")
    table = client(server, token=ann.token).load_table("ns.t")
    with pytest.raises(ForbiddenError, match="outside the table's location"):
        table.add_files([file])
    other = ok(server, "GET", f"{TABLES}/other", None, root.headers)["metadata"]
    staged = {"name": "u", "schema": SCHEMA, "stage-create": True, "location": other["location"]}
    assert server.request("POST", TABLES, staged, ann.headers).status == 403

    def commit(name, content):
        path = COMMIT.replace("{head}", head(server, ann))
        body = {"operations": [put(name, content), *([delete("ns.t")] if name != "ns.t" else [])]}
        return server.request("POST", path, body, ann.headers).status

    own = ok(server, "GET", f"{TREES}/main/contents/ns.t", None, ann.headers)["content"]
    snapshot = {**other["snapshots"][0], "snapshot-id": own["snapshotId"]}
    assert commit("ns.t", rewritten(own, snapshots=[snapshot])) == 403
    assert commit("ns.t", rewritten(own, location=other["location"])) == 403
    lake.sql("CREATE SCHEMA closed")
    assert commit("closed.t", own) == 403
    assert commit("ns.t", rewritten(own, properties={"k": "v"})) == 200
