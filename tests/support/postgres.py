"""Runs a PostgreSQL server of its own, at a free loopback port."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

from support.lake import ROOT, TIMEOUT_S

PASSWORD = "not-for-any-log"


class Postgres:
    """Use it in a `with`. Its databases belong to an ordinary user, who needs a password."""

    def __init__(self):
        subprocess.run([ROOT / "scripts/install-packages", "postgres"], check=True)
        self.programs = max(Path("/usr/lib/postgresql").glob("*/bin/initdb")).parent
        self.folder = Path(tempfile.mkdtemp(prefix="bergy-postgres-"))
        # PostgreSQL refuses to run as root.
        self.owner = {"cwd": self.folder, "user": "nobody" if os.geteuid() == 0 else None}
        if self.owner["user"]:
            shutil.chown(self.folder, self.owner["user"])
        options = ["-D", "data", "-U", "admin", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run(
            [self.programs / "initdb", *options], check=True, capture_output=True, **self.owner
        )
        (self.folder / "data/pg_hba.conf").write_text(
            "local all all trust\nhost all bergy 127.0.0.1/32 scram-sha-256\n"
        )
        with socket.create_server(("127.0.0.1", 0)) as free:
            self.port = free.getsockname()[1]
        self.start()
        self.sql(f"CREATE USER bergy PASSWORD '{PASSWORD}'")

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.crash()
        shutil.rmtree(self.folder)

    def start(self):
        address = ["-h", "127.0.0.1", "-p", str(self.port), "-k", self.folder]
        with open(self.folder / "log", "ab") as log:
            self.process = subprocess.Popen(
                [self.programs / "postgres", "-D", "data", *address], stderr=log, **self.owner
            )
        deadline = time.monotonic() + TIMEOUT_S
        while self.client("pg_isready").returncode != 0:
            is_starting = self.process.poll() is None and time.monotonic() < deadline
            assert is_starting, (self.folder / "log").read_text()
            time.sleep(0.02)

    def crash(self):
        """Stop without a checkpoint, so that the next start must recover."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait(TIMEOUT_S)

    def client(self, program, *words):
        address = ["-h", self.folder, "-p", str(self.port), "-U", "admin"]
        command = [self.programs / program, *address, *words]
        return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT_S)

    def sql(self, sql, url="/postgres"):
        """Run it as the administrator, in the database of a URL."""
        done = self.client("psql", "-XAt", "-d", url.rpartition("/")[2], "-c", sql)
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    def new_database(self, options=""):
        """The URL of an empty database."""
        name = f"lake_{uuid.uuid4().hex}"
        self.sql(f"CREATE DATABASE {name} OWNER bergy {options}")
        return f"postgresql://bergy:{PASSWORD}@127.0.0.1:{self.port}/{name}"
