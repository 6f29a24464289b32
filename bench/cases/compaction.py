"""Compact 1,000 small files, beside a Trino and a Spark that stay up."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from bench.comparison import Comparison, Contender, times_as_fast
from bench.engines import warm_engines
from bench.measure import Sample, run_process
from bench.setting import Bench

ROWS_PER_FILE = 1000
SNAPSHOTS_MAX = 1000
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
    files = max(bench.scaled(1000), 10)
    inserts = [INSERT.format(n * ROWS_PER_FILE, (n + 1) * ROWS_PER_FILE) for n in range(files)]
    bench.sql(CREATE)
    for first in range(0, files, SNAPSHOTS_MAX):
        bench.sql("CALL system.expire_snapshots('t', older_than => now())")
        bench.commit_many("t", inserts[first : first + SNAPSHOTS_MAX])
    [[start]] = bench.sql("SELECT snapshot_id FROM t.refs")

    def from_start(compact: Callable[[], Sample]) -> Sample:
        bench.sql(f"CALL system.set_current_snapshot('t', {start})")
        sample = compact()
        return replace(sample, answer=" ".join(bench.sql(CHECK)[0]))

    with warm_engines(bench) as (trino, spark):
        run_ours = partial(from_start, partial(run_process, bench.command(REWRITE)))
        ours = Contender("Bergy", bench.bergy_version(), run_ours)
        peers = [
            Contender(
                each.name, each.version, partial(from_start, partial(each.run, sql)), WARM_UPS
            )
            for each, sql in [(trino, "ALTER TABLE t EXECUTE optimize"), (spark, REWRITE)]
        ]
        yield Comparison(
            f"Compact {files} files of {ROWS_PER_FILE} rows",
            (ours, *peers),
            [times_as_fast(ours, peer, 5) for peer in peers],
            "Bergy is a new process, and syncs its files. The peers commit through `bergy serve`.",
        )
