#include "support/sql.h"

#define CREATE "CREATE MAINTENANCE SCHEDULE "
#define ALTER "ALTER MAINTENANCE SCHEDULE "
#define LIST "SELECT * EXCLUDE next_run_at FROM system.maintenance_schedules"

TEST(schedules_are_created_altered_and_dropped)
{
    assert_rows(LIST, "");
    run_sql(CREATE "Whole ON CATALOG CRON '@daily';" CREATE
                   "d ON SCHEMA default RETAIN 365 DAYS CRON '0 3 * * *';" CREATE
                   "IF NOT EXISTS whole ON CATALOG lakehouse CRON '@hourly'");
    test_reopen();
    assert_rows(LIST, "d|schema|default|main|0 3 * * *|365|waiting\n"
                      "Whole|catalog|NULL|main|@daily|7|waiting");
    run_sql(ALTER "d SET CRON '15 4 * * *';" ALTER "WHOLE RETAIN 30 DAYS;" ALTER "whole SUSPEND");
    assert_rows("SELECT retention_days, state, strftime(next_run_at, '%H:%M'), next_run_at > now()"
                "FROM lakehouse.system.maintenance_schedules",
                "365|waiting|04:15|true\n30|suspended|NULL|NULL");
    run_sql(ALTER "whole RESUME; DROP MAINTENANCE SCHEDULE d;"
                  "DROP MAINTENANCE SCHEDULE IF EXISTS d;" ALTER "IF EXISTS d SUSPEND");
    assert_rows(LIST, "Whole|catalog|NULL|main|@daily|30|waiting");
}

TEST(a_schedule_follows_its_table_and_not_the_name)
{
    run_sql("CREATE SCHEMA s; CREATE TABLE s.t (a INT);" CREATE "n ON TABLE s.t CRON '@daily';"
            "ALTER TABLE s.t RENAME TO u; CREATE TABLE s.t (a INT)");
    assert_rows(LIST, "n|table|s.u|main|@daily|7|waiting");
    run_sql("DROP TABLE s.u");
    assert_rows(LIST, "n|table|NULL|main|@daily|7|target dropped");
    run_sql("UNDROP TABLE s.u");
    assert_rows(LIST, "n|table|s.u|main|@daily|7|waiting");
}

TEST(a_bad_schedule_is_refused_and_changes_nothing)
{
    run_sql("CREATE TABLE t (a INT); CREATE VIEW v AS FROM t; CREATE TAG old;" CREATE
            "n ON TABLE t CRON '@daily'");
    assert_sql_fails(CREATE "N ON CATALOG CRON '@daily'", "already exists");
    assert_sql_fails(CREATE "m ON TABLE t", "expected CRON");
    assert_sql_fails(CREATE "m ON TABLE v CRON '@daily'", "view");
    assert_sql_fails(CREATE "m ON SCHEMA nope CRON '@daily'", "nope");
    assert_sql_fails(CREATE "m ON CATALOG other CRON '@daily'", "catalog \"other\"");
    assert_sql_fails(CREATE "m ON TABLE t CRON '@daily' RETAIN 0 DAYS", "from 7 to 365");
    assert_sql_fails(ALTER "n RETAIN 366 DAYS", "from 7 to 365");
    assert_sql_fails(ALTER "n RETAIN 8 DAYS CRON 'often'", "cron expression \"often\"");
    assert_sql_fails(ALTER "n", "expected CRON, RETAIN");
    assert_sql_fails("DROP MAINTENANCE SCHEDULE m", "does not exist");
    assert_sql_fails("BEGIN; DROP MAINTENANCE SCHEDULE n", "in a transaction");
    run_sql("ROLLBACK; USE REFERENCE old");
    assert_sql_fails(CREATE "m ON TABLE t CRON '@daily'", "is a tag");
    assert_rows(LIST, "n|table|default.t|main|@daily|7|waiting");
}

TEST(a_schema_of_the_users_may_be_called_system)
{
    assert_sql_fails("FROM system.maintenance_run", "did you mean \"maintenance_runs\"");
    assert_rows("SHOW TABLES FROM system LIKE '%runs'", "maintenance_runs");
    run_sql("CREATE SCHEMA system; CREATE TABLE system.maintenance_runs AS SELECT 5 AS a");
    assert_rows("FROM system.maintenance_runs", "5");
    assert_rows(LIST, "");
}
