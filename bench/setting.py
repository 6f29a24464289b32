"""What a case is given: the program, the size of the job, cached data and the peers' tools."""

import csv
import fcntl
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Command, Worker, output_of

ROOT = Path(__file__).resolve().parent.parent
PEERS = ROOT / "bench/peers"
# As in scripts/common.sh.
CACHE = Path(
    os.environ.get("BERGY_BUILD_CACHE")
    or Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "bergy-build"
)


@dataclass(frozen=True)
class Bench:
    bergy: Path
    size: float
    scratch: Path  # An empty folder, which is removed after the case.

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.size))

    @property
    def lake(self) -> Path:
        return self.scratch / "lake"

    def command(self, *words: str | Path) -> Command:
        """`bergy sql` on the case's lake."""
        return [self.bergy, "sql", "--lake", self.lake, "--format", "csv", *words]

    def sql(self, statements: str) -> list[list[str]]:
        """The rows that the statements print, of which one at most may be a query."""
        return list(csv.reader(output_of(self.command(statements)).splitlines()))[1:]

    def commit_many(self, table: str, statements: Iterable[str]) -> None:
        """Without keeping the metadata files in between, whose size is quadratic in all."""
        key = "'write.metadata.delete-after-commit.enabled'"
        script = self.scratch / "commits.sql"
        script.write_text(";\n".join(statements))
        self.sql(f"ALTER TABLE {table} SET TBLPROPERTIES ({key} = 'true')")
        output_of(self.command("-f", script))
        self.sql(f"ALTER TABLE {table} UNSET TBLPROPERTIES ({key})")

    def metadata_file(self, table: str) -> str:
        [[file]] = self.sql(f"SELECT max_by(file, timestamp) FROM {table}.metadata_log_entries")
        return file

    def worker(self) -> Worker:
        """A process that stays up, and has the lake open through the Python package."""
        return Worker([sys.executable, PEERS / "bergy_worker.py", self.bergy.parent, self.lake])

    def bergy_version(self) -> str:
        return output_of([self.bergy, "--version"]).split()[1]

    def java(self, source: Path, pom: Path = ROOT / "tests/interop/java/pom.xml") -> Command:
        """Compile a program of one file, and give the command that runs it."""
        jars = output_of([ROOT / "scripts/java-env", pom])
        classes = self.scratch / "classes"
        path = f"{classes}:{jars}/*"
        classes.mkdir(exist_ok=True)
        output_of(["javac", "-Xlint:all", "-Werror", "-cp", path, "-d", classes, source])
        return ["java", "-Dslf4j.internal.verbosity=ERROR", "-cp", path, source.stem]


def literal(text: str | Path) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def peers_tool(name: str) -> Path:
    """A program of the packages in peers/requirements.txt, which have their own environment."""
    return Path(output_of([ROOT / "scripts/python-env", PEERS / "requirements.txt"])) / "bin" / name


def cached(name: str, generator: Path, fill: Callable[[Path], object]) -> Path:
    """A folder that `fill` fills once for each name and text of the generator's source."""
    digest = hashlib.sha256(generator.read_bytes()).hexdigest()[:12]
    folder = CACHE / f"bench-{name}-{digest}"
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (folder / "complete").exists():
            print(f"Generating {folder}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            folder.mkdir()
            fill(folder)
            (folder / "complete").touch()
    return folder
