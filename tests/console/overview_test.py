from playwright.sync_api import expect


def test_counts_are_those_of_the_files_on_disk(console):
    console.lake.sql("CREATE TABLE a AS SELECT 1 AS x; CREATE TABLE b AS SELECT 2 AS x")
    console.go("overview")
    expect(console.stat("Tables")).to_have_text("2")
    expect(console.stat("Objects")).to_have_text(str(len(console.lake.files())))
    expect(console.stat("Health")).to_have_text("Good")
    kinds = {kind: objects for kind, objects, *_ in console.rows("Objects by kind")}
    assert kinds["data"] == str(len(console.lake.files("*.parquet")))


def test_it_shows_capacity_growth_sizes_and_advice(demo):
    demo.go("overview")
    expect(demo.stat("Tables")).to_have_text("4")
    expect(demo.stat("Health")).to_have_text("Untidy")
    expect(demo.stat("Free on the disk")).to_contain_text("B")
    expect(demo.role("img", "Growth over time").locator("canvas")).to_be_visible()
    expect(demo.role("list", "Files by size")).to_contain_text("under 4")
    assert ["web.clicks", "rewrite_data_files"] in [r[:2] for r in demo.rows("Needs attention")]
    demo.settle("overview")


def test_usage_leads_from_a_namespace_to_a_table(demo):
    demo.go("overview")
    demo.click("link", "shop ›")
    expect(demo.stat("Tables")).to_have_text("3")
    demo.role("list", "Size by namespace and table").get_by_role("link", name="orders").click()
    expect(demo.role("heading", "orders")).to_be_visible()


def test_an_empty_lake_says_what_to_do(console):
    console.go("overview")
    console.sees("No tables yet")
    console.settle("empty")


def test_a_damaged_table_is_named_and_hides_no_other(console):
    console.lake.sql("CREATE TABLE a AS SELECT 1 AS x; CREATE TABLE b AS SELECT 2 AS x")
    next(path for path in console.lake.files("snap-*.avro") if "/b" in str(path.parent)).unlink()
    console.go("overview")
    expect(console.stat("Health")).to_have_text("Errors")
    assert [row[0] for row in console.rows("Needs attention")] == ["default.b"]
    expect(console.role("link", "default ›")).to_be_visible()
