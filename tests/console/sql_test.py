import csv

import openpyxl
from console.demo_lake import HTML, literal
from playwright.sync_api import expect

LARGEST = 2**63 - 1
SLOW = "SELECT count(*) FROM range(1000000000000) t(i) WHERE hash(i) = 1"
TEXTS = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", HTML, 'a,"b"\nc', "ünï😀"]
AWKWARD = f"""SELECT unnest([{", ".join(map(literal, TEXTS))}]) AS "=name",
    {LARGEST} AS id, -1.5 AS amount"""


def download(console, kind, folder):
    console.go("sql")
    console.run(AWKWARD)
    with console.page.expect_download() as waiting:
        console.click("button", f"Download {kind}")
    path = folder / waiting.value.suggested_filename
    waiting.value.save_as(path)
    return path


def test_a_result_as_a_table_and_as_a_chart(demo):
    sql = "SELECT city, sum(total) AS sales\nFROM shop.orders\nGROUP BY city\nORDER BY sales DESC;"
    demo.go("sql")
    demo.run(sql)
    expected = demo.lake.sql(sql.replace("sum(total)", "sum(total)::VARCHAR"))
    assert sorted(map(tuple, demo.rows("Result"))) == sorted(expected)
    demo.settle("sql")
    demo.choose("View", "Chart")
    expect(demo.role("list", "Chart").get_by_role("listitem")).to_have_count(4)
    demo.settle("sql-bars")
    demo.run("SELECT placed::DATE AS day, sum(total) AS sales FROM shop.orders GROUP BY day")
    demo.sees("87 rows")
    demo.choose("View", "Chart")
    expect(demo.role("img", "Chart").locator("canvas")).to_be_visible()
    demo.settle("sql-line")


def test_values_keep_every_digit(demo):
    demo.go("sql")
    demo.run(f"SELECT {LARGEST}, [{-LARGEST}], {{'a': 1}}, 1234567890123456789.25, NULL, '1e400'")
    assert demo.rows("Result") == [
        [str(LARGEST), f'["{-LARGEST}"]', '{"a":1}', "1234567890123456789.25", "NULL", "1e400"]
    ]


def test_tables_and_columns_are_completed(demo):
    demo.go("sql")
    editor = demo.role("textbox", "Statement")
    demo.page.wait_for_load_state("networkidle")
    editor.press_sequentially("FROM shop.cus")
    demo.page.get_by_role("option", name="customers").click()
    editor.press_sequentially(" SELECT emai")
    demo.page.get_by_role("option", name="email").click()
    expect(editor).to_have_text("FROM shop.customers SELECT email")


def test_a_write_goes_to_the_chosen_branch(console):
    console.lake.sql("CREATE TABLE t (x INT); CREATE BRANCH etl")
    console.go("sql")
    console.choose("Branch", "etl")
    console.run("INSERT INTO t VALUES (1), (2)")
    console.sees("INSERT: 2 rows")
    counts = 'SELECT (SELECT count(*) FROM t), (SELECT count(*) FROM "t@etl")'
    assert console.lake.sql(counts) == [(0, 2)]


def test_a_link_brings_a_statement_but_does_not_run_it(console):
    console.go("sql", sql="CREATE TABLE t (x INT)")
    expect(console.role("textbox", "Statement")).to_have_text("CREATE TABLE t (x INT)")
    console.page.wait_for_load_state("networkidle")
    assert console.lake.sql("SHOW TABLES") == []
    console.page.keyboard.press("Control+Enter")
    console.sees("CREATE TABLE: done")


def test_a_transaction_is_refused(demo):
    demo.go("sql")
    demo.run("BEGIN")
    expect(demo.page.get_by_role("alert")).to_contain_text("transaction")


def test_an_error_names_its_cause(demo):
    demo.go("sql")
    demo.run("SELECT nothing FROM shop.orders")
    expect(demo.page.get_by_role("alert")).to_contain_text("nothing")


def test_cancel_ends_the_query(demo):
    demo.go("sql")
    demo.run(SLOW)
    demo.sees("Running")
    demo.click("button", "Cancel")
    demo.sees("Cancelled")


def test_a_long_result_says_that_it_is_cut(demo):
    demo.go("sql")
    demo.run("FROM range(1000000000)")
    demo.sees("Only the first 100,000 rows")


def test_a_workbook_has_no_formula_and_loses_no_digit(demo, tmp_path):
    sheet = openpyxl.load_workbook(download(demo, "XLSX", tmp_path)).active
    expected = [("=name", "id", "amount"), *((text, str(LARGEST), -1.5) for text in TEXTS)]
    assert list(sheet.values) == expected
    assert {cell.data_type for row in sheet for cell in row} == {"s", "n"}


def test_csv_marks_text_that_would_be_a_formula(demo, tmp_path):
    with download(demo, "CSV", tmp_path).open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["'=name", "id", "amount"]
    marked = ["'" + text for text in TEXTS[:5]] + TEXTS[5:]
    assert rows == [[text, str(LARGEST), "-1.5"] for text in marked]
