"""Runs the examples of one page as its reader would: in order, in one folder, on ./lake."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from support.host import host_environment
from support.lake import BERGY, ROOT, TIMEOUT_S, Lake
from support.server import Server

# A new example runs by default, so it must not find a program that changes the machine.
PROGRAMS = [BERGY, "curl", "openssl"]
SERVED_URL = "http://127.0.0.1:8181"
NO_EXAMPLES = {"c", "cmake", "json", "properties", "text", "yaml"}


def is_example(block):
    if block.mark:
        assert re.fullmatch(r"grammar|needs \S.*", block.mark), f"{block.place}: unknown mark"
        return False
    return block.language not in NO_EXAMPLES


class Reader(ExitStack):
    """Use it in a `with`, in `folder`. A page's set-up prepares it, and then `run` takes blocks."""

    def __init__(self, folder):
        super().__init__()
        self.folder = folder
        self.lake = Lake(folder / "lake")
        self.values = {}
        self.steps = {}
        (folder / "bin").mkdir()
        for program in PROGRAMS:
            path = shutil.which(program)
            assert path, f"{program} is missing"
            (folder / "bin" / Path(program).name).symlink_to(Path(path).absolute())

    @cached_property
    def server(self):
        return self.enter_context(Server(self.lake))

    def replace(self, text, value):
        """Put a value of this lake for one that the page made up."""
        self.values[text] = str(value)

    def before(self, text, sql):
        """Run statements before the block that holds `text`."""
        self.steps[text] = sql

    def run(self, blocks):
        runners = {"sql": self.run_sql, "sh": self.run_shell, "python": self.run_python}
        for text in [*self.values, *self.steps]:
            assert any(text in block.text for block in blocks), f"no example has {text!r}"
        for block in blocks:
            assert block.language in runners, f"{block.place}: unknown language"
            for sql in (sql for text, sql in self.steps.items() if text in block.text):
                self.lake.sql(sql)
            done = runners[block.language](self.localize(block))
            assert done.returncode == 0, f"{block.place}:\n{done.stdout}{done.stderr}"

    def localize(self, block):
        """The block's text, with no path outside the folder and no address but our server's."""
        text = re.sub(r"(?<![\w/])/(data|etc)/", rf"{self.folder}/\1/", block.text)
        text = re.sub(r" --listen \S+", "", text)
        for old, new in self.values.items():
            text = text.replace(old, new)
        for url in re.findall(r"\w+://[^\s/'\"]*", text):
            assert url == SERVED_URL, f"{block.place} would reach {url}"
        return text.replace(SERVED_URL, self.server.url) if SERVED_URL in text else text

    def execute(self, *command, **variables):
        own = {"HOME": str(self.folder), "BERGY_LAKE": str(self.lake.path)}
        return subprocess.run(
            command,
            env=os.environ | own | variables,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_S,
        )

    def run_sql(self, text):
        return self.execute(BERGY, "sql", "--", text)

    def run_shell(self, text):
        text = re.sub(
            r"^(.*?) +# fails: (.*)",
            lambda match: f"fails {shlex.quote(match[2])} {match[1]}",
            text,
            flags=re.MULTILINE,
        )
        script = Path(__file__).with_name("shell.sh").read_text() + text
        variables = {"PATH": str(self.folder / "bin"), "MAKEFILE": str(ROOT / "Makefile")}
        return self.execute(shutil.which("bash"), "-c", script, **variables)

    def run_python(self, text):
        return self.execute(sys.executable, "-c", text, **host_environment())
