"""Append 10 rows to a table that has 500 snapshots, beside PyIceberg and Trino."""

import itertools
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version

from bench.comparison import Comparison, Contender, times_as_fast, within_times
from bench.engines import serving, warm_trino
from bench.measure import Sample, Worker, run_process
from bench.setting import PEERS, Bench, literal

VALUES = "VALUES " + ", ".join(f"({i}, 'name {i}')" for i in range(10))
INSERT = f"INSERT INTO t {VALUES}"
CREATE = "CREATE TABLE {} (id BIGINT, name STRING)"
TRINO_WARM_UPS = 40


def checked(bench: Bench, table: str, append: Callable[[], Sample]) -> Sample:
    totals = f"SELECT count(*), coalesce(sum(id), 0) FROM {table}"
    [before] = bench.sql(totals)
    sample = append()
    [after] = bench.sql(totals)
    rows, ids = (int(new) - int(old) for new, old in zip(after, before, strict=True))
    return replace(sample, answer=f"{rows} more rows, whose ids sum to {ids}")


def comparisons(bench: Bench) -> Iterator[Comparison]:
    snapshots = bench.scaled(500)
    bench.sql(CREATE.format("t"))
    bench.commit_many("t", [INSERT] * snapshots)
    file = bench.scratch / "rows.parquet"
    bench.sql(f"COPY (FROM ({VALUES}) v(id, name)) TO {literal(file)}")
    new_names = (f"first{number}" for number in itertools.count())

    with (
        serving(bench) as url,
        warm_trino(bench, url) as trino,
        bench.worker() as bergy,
        Worker([sys.executable, PEERS / "pyiceberg_worker.py", url]) as python,
    ):

        def by_bergy(table: str) -> Sample:
            insert = json.dumps([f"INSERT INTO {table} {VALUES}"])
            return checked(bench, table, partial(bergy.ask, insert))

        def first_append() -> Sample:
            table = next(new_names)
            bergy.ask(json.dumps([CREATE.format(table)]))
            return by_bergy(table)

        by_process = partial(run_process, bench.command(INSERT))
        by_python = partial(python.ask, f"append t {file}")
        by_trino = partial(trino.run, INSERT)
        our_version = bench.bergy_version()
        ours = Contender("Bergy", our_version, partial(by_bergy, "t"))
        first = Contender("Bergy's first append", our_version, first_append)
        cold = Contender(
            "Bergy, a new process", our_version, partial(checked, bench, "t", by_process)
        )
        pyiceberg = Contender(
            "PyIceberg", version("pyiceberg"), partial(checked, bench, "t", by_python)
        )
        warm = Contender(
            trino.name, trino.version, partial(checked, bench, "t", by_trino), TRINO_WARM_UPS
        )
        yield Comparison(
            f"Append 10 rows at snapshot {snapshots:,}",
            (ours, first, cold, pyiceberg, warm),
            [
                times_as_fast(ours, pyiceberg, 10),
                times_as_fast(ours, warm, 5),
                within_times(ours, first, 3),
            ],
            "All append to one table. Bergy syncs every file; the peers sync none, "
            "and commit through `bergy serve`.",
        )
