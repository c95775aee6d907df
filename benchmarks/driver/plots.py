"""Results as bar charts of the ratio to glibc."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FormatStrFormatter

from .allocators import BASELINE
from .metrics import METRICS
from .results import Failed, NotMeasured, Results, SuiteResults

_BAR_INCHES = 0.14


def _chart(results: SuiteResults, allocators: list[str], metric: str, title: str) -> Figure:
    cases = results.cases()
    group = len(allocators) + 1  # bars, and the gap after them
    figure = Figure(figsize=(9, 1.6 + _BAR_INCHES * group * len(cases)), layout="constrained")
    axes = figure.subplots()
    colours = matplotlib.colormaps["tab10" if len(allocators) <= 10 else "tab20"]
    for index, allocator in enumerate(allocators):
        places, ratios = [], []
        for row, case in enumerate(cases):
            place = row * group + index
            try:
                ratios.append(results.ratio(case, allocator, metric))
            except Failed:
                axes.text(1, place, " failed", va="center", size=7, color=colours(index))
            except NotMeasured:
                continue
            else:
                places.append(place)
        lengths = [ratio - 1 for ratio in ratios]
        bars = axes.barh(places, lengths, left=1, color=colours(index), label=allocator)
        axes.bar_label(bars, [f"{ratio:.2f}" for ratio in ratios], size=7, padding=2)
    axes.set_xscale("log", base=2)
    axes.xaxis.set_major_formatter(FormatStrFormatter("%g"))
    axes.use_sticky_edges = False
    axes.margins(x=0.1)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_yticks([(row + 0.5) * group - 1 for row in range(len(cases))], cases)
    axes.set(title=title, xlabel="ratio to glibc", ylim=(len(cases) * group - 1, -1))
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
    return figure


def save(figure: Figure, path: Path) -> None:
    # Text as text, and no date or random ids, keep the files small and diffable.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": path.name}):
        figure.savefig(path, metadata={"Date": None})


def draw(results: Results, directory: Path) -> None:
    """Writes SUITE-METRIC.svg for each plotted metric."""
    for suite in results.suites():
        for name, metric in METRICS.items():
            chosen = results.of(suite).having(name)
            allocators = [allocator for allocator in chosen.allocators() if allocator != BASELINE]
            if metric.plotted and allocators and BASELINE in chosen.allocators():
                figure = _chart(chosen, allocators, name, f"{suite}: {metric.title}")
                save(figure, directory / f"{suite}-{name}.svg")
