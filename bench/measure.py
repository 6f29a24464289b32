"""One measurement: of a new process, or of one request to a process that stays up."""

import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from resource import RUSAGE_CHILDREN, getrusage

Command = Sequence[str | Path]


class BenchError(Exception):
    """A contender failed or disagreed, so there is no figure to give."""


@dataclass(frozen=True)
class Sample:
    answer: str
    wall_s: float
    cpu_s: float
    peak_mb: float


def output_of(command: Command) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if done.returncode != 0:
        words = " ".join(map(str, command))
        raise BenchError(f"`{words}` ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout.strip()


def children_cpu_s() -> float:
    usage = getrusage(RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def run_process(command: Command) -> Sample:
    """From start to exit. The answer is what it prints."""
    # A child inherits its parent's peak memory, so the parent is GNU time and not this process.
    with tempfile.NamedTemporaryFile("r") as peak_kib:
        cpu_s, start = children_cpu_s(), time.perf_counter()
        answer = output_of(["time", "--format=%M", f"--output={peak_kib.name}", *command])
        wall_s = time.perf_counter() - start
        return Sample(answer, wall_s, children_cpu_s() - cpu_s, int(peak_kib.read()) * 1024 / 1e6)


def process_cpu_s(pid: int) -> float:
    """Of all its threads. The clock's id is what clock_getcpuclockid(3) gives on Linux."""
    return time.clock_gettime(~pid << 3 | 2)


def process_peak_mb(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) * 1024 / 1e6


class Worker:
    """A process that answers each line of input with one line. Use it in a `with`."""

    def __init__(self, command: Command) -> None:
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *exception: object) -> None:
        self.process.kill()
        self.process.communicate()

    def ask(self, request: str) -> Sample:
        """Its peak memory is that of the process's life so far."""
        assert self.process.stdin and self.process.stdout
        pid = self.process.pid
        cpu_s, start = process_cpu_s(pid), time.perf_counter()
        print(request, file=self.process.stdin, flush=True)
        answer = self.process.stdout.readline()
        wall_s = time.perf_counter() - start
        if not answer:
            raise BenchError(f"a worker ended with status {self.process.wait()} at {request!r}")
        return Sample(answer.strip(), wall_s, process_cpu_s(pid) - cpu_s, process_peak_mb(pid))
