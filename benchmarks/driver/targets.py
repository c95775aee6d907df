"""The project's speed and memory targets, and how each is computed from results."""

import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

from .allocators import BASELINE
from .results import NotMeasured, SuiteResults
from .suites.blocks import ISOLATED, RECORDS
from .suites.bounds import PACKAGES
from .suites.programs import (
    ALLOCATION_HEAVY,
    BUDGETS,
    DEBUGGING,
    RARELY_ALLOCATING,
    TEN,
    WITHOUT_HISTORY,
)

Measure = Callable[[SuiteResults], float]


@dataclass(frozen=True)
class Target:
    suite: str
    title: str
    bound: float
    measure: Measure
    at_least: bool = False

    def is_met(self, value: float) -> bool:
        return value >= self.bound if self.at_least else value <= self.bound


def _mean(cases: Sequence[str], mode: str, metric: str, over: str = BASELINE) -> Measure:
    return lambda results: results.mean_ratio(cases, mode, metric, over)


def _worst(cases: Sequence[str], mode: str) -> Measure:
    return lambda results: max(results.ratio(case, mode, "seconds") for case in cases)


def _added(case: str, metric: str, scale: float = 1) -> Measure:
    return lambda results: (
        scale * (results.median(case, "trap", metric) - results.median(case, BASELINE, metric))
    )


def _over_memfd(case: str, metric: str) -> Measure:
    return lambda results: (
        results.median(case, "trap", metric) / results.median(case, "trap", "memfd_ms")
    )


def _fork_growth(results: SuiteResults) -> float:
    small, large = (
        results.median(f"fork/{mib}MiB", "trap", "child_ms") / mib for mib in (64, 1024)
    )
    return large / small


def _pair_over_guard(results: SuiteResults) -> float:
    return results.median("pair_vs_guard/48", "trap", "pair_over_guard")


def _live_heap_growth(mode: str) -> Measure:
    def measure(results: SuiteResults) -> float:
        steps = [
            results.median(larger, mode, "ns") / results.median(smaller, mode, "ns")
            for smaller, larger in pairwise(f"beside_live/{10**power}" for power in range(3, 8))
            if {smaller, larger} <= set(results.cases())
        ]
        if not steps:
            raise NotMeasured
        return max(steps)

    return measure


def _stress(threads: int) -> Measure:
    cases = [f"{loop}/threads:{threads}" for loop in ("lifo", "fifo", "random", "handoff")]
    return _mean(cases, "quarantine", "ns")


def _budget_spent(allocator: str) -> Measure:
    """The percentage of elapsed time that the run would not have taken without a budget."""
    speed = _mean(ALLOCATION_HEAVY, "quarantine", "seconds", over=allocator)
    return lambda results: 100 * (1 - speed(results))


def _share_of_asan(case: str, metric: str) -> Measure:
    return lambda results: (
        (results.ratio(case, "checked", metric) - 1) / (results.ratio(case, "asan", metric) - 1)
    )


def _soak(metric: str) -> Measure:
    return lambda results: results.median("eviction", "wrapped", metric)


def _enter(allocator: str) -> Measure:
    return lambda results: results.median("enter", allocator, "ns")


def _inside(results: SuiteResults, records: int) -> float:
    return results.median(f"inside/{records}", "blocks", "ns")


def _inside_over_trap(results: SuiteResults) -> float:
    return statistics.geometric_mean(
        _inside(results, count) / results.median(f"outside/{count}", "trap", "ns")
        for count in RECORDS
    )


def _inside_growth(results: SuiteResults) -> float:
    return max(_inside(results, count) for count in RECORDS) / _inside(results, RECORDS[0])


