"""TPC-H's data and queries, which other projects' tools make, and a check of the answers."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bench.measure import BenchError, Sample, Worker, output_of
from bench.setting import PEERS, Bench, cached, literal, peers_tool

TABLES = "lineitem", "orders", "partsupp", "part", "customer", "supplier", "nation", "region"

Rows = Sequence[Sequence[Any]]


def source_files(scale: float, kind: str = "parquet", tables: Sequence[str] = TABLES) -> Path:
    """A folder with TABLE.KIND for each table."""
    options = [kind, f"--scale-factor={scale:g}", f"--tables={','.join(tables)}"]
    return cached(
        f"tpch-{kind}-{scale:g}-{len(tables)}",
        PEERS / "requirements.txt",
        lambda to: output_of([peers_tool("tpchgen-cli"), *options, f"--output-dir={to}"]),
    )


def load(bench: Bench) -> None:
    """Make the tables in the case's lake, at the scale of its size."""
    folder = source_files(bench.size)
    for table in TABLES:
        bench.sql(f"CREATE TABLE {table} AS FROM {literal(folder / f'{table}.parquet')}")


def queries() -> list[str]:
    texts = json.loads(output_of([peers_tool("python"), PEERS / "duckdb_extensions.py"]))
    # Query 15 groups by an alias, which Trino does not allow.
    texts = [re.sub(r"GROUP BY\s+supplier_no", "GROUP BY l_suppkey", text) for text in texts]
    return [text.strip().removesuffix(";") for text in texts]


def plain(value: Any) -> float | str:
    """Engines differ in whether they send a number as text."""
    try:
        return float(value)
    except (TypeError, ValueError):
        return str(value)


def is_same(value: float | str, expected: float | str) -> bool:
    """Trino rounds the average of a decimal to its scale, which is two places."""
    if isinstance(value, float) and isinstance(expected, float):
        return math.isclose(value, expected, rel_tol=1e-12, abs_tol=0.00501)
    return value == expected


def in_order(rows: Rows) -> list[list[float | str]]:
    """Some queries leave the order of ties open."""
    return sorted([plain(value) for value in row] for row in rows)


def check(who: str, results: Sequence[Rows], expected: Sequence[Rows]) -> str:
    """A short answer, if each query's rows are the expected ones."""
    for number, (rows, wanted) in enumerate(zip(results, expected, strict=True), 1):
        if len(rows) != len(wanted):
            raise BenchError(f"query {number}: {who} gave {len(rows)} rows, not {len(wanted)}")
        for row, other in zip(in_order(rows), in_order(wanted), strict=True):
            if len(row) != len(other) or not all(map(is_same, row, other)):
                raise BenchError(f"query {number}: {who} gave {row}, not {other}")
    return f"{len(results)} results of {sum(map(len, results))} rows"


def ask(worker: Worker, queries: Sequence[str], expected: Sequence[Rows], who: str) -> Sample:
    sample = worker.ask(json.dumps(queries))
    return replace(sample, answer=check(who, json.loads(sample.answer), expected))
