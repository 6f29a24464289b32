"""Tab, typed into real shells."""

import os
import pty
import select
import subprocess

import pytest
from support.lake import TIMEOUT_S

# Each shell's command, and lines that load the installed completions and replace the program.
FUNCTION = 'bergy() { echo "$*" >>../typed; }'
SHELLS = {
    "bash": (["bash", "--norc"], f". /usr/share/bash-completion/bash_completion; {FUNCTION}"),
    "zsh": (
        ["zsh", "--no-rcs"],
        "fpath+=($XDG_DATA_DIRS/zsh/vendor-completions); "
        f"autoload compinit; compinit -uD; {FUNCTION}",
    ),
    "fish": (["fish"], 'function bergy; echo "$argv" >>../typed; end'),
}
CASES = {
    "mai\t": "maintain",
    "--vers\t": "--version",
    "--lake serve mai\t": "--lake serve maintain",
    "--lake=x mai\t": "--lake=x maintain",
    "--lake s\t": "--lake store",
    "serve --listen 127.0.0.1:1 --tls-c\t": "serve --listen 127.0.0.1:1 --tls-cert",
    "serve --spr\t": "serve --spreadsheet",
    "check --tim\t": "check --tim",
    "sql --format c\t": "sql --format csv",
    "sql --format=t\t": "sql --format=table",
    "sql -f sa\t": "sql -f sales 1.csv",
    "load sa\t": "load sa",
    "load t sa\t": "load t sales 1.csv",
    "load --null x t a.csv sa\t": "load --null x t a.csv sales 1.csv",
    "load t a.csv --input-format p\t": "load t a.csv --input-format parquet",
    "catalog ba\t": "catalog backup",
    "catalog restore sa\t": "catalog restore sales 1.csv",
    "user to\t": "user token",
    "merge a --take so\t": "merge a --take source",
}


def type_into(command, lines, folder, share):
    """Types each line once the one before it has run, and returns what the program was given."""
    typed = folder.parent / "typed"
    typed.touch()
    ours, theirs = pty.openpty()
    environment = {"PATH": "/usr/bin", "TERM": "xterm", "HOME": folder.parent}
    shell = subprocess.Popen(
        ["setsid", "--ctty", *command],
        **dict.fromkeys(["stdin", "stdout", "stderr"], theirs),
        cwd=folder,
        env={**environment, "XDG_DATA_DIRS": share},
    )
    screen = b""
    os.close(theirs)
    try:
        for count, line in enumerate(lines):
            os.write(ours, f"{line}\n".encode())
            while typed.read_text().count("\n") <= count:
                assert select.select([ours], [], [], TIMEOUT_S)[0], screen[-2000:]
                screen += os.read(ours, 65536)
    finally:
        shell.kill()
        shell.wait()
        os.close(ours)
    return typed.read_text().splitlines()


@pytest.mark.parametrize("shell", SHELLS)
def test_tab_completes_commands_options_and_values(shell, deb_tree, tmp_path):
    folder = tmp_path / "work"
    (folder / "store").mkdir(parents=True)
    (folder / "sales 1.csv").touch()
    command, setup = SHELLS[shell]
    lines = [f"{setup}; bergy ready", *(f"bergy {keys}" for keys in CASES)]
    _, *given = type_into(command, lines, folder, deb_tree / "usr/share")
    # Shells differ in the mark that they leave after a folder, or an option that takes a value.
    assert dict(zip(CASES, (line.rstrip("/=") for line in given), strict=True)) == CASES
