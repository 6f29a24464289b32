"""Nessie's API v2: refs, contents and commits. "Outside" is a folder of the test's own."""

import uuid
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from support.nessie import Nessie, conflicts, delete, key, namespace, ok, path_of, put, rewritten

MAIN = {"type": "BRANCH", "name": "main"}


@pytest.fixture
def nessie(server):
    return Nessie(server)


@pytest.fixture
def tables(lake):
    lake.sql(
        "CREATE SCHEMA db; CREATE TABLE db.t (id int); CREATE TABLE db.u (id int);"
        "INSERT INTO db.t VALUES (1); CREATE VIEW db.v AS SELECT 1 AS one"
    )


def names(nessie, query=""):
    entries = nessie.get(f"trees/main/entries{query}")["entries"]
    return [entry["name"]["elements"] for entry in entries]


def marked(content, mark):
    return rewritten(content, properties={"mark": mark})


def mark_of(server, table):
    reply = server.request("GET", f"/v1/namespaces/db/tables/{table}")
    return reply.json["metadata"]["properties"].get("mark")


def test_an_empty_lake_has_a_hash_to_branch_from_and_commit_on(nessie):
    empty = nessie.get("config")["noAncestorHash"]
    assert nessie.get("trees/-")["reference"] == {**MAIN, "hash": empty}
    assert names(nessie) == nessie.get("trees/main/history")["logEntries"] == []
    ok(nessie.request("POST", "trees?name=dev&type=BRANCH", {**MAIN, "hash": empty}))
    made = ok(nessie.commit(namespace("a.b"), namespace("a", owner="ann"), ref="dev", seen=empty))
    assert made["targetBranch"]["hash"] == nessie.head("dev") != nessie.head()
    assert nessie.content("a", "dev")["properties"] == {"owner": "ann"}
    assert made["addedContents"][0] == {
        "key": key("a.b"),
        "contentId": nessie.content("a.b", "dev")["id"],
    }
    assert names(nessie) == []


def test_refs_are_created_assigned_and_deleted_at_an_expected_hash(nessie):
    ok(nessie.commit(namespace("a")))
    first = nessie.head()
    ok(nessie.commit(namespace("b")))
    second = nessie.head()
    ok(nessie.request("POST", "trees?name=x/y&type=TAG", {"type": "DETACHED", "hash": first}))
    again = nessie.request("POST", "trees?name=x/y&type=BRANCH", MAIN)
    assert (again.status, again.json["errorCode"]) == (409, "REFERENCE_ALREADY_EXISTS")
    assert nessie.get("trees")["references"] == [
        {**MAIN, "hash": second},
        {"type": "TAG", "name": "x/y", "hash": first},
    ]
    assert "tag" in nessie.commit(namespace("c"), ref="x/y", seen=first).json["message"]
    for method in ("PUT", "DELETE"):
        stale = nessie.request(method, f"trees/x/y@{second}", MAIN)
        assert conflicts(stale) == [("UNEXPECTED_HASH", "")]
        assert nessie.request(method, "trees/x%2Fy@", MAIN).status == 400
        assert nessie.request(method, f"trees/x/y@{first}?type=BRANCH", MAIN).status == 400
    ok(nessie.request("PUT", f"trees/x%2Fy@{first}?type=TAG", MAIN))
    assert nessie.head("x/y@") == second
    ok(nessie.request("DELETE", f"trees/x/y@{second}"))
    assert nessie.request("GET", "trees/x/y@").json["errorCode"] == "REFERENCE_NOT_FOUND"


def test_the_log_comes_in_pages_and_relative_hashes_walk_it(nessie):
    hashes = [ok(nessie.commit(namespace(name)))["targetBranch"]["hash"] for name in "abc"]
    page = nessie.get("trees/main/history?max-records=2")
    rest = nessie.get(f"trees/main/history?page-token={page['token']}")
    log = [entry["commitMeta"] for entry in page["logEntries"] + rest["logEntries"]]
    assert (page["hasMore"], rest["hasMore"]) == (True, False)
    assert [meta["hash"] for meta in log] == hashes[::-1]
    assert (log[0]["authors"], log[0]["message"]) == (["ann"], "Test")
    assert nessie.head("main~2") == nessie.head(f"@{hashes[2]}~1%5E1") == hashes[0]
    assert nessie.head(f"main*{log[0]['commitTime']}") == hashes[2]
    for ref in ("main~9", "main%5E2", "main*1000", "main@" + "0" * 32):
        assert nessie.request("GET", f"trees/{ref}").status == 404


