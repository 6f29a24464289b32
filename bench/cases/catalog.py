"""Start a REST catalog, and load and commit from 32 clients, beside SeaweedFS's catalog."""

import itertools
import json
import os
import socket
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from bench.comparison import Comparison, Contender, Target, peak_under, times_as_fast
from bench.http_clients import TIMEOUT_S, converse, encode
from bench.measure import BenchError, Command, Sample, output_of, process_cpu_s, process_peak_mb
from bench.setting import ROOT, Bench

CLIENTS = 32
LOADS, COMMITS = 320, 20  # By each client in a run.
SEAWEEDFS = "4.18"
TABLES = "/v1/namespaces/n/tables"
FIELDS = [{"id": i, "name": f"c{i}", "type": "long", "required": False} for i in range(1, 21)]


@dataclass(frozen=True)
class Catalog:
    pid: int
    port: int

    def sample(self, scripts: list[list[bytes]], answer: Callable[[bytes], object]) -> Sample:
        cpu_s, start = process_cpu_s(self.pid), time.perf_counter()
        bodies = converse(self.port, scripts)
        wall_s, cpu_s = time.perf_counter() - start, process_cpu_s(self.pid) - cpu_s
        answers = ", ".join(sorted({str(answer(body)) for body in bodies}))
        return Sample(answers, wall_s, cpu_s, process_peak_mb(self.pid))


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(count)]
        return [stack.enter_context(each).getsockname()[1] for each in sockets]


@contextmanager
def running(command: Command, port: int, folder: Path) -> Iterator[Catalog]:
    """From when it answers for its configuration."""
    environment = os.environ | {"AWS_EC2_METADATA_DISABLED": "true"}
    log = folder / "log"
    with log.open("w") as out:
        process = subprocess.Popen(command, stdout=out, stderr=out, cwd=folder, env=environment)
    try:
        deadline = time.monotonic() + TIMEOUT_S
        while process.poll() is None and time.monotonic() < deadline:
            try:
                converse(port, [[encode("GET", "/v1/config")]])
                break
            except ConnectionRefusedError:
                time.sleep(0.001)
        else:
            raise BenchError(f"{command[0]} did not start:\n{log.read_text()[-2000:]}")
        yield Catalog(process.pid, port)
    finally:
        process.kill()
        process.wait()


@contextmanager
def bergy(bench: Bench) -> Iterator[Catalog]:
    [port] = free_ports(1)
    command: Command = [bench.bergy, "serve", "--lake", "lake", "--listen", f"127.0.0.1:{port}"]
    with running(command, port, bench.scratch) as catalog:
        yield catalog


@contextmanager
def seaweedfs(bench: Bench) -> Iterator[Catalog]:
    weed = Path(output_of([ROOT / "scripts/conda-env", f"seaweedfs={SEAWEEDFS}"])) / "bin/weed"
    folder = bench.scratch / "seaweedfs"
    folder.mkdir()
    parts = ["master", "volume", "filer", "s3"]
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")] + ["s3.port.iceberg"]
    ports = dict(zip(names, free_ports(len(names)), strict=True))
    options = "-dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false -s3"
    options += " -master.volumeSizeLimitMB=256 -volume.max=100"
    options += " -filer.localSocket=filer.sock -s3.localSocket=s3.sock"
    command = [str(weed), "server", *options.split(), *(f"-{n}={p}" for n, p in ports.items())]
    with running(command, ports["s3.port.iceberg"], folder) as catalog:
        peers = [
            f"-{part}=127.0.0.1:{ports[f'{part}.port']}.{ports[f'{part}.port.grpc']}"
            for part in ("master", "filer")
        ]
        subprocess.run(
            [weed, "shell", *peers],
            input=b"s3tables.bucket -create -name warehouse -account 000000000000\n",
            capture_output=True,
            check=True,
            timeout=TIMEOUT_S,
        )
        yield catalog


def tables_of(client: int, tables: int) -> range:
    return range(client, tables, CLIENTS)


def create_tables(catalog: Catalog, tables: int) -> None:
    schema = {"type": "struct", "schema-id": 0, "fields": FIELDS}
    converse(catalog.port, [[encode("POST", "/v1/namespaces", {"namespace": ["n"]})]])
    scripts = [
        [encode("POST", TABLES, {"name": f"t{i}", "schema": schema}) for i in tables_of(c, tables)]
        for c in range(CLIENTS)
    ]
    converse(catalog.port, scripts)


def load(catalog: Catalog, tables: int) -> Sample:
    """Each client goes round its share of the first `tables` tables."""

    def columns(body: bytes) -> str:
        return f"{len(json.loads(body)['metadata']['schemas'][0]['fields'])} columns"

    def script(client: int) -> list[bytes]:
        turns = itertools.islice(itertools.cycle(tables_of(client, tables)), LOADS)
        return [encode("GET", f"{TABLES}/t{i}") for i in turns]

    return catalog.sample([script(client) for client in range(CLIENTS)], columns)


def commit(catalog: Catalog, numbers: Iterator[int]) -> Sample:
    values = [str(number) for number in itertools.islice(numbers, COMMITS)]
    changes = [
        {
            "requirements": [{"type": "assert-current-schema-id", "current-schema-id": 0}],
            "updates": [{"action": "set-properties", "updates": {"count": value}}],
        }
        for value in values
    ]

    def outcome(body: bytes) -> str:
        is_last = json.loads(body)["metadata"]["properties"]["count"] == values[-1]
        return "the last value" if is_last else f"a stale value from port {catalog.port}"

    scripts = [[encode("POST", f"{TABLES}/t{i}", each) for each in changes] for i in range(CLIENTS)]
    return catalog.sample(scripts, outcome)


def start(bench: Bench) -> Sample:
    begun = time.perf_counter()
    with bergy(bench) as catalog:
        wall_s = time.perf_counter() - begun
        return Sample("ready", wall_s, process_cpu_s(catalog.pid), process_peak_mb(catalog.pid))


def race(bench: Bench, what: str, count: int, runs: list[Callable[[], Sample]]) -> Comparison:
    ours = Contender("Bergy", bench.bergy_version(), runs[0])
    peer = Contender("SeaweedFS", SEAWEEDFS, runs[1])
    return Comparison(
        f"{count * CLIENTS:,} {what} by {CLIENTS} clients",
        (ours, peer),
        [times_as_fast(ours, peer, 5), peak_under(ours, 40)],
        "CPU and memory are the server's. Bergy syncs each commit to disk; SeaweedFS does not.",
    )


def comparisons(bench: Bench) -> Iterator[Comparison]:
    tables = max(bench.scaled(1000), CLIENTS)
    with bergy(bench) as ours, seaweedfs(bench) as peer:
        both = (ours, peer)
        for catalog in both:
            create_tables(catalog, tables)
        for count in CLIENTS, tables:
            what = f"loads of {count:,} of {tables:,} tables"
            yield race(bench, what, LOADS, [partial(load, each, count) for each in both])
        runs: list[Callable[[], Sample]] = [
            partial(commit, each, itertools.count()) for each in both
        ]
        yield race(bench, f"commits to {CLIENTS} of {tables:,} tables", COMMITS, runs)
    starting = Contender("Bergy", bench.bergy_version(), partial(start, bench))
    ready = Target("ms until ready", lambda of: of[starting].wall_s * 1000, "at most", 100)
    yield Comparison("Start, until the first answer", [starting], [ready])
