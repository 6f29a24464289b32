"""Read one column of 16 from SeaweedFS, with an empty and a warm cache, beside local disk."""

import json
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import duckdb

from bench.comparison import Comparison, Contender, Target, within_times
from bench.measure import Command, Sample, output_of, run_process
from bench.setting import ROOT, Bench

COLUMNS = ", ".join(f"CAST(hash(i, {n}) % 1000000 AS BIGINT) AS c{n}" for n in range(16))
QUERIES = {
    "Sum of one column of 16": "SELECT sum(c7) FROM t",
    "Totals of four columns": "SELECT c1 % 100, sum(c2), max(c3), min(c4) FROM t "
    "GROUP BY 1 ORDER BY 1 LIMIT 1",
}


def comparisons(bench: Bench) -> Iterator[Comparison]:
    sys.path.append(str(ROOT / "tests"))
    from support.proxy import FaultyProxy
    from support.seaweedfs import SeaweedFS

    files = bench.scaled(10)
    with SeaweedFS(bench.scratch / "seaweedfs") as store:
        configure(bench, store, store.endpoint)
        for lake in ("local", "s3"):
            output_of([*sql(bench, lake, "none"), fill(files)])
        with FaultyProxy(store.endpoint) as proxy:
            configure(bench, store, proxy.url)
            output_of([*sql(bench, "s3", "counted"), QUERIES["Sum of one column of 16"]])
        configure(bench, store, store.endpoint)
        ratio = proxy.reply_bytes / column_bytes(bench.scratch / "local", "c7")
        targets = [Target("times the column's bytes fetched", lambda _: ratio, "at most", 1.3)]
        for title, query in QUERIES.items():
            yield compare(bench, f"{title}, of {files} million rows", query, targets)
            targets = []


def compare(bench: Bench, title: str, query: str, targets: list[Target]) -> Comparison:
    def run_cold() -> Sample:
        shutil.rmtree(bench.scratch / "cold", ignore_errors=True)
        return run_process([*sql(bench, "s3", "cold"), query])

    version = bench.bergy_version()
    local = Contender(
        "local disk", version, lambda: run_process([*sql(bench, "local", "none"), query])
    )
    warm = Contender("warm cache", version, lambda: run_process([*sql(bench, "s3", "warm"), query]))
    return Comparison(
        title,
        (local, warm, Contender("empty cache", version, run_cold)),
        [*targets, within_times(warm, local, 1.1)],
        "Each run is a new process. SeaweedFS runs on the same machine; its CPU is not counted.",
    )


def fill(files: int) -> str:
    rows = f"SELECT {COLUMNS} FROM range({{}}, {{}}) r(i)"
    inserts = (f"INSERT INTO t {rows.format(n * 10**6, (n + 1) * 10**6)}" for n in range(files))
    return ";".join([f"CREATE TABLE t AS {rows.format(0, 0)}", *inserts])


def column_bytes(lake: Path, column: str) -> int:
    query = "SELECT sum(total_compressed_size) FROM parquet_metadata(?) WHERE path_in_schema = ?"
    files = [str(file) for file in lake.rglob("*.parquet")]
    return int(duckdb.execute(query, [files, column]).fetchall()[0][0])


def configure(bench: Bench, store: Any, endpoint: str) -> None:
    storage = {**store.settings, "s3.endpoint": endpoint}
    config = {"warehouse": f"s3://{store.bucket}/bench", "storage": storage}
    (bench.scratch / "s3").mkdir(exist_ok=True)
    (bench.scratch / "s3/bergy.json").write_text(json.dumps(config))


def sql(bench: Bench, lake: str, cache: str) -> Command:
    cached = ["env", f"BERGY_CACHE_DIR={bench.scratch / cache}", "BERGY_CACHE_SIZE=100GB"]
    return [*cached, bench.bergy, "sql", "--lake", bench.scratch / lake, "--format", "csv"]
