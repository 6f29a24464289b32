"""Plan a scan of a table of 100,000 files, beside PyIceberg and Iceberg's Java library."""

import json
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from importlib.metadata import version
from pathlib import Path

from bench.comparison import Comparison, Contender, peak_under, times_as_fast
from bench.measure import Command, Sample, Worker, output_of, run_process
from bench.setting import PEERS, ROOT, Bench, cached

FIRST_DAY = date(2022, 1, 8)
JAVA_WARM_UPS = 10


@dataclass(frozen=True)
class Filter:
    title: str
    where: str  # For Bergy and PyIceberg.
    java: dict[str, object] | bool  # The same, as the REST specification writes it.


def one_id(value: int) -> Filter:
    return Filter("One id", f"id = {value}", {"type": "eq", "term": "id", "value": value})


def one_day(day: date) -> Filter:
    start, end = f"{day}T00:00:00", f"{day + timedelta(1)}T00:00:00"
    left = {"type": "gt-eq", "term": "ts", "value": start}
    right = {"type": "lt", "term": "ts", "value": end}
    where = f"ts >= '{start}' AND ts < '{end}'"
    return Filter("One day", where, {"type": "and", "left": left, "right": right})


def wide_table(manifests: int) -> Path:
    generator = ROOT / "bench/wide_table.py"
    folder = cached(
        f"wide-{manifests}",
        generator,
        lambda folder: output_of([sys.executable, generator, folder, str(manifests)]),
    )
    return folder / "metadata/v1.metadata.json"


def plan_with_bergy(bench: Bench, table: Path, where: str) -> Sample:
    options = ["--summary", "--format", "csv", *(["--where", where] if where else [])]
    sample = run_process([bench.bergy, "plan", table, *options])
    names, values = (line.split(",") for line in sample.answer.splitlines())
    totals = dict(zip(names, values, strict=True))
    return replace(sample, answer="{data_files} files, {size_in_bytes} bytes".format(**totals))


def comparisons(bench: Bench) -> Iterator[Comparison]:
    manifests = bench.scaled(100)
    table = wide_table(manifests)
    java = [*bench.java(PEERS / "Plan.java"), table]
    java_version = output_of([*java[:-1], "--version"])
    by_id = one_id(manifests * 5_000_000 + 123)
    filters = by_id, one_day(FIRST_DAY + timedelta(manifests * 5)), Filter("No filter", "", True)

    for each in filters:
        request = json.dumps(each.java)
        python: Command = [sys.executable, PEERS / "plan_pyiceberg.py", table, each.where]
        with Worker(java) as worker:
            ours = Contender(
                "Bergy", bench.bergy_version(), partial(plan_with_bergy, bench, table, each.where)
            )
            warm = Contender("warm Java", java_version, partial(worker.ask, request), JAVA_WARM_UPS)
            cold = Contender("cold Java", java_version, partial(run_process, [*java, request]), 0)
            pyiceberg = Contender(
                "PyIceberg", version("pyiceberg"), partial(run_process, python), 0
            )
            targets = (
                times_as_fast(ours, warm, 5),
                times_as_fast(ours, pyiceberg, 50),
                peak_under(ours, 100),
            )
            yield Comparison(
                f"{each.title}, of {manifests * 1000:,} files",
                (ours, warm, cold, pyiceberg),
                targets if each is by_id else (),
                "All but warm Java are new processes.",
            )
