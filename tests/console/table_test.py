from datetime import UTC, datetime

from console.demo_lake import HTML, literal, quoted
from playwright.sync_api import expect


def test_the_list_finds_a_table(demo):
    demo.go("table")
    assert len(demo.rows("Tables")) == 4
    demo.settle("tables")
    demo.role("searchbox", "Find a table").fill("ORD")
    expect(demo.column("Tables", 1)).to_have_text(["shop.orders"])


def test_the_schema_and_its_history(demo):
    demo.go("table", name="shop.orders", tab="schema")
    assert [row[0] for row in demo.rows("Columns")] == ["id", "placed", "city", "total", "coupon"]
    assert [row[2] for row in demo.rows("Schema history")] == [
        "added coupon (string)",
        "began with id, placed, city, total",
    ]
    demo.settle("table-schema")


def test_partitions_and_files(demo):
    demo.go("table", name="shop.orders", tab="partitions")
    partitions = demo.rows("Partitions")
    assert [row[0] for row in partitions] == [f"placed_month={m}" for m in (672, 673, 674)]
    assert sum(int(row[1].replace(",", "")) for row in partitions) == 250_000
    demo.settle("table-partitions")
    demo.click("tab", "Files")
    paths = demo.lake.sql("SELECT file_path FROM shop.orders.files")
    assert {row[0] for row in demo.rows("Files")} == {path.split("/")[-1] for (path,) in paths}
    demo.settle("table-files")


def test_a_table_without_partitions_has_both_tabs(demo):
    demo.go("table", name="shop.prices", tab="partitions")
    assert demo.rows("Partitions")[0][:2] == ["unpartitioned", "300"]
    demo.click("tab", "Files")
    assert demo.rows("Files")[0][1:4] == ["data", "unpartitioned", "300"]


def test_snapshots_keep_their_ids_and_lead_to_a_preview(demo):
    demo.go("table", name="shop.orders", tab="snapshots")
    snapshots = demo.rows("Snapshots")
    ids = demo.lake.sql("SELECT snapshot_id FROM shop.orders.snapshots ORDER BY committed_at DESC")
    assert [row[3] for row in snapshots] == [str(each) for (each,) in ids]
    assert snapshots[-1][1:3] == ["append", "+100,000 rows, +2 data files"]
    demo.settle("table-snapshots")
    demo.role("link", "Preview").last.click()
    demo.sees(f"at snapshot {ids[-1][0]}")
    assert len(demo.rows("Rows")[0]) == 4
    demo.click("button", "Now")
    expect(demo.role("table", "Rows").locator("th")).to_have_count(5)
    demo.settle("table-preview")


def test_a_preview_at_a_time(console):
    console.lake.sql("CREATE TABLE t AS SELECT 'old' AS x")
    between = datetime.now(UTC).replace(tzinfo=None).isoformat(timespec="milliseconds")
    console.lake.sql("UPDATE t SET x = 'new'")
    console.go("table", name="default.t", time=between)
    assert console.rows("Rows") == [["old"]]
    console.page.get_by_label("As of (UTC)").fill("2001-01-01T00:00")
    console.click("button", "Show")
    expect(console.page.get_by_role("alert")).to_contain_text("snapshot")


def test_the_button_runs_the_advice(console):
    console.lake.sql("CREATE TABLE t (x INT);" + "INSERT INTO t VALUES (1);" * 12)
    console.go("table", name="default.t", tab="health")
    expect(console.stat("Data files")).to_have_text("12")
    console.click("button", "Run rewrite_data_files")
    console.settle("table-health")
    console.click("button", "Run it")
    expect(console.stat("Data files")).to_have_text("1")
    assert console.lake.sql("SELECT (FROM t.files SELECT count(*)), count(*) FROM t") == [(1, 12)]


def test_a_missing_table_is_an_error_that_names_it(demo):
    demo.go("table", name="shop.nothing")
    expect(demo.page.get_by_role("alert")).to_contain_text("nothing")


def test_html_in_names_and_values_stays_text(console):
    name = quoted(HTML)
    console.lake.sql(f"""
        CREATE SCHEMA {name};
        CREATE TABLE {name}.{name} ({name} STRING COMMENT {literal(HTML)}) PARTITIONED BY ({name});
        CREATE STREAM {name}.s ON TABLE {name}.{name};
        {f"INSERT INTO {name}.{name} VALUES ({literal(HTML)});" * 12}""")

    def check(grid):
        assert any(HTML in cell.replace('""', '"') for row in console.rows(grid) for cell in row)
        expect(console.page.locator("main img, main b")).to_have_count(0)

    console.go("overview")
    check("Needs attention")
    console.click("link", f"{HTML} ›")
    console.role("list", "Size by namespace and table").get_by_role("link", name=HTML).click()
    expect(console.page.get_by_role("heading", level=1)).to_have_text(HTML)
    check("Rows")
    console.settle("table-html")
    for tab, grid in ("Schema", "Columns"), ("Partitions", "Partitions"), ("Files", "Files"):
        console.click("tab", tab)
        check(grid)
    console.click("tab", "Health")
    console.click("button", "Run rewrite_data_files")
    console.click("button", "Run it")
    expect(console.stat("Data files")).to_have_text("1")
    console.click("link", "Tables")
    check("Tables")
    console.go("operations", tab="streams")
    check("Streams")
