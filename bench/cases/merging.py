"""Upsert 10,000 rows into 1,000,000, in each way of storing the change, and beside the peers."""

import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version

from bench.comparison import Comparison, Contender, times_as_fast
from bench.engines import serving, warm_trino
from bench.measure import Sample, Worker, run_process
from bench.setting import PEERS, Bench, literal

MERGE = """MERGE INTO t USING s ON t.id = s.id
    WHEN MATCHED THEN UPDATE SET name = s.name, amount = s.amount
    WHEN NOT MATCHED THEN INSERT (id, name, amount) VALUES (s.id, s.name, s.amount)"""
DEFAULT = "'format-version' = '2'"
OTHER_WAYS = {
    "Bergy, deletion vectors": "'format-version' = '3'",
    "Bergy, copy-on-write": "'write.merge.mode' = 'copy-on-write'",
}
TRINO_WARM_UPS = 10


def on_new_table(bench: Bench, rows: int, properties: str, merge: Callable[[], Sample]) -> Sample:
    bench.sql(f"""
        DROP TABLE IF EXISTS t PURGE;
        CREATE TABLE t TBLPROPERTIES ({properties}) AS
            SELECT i AS id, 'old ' || i AS name, i % 1000 AS amount FROM range({rows}) r(i)""")
    sample = merge()
    [totals] = bench.sql("SELECT count(*), sum(hash(id, name, amount)) FROM t")
    return replace(sample, answer=" ".join(totals))


def comparisons(bench: Bench) -> Iterator[Comparison]:
    rows = bench.scaled(1_000_000)
    file = bench.scratch / "source.parquet"
    # The keys are spread over the table, and a tenth are new.
    bench.sql(f"""
        CREATE TABLE s AS
            SELECT i * 111 AS id, 'new ' || i AS name, i AS amount FROM range({rows // 100}) r(i);
        COPY (FROM s) TO {literal(file)}""")
    with (
        serving(bench) as url,
        warm_trino(bench, url) as trino,
        bench.worker() as bergy,
        Worker([sys.executable, PEERS / "pyiceberg_worker.py", url]) as python,
    ):
        run = partial(partial, on_new_table, bench, rows)
        by_bergy = partial(bergy.ask, json.dumps([MERGE]))
        by_process = partial(run_process, bench.command(MERGE))
        by_python = partial(python.ask, f"upsert t {file}")
        by_trino = partial(trino.run, MERGE)
        our_version = bench.bergy_version()
        ours = Contender("Bergy", our_version, run(DEFAULT, by_bergy))
        cold = Contender("Bergy, a new process", our_version, run(DEFAULT, by_process))
        ways = [Contender(way, our_version, run(its, by_bergy)) for way, its in OTHER_WAYS.items()]
        peers = [
            Contender("PyIceberg", version("pyiceberg"), run(DEFAULT, by_python), 0),
            Contender(trino.name, trino.version, run(DEFAULT, by_trino), TRINO_WARM_UPS),
        ]
        yield Comparison(
            f"Merge {rows // 100:,} rows into {rows:,}",
            (ours, cold, *ways, *peers),
            [times_as_fast(ours, peer, 5) for peer in peers],
            "Bergy syncs every file. The peers sync none, and commit through `bergy serve`.",
        )