def test_contents_repeat_the_ids_of_the_metadata(nessie, lake, tables):
    wanted = {"requestedKeys": [key("db.t"), key("db.missing"), key("db.u"), key("db.v")]}
    found = ok(nessie.request("POST", "trees/main/contents", wanted))["contents"]
    t, u, v = (item["content"] for item in found)
    assert t["snapshotId"] == lake.value("SELECT snapshot_id FROM db.t.snapshots")
    assert t["metadataLocation"] == lake.metadata_file("db.t")
    assert (u["snapshotId"], v["type"], v["versionId"]) == (-1, "ICEBERG_VIEW", 1)
    assert nessie.content("db.t", "main~2")["snapshotId"] == -1
    missing = nessie.request("GET", "trees/main/contents/db.x")
    assert missing.json["errorCode"] == "CONTENT_NOT_FOUND"
    assert names(nessie) == [["db"], ["db", "t"], ["db", "u"], ["db", "v"]]


def test_odd_names_are_reached_in_both_spellings_and_by_filters(nessie):
    odd = "a.b/*'@"
    ok(nessie.commit(namespace([odd]), namespace([odd, "c"]), namespace([odd, "c", "d"])))
    top = "entry.contentType == 'NAMESPACE' && size(entry.keyElements) == "
    assert names(nessie, f"?filter={quote(top + '1')}") == [[odd]]
    for spelling in ("a\x1db/*'@", ".a*.b*{**'@"):
        assert nessie.content(quote(spelling, safe=""))["elements"] == [odd]
        inside = f"{top}2 && entry.encodedKey.startsWith('{spelling}.')"
        assert names(nessie, f"?filter={quote(inside)}") == [[odd, "c"]]


def test_an_old_hash_holds_until_the_key_changes(nessie, server, tables):
    seen, t, u = nessie.head(), nessie.content("db.t"), nessie.content("db.u")
    ok(nessie.commit(put("db.t", marked(t, "first")), seen=seen))
    late = nessie.commit(put("db.u", marked(u, "lost")), put("db.t", marked(t, "lost")), seen=seen)
    assert conflicts(late) == [("VALUE_DIFFERS", "db.t")]
    assert conflicts(nessie.commit(delete("db.t"), seen=seen)) == [("VALUE_DIFFERS", "db.t")]
    guarded = nessie.commit(delete("db.u"), {"type": "UNCHANGED", "key": key("db.t")}, seen=seen)
    assert conflicts(guarded) == [("VALUE_DIFFERS", "db.t")]
    assert mark_of(server, "u") is None
    ok(nessie.commit(put("db.u", marked(u, "second")), seen=seen))
    assert (mark_of(server, "t"), mark_of(server, "u")) == ("first", "second")


def test_of_simultaneous_puts_one_wins(nessie, server, tables):
    seen, t = nessie.head(), nessie.content("db.t")
    puts = [put("db.t", marked(t, str(number))) for number in range(8)]
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda one: nessie.commit(one, seen=seen).status, puts))
    assert sorted(statuses) == [200] + [409] * 7
    assert mark_of(server, "t") == str(statuses.index(200))


def test_a_put_sent_twice_is_no_conflict_since_that_would_remove_its_file(nessie, lake, tables):
    seen, operation = nessie.head(), put("db.t", marked(nessie.content("db.t"), "once"))
    ok(nessie.commit(operation, seen=seen))
    assert nessie.commit(operation, seen=seen).status == 500
    lake.sql("INSERT INTO db.t VALUES (2)")
    assert "already been committed" in nessie.commit(operation, seen=seen).json["message"]
    assert lake.value("SELECT count(*) FROM db.t") == 2


