"""The shell, on a real pseudo-terminal."""

import os
from pathlib import Path

import pexpect

ENDLESS = "SELECT count(*) FROM range(1e14::BIGINT) WHERE hash(range) = 1;"


def open_shell(lake):
    program, *words = lake.command("sql")
    environment = {**os.environ, "TERM": "xterm", "BERGY_HISTORY": f"{lake.path}.history"}
    shell = pexpect.spawn(program, words, env=environment, encoding="utf-8", timeout=60)
    shell.expect_exact("bergy> ")
    return shell


def enter(shell, keys, *answers):
    shell.send(keys)
    for answer in [*answers, "bergy> "]:
        shell.expect_exact(answer)


def leave(shell):
    shell.sendline("exit")
    shell.expect(pexpect.EOF)
    shell.close()
    assert shell.exitstatus == 0


def test_completion_timing_and_history(lake):
    lake.sql("CREATE TABLE penguins AS SELECT 6 * 7 AS n")
    shell = open_shell(lake)
    enter(shell, "selec\t n || 'é'\nFROM peng\t;\n", "...> ", "42é", "(1 row, ")
    leave(shell)

    shell = open_shell(lake)
    enter(shell, "\x1b[A\n", "42é", "(1 row, ")
    leave(shell)


def test_the_history_keeps_no_password(lake):
    shell = open_shell(lake)
    enter(shell, "CREATE USER ann PASSWORD 'swordfish';\n", "created")
    leave(shell)
    history = Path(shell.env["BERGY_HISTORY"]).read_text()
    assert "USER" in history
    assert "swordfish" not in history


def test_ctrl_c_and_errors_end_only_the_statement(lake):
    shell = open_shell(lake)
    enter(shell, "CREATE TEMPORARY VIEW v AS SELECT 6 * 7;\n", " s)")
    shell.sendline(ENDLESS)
    shell.expect(r", \d+\.\d s")  # The progress line.
    enter(shell, "\x03", "cancelled")
    enter(shell, "SELECT * FROM nowhere;\n", "error: ")
    shell.send("half a statement")
    shell.expect_exact("half a statement")
    enter(shell, "\x03", "^C")
    enter(shell, "SELECT * FROM v;\n", "42")
    leave(shell)


def test_a_transaction_spans_prompts_and_shows_in_them(lake):
    shell = open_shell(lake)
    for keys in ["BEGIN;\n", "CREATE TABLE penguins AS SELECT 42;\n", "FROM peng\t;\n"]:
        shell.send(keys)
        shell.expect_exact(" s)")
        shell.expect_exact("bergy*> ")
    enter(shell, "COMMIT;\n", "transaction committed")
    leave(shell)
    assert lake.value("FROM penguins") == 42
