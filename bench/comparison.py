"""Contenders that do one job in turn, and the targets that their medians should meet."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import median
from typing import Literal

from bench.measure import BenchError, Sample


@dataclass(frozen=True)
class Contender:
    name: str
    version: str
    run: Callable[[], Sample]
    warm_ups: int = 1  # Runs that are checked but not counted.


@dataclass(frozen=True)
class Figures:
    """Medians, and the range of the wall times."""

    wall_s: float
    cpu_s: float
    peak_mb: float
    fastest_s: float
    slowest_s: float

    @staticmethod
    def of(samples: Sequence[Sample]) -> "Figures":
        walls = [sample.wall_s for sample in samples]
        cpu_s = median(sample.cpu_s for sample in samples)
        peak_mb = median(sample.peak_mb for sample in samples)
        return Figures(median(walls), cpu_s, peak_mb, min(walls), max(walls))


Results = dict[Contender, Figures]


@dataclass(frozen=True)
class Target:
    what: str
    value: Callable[[Results], float]
    relation: Literal["at least", "at most"]
    bound: float

    def is_met(self, results: Results) -> bool:
        value = self.value(results)
        return value >= self.bound if self.relation == "at least" else value <= self.bound


def times_as_fast(ours: Contender, peer: Contender, factor: float) -> Target:
    what = f"times as fast as {peer.name}"
    return Target(what, lambda of: of[peer].wall_s / of[ours].wall_s, "at least", factor)


def within_times(ours: Contender, peer: Contender, factor: float) -> Target:
    what = f"times as long as {peer.name}"
    return Target(what, lambda of: of[ours].wall_s / of[peer].wall_s, "at most", factor)


def peak_under(ours: Contender, megabytes: float) -> Target:
    return Target("MB of peak memory", lambda of: of[ours].peak_mb, "at most", megabytes)


@dataclass(frozen=True)
class Comparison:
    title: str
    contenders: Sequence[Contender]  # Ratios are to the first.
    targets: Sequence[Target] = ()
    note: str = ""  # What a reader needs to judge it, such as who syncs to disk.

    def only(self, version: str) -> "Comparison":
        """The contenders of one program, with no targets."""
        kept = [each for each in self.contenders if each.version == version]
        return Comparison(self.title, kept, note=self.note)

    def measure(self, runs: int) -> tuple[str, Results]:
        """The answer that all gave, and their figures. Turns spread a change of load over all."""
        warm_ups = [each for each in self.contenders for _ in range(each.warm_ups)]
        samples: dict[Contender, list[Sample]] = {each: [] for each in self.contenders}
        first: tuple[str, str] | None = None
        for contender in warm_ups + list(self.contenders) * runs:
            sample = contender.run()
            first = first or (contender.name, sample.answer)
            if not sample.answer:
                raise BenchError(f"{self.title}: {contender.name} gave no answer")
            if sample.answer != first[1]:
                raise BenchError(
                    f"{self.title}: {contender.name} answered {sample.answer!r}, "
                    f"but {first[0]} answered {first[1]!r}"
                )
            samples[contender].append(sample)
        assert first
        return first[1], {each: Figures.of(taken[-runs:]) for each, taken in samples.items()}
