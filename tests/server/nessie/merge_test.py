"""Merging through Nessie's API."""

import pytest
from support.nessie import Nessie, conflicts, key, ok, put, rewritten


@pytest.fixture
def nessie(lake, server):
    lake.sql(
        "CREATE TABLE t (id int, v int); INSERT INTO t VALUES (1, 0), (2, 0); CREATE BRANCH dev"
    )
    return Nessie(server)


def merge(nessie, **options):
    body = {"fromRefName": "dev", "fromHash": nessie.head("dev"), **options}
    return nessie.request("POST", f"trees/main@{nessie.head()}/history/merge", body)


def rows(lake):
    return lake.sql("SELECT * FROM t ORDER BY id")


def test_rows_that_changed_on_both_sides_merge(nessie, lake):
    lake.sql('UPDATE "t@dev" SET v = 1 WHERE id = 1; UPDATE t SET v = 2 WHERE id = 2')
    head = nessie.head()
    trial = ok(merge(nessie, isDryRun=True))
    assert (trial["wasSuccessful"], trial["wasApplied"]) == (True, False)
    assert "DROP" in merge(nessie, defaultKeyMergeMode="DROP").json["message"]
    assert nessie.head() == head
    done = ok(merge(nessie, commitMeta={"message": "Publish"}))
    assert (done["effectiveTargetHash"], done["resultantTargetHash"]) == (head, nessie.head())
    assert done["details"] == [{"key": key("default.t"), "mergeBehavior": "NORMAL"}]
    assert rows(lake) == [(1, 1), (2, 2)]
    assert nessie.head("main%5E2") == nessie.head("dev")
    assert nessie.get("trees/main/history")["logEntries"][0]["commitMeta"]["message"] == "Publish"
    assert not ok(merge(nessie))["wasApplied"]


@pytest.mark.parametrize(("mode", "value"), [("FORCE", 1), ("DROP", 2)])
def test_a_conflict_changes_nothing_until_a_side_is_taken(nessie, lake, mode, value):
    lake.sql('UPDATE "t@dev" SET v = 1 WHERE id = 1; UPDATE t SET v = 2 WHERE id = 1')
    head = nessie.head()
    for is_dry in (False, True):
        assert conflicts(merge(nessie, dryRun=is_dry)) == [("VALUE_DIFFERS", "default.t")]
    result = ok(merge(nessie, returnConflictAsResult=True))
    assert ok(merge(nessie, isReturnConflictAsResult=True)) == result
    assert not result["wasSuccessful"]
    assert result["details"][0]["conflict"]["key"] == key("default.t")
    assert nessie.head() == head
    ok(merge(nessie, keyMergeModes=[{"key": key("default.t"), "mergeBehavior": mode}]))
    assert rows(lake) == [(1, value), (2, 0)]


def test_the_hash_that_nessie_catalog_leaves_in_a_table_is_no_conflict(nessie):
    for ref in ("main", "dev"):
        content = rewritten(nessie.content("default.t", ref), properties={"nessie.commit.id": ref})
        ok(nessie.commit(put("default.t", content), ref=ref))
    assert ok(merge(nessie))["wasApplied"]