_PROGRAMS = [
    ("`trap`: time over glibc's, mean of the ten", 4.5, _mean(TEN, "trap", "seconds")),
    ("`trap`: programs that rarely allocate", 1.03, _mean(RARELY_ALLOCATING, "trap", "seconds")),
    ("`trap`: memory over glibc's", 1.3, _mean(TEN, "trap", "memory_mib")),
    ("`batch`: time over glibc's, mean of the ten", 1.8, _mean(TEN, "batch", "seconds")),
    ("`batch`: memory over glibc's", 1.3, _mean(TEN, "batch", "memory_mib")),
    ("`quarantine`: time over glibc's, mean of the ten", 1.06, _mean(TEN, "quarantine", "seconds")),
    ("`quarantine`: the slowest of the ten", 1.3, _worst(TEN, "quarantine")),
    ("`quarantine`: memory over glibc's", 1.25, _mean(TEN, "quarantine", "memory_mib")),
    ("`blocks`: time over glibc's, mean of the ten", 1.02, _mean(TEN, "blocks", "seconds")),
    ("`blocks`: memory over glibc's", 1.1, _mean(TEN, "blocks", "memory_mib")),
]
_BLOCKS = [
    ("entering and leaving, ns", 10, _enter("blocks")),
    ("the same with isolation", 60, _enter(ISOLATED)),
    (
        "parsing outside, over glibc's",
        1.02,
        _mean([f"outside/{count}" for count in RECORDS], "blocks", "ns"),
    ),
    ("parsing inside, over `trap`'s", 1, _inside_over_trap),
    ("cost per record up to a million, over that at 1,000", 1.2, _inside_growth),
]
_MICRO = [
    ("`trap`: malloc and free over a bare guard call", 1.15, _pair_over_guard),
    ("`trap`: start-up of /bin/true, ms added", 0.3, _added("start_up/true", "ns", 1e-6)),
    ("`trap`: start-up and first malloc, ms added", 0.3, _added("start_up/malloc", "ns", 1e-6)),
    *(
        (f"`{mode}`: cost at ten times the live heap, worst step", 1.2, _live_heap_growth(mode))
        for mode in ("trap", "batch", "quarantine")
    ),
    ("`quarantine`: stress loops over glibc's, one thread", 1.4, _stress(1)),
    ("`quarantine`: stress loops over glibc's, two threads", 1.4, _stress(2)),
]
_FORK = [
    ("1 MiB: fork and exit, ms added", 1.0, _added("fork/1MiB", "reaped_ms")),
    ("64 MiB: parent resumes, over a memfd write", 1.3, _over_memfd("fork/64MiB", "parent_ms")),
    ("64 MiB: child runs, over a memfd write", 2.0, _over_memfd("fork/64MiB", "child_ms")),
    ("64 MiB after churn: the same", 5.8, _over_memfd("churned/64MiB", "child_ms")),
    ("cost per MiB at 1 GiB over that at 64 MiB", 1.2, _fork_growth),
    ("shell loop of /bin/true over glibc's", 1.7, _mean(["shell-loop"], "trap", "seconds")),
]

TARGETS = [
    *(Target("programs", *target) for target in _PROGRAMS),
    *(Target("micro", *target) for target in _MICRO),
    *(Target("blocks", f"`blocks`: {title}", bound, measure) for title, bound, measure in _BLOCKS),
    *(Target("fork", f"`trap`, {title}", bound, measure) for title, bound, measure in _FORK),
    Target(
        "ablation",
        "`trap`: speed over the paper's design, allocation-heavy programs",
        3,
        _mean(ALLOCATION_HEAVY, "paper", "seconds", over="trap"),
        at_least=True,
    ),
    *(
        Target(
            "servers",
            f"`{mode}`: nginx, share of glibc's throughput",
            share,
            _mean(["nginx"], mode, "requests_per_second"),
            at_least=True,
        )
        for mode, share in (("trap", 0.65), ("batch", 0.95), ("quarantine", 0.98))
    ),
    *(
        Target("budget", f"`trap_budget={percent}`: % of time spent", percent, _budget_spent(name))
        for percent, name in BUDGETS.items()
    ),
    Target(
        "history",
        "`trap`: time over that with `history=off`",
        1.03,
        _mean(ALLOCATION_HEAVY, "trap", "seconds", over=WITHOUT_HISTORY),
    ),
    Target(
        "debug",
        "`--debug`: speed over Valgrind's, mean of the ten",
        3,
        _mean(TEN, "valgrind", "seconds", over=DEBUGGING),
        at_least=True,
    ),
    Target(
        "memcached",
        "`wrapped`: share of stock throughput at 3% sets",
        0.98,
        _mean(["sets/3%"], "wrapped", "requests_per_second"),
        at_least=True,
    ),
    *(
        Target("bounds", f"{case}: {what} overhead over ASan's", 0.5, _share_of_asan(case, metric))
        for what, metric in (("time", "seconds"), ("memory", "memory_mib"))
        for case in PACKAGES
    ),
    Target("soak", "`wrapped`: growth of memory", 1.05, _soak("memory_growth")),
    Target("soak", "`wrapped`: growth of VMAs", 1.05, _soak("vma_growth")),
    Target(
        "sweep",
        "`trap`: MiB after 100 million allocations, 1 in 500 kept",
        64,
        lambda results: results.median("survivors/100M", "trap", "memory_mib"),
    ),
    Target(
        "sweep",
        "`trap`: VMAs after the same",
        65530 // 4,
        lambda results: results.median("survivors/100M", "trap", "vmas"),
    ),
]
