from playwright.sync_api import expect

FORK = "CREATE TABLE t AS SELECT 1 AS id, 'base' AS v; CREATE BRANCH etl;"


def test_the_graph_has_each_commit_of_each_branch(demo):
    demo.go("branches")
    refs = "main", "etl", "prices"
    ids = {row["commit_id"][:8] for ref in refs for row in demo.lake.records(f"SHOW LOG {ref}")}
    links = demo.role("list", "Commits").get_by_role("link")
    expect(links).to_have_count(len(ids))
    assert set(links.all_text_contents()) == ids
    assert demo.rows("Diff") == [["shop.prices", "rows", "300", "301"]]
    demo.settle("branches")


def test_a_merge_follows_its_dry_run(console):
    console.lake.sql(FORK + "USE REFERENCE etl; INSERT INTO t VALUES (2, 'etl')")
    console.go("branches")
    assert console.rows("Dry run")[0][0] == "default.t"
    assert console.lake.value("SELECT count(*) FROM t") == 1
    console.click("button", "Merge")
    console.click("button", "Merge them")
    console.sees("Merged etl into main")
    console.sees("There is nothing to merge")
    assert console.lake.value("SELECT count(*) FROM t") == 2


def test_a_conflict_blocks_the_merge_until_a_side_is_taken(console):
    console.lake.sql(FORK + "UPDATE t SET v = 'main'; USE REFERENCE etl; UPDATE t SET v = 'etl'")
    console.go("branches")
    assert console.rows("Dry run")[0][1] == "conflict"
    expect(console.role("button", "Merge")).to_be_disabled()
    console.choose("On conflict", "Take the source's")
    console.click("button", "Merge")
    console.click("button", "Merge them")
    console.sees("Merged etl into main")
    assert console.lake.value("SELECT v FROM t") == "etl"


def test_only_what_was_shown_is_merged(console):
    console.lake.sql(FORK + "USE REFERENCE etl; INSERT INTO t VALUES (2, 'shown')")
    console.go("branches")
    console.click("button", "Merge")
    console.lake.sql("USE REFERENCE etl; INSERT INTO t VALUES (3, 'later')")
    console.click("button", "Merge them")
    console.sees("Merged etl into main")
    assert console.lake.sql("SELECT v FROM t ORDER BY id") == [("base",), ("shown",)]


def test_a_lake_with_one_branch(console):
    console.go("branches")
    console.sees("There is only main")
    console.settle("branches-empty")


def test_a_branch_of_the_empty_catalog(console):
    console.lake.sql("CREATE BRANCH etl; USE REFERENCE etl; CREATE TABLE t (x INT)")
    console.go("branches")
    assert console.rows("Diff")[-1][:2] == ["default.t", "added"]
    console.settle("branches-first")
