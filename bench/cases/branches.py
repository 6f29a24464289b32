"""Create branches and commit in a large catalog, beside the same work in a small one."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bench.cases.catalog import CLIENTS, FIELDS, TABLES, bergy
from bench.comparison import Comparison, Contender, within_times
from bench.http_clients import converse, encode
from bench.measure import Sample, run_process
from bench.setting import Bench

SMALL = 100
STATEMENTS = 100
REQUESTS_AT_ONCE = 3200

# The statements of one run, from the run's number and that of the tables. The last gives rows.
Job = Callable[[int, int], list[str]]


def send(port: int, requests: Iterator[bytes]) -> None:
    while batch := list(itertools.islice(requests, REQUESTS_AT_ONCE)):
        converse(port, [batch[i::CLIENTS] for i in range(min(CLIENTS, len(batch)))])


def fill(bench: Bench, folder: Path, tables: int, commits: int) -> Path:
    """Creating a table counts as a commit. The other commits go to each table in turn."""
    schema = {"type": "struct", "fields": FIELDS[:1]}
    creations = (encode("POST", TABLES, {"name": f"t{i}", "schema": schema}) for i in range(tables))
    changes = (
        encode(
            "POST",
            f"{TABLES}/t{i % tables}",
            {"updates": [{"action": "set-properties", "updates": {"count": str(i)}}]},
        )
        for i in range(commits - tables)
    )
    folder.mkdir()
    with bergy(replace(bench, scratch=folder)) as catalog:
        converse(catalog.port, [[encode("POST", "/v1/namespaces", {"namespace": ["n"]})]])
        send(catalog.port, creations)
        send(catalog.port, changes)
    return folder / "lake"


def branch(run: int, _tables: int) -> list[str]:
    creations = [f"CREATE BRANCH run{run}-{i}" for i in range(STATEMENTS)]
    return [*creations, f'SHOW COLUMNS FROM n."t0@run{run}-{STATEMENTS - 1}"']


def commit(run: int, tables: int) -> list[str]:
    names = [f"n.t{i * tables // STATEMENTS}" for i in range(STATEMENTS)]
    changes = [
        f"ALTER TABLE {name} SET TBLPROPERTIES ('run' = '{run}-{i}', 'seen' = 'yes')"
        for i, name in enumerate(names)
    ]
    return [*changes, f"SHOW TBLPROPERTIES {names[-1]} ('seen')"]


def run_job(bench: Bench, lake: Path, tables: int, job: Job, runs: Iterator[int]) -> Sample:
    script = ";".join(job(next(runs), tables))
    sample = run_process([bench.bergy, "sql", "--lake", lake, "--format", "csv", script])
    return replace(sample, answer=sample.answer.splitlines()[-1])


def comparisons(bench: Bench) -> Iterator[Comparison]:
    sizes = [(bench.scaled(10_000), bench.scaled(100_000)), (SMALL, SMALL)]
    lakes = [fill(bench, bench.scratch / str(i), *size) for i, size in enumerate(sizes)]
    for title, job in (("branches created", branch), ("commits", commit)):
        large, small = (
            Contender(
                f"{tables:,} tables, {commits:,} commits",
                bench.bergy_version(),
                partial(run_job, bench, lake, tables, job, itertools.count()),
            )
            for lake, (tables, commits) in zip(lakes, sizes, strict=True)
        )
        yield Comparison(
            f"{STATEMENTS} {title} by one process",
            (large, small),
            [within_times(large, small, 2)],
            "Each is synced to disk. The sizes are those before the first run.",
        )
