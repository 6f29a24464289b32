"""Schedules, as `bergy serve` runs them."""

import re

from support.schedules import fragment, pass_downtime
from support.server import Server
from support.wait import wait_until


def data_files(lake):
    return dict(lake.sql("SELECT table_name, data_files FROM system.table_health"))


def test_one_of_two_servers_catches_up_once(lake):
    lake.sql(
        f"CREATE SCHEMA s; {fragment('s.needy')} {fragment('s.own')} {fragment('outside')}"
        "CREATE TABLE s.tidy AS SELECT 1 AS a;"
        "CREATE MAINTENANCE SCHEDULE n ON SCHEMA s CRON '@yearly';"
        "CREATE MAINTENANCE SCHEDULE own ON TABLE s.own CRON '@yearly';"
        "ALTER MAINTENANCE SCHEDULE own SUSPEND"
    )
    with Server(lake) as first, Server(lake) as second:
        pass_downtime(lake)
        wait_until(lambda: re.search("succeeded|failed", first.log + second.log))
    [run] = lake.records("FROM system.maintenance_runs")
    assert (run["status"], run["tables_checked"], run["tables_maintained"]) == ("succeeded", 2, 1)
    assert run["actions"].startswith("s.needy: rewrite_data_files: ")
    assert data_files(lake) == {"s.needy": 1, "s.own": 6, "s.tidy": 1, "default.outside": 6}
    assert lake.value(
        "SELECT next_run_at > now() FROM system.maintenance_schedules WHERE name = 'n'"
    )


def test_a_run_records_its_errors_and_goes_on(lake):
    lake.sql(fragment("damaged"))
    lost = lake.files("*.parquet")[0]
    lost.unlink()
    lake.sql(fragment("sound") + "CREATE MAINTENANCE SCHEDULE n ON CATALOG CRON '@yearly'")
    pass_downtime(lake)
    with Server(lake) as server:
        server.wait_for('maintenance "n": (failed|succeeded)')
    [run] = lake.records("FROM system.maintenance_runs")
    assert (run["status"], run["tables_failed"]) == ("failed", 1)
    assert run["error"].startswith("default.damaged: rewrite_data_files: ")
    assert lost.name in run["error"]
    assert data_files(lake)["default.sound"] == 1
