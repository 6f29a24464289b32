from console.sql_test import SLOW
from playwright.sync_api import expect
from support.schedules import fragment, pass_downtime
from support.server import Server


def test_running_and_queued_queries_are_shown_and_killed(lake, open_console):
    lake.configure({"workloads": {"M": {"running": 1}}})
    with Server(lake) as server:
        first, second, operator = (open_console(server) for _ in range(3))
        for user in first, second:
            user.go("sql")
            user.page.wait_for_load_state("networkidle")
        first.run(SLOW)
        first.sees("Running")
        second.run("SELECT count(*) FROM range(42)")
        operator.go("operations")
        expect(operator.role("group", "Class M")).to_contain_text("1 running1 queued")
        operator.settle("operations-queries")
        running = operator.role("table", "Running and queued").locator("tr", has_text="hash(i)")
        running.get_by_role("button", name="Kill").click()
        operator.click("button", "Kill it")
        first.sees("killed")
        assert second.rows("Result") == [["42"]]
        operator.sees("Nothing is running")


def test_schedules(demo):
    demo.go("operations", tab="maintenance")
    [schedule] = demo.rows("Schedules")
    assert schedule[:5] == ["yearly", "suspended", "catalog", "main", "0 3 1 1 *"]
    demo.sees("No runs yet")
    demo.settle("operations-maintenance")


def test_runs(lake, open_console):
    lake.sql(fragment("t") + "CREATE MAINTENANCE SCHEDULE yearly ON CATALOG CRON '0 3 1 1 *'")
    pass_downtime(lake)
    with Server(lake) as server:
        while not lake.sql("FROM system.maintenance_runs WHERE finished_at IS NOT NULL"):
            assert server.process.poll() is None
        console = open_console(server)
        console.go("operations", tab="maintenance")
        [run] = console.rows("Runs")
        assert (run[0], run[1], run[3]) == ("yearly", "succeeded", "1")
        assert "rewrite_data_files" in run[5]


def test_streams_and_their_lag(demo):
    demo.go("operations", tab="streams")
    [stream] = demo.rows("Streams")
    assert stream[:4] == ["shop.order_feed", "shop.orders", "behind", "2"]
    assert stream[4][0].isdigit()
    demo.settle("operations-streams")


def test_grants_and_policies(demo):
    demo.go("operations", tab="access")
    assert ["analyst", "role", "SELECT", "namespace", "shop"] in demo.rows("Grants")
    assert demo.rows("Row filters and masks") == [["shop.customers", "mask", "email", "'***'"]]
    demo.settle("operations-access")
