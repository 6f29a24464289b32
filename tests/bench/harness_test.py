"""The harness of `make bench`."""

import sys
from dataclasses import replace

import pytest

from bench import report, tpch
from bench.comparison import Comparison, Contender, peak_under, times_as_fast, within_times
from bench.measure import BenchError, Sample, Worker, run_process


def scripted(name, walls, answers=None, log=None):
    samples = zip(answers or ["42"] * len(walls), walls, strict=True)

    def run():
        if log is not None:
            log.append(name)
        answer, wall = next(samples)
        return Sample(answer, wall, 2 * wall, 50)

    return Contender(name, "1.0", run)


def test_medians_of_turns_are_held_to_the_targets():
    log = []
    ours, peer = scripted("a", [99, 1, 9, 2], log=log), scripted("b", [99, 8, 7, 30], log=log)
    targets = [times_as_fast(ours, peer, 5), within_times(ours, peer, 1), peak_under(ours, 40)]
    comparison = Comparison("job", [ours, peer], targets)
    text = report.describe(comparison, *comparison.measure(3))
    assert "".join(log) == "abababab"
    assert "| b | 1.0 | 8 (7 to 30) | 16 | 50 | 4, 4, 1 |" in text
    assert text.splitlines()[-3:] == [
        "- MISSED: 4 times as fast as b (at least 5)",
        "- Met: 0.25 times as long as b (at most 1)",
        "- MISSED: 50 MB of peak memory (at most 40)",
    ]


@pytest.mark.parametrize(("answer", "message"), [("41", "b answered '41'"), ("", "no answer")])
def test_one_wrong_answer_gives_no_figures(answer, message):
    contenders = [scripted("a", [1, 1, 1]), scripted("b", [1, 1, 1], ["42", "42", answer])]
    with pytest.raises(BenchError, match=message):
        Comparison("job", contenders).measure(2)


def test_peak_memory_is_the_contenders_own():
    ballast = b"x" * 100_000_000
    assert run_process(["true"]).peak_mb < 20
    assert run_process([sys.executable, "-c", f"a = b'x' * {len(ballast)}"]).peak_mb > 100


def test_a_failure_is_not_timed():
    with pytest.raises(BenchError, match="status 1:\nbroken"):
        run_process([sys.executable, "-c", "raise SystemExit('broken')"])
    with Worker(["sed", "Q3"]) as worker, pytest.raises(BenchError, match="status 3"):
        worker.ask("hello")
    with Worker(["cat"]) as worker:
        assert worker.ask("hello").answer == "hello"


def test_alone_runs_no_peer():
    log = []
    ours = scripted("a", [1, 1], log=log)
    peer = replace(scripted("b", [], log=log), version="2.0")
    Comparison("job", [ours, peer], [times_as_fast(ours, peer, 5)]).only("1.0").measure(1)
    assert log == ["a", "a"]


@pytest.mark.parametrize(
    "rows", [[["a", 1.52], ["b", 2]], [["a", 1.504]], [["A", 1.504], ["b", 2]], [["a"], ["b"]]]
)
def test_a_tpch_result_may_differ_only_in_order_and_rounding(rows):
    expected = [[["a", 1.504], ["b", 2]]]
    assert tpch.check("peer", [[["b", "2.00"], ["a", "1.50"]]], expected) == "1 results of 2 rows"
    with pytest.raises(BenchError, match="query 1: peer gave"):
        tpch.check("peer", [rows], expected)
