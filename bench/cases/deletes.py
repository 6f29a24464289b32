"""Query a table with 5% of its rows deleted, beside one that holds only the live rows."""

import sys
from collections.abc import Iterator
from functools import partial

from bench.comparison import Comparison, Contender, within_times
from bench.measure import Command, output_of, run_process
from bench.setting import ROOT, Bench, cached

KINDS = {
    "clean": "no deletes",
    "vectors": "deletion vectors",
    "positions": "position deletes",
    "equality": "equality deletes",
}
QUERIES = {
    "Sum of one column": "SELECT sum(amount) FROM t",
    "Totals by city": "SELECT city, sum(amount), max(id) FROM t GROUP BY 1 ORDER BY 2, 1 LIMIT 1",
}


def comparisons(bench: Bench) -> Iterator[Comparison]:
    files = bench.scaled(20)
    folder = cached(
        f"deletes-{files}",
        ROOT / "bench/deletes_table.py",
        lambda to: output_of([sys.executable, "-m", "bench.deletes_table", to, str(files)]),
    )
    for kind in KINDS:
        location = str(folder / kind / "v1.metadata.json").replace("'", "''")
        output_of([*sql(bench, kind), f"CALL system.register_table('t', '{location}')"])
    for title, query in QUERIES.items():
        clean, *others = (
            Contender(name, bench.bergy_version(), partial(run_process, [*sql(bench, kind), query]))
            for kind, name in KINDS.items()
        )
        yield Comparison(
            f"{title}, of {files} million rows",
            (clean, *others),
            [within_times(each, clean, 1.25) for each in others],
            "Each run is a new process. The deleted rows are spread at random.",
        )


def sql(bench: Bench, lake: str) -> Command:
    return [bench.bergy, "sql", "--lake", bench.scratch / lake, "--format", "csv"]
