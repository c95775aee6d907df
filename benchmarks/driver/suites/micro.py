"""The Google Benchmark programs of benchmarks/micro, each case in a process of its own."""

import json
import re
from functools import partial

from .. import process
from ..allocators import GLIBC, Allocator
from ..metrics import METRICS
from ..results import Measurement
from ..schedule import Case, Context, Suite


def _measure(program: str, context: Context, benchmark: str, allocator: Allocator) -> Measurement:
    command = process.Command(
        [
            context.build.artifact(program),
            f"--benchmark_filter=^{benchmark}$",
            f"--benchmark_min_time={0.4 if context.large else 0.1}",
            "--benchmark_format=json",
        ]
    )
    outcome = process.run(command, allocator, context.timeout)
    (result,) = json.loads(outcome.stdout)["benchmarks"]
    counters = {name: value for name, value in result.items() if name in METRICS}
    return outcome.measurement(counters or {"ns": result["real_time"]})


def _cases(program: str, context: Context) -> list[Case]:
    listing = process.Command([context.build.artifact(program), "--benchmark_list_tests"])
    cases = [
        Case(
            re.sub(r"/(iterations:\d+|real_time)", "", name),
            partial(_measure, program, context, name),
        )
        for name in process.run(listing, GLIBC, context.timeout).stdout.decode().split()
    ]
    return [case for case in cases if context.large or not case.name.endswith("/10000000")]


MICRO = Suite(
    "micro",
    "Entry points, stress loops, live heap size and start-up",
    partial(_cases, "micro"),
    targets=["micro"],
    allocators=["oscar"],
)

POOL = Suite(
    "pool",
    "The pool API",
    partial(_cases, "pool_calls"),
    targets=["pool_calls"],
    allocators=["trap"],
    oscar_only=True,
)
