"""Results as Markdown."""

import os
import platform
from pathlib import Path

from bench.comparison import Comparison, Results


def figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"


def describe_machine() -> str:
    model = Path("/proc/cpuinfo").read_text().partition("model name")[2].partition("\n")[0]
    memory_gb = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 1e9
    cores = len(os.sched_getaffinity(0))
    name = model.partition(":")[2].strip() or platform.machine()
    return f"{cores} cores of {name}, {memory_gb:.0f} GB"


def describe(comparison: Comparison, answer: str, results: Results) -> str:
    ours = results[comparison.contenders[0]]
    lines = [
        f"### {comparison.title}\n",
        f"All answered `{answer}`. Load average: {os.getloadavg()[0]:.1f}. {comparison.note}\n",
        row("Contender", "Version", "Wall s (range)", "CPU s", "Peak MB", "Wall, CPU, peak ratios"),
        row(*["---"] * 6),
    ]
    for contender, its in results.items():
        wall = f"{figure(its.wall_s)} ({figure(its.fastest_s)} to {figure(its.slowest_s)})"
        ratios = its.wall_s / ours.wall_s, its.cpu_s / ours.cpu_s, its.peak_mb / ours.peak_mb
        cells = wall, figure(its.cpu_s), figure(its.peak_mb), ", ".join(map(figure, ratios))
        lines.append(row(contender.name, contender.version, *cells))
    lines.append("")
    for target in comparison.targets:
        verdict = "Met" if target.is_met(results) else "MISSED"
        goal = f"{target.relation} {target.bound:g}"
        lines.append(f"- {verdict}: {figure(target.value(results))} {target.what} ({goal})")
    return "\n".join(lines).rstrip() + "\n"
