"""Runs the program under test, which $BERGY names, on a lake."""

import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BERGY = os.environ.get("BERGY", str(ROOT / "build/bergy"))
TIMEOUT_S = 300


class Lake:
    def __init__(self, path):
        self.path = Path(path)

    def configure(self, settings):
        self.path.mkdir(parents=True, exist_ok=True)
        (self.path / "bergy.json").write_text(json.dumps(settings))

    def command(self, *words):
        return [BERGY, "--lake", str(self.path), *map(str, words)]

    def run(self, *words, status=0, stdin=""):
        done = subprocess.run(
            self.command(*words), input=stdin, capture_output=True, text=True, timeout=TIMEOUT_S
        )
        assert done.returncode == status, f"exit {done.returncode}: {done.stderr}"
        return done

    def records(self, sql, *options):
        """The rows that the statements print, as dictionaries."""
        output = self.run("sql", "--format", "jsonl", *options, stdin=sql).stdout
        return [json.loads(line) for line in output.split("\n") if line]

    def sql(self, sql, *options):
        """The rows that the statements print, as tuples."""
        return [tuple(record.values()) for record in self.records(sql, *options)]

    def value(self, sql, *options):
        [(value,)] = self.sql(sql, *options)
        return value

    def error(self, sql, *options):
        """The message of statements that must fail."""
        return self.run("sql", *options, stdin=sql, status=1).stderr

    def metadata_file(self, table):
        return self.value(
            f"SELECT last(file ORDER BY timestamp, file) FROM {table}.metadata_log_entries"
        )

    def files(self, pattern="*"):
        return sorted(path for path in (self.path / "warehouse").rglob(pattern) if path.is_file())
