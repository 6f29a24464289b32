"""TPC-H's 22 queries beside DuckDB, on the very files of our tables, and with rows deleted."""

import json
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from importlib.metadata import version

from bench import tpch
from bench.comparison import Comparison, Contender, within_times
from bench.measure import Worker
from bench.setting import PEERS, Bench, literal, peers_tool

# The keys of all but the two tables of a few rows.
DELETED = {
    "lineitem": "l_orderkey, l_linenumber",
    "orders": "o_orderkey",
    "partsupp": "ps_partkey, ps_suppkey",
    "part": "p_partkey",
    "customer": "c_custkey",
    "supplier": "s_suppkey",
}


def bare_files(bench: Bench, table: str) -> str:
    paths = bench.sql(f"SELECT file_path FROM {table}.files")
    return f"read_parquet([{', '.join(literal(path) for (path,) in paths)}])"


def beside_duckdb(bench: Bench, queries: Sequence[str]) -> Iterator[Comparison]:
    with (
        bench.worker() as bergy,
        Worker([sys.executable, PEERS / "duckdb_worker.py"]) as bare,
        Worker([peers_tool("python"), PEERS / "duckdb_worker.py", "avro", "iceberg"]) as extension,
    ):
        for table in tpch.TABLES:
            scan = f"iceberg_scan({literal(bench.metadata_file(table))})"
            bare.ask(json.dumps([f"CREATE VIEW {table} AS FROM {bare_files(bench, table)}"]))
            extension.ask(json.dumps([f"CREATE VIEW {table} AS FROM {scan}"]))
        expected = json.loads(bare.ask(json.dumps(queries)).answer)
        ours, duckdb, iceberg = (
            Contender(
                name, its_version, partial(tpch.ask, worker, queries, expected, name), warm_ups
            )
            for name, its_version, worker, warm_ups in [
                ("Bergy", bench.bergy_version(), bergy, 1),
                ("DuckDB on the bare files", version("duckdb"), bare, 0),
                ("DuckDB's Iceberg extension", "1.5.5", extension, 1),
            ]
        )
        yield Comparison(
            f"All 22 queries at scale {bench.size:g}",
            (ours, duckdb, iceberg),
            [within_times(ours, duckdb, 1.1)],
            "Each is a Python process that stays up.",
        )


def delete_rows(bench: Bench) -> None:
    """The schemas `positions` and `vectors` delete 5% of the rows, and `live` has the rest."""
    bench.sql("CREATE SCHEMA live; CREATE SCHEMA positions; CREATE SCHEMA vectors")
    for table in tpch.TABLES:
        is_deleted = f"hash({DELETED[table]}) % 20 = 0" if table in DELETED else "false"
        bench.sql(f"""
            CREATE TABLE live.{table} AS FROM {table} WHERE NOT ({is_deleted});
            CREATE TABLE positions.{table} CLONE {table};
            CREATE TABLE vectors.{table} CLONE {table};
            ALTER TABLE vectors.{table} SET TBLPROPERTIES ('format-version' = '3');
            DELETE FROM positions.{table} WHERE {is_deleted};
            DELETE FROM vectors.{table} WHERE {is_deleted}""")


def with_deletes(bench: Bench, queries: Sequence[str]) -> Iterator[Comparison]:
    delete_rows(bench)
    with bench.worker() as live, bench.worker() as positions, bench.worker() as vectors:
        for schema, worker in ("live", live), ("positions", positions), ("vectors", vectors):
            worker.ask(json.dumps([f"USE {schema}"]))
        expected = json.loads(live.ask(json.dumps(queries)).answer)
        clean, *others = (
            Contender(
                name, bench.bergy_version(), partial(tpch.ask, each, queries, expected, name), 0
            )
            for name, each in [
                ("no deletes", live),
                ("position deletes", positions),
                ("deletion vectors", vectors),
            ]
        )
        yield Comparison(
            f"With 5% of the rows deleted, at scale {bench.size:g}",
            (clean, *others),
            [within_times(each, clean, 1.25) for each in others],
            "The clean tables hold only the live rows.",
        )


def comparisons(bench: Bench) -> Iterator[Comparison]:
    tpch.load(bench)
    queries = tpch.queries()
    yield from beside_duckdb(bench, queries)
    yield from with_deletes(bench, queries)
