"""Upsert 10,000 rows into a table of 1,000,000, in each way of storing the change."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from bench.comparison import Comparison, Contender, Target
from bench.measure import Command, Sample, output_of, run_process
from bench.setting import Bench

WAYS = {
    "position deletes": "'format-version' = '2'",
    "deletion vectors": "'format-version' = '3'",
    "copy-on-write": "'write.merge.mode' = 'copy-on-write'",
}
MERGE = """MERGE INTO t USING s ON t.id = s.id
    WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"""


def merge_once(bench: Bench, properties: str, rows: int) -> Sample:
    """Only the MERGE is timed. Its keys are spread over the table, and a tenth are new."""
    lake = bench.scratch / "lake"
    shutil.rmtree(lake, ignore_errors=True)
    sql: Command = [bench.bergy, "sql", "--lake", lake, "--format", "jsonl"]
    setup = f"""
        CREATE TABLE t TBLPROPERTIES ({properties}) AS
            SELECT i AS id, 'old ' || i AS name, i % 1000 AS amount FROM range({rows}) r(i);
        CREATE TABLE s AS
            SELECT i * 111 AS id, 'new ' || i AS name, i AS amount FROM range({rows // 100}) r(i)"""
    output_of([*sql, setup])
    sample = run_process([*sql, MERGE])
    return replace(sample, answer=output_of([*sql, "SELECT count(*), sum(amount) FROM t"]))


def comparisons(bench: Bench) -> Iterator[Comparison]:
    rows = bench.scaled(1_000_000)
    ways = [
        Contender(name, bench.bergy_version(), partial(merge_once, bench, properties, rows))
        for name, properties in WAYS.items()
    ]
    yield Comparison(
        f"Merge {rows // 100:,} rows into {rows:,}",
        ways,
        [Target("seconds by default", lambda of: of[ways[0]].wall_s, "at most", 0.2)],
        "Each run is a new process on a new lake, and syncs its commit to disk.",
    )
