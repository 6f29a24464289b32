"""Compact 1,000 small files, beside a Trino and a Spark that stay up."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.comparison import Comparison, Contender, times_as_fast
from bench.measure import Sample, output_of, process_cpu_s, process_peak_mb, run_process
from bench.setting import ROOT, Bench

ROWS_PER_FILE = 1000
WARM_UPS = 3
CREATE = "CREATE TABLE t (id BIGINT, amount DOUBLE, city STRING, ts TIMESTAMP)"
INSERT = (
    "INSERT INTO t SELECT i, hash(i) % 100000 / 100, 'city ' || hash(i, 1) % 500, "
    "TIMESTAMP '2026-01-01' + to_seconds(i) FROM range({}, {}) AS r (i)"
)
# An engine may write a file for each of its threads.
CHECK = "SELECT count(*), sum(hash(id, amount, city, ts)), count(DISTINCT _file) < 10 FROM t"
REWRITE = "CALL system.rewrite_data_files('default.t')"


def comparisons(bench: Bench) -> Iterator[Comparison]:
    sys.path.append(str(ROOT / "tests"))
    from interop.harness.engines import Spark
    from interop.harness.trino import Trino
    from support.lake import Lake
    from support.server import Server

    files = max(bench.scaled(1000), 10)
    lake = Lake(bench.scratch / "lake")
    sql = [str(bench.bergy), "sql", "--lake", str(lake.path), "--format", "csv"]
    script = bench.scratch / "fill.sql"
    inserts = (INSERT.format(n * ROWS_PER_FILE, (n + 1) * ROWS_PER_FILE) for n in range(files))
    script.write_text(";\n".join([CREATE, *inserts]))
    output_of([*sql, "-f", script])
    start = output_of([*sql, "SELECT snapshot_id FROM t.refs"]).split()[-1]

    def from_start(compact: Callable[[], Sample]) -> Sample:
        output_of([*sql, f"CALL system.set_current_snapshot('t', {start})"])
        sample = compact()
        return replace(sample, answer=output_of([*sql, CHECK]).split()[-1])

    with ExitStack() as stack:
        url = stack.enter_context(Server(lake)).url
        trino = stack.enter_context(closing(Trino(folder(bench, "trino"), for_speed=True)))
        spark = stack.enter_context(closing(Spark(folder(bench, "spark"), for_speed=True)))
        catalog = trino.add_catalog(
            {"iceberg.catalog.type": "rest", "iceberg.rest-catalog.uri": url}
        )
        by_trino = partial(trino.sql, catalog, "ALTER TABLE default.t EXECUTE optimize")
        by_spark = partial(spark.sql, {"type": "rest", "uri": url}, REWRITE)
        run_ours = partial(from_start, partial(run_process, [*sql, REWRITE]))
        ours = Contender("Bergy", bench.bergy_version(), run_ours)
        peers = [
            Contender(name, version, partial(from_start, partial(timed, pid, work)), WARM_UPS)
            for name, version, pid, work in [
                ("warm Trino", "434", trino.process.pid, by_trino),
                ("warm Spark", "4.1.4", child_of(spark.process.pid), by_spark),
            ]
        ]
        yield Comparison(
            f"Compact {files} files of {ROWS_PER_FILE} rows",
            (ours, *peers),
            [times_as_fast(ours, peer, 5) for peer in peers],
            "Bergy is a new process, and syncs its files. The peers commit through `bergy serve`.",
        )


def folder(bench: Bench, name: str) -> Path:
    (bench.scratch / name).mkdir()
    return bench.scratch / name


def child_of(pid: int) -> int:
    """PySpark's JVM, which does the work."""
    return int(output_of(["pgrep", "--parent", str(pid), "java"]))


def timed(pid: int, work: Callable[[], object]) -> Sample:
    cpu_s, start = process_cpu_s(pid), time.perf_counter()
    work()
    wall_s = time.perf_counter() - start
    return Sample("", wall_s, process_cpu_s(pid) - cpu_s, process_peak_mb(pid))
