"""TPC-H's 22 queries over our tables, beside a Trino and a Spark that stay up."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bench import tpch
from bench.comparison import Comparison, Contender, times_as_fast
from bench.engines import Engine, warm_engines
from bench.measure import Sample
from bench.setting import Bench


def ask(engine: Engine, queries: Sequence[str], expected: Sequence[tpch.Rows]) -> Sample:
    results: list[tpch.Rows] = []

    def run_all() -> None:
        for query in queries:
            results.append([list(row.values()) for row in engine.sql(query)])

    sample = engine.timed(run_all)
    return replace(sample, answer=tpch.check(engine.name, results, expected))


def comparisons(bench: Bench) -> Iterator[Comparison]:
    tpch.load(bench)
    queries = tpch.queries()
    with bench.worker() as bergy, warm_engines(bench) as (trino, spark):
        trino.sql(*(f"ANALYZE {table}" for table in tpch.TABLES))
        expected = json.loads(bergy.ask(json.dumps(queries)).answer)
        ours = Contender(
            "Bergy", bench.bergy_version(), partial(tpch.ask, bergy, queries, expected, "Bergy"), 0
        )
        # At a large scale, a JVM is warm within the first few queries.
        warm_ups = 1 if bench.size < 10 else 0
        peers = [
            Contender(each.name, each.version, partial(ask, each, queries, expected), warm_ups)
            for each in (trino, spark)
        ]
        yield Comparison(
            f"All 22 queries at scale {bench.size:g}",
            (ours, *peers),
            [times_as_fast(ours, peer, 3) for peer in peers],
            "Trino has analysed the tables first.",
        )
