"""A Trino and a Spark that stay up, use every core, and reach a lake through `bergy serve`."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from bench.measure import Sample, output_of, process_cpu_s, process_peak_mb
from bench.setting import ROOT, Bench

# The tests' ways of starting servers and peers.
sys.path.append(str(ROOT / "tests"))


@dataclass(frozen=True)
class Engine:
    name: str
    version: str
    pid: int
    sql: Callable[..., list[dict[str, Any]]]  # Runs statements, and gives the last one's rows.

    def timed(self, work: Callable[[], object]) -> Sample:
        """It has no answer."""
        cpu_s, start = process_cpu_s(self.pid), time.perf_counter()
        work()
        wall_s = time.perf_counter() - start
        return Sample("", wall_s, process_cpu_s(self.pid) - cpu_s, process_peak_mb(self.pid))

    def run(self, statement: str) -> Sample:
        return self.timed(partial(self.sql, statement))


def new_folder(bench: Bench, name: str) -> Path:
    (bench.scratch / name).mkdir()
    return bench.scratch / name


@contextmanager
def serving(bench: Bench) -> Iterator[str]:
    """The URL of the catalog of the case's lake."""
    from support.lake import Lake
    from support.server import Server

    with Server(Lake(bench.scratch / "lake")) as server:
        yield server.url


@contextmanager
def warm_trino(bench: Bench, url: str) -> Iterator[Engine]:
    from interop.harness.trino import Trino

    with closing(Trino(new_folder(bench, "trino"), for_speed=True)) as trino:
        catalog = trino.add_catalog(
            {"iceberg.catalog.type": "rest", "iceberg.rest-catalog.uri": url}
        )
        sql = partial(trino.sql, catalog, schema="default")
        yield Engine("warm Trino", "434", trino.process.pid, sql)


@contextmanager
def warm_spark(bench: Bench, url: str) -> Iterator[Engine]:
    from interop.harness.engines import Spark

    with closing(Spark(new_folder(bench, "spark"), for_speed=True)) as spark:
        catalog = {"type": "rest", "uri": url, "default-namespace": "default"}
        spark.sql(catalog, "SELECT 1")  # Once it has answered, its JVM is there to be found.
        jvm = int(output_of(["pgrep", "--parent", str(spark.process.pid), "java"]))
        yield Engine("warm Spark", "4.1.4", jvm, partial(spark.sql, catalog))


@contextmanager
def warm_engines(bench: Bench) -> Iterator[tuple[Engine, Engine]]:
    with ExitStack() as stack:
        url = stack.enter_context(serving(bench))
        yield (
            stack.enter_context(warm_trino(bench, url)),
            stack.enter_context(warm_spark(bench, url)),
        )
