"""Results as Markdown."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy
from tabulate import tabulate

from .allocators import BASELINE
from .metrics import METRICS
from .results import Failed, NotMeasured, Results, SuiteResults, Unavailable
from .suites import SUITES
from .targets import TARGETS, Target


def _table(headers: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    cells = [[cell.replace("|", "\\|") for cell in row] for row in rows]
    return tabulate(cells, headers, tablefmt="github", disable_numparse=True)


def _number(value: float) -> str:
    if abs(value) >= 1000:
        return f"{value:,.0f}"
    return numpy.format_float_positional(value, precision=3, fractional=False, trim="-")


def _cell(results: SuiteResults, case: str, allocator: str, metric: str) -> str:
    try:
        text = _number(results.median(case, allocator, metric))
    except Failed:
        return "failed"
    except NotMeasured:
        return "-"
    if (spread := results.spread(case, allocator, metric)) is not None:
        text += f" ±{spread:.0%}"
    if METRICS[metric].relative and allocator != BASELINE:
        with suppress(Unavailable):
            text = f"{results.ratio(case, allocator, metric):.2f}x ({text})"
    return text


def _mean_cell(results: SuiteResults, cases: Sequence[str], allocator: str, metric: str) -> str:
    try:
        return f"{results.mean_ratio(cases, allocator, metric):.2f}x"
    except Unavailable:
        return "incomplete"


def _metric_table(suite: str, results: SuiteResults, metric: str) -> str:
    allocators, cases = results.allocators(), results.cases()
    rows = [[case, *(_cell(results, case, a, metric) for a in allocators)] for case in cases]
    if METRICS[metric].relative:
        rows += [
            [f"**{label}**", *(_mean_cell(results, members, a, metric) for a in allocators)]
            for label, members in SUITES[suite].means.items()
            if set(members) <= set(cases)
        ]
    return _table(["", *allocators], rows)


def _target_row(target: Target, results: Results) -> list[str]:
    goal = f"{'at least' if target.at_least else 'at most'} {target.bound:g}"
    try:
        value = target.measure(results.of(target.suite))
    except Failed as failure:
        return [target.title, goal, str(failure), "**missed**"]
    except NotMeasured:
        return [target.title, goal, "-", "not measured"]
    verdict = "met" if target.is_met(value) else "**missed**"
    try:
        target.measure(results.of(target.suite).without_notices())
    except Failed:
        verdict += ", but see the notices"
    return [target.title, goal, f"{value:.3f}", verdict]


def render(results: Results) -> str:
    parts = [
        "# Benchmark results",
        "\n".join(f"- {key}: {value}" for key, value in results.setup.items()),
        "A cell is the ratio to glibc, then the median and half the range of the runs.",
    ]
    for suite in results.suites():
        parts += [f"## {suite}", f"{SUITES[suite].summary}."]
        for name, metric in METRICS.items():
            if (chosen := results.of(suite).having(name)).runs:
                parts += [f"### {metric.title}", _metric_table(suite, chosen, name)]

    problems = dict.fromkeys(
        (run.suite, run.case, run.allocator, text)
        for run in results.runs
        for text in ([f"failed: {run.error}"] if run.error else run.notices)
    )
    if problems:
        parts += ["## Failures and notices", _table(["Suite", "Case", "Allocator", ""], problems)]
    rows = [_target_row(target, results) for target in TARGETS if target.suite in results.suites()]
    parts += ["## Targets", _table(["Target", "Goal", "Measured", ""], rows)]
    return "\n\n".join(parts) + "\n"
