"""The routes, as the specification has them."""

from support.rest import (
    SCHEMA,
    TABLE,
    TABLES,
    VIEWS,
    change,
    create,
    identifier,
    ok,
    refusal,
    set_properties,
    state,
    view,
)


def test_config_lists_endpoints_and_checks_warehouse_and_ref(server):
    config = ok(server, "GET", f"/v1/config?warehouse={server.lake.path}/warehouse/")
    assert "POST /v1/{prefix}/namespaces/{namespace}/tables/{table}" in config["endpoints"]
    assert config["overrides"] == {}
    assert refusal(server.request("GET", "/v1/config?warehouse=x")) == (404, "NoSuchWarehouse")
    assert refusal(server.request("GET", "/iceberg/dev/v1/config")) == (404, "NotFound")


def test_pages_go_on_rightly_while_the_listing_changes(server):
    create(server, "b", "A", "a", "ab", "C")

    def page(token):
        listing = ok(server, "GET", f"{TABLES}?pageSize=2&pageToken={token}")
        return [table["name"] for table in listing["identifiers"]], listing["next-page-token"]

    assert len(ok(server, "GET", f"{TABLES}?pageSize=2")["identifiers"]) == 5
    names, token = page("")
    assert names == ["A", "a"]
    ok(server, "DELETE", f"{TABLES}/a")
    names, token = page(token)
    assert names == ["ab", "b"]
    assert page(token) == (["C"], None)


def test_tags_follow_the_metadata_and_the_snapshots_shown(server):
    create(server, "t")
    stale = {"If-None-Match": server.request("GET", TABLE).headers["ETag"]}
    assert server.request("GET", TABLE, headers=stale).status == 304
    server.lake.sql("INSERT INTO ns.t VALUES (1); INSERT INTO ns.t VALUES (2)")
    whole = server.request("GET", TABLE, headers=stale)
    _, last = whole.json["metadata"]["snapshots"]
    fresh = {"If-None-Match": whole.headers["ETag"]}
    assert ok(server, "GET", f"{TABLE}?snapshots=refs", None, fresh)["metadata"]["snapshots"] == [
        last
    ]


def test_a_repeated_load_is_the_same_until_the_table_is_shared(server):
    def load():
        reply = server.request("GET", TABLE)
        return reply.headers["ETag"], reply.json

    create(server, "t")
    alone = load()
    assert load() == alone
    server.lake.sql("CREATE BRANCH dev")
    tag, shared = load()
    assert tag != alone[0]
    assert shared["metadata"]["properties"]["gc.enabled"] == "false"
    server.lake.sql("DROP BRANCH dev")
    assert load() == alone


def test_a_transaction_changes_every_table_or_none(server):
    create(server, "t", "u")

    def transaction(schema_id):
        requirement = {"type": "assert-current-schema-id", "current-schema-id": schema_id}
        update = set_properties({"k": "v"})
        changes = [
            {"identifier": identifier("t"), **change(update)},
            {"identifier": identifier("u"), **change(update, requirements=[requirement])},
        ]
        return server.request("POST", "/v1/transactions/commit", {"table-changes": changes})

    before = state(server)
    assert refusal(transaction(9)) == (409, "CommitFailed")
    assert state(server) == before
    assert transaction(0).status == 204
    for name in "tu":
        assert ok(server, "GET", f"{TABLES}/{name}")["metadata"]["properties"]["k"] == "v"


def test_a_table_is_unregistered_and_registered(server):
    empty = create(server, "t")["metadata-location"]
    server.lake.sql("INSERT INTO ns.t VALUES (1)")
    last = ok(server, "POST", f"{TABLE}/unregister")["metadata-location"]
    assert server.request("HEAD", TABLE).status == 404
    register = "/v1/namespaces/ns/register"
    ok(server, "POST", register, {"name": "u", "metadata-location": last})
    assert server.lake.sql("FROM ns.u") == [(1,)]
    again = {"name": "u", "metadata-location": empty}
    assert refusal(server.request("POST", register, again)) == (409, "AlreadyExists")
    ok(server, "POST", register, {**again, "overwrite": True})
    assert server.lake.sql("FROM ns.u") == []


def test_the_life_of_a_view(server):
    create(server)
    ok(server, "POST", VIEWS, view("v"))
    assert server.lake.sql("FROM ns.v") == [(5,)]
    file = ok(server, "POST", f"{VIEWS}/v", change(set_properties({"k": "v"})))["metadata-location"]
    rename = {"source": identifier("v"), "destination": identifier("w")}
    ok(server, "POST", "/v1/views/rename", rename)
    assert ok(server, "GET", VIEWS)["identifiers"] == [identifier("w")]
    ok(server, "DELETE", f"{VIEWS}/w")
    ok(server, "POST", "/v1/namespaces/ns/register-view", {"name": "x", "metadata-location": file})
    assert ok(server, "GET", f"{VIEWS}/x")["metadata"]["properties"]["k"] == "v"


