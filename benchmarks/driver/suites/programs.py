"""The suites that run real programs and compare their output with that on glibc."""

import re
from functools import cached_property, partial

from .. import memory, process
from ..allocators import GLIBC, PAPER_OPTIMISATIONS, PAPER_STAGES, Allocator
from ..errors import RunFailed
from ..inputs import Inputs
from ..results import Measurement
from ..schedule import Case, Context, Suite
from ..workloads import WORKLOADS, Size, Workload

ALLOCATION_HEAVY = ("perl", "python", "lua", "jq", "xmllint", "xalan")
TEN = (*ALLOCATION_HEAVY, "sqlite", "cc1plus", "gnugo", "bzip2")
RARELY_ALLOCATING = ("gnugo", "bzip2", "hmmer", "x264", "sjeng")
BUDGETS = {percent: f"quarantine:trap_budget={percent}" for percent in (5, 20, 50)}
WITHOUT_HISTORY = "trap:history=off"
DEBUGGING = "trap:debug=1"

_MEMORY_SAMPLES = 40


class _Program:
    """One program at one size. Its input is made when the first run needs it."""

    def __init__(self, name: str, size: Size, context: Context):
        self._name = name
        self._size = size
        self._context = context
        self._seconds: dict[str, float] = {}

    @cached_property
    def _workload(self) -> Workload:
        return WORKLOADS[self._name](Inputs(self._context.scratch), self._size)

    @cached_property
    def _expected(self) -> bytes:
        """This run also warms the page cache."""
        outcome = process.run(self._workload.command, GLIBC, self._context.timeout)
        if not (output := self._workload.stable_part(outcome.stdout)):
            raise RunFailed("there is no output to compare")
        return output

    def _check(self, outcome: process.Outcome, expected: bytes) -> None:
        if self._workload.stable_part(outcome.stdout) != expected:
            raise RunFailed("the output differs from that on glibc")

    def time(self, allocator: Allocator) -> Measurement:
        expected = self._expected  # before the timed run
        outcome = process.run(self._workload.command, allocator, self._context.timeout)
        self._check(outcome, expected)
        self._seconds[allocator.name] = outcome.seconds
        return outcome.measurement({"seconds": outcome.seconds})

    def sample_memory(self, allocator: Allocator) -> Measurement:
        timeout = self._context.timeout
        step = self._seconds[allocator.name] / _MEMORY_SAMPLES
        if allocator.options:
            allocator = allocator.with_options("stats=1")
        metrics, outcome = memory.run_sampled(self._workload.command, allocator, step, timeout)
        self._check(outcome, self._expected)
        if allocator.options:
            metrics["trapped_percent"] = _trapped_percent(outcome.stderr)
        return outcome.measurement(metrics)


def _trapped_percent(stderr: str) -> float:
    """Sums the counters of all processes, which also proves that Oscar served the program."""
    counts = re.findall(r"oscar: stats:.* allocations=(\d+) shadowed=(\d+)", stderr)
    allocations = sum(int(count) for count, _ in counts)
    if allocations == 0:
        raise RunFailed("Oscar reported no allocation")
    return 100 * sum(int(count) for _, count in counts) / allocations


def _cases(names: tuple[str, ...], context: Context) -> list[Case]:
    size = Size(heap=4 if context.large else 1, rounds=1)
    programs = {name: _Program(name, size, context) for name in names}
    return [Case(name, program.time, program.sample_memory) for name, program in programs.items()]


def _timed_cases(names: tuple[str, ...], context: Context) -> list[Case]:
    return [Case(case.name, case.measure) for case in _cases(names, context)]


def _ablation_cases(context: Context) -> list[Case]:
    """The paper's design needs a VMA per live object, so these build a small heap many times."""
    size = Size(heap=1 / 24, rounds=24 if context.large else 6)
    return [Case(name, _Program(name, size, context).time) for name in ALLOCATION_HEAVY]


_HEAVY_MEAN = {"mean, allocation-heavy": ALLOCATION_HEAVY}

PROGRAMS = Suite(
    "programs",
    "Time and memory of fourteen Debian programs",
    partial(_cases, tuple(WORKLOADS)),
    means={
        "mean of the ten": TEN,
        **_HEAVY_MEAN,
        "mean, rarely allocating": RARELY_ALLOCATING,
        "mean of all": tuple(WORKLOADS),
    },
)
ABLATION = Suite(
    "ablation",
    "The paper's design, stage by stage and optimisation by optimisation",
    _ablation_cases,
    allocators=(*PAPER_STAGES, *PAPER_OPTIMISATIONS, "trap"),
    means=_HEAVY_MEAN,
)
BUDGET = Suite(
    "budget",
    "What trap_budget costs, and the share of objects that it traps",
    partial(_cases, ALLOCATION_HEAVY),
    allocators=("quarantine", *BUDGETS.values()),
    means=_HEAVY_MEAN,
)
HISTORY = Suite(
    "history",
    "What it costs to record the sites of each allocation and free",
    partial(_timed_cases, ALLOCATION_HEAVY),
    allocators=(WITHOUT_HISTORY, "trap"),
    means=_HEAVY_MEAN,
)
DEBUG = Suite(
    "debug",
    "--debug beside Valgrind",
    partial(_timed_cases, TEN),
    allocators=(DEBUGGING, "valgrind"),
    means={"mean of the ten": TEN, **_HEAVY_MEAN},
)
