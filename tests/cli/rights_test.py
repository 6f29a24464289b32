"""--user"""


def test_commands_run_with_the_users_rights(lake):
    lake.sql("CREATE TABLE t AS SELECT 1 AS a; CREATE USER ann; CREATE BRANCH work")
    assert "denied" in lake.error("FROM t", "--user", "ann")
    assert "denied" in lake.run("branch", "mine", "--user", "ann", status=1).stderr
    assert "denied" in lake.run("merge", "work", "--user", "ann", status=1).stderr
    lake.sql("GRANT SELECT, CREATE BRANCH ON CATALOG TO ann")
    lake.run("branch", "mine", "--user", "ann")
    assert lake.value("FROM t", "--user", "Ann", "--ref", "mine") == 1
    assert lake.sql("SELECT DISTINCT user_name, origin FROM system.audit_log") == [("ann", "cli")]


def test_a_name_that_is_no_users_is_not_the_administrator(lake):
    for name in ("nobody", "", "admin"):
        assert "there is no user" in lake.error("SELECT 1", "--user", name)


def test_a_command_that_cannot_honour_it_refuses_it(lake):
    assert "does not take --user" in lake.run("check", "--user", "ann", status=2).stderr