def test_a_metrics_report_is_logged(server):
    create(server, "t")
    report = {"report-type": "scan-report", "snapshot-id": 9007199254740993, "metrics": {}}
    ok(server, "POST", f"{TABLE}/metrics", report)
    server.wait_for("scan-report of snapshot 9007199254740993")


BAD = (400, "BadRequest")
NEW = {"name": "n", "schema": SCHEMA}
BAD_SPEC = {"fields": [{"source-id": 9, "name": "p", "transform": "identity"}]}
NO_LIST = {
    "snapshot-id": 1,
    "sequence-number": 1,
    "timestamp-ms": 1,
    "summary": {"operation": "append"},
}
REFUSALS = [
    ("POST", TABLES, b"{", BAD),
    ("POST", TABLES, b"[]", BAD),
    ("POST", TABLES, b"", BAD),
    ("POST", TABLES, b'{"a":' * 5000, BAD),
    ("POST", TABLES, {"name": "n"}, BAD),
    ("POST", TABLES, {**NEW, "name": ""}, BAD),
    ("POST", TABLES, {**NEW, "name": "a\0b"}, BAD),
    ("POST", TABLES, {**NEW, "schema": {**SCHEMA, "fields": SCHEMA["fields"] * 2}}, BAD),
    ("POST", TABLES, {**NEW, "partition-spec": BAD_SPEC}, BAD),
    ("POST", TABLES, {**NEW, "properties": {"k": 1}}, BAD),
    ("POST", TABLES, {**NEW, "properties": {"format-version": "9"}}, BAD),
    ("POST", TABLES, {**NEW, "name": "t"}, (409, "AlreadyExists")),
    ("POST", "/v1/namespaces/no/tables", NEW, (404, "NoSuchNamespace")),
    ("POST", TABLE, {}, BAD),
    ("POST", TABLE, change(3), BAD),
    ("POST", TABLE, change(set_properties({"k": "v"}), {"action": "shrink"}), BAD),
    ("POST", TABLE, change(requirements=[{"type": "assert-luck"}]), BAD),
    ("POST", TABLE, change({"action": "set-current-schema", "schema-id": 5}), BAD),
    ("POST", TABLE, change({"action": "add-snapshot", "snapshot": NO_LIST}), BAD),
    ("POST", TABLE, {**change(), "identifier": identifier("other")}, BAD),
    ("POST", TABLE, change(requirements=[{"type": "assert-create"}]), (409, "CommitFailed")),
    ("POST", f"{TABLES}/no", change(), (404, "NoSuchTable")),
    ("POST", f"{TABLE}/metrics", {}, BAD),
    ("POST", VIEWS, view("t"), (409, "AlreadyExists")),
    ("POST", VIEWS, {**view("v"), "view-version": {}}, (400, "IllegalArgument")),
    ("POST", "/v1/namespaces", {"namespace": []}, BAD),
    ("POST", "/v1/namespaces", {"namespace": ["a", 1]}, BAD),
    ("POST", "/v1/namespaces", {"namespace": ["ns"]}, (409, "AlreadyExists")),
    (
        "POST",
        "/v1/namespaces/ns/properties",
        {"removals": ["k"], "updates": {"k": "v"}},
        (422, "UnprocessableEntity"),
    ),
    ("POST", "/v1/tables/rename", {"source": identifier("t")}, BAD),
    ("POST", "/v1/transactions/commit", {"table-changes": [change()]}, BAD),
    ("GET", f"{TABLE}?snapshots=some", None, BAD),
    ("GET", f"{TABLES}?pageSize=0", None, BAD),
    ("GET", f"{TABLES}?pageToken=mine", None, BAD),
    ("GET", "/v1/namespaces?parent=no", None, (404, "NoSuchNamespace")),
    ("GET", f"{TABLES}/T", None, (404, "NoSuchTable")),
    ("GET", "/v1/elsewhere", None, (404, "NotFound")),
    ("DELETE", f"{VIEWS}/t", None, (404, "NoSuchView")),
    ("PUT", TABLE, {}, (405, "MethodNotAllowed")),
]


def test_bad_requests_get_their_error_and_change_nothing(server):
    create(server, "t")
    before = state(server)
    for method, path, body, expected in REFUSALS:
        assert refusal(server.request(method, path, body)) == expected, (method, path, body)
    assert state(server) == before


def test_a_lost_metadata_file_is_not_a_missing_table(server):
    server.lake.sql("CREATE NAMESPACE lost; CREATE TABLE lost.t (a INT)")
    path = "/v1/namespaces/lost/tables/t"
    file = server.request("GET", path).json["metadata-location"]
    [stored] = server.lake.files("*.metadata.json")
    stored.unlink()
    error = server.request("GET", path).json["error"]
    assert (error["code"], error["type"]) == (404, "NotFoundException")
    assert file in error["message"]
    assert server.request("HEAD", path).status == 204
