"""The memcached suite as curves against the share of sets."""

from contextlib import suppress
from pathlib import Path

from matplotlib.figure import Figure

from .metrics import METRICS
from .plots import save
from .results import Results, Unavailable
from .suites.memcached import MEMCACHED, SET_PERCENTS

_LABELS = {"glibc": "stock", "trap": "malloc only"}


def draw(results: Results, directory: Path) -> None:
    """Writes memcached.svg: medians, with bars from the lowest run to the highest."""
    suite = results.of(MEMCACHED.name)
    if not suite.runs:
        return
    figure = Figure(figsize=(11, 4), layout="constrained")
    for axes, metric in zip(figure.subplots(1, 2), ("requests_per_second", "cpu_us"), strict=True):
        for allocator in suite.allocators():
            percents, medians, below, above = [], [], [], []
            for case, percent in SET_PERCENTS.items():
                with suppress(Unavailable):
                    values = suite.values(case, allocator, metric)
                    median = suite.median(case, allocator, metric)
                    percents.append(percent)
                    medians.append(median)
                    below.append(median - min(values))
                    above.append(max(values) - median)
            label = _LABELS.get(allocator, allocator)
            axes.errorbar(percents, medians, (below, above), marker=".", capsize=3, label=label)
        axes.set(title=METRICS[metric].title, xlabel="sets, %", ylim=(0, None))
        axes.set_xticks(list(SET_PERCENTS.values()))
        axes.legend(frameon=False)
    save(figure, directory / "memcached.svg")
