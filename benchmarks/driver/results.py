"""Recorded runs, their JSON form, and the statistics taken from them."""

import json
import statistics
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from .allocators import BASELINE
from .errors import SetupError


@dataclass(frozen=True)
class Measurement:
    metrics: dict[str, float]
    notices: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Run:
    suite: str
    case: str
    allocator: str
    metrics: dict[str, float]
    notices: list[str]
    error: str | None


class Unavailable(Exception):
    """A figure can't be computed."""


class NotMeasured(Unavailable):
    """No run has the figure."""


class Failed(Unavailable):
    """A run that the figure needs failed."""


@dataclass(frozen=True)
class SuiteResults:
    """The runs of one suite."""

    runs: Sequence[Run]

    def cases(self) -> list[str]:
        return list(dict.fromkeys(run.case for run in self.runs))

    def allocators(self) -> list[str]:
        return list(dict.fromkeys(run.allocator for run in self.runs))

    def having(self, metric: str) -> "SuiteResults":
        """Only the cases that report `metric`."""
        cases = {run.case for run in self.runs if metric in run.metrics}
        return SuiteResults([run for run in self.runs if run.case in cases])

    def without_notices(self) -> "SuiteResults":
        """Counts a run in which Oscar gave a notice as failed."""
        return SuiteResults([replace(r, error=r.notices[0]) if r.notices else r for r in self.runs])

    def values(self, case: str, allocator: str, metric: str) -> list[float]:
        """One failed run voids the others: the survivors would flatter the allocator."""
        runs = [run for run in self.runs if (run.case, run.allocator) == (case, allocator)]
        if any(run.error for run in runs):
            raise Failed(f"{case} failed on {allocator}")
        values = [run.metrics[metric] for run in runs if metric in run.metrics]
        if not values:
            raise NotMeasured(f"{case} was not run on {allocator}")
        return values

    def median(self, case: str, allocator: str, metric: str) -> float:
        return statistics.median(self.values(case, allocator, metric))

    def spread(self, case: str, allocator: str, metric: str) -> float | None:
        """Half the range as a share of the median, if there is more than one run."""
        values = self.values(case, allocator, metric)
        middle = statistics.median(values)
        return (max(values) - min(values)) / 2 / middle if len(values) > 1 and middle else None

    def ratio(self, case: str, allocator: str, metric: str, over: str = BASELINE) -> float:
        return self.median(case, allocator, metric) / self.median(case, over, metric)

    def mean_ratio(
        self, cases: Iterable[str], allocator: str, metric: str, over: str = BASELINE
    ) -> float:
        """The geometric mean, which needs every case."""
        return statistics.geometric_mean([self.ratio(c, allocator, metric, over) for c in cases])


@dataclass
class Results:
    setup: dict[str, str]
    runs: list[Run] = field(default_factory=list)

    def suites(self) -> list[str]:
        return list(dict.fromkeys(run.suite for run in self.runs))

    def of(self, suite: str) -> SuiteResults:
        return SuiteResults([run for run in self.runs if run.suite == suite])

    def save(self, path: Path) -> None:
        path.write_text(json.dumps(asdict(self), indent=1) + "\n")


def load(paths: Sequence[Path]) -> Results:
    """Pools the runs of several files. Where their setups differ, every value is kept."""
    setups: dict[str, list[str]] = {}
    runs = []
    for path in paths:
        try:
            saved = json.loads(path.read_text())
            runs += [Run(**run) for run in saved["runs"]]
            for key, value in saved["setup"].items():
                setups.setdefault(key, []).append(value)
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            raise SetupError(f"{path} is not a results file: {error!r}") from error
    return Results({key: "; ".join(dict.fromkeys(values)) for key, values in setups.items()}, runs)