def test_a_delete_and_a_put_rename(nessie, lake, tables):
    t, v = nessie.content("db.t"), nessie.content("db.v")
    ok(nessie.commit(put("new.t", t), delete("db.t"), namespace("new")))
    assert nessie.content("new.t") == t
    ok(nessie.commit(delete("db"), delete("db.u"), delete("db.v"), put("new.v", v)))
    assert names(nessie) == [["new"], ["new", "t"], ["new", "v"]]
    assert lake.sql("SELECT * FROM new.t, new.v") == [(1, 1)]


def test_conflicts_have_the_types_that_clients_tell_apart(nessie, tables):
    head, t, u = nessie.head(), nessie.content("db.t"), nessie.content("db.u")
    cases = [
        ([namespace("db")], "KEY_EXISTS", "db"),
        ([namespace("db.t")], "KEY_EXISTS", "db.t"),
        ([namespace("a.b")], "NAMESPACE_ABSENT", "a"),
        ([delete("db.t"), put("a.t", t)], "NAMESPACE_ABSENT", "a"),
        ([delete("db")], "NAMESPACE_NOT_EMPTY", "db"),
        ([delete("db.x")], "KEY_DOES_NOT_EXIST", "db.x"),
        ([put("db.x", t)], "KEY_DOES_NOT_EXIST", "db.x"),
        ([delete("db.t"), put("db.x", t), put("db.y", t)], "KEY_DOES_NOT_EXIST", "db.y"),
        ([put("db.t", u)], "CONTENT_ID_DIFFERS", "db.t"),
        ([put("db.v", {**t, "id": nessie.content("db.v")["id"]})], "PAYLOAD_DIFFERS", "db.v"),
    ]
    for operations, kind, name in cases:
        assert conflicts(nessie.commit(*operations)) == [(kind, name)]
    assert nessie.head() == head


def test_a_put_that_is_unsound_or_leads_outside_changes_nothing(nessie, tables, tmp_path):
    outside = tmp_path / "outside"
    outside.mkdir()
    head, t, v = nessie.head(), nessie.content("db.t"), nessie.content("db.v")
    damaged = rewritten(t)
    path_of(damaged).write_text("{")
    statistics = {"snapshot-id": 1, "statistics-path": f"{outside}/s", "file-size-in-bytes": 1}
    cases = [
        (put("db.t", rewritten(t, outside)), 403, "denied"),
        (put("db.t", rewritten(t, location=str(outside))), 403, "denied"),
        (put("db.t", rewritten(t, **{"partition-statistics": [statistics]})), 403, "denied"),
        (put("db.x", {**rewritten(t, location=str(outside)), "id": None}), 403, "denied"),
        (put("db.v", rewritten(v, outside)), 403, "denied"),
        (put("db.v", rewritten(v, location=str(outside))), 403, "denied"),
        (namespace("x", location=str(outside)), 403, "denied"),
        (put("db.x", {**t, "id": None}), 400, "overlaps"),
        (put("db.t", damaged), 400, path_of(damaged).name),
        (put("db.t", {**t, "metadataLocation": t["metadataLocation"] + "x"}), 400, "jsonx"),
        (put("db.t", {**t, "snapshotId": 5}), 400, "snapshotId"),
        (put("db.t", rewritten(t, **{"table-uuid": str(uuid.uuid4())})), 400, "UUID"),
        (put("db.x", {"type": "UDF"}), 400, "UDF"),
        (delete([]), 400, "elements"),
    ]
    for operation, status, cause in cases:
        reply = nessie.commit(namespace("other"), operation)
        assert (reply.status, cause in reply.json["message"]) == (status, True), reply.body
    assert "twice" in nessie.commit(put("db.t", t), delete("db.t")).json["message"]
    assert nessie.head() == head


def test_what_is_not_supported_is_refused_by_name(nessie, server):
    cases = {
        "trees/main/entries?filter=true": 'filter "true"',
        "trees/main/entries?prefix-key=db": "prefix-key",
        "trees?fetch=ALL": "fetch=ALL",
        "trees/main/diff/main": "diff",
        "trees/main@zz": "no hash",
    }
    for path, cause in cases.items():
        reply = nessie.request("GET", path)
        assert (reply.status, cause in reply.json["message"]) == (400, True), reply.body
    assert "/api/v2" in server.request("GET", "/api/v1/config").json["message"]
