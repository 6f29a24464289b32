"""A new process sums a column of 1,000,000 rows, beside PyIceberg."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version

from bench.comparison import Comparison, Contender, times_as_fast
from bench.measure import Command, Sample, run_process
from bench.setting import PEERS, Bench


def by_bergy(bench: Bench) -> Sample:
    sample = run_process(bench.command("SELECT sum(amount) FROM t"))
    return replace(sample, answer=sample.answer.split()[-1])


def comparisons(bench: Bench) -> Iterator[Comparison]:
    rows = bench.scaled(1_000_000)
    bench.sql(f"""CREATE TABLE t AS SELECT i AS id, 'name ' || i AS name,
        CAST(hash(i) % 100000 AS BIGINT) AS amount FROM range({rows}) r(i)""")
    python: Command = [
        sys.executable,
        PEERS / "sum_pyiceberg.py",
        bench.metadata_file("t"),
        "amount",
    ]
    ours = Contender("Bergy", bench.bergy_version(), partial(by_bergy, bench))
    peer = Contender("PyIceberg", version("pyiceberg"), partial(run_process, python))
    yield Comparison(
        f"Sum a column of {rows:,} rows",
        (ours, peer),
        [times_as_fast(ours, peer, 12)],
        "Both are new processes. PyIceberg is given the metadata file, and opens no catalog.",
    )
