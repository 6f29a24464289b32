"""`bergy user`, and the statements about users."""

import subprocess

from support.identity import User, bearer, log_in, refusal, who
from support.lake import TIMEOUT_S


def test_users_are_made_listed_and_dropped(lake):
    lake.sql(
        "CREATE USER Ann WITH PASSWORD 'long enough'; CREATE USER bob EXTERNAL; CREATE USER cy;"
        "CREATE USER IF NOT EXISTS cy EXTERNAL; CREATE USER d; DROP USER d; DROP USER IF EXISTS d"
    )
    assert lake.sql("SHOW USERS") == [("ann", "password"), ("bob", "external"), ("cy", None)]


def test_mistakes_are_named_and_change_nothing(lake):
    lake.sql("CREATE USER ann")
    for sql, cause in [
        ("CREATE USER ann", "already exists"),
        ("CREATE USER bob PASSWORD 'short'", "8 to 1024 bytes"),
        ("CREATE USER bob PASSWORD swordfish", "expected PASSWORD 'text'"),
        ("ALTER USER bob EXTERNAL", "does not exist"),
        ("ALTER USER admin PASSWORD 'swordfish'", "is a role"),
        ("DROP USER IF EXISTS admin", "is a role"),
        ("BEGIN; DROP USER ann", "transaction"),
    ]:
        assert cause in lake.error(sql)
    assert "already exists" in lake.run("user", "create", "ann", status=1).stderr
    for words in (["make"], ["reset", "--admin"], ["token", "--expires-in", "0"]):
        lake.run("user", *words, "ann", status=2)
    assert lake.sql("SHOW USERS") == [("ann", None)]


def test_only_an_administrator_manages_users(lake):
    lake.sql("CREATE USER ann")
    for sql in ("CREATE USER b", "ALTER USER ann EXTERNAL", "DROP USER ann", "SHOW USERS"):
        assert "denied" in lake.error(sql, "--user", "ann")
    lake.run("user", "token", "ann", "--user", "ann", status=2)


def test_a_reset_replaces_the_password_and_ends_tokens(lake, server):
    ann = User(lake, "ann")
    secret = lake.run("user", "reset", "ann").stdout.strip()
    assert log_in(server, "ann", secret).status == 200
    assert log_in(server, "ann", ann.secret).status == 401
    assert "revoked" in refusal(server, ann.headers)


def test_set_can_be_repeated_and_ends_tokens_only_with_a_new_password(lake, server, tmp_path):
    file = tmp_path / "password"
    file.write_text("it's a secret\r\n")
    words = ["user", "set", "root", "--admin", "--password-file", file]
    racers = [subprocess.Popen(lake.command(*words)) for _ in range(3)]
    assert [racer.wait(TIMEOUT_S) for racer in racers] == [0, 0, 0]
    token = log_in(server, "root", "it's a secret").json["access_token"]

    assert "already" in lake.run(*words).stderr
    assert "admin" in who(server, token)[1]

    file.write_text("another secret")
    lake.run(*words)
    refusal(server, bearer(token))
    assert log_in(server, "root", "it's a secret").status == 401
    assert log_in(server, "root", "another secret").status == 200


def test_set_makes_no_user_from_a_bad_file(lake, tmp_path):
    file = tmp_path / "password"
    words = ["user", "set", "root", "--password-file", file]
    assert "--password-file" in lake.run(*words, status=1).stderr
    for text, cause in [("", "8 to"), ("a password\nmore", "one line"), ("12345678\0", "one line")]:
        file.write_text(text)
        assert cause in lake.run(*words, status=1).stderr
    lake.run("user", "set", "root", status=2)
    lake.run("user", "create", "root", "--password-file", file, status=2)
    assert lake.sql("SHOW USERS") == []
