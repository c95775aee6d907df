"""What the sweep costs in pauses, and what it saves in a long run."""

from functools import partial

from .. import memory, process
from ..allocators import Allocator
from ..results import Measurement
from ..schedule import Case, Context, Suite


def _pause(context: Context, mib: int, allocator: Allocator) -> Measurement:
    command = process.Command([context.build.artifact("sweep_pause"), mib])
    return process.run(command, allocator, context.timeout).printed_metrics()


def _survivors(context: Context, millions: int, allocator: Allocator) -> Measurement:
    command = process.Command([context.build.artifact("survivors"), millions * 10**6])
    timeout = max(context.timeout, 10 * millions)
    metrics, outcome = memory.run_sampled(command, allocator, millions / 500, timeout)
    return outcome.measurement(metrics)


def _cases(context: Context) -> list[Case]:
    millions = 100 if context.large else 5
    return [
        # In the other modes a sweep has nothing to look for until addresses run short.
        *(
            Case(f"pause/{mib}MiB", partial(_pause, context, mib), mode="quarantine")
            for mib in (100, 1024)
        ),
        Case(f"survivors/{millions}M", None, partial(_survivors, context, millions)),
    ]


SWEEP = Suite(
    "sweep",
    "The longest sweep pause, and memory when a few objects outlive the rest",
    _cases,
    targets=["sweep_pause", "survivors"],
    allocators=["trap", "quarantine"],
    oscar_only=True,
)
