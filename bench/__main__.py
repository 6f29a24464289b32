"""Run benchmarks, and print the results as Markdown.

The status is 1 if a contender fails or disagrees. A missed target is only reported.
"""

import argparse
import importlib
import pkgutil
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from bench import cases, report
from bench.measure import BenchError
from bench.setting import CACHE, Bench

CASES = sorted(module.name for module in pkgutil.iter_modules(cases.__path__))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("cases", nargs="*", help=f"of {', '.join(CASES)}; by default all")
    parser.add_argument("--bergy", type=Path, required=True, help="an optimised build")
    parser.add_argument("--size", type=float, default=1, help="a factor for the size of each job")
    parser.add_argument("--runs", type=int, default=5, help="counted runs of each contender")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    arguments = parser.parse_args()
    for name in arguments.cases:
        if name not in CASES:
            parser.error(f"there is no case {name!r}; the cases are {', '.join(CASES)}")
    if arguments.size <= 0 or arguments.runs < 1:
        parser.error("the size and the runs must be positive")
    return arguments


def run_case(name: str, arguments: argparse.Namespace) -> None:
    case = importlib.import_module(f"bench.cases.{name}")
    print(f"## {name}\n", flush=True)
    # Not in /tmp, which may be memory, where a sync costs nothing.
    CACHE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="bench-scratch-", dir=CACHE) as scratch:
        bench = Bench(arguments.bergy.resolve(), arguments.size, Path(scratch))
        with closing(case.comparisons(bench)) as comparisons:
            for each in comparisons:
                comparison = each.only(bench.bergy_version()) if arguments.alone else each
                print(report.describe(comparison, *comparison.measure(arguments.runs)), flush=True)


def main() -> None:
    arguments = parse_arguments()
    print(f"{report.describe_machine()}. Size {arguments.size:g}, medians of {arguments.runs}.\n")
    try:
        for name in arguments.cases or CASES:
            run_case(name, arguments)
    except BenchError as error:
        sys.exit(f"error: {error}")


main()
