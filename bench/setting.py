"""What a case is given: the program, the size of the job, cached data and the peers' tools."""

import fcntl
import hashlib
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.measure import Command, output_of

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
