"""Load TPC-H's lineitem, beside DuckDB's COPY to Parquet with the same codec."""

import json
import shutil
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from pathlib import Path

from bench import tpch
from bench.comparison import Comparison, Contender, within_times
from bench.measure import Command, Sample, Worker, run_process
from bench.setting import PEERS, Bench, literal

CHECK = """SELECT count(*), sum(hash(l_orderkey, l_shipdate, l_comment))::VARCHAR,
    sum(l_extendedprice::DECIMAL(15, 2))::VARCHAR FROM {}"""


def by_bergy(bench: Bench, command: Command) -> Sample:
    shutil.rmtree(bench.lake, ignore_errors=True)
    sample = run_process(command)
    return replace(sample, answer=" ".join(bench.sql(CHECK.format("lineitem"))[0]))


def by_duckdb(bench: Bench, source: Path) -> Sample:
    copy = bench.scratch / "copy.parquet"
    copy.unlink(missing_ok=True)
    statement = f"COPY (FROM {literal(source)}) TO {literal(copy)} (COMPRESSION zstd)"
    with Worker([sys.executable, PEERS / "duckdb_worker.py"]) as duckdb:
        duckdb.ask("[]")
        sample = duckdb.ask(json.dumps([statement]))
    return replace(sample, answer=" ".join(bench.sql(CHECK.format(literal(copy)))[0]))


def comparisons(bench: Bench) -> Iterator[Comparison]:
    sources = {
        "Parquet": tpch.source_files(bench.size) / "lineitem.parquet",
        "CSV": tpch.source_files(bench.size, "csv", ["lineitem"]) / "lineitem.csv",
    }
    for kind, source in sources.items():
        commands: dict[str, Command] = {
            "CREATE TABLE AS": bench.command(f"CREATE TABLE lineitem AS FROM {literal(source)}"),
            "bergy load": [bench.bergy, "--lake", bench.lake, "load", "lineitem", source],
        }
        duckdb = Contender("DuckDB's COPY", version("duckdb"), partial(by_duckdb, bench, source), 0)
        ours = [
            Contender(name, bench.bergy_version(), partial(by_bergy, bench, command), 0)
            for name, command in commands.items()
        ]
        yield Comparison(
            f"From {kind}, at scale {bench.size:g}",
            (duckdb, *ours),
            [within_times(each, duckdb, 1.15) for each in ours],
            "All write zstd. Only Bergy's times include a start, and syncing to disk.",
        )
