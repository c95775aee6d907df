"""What fork costs."""

from functools import partial

from .. import process
from ..allocators import Allocator
from ..results import Measurement
from ..schedule import Case, Context, Suite


def _fork(context: Context, mib: int, churn: int, forks: int, allocator: Allocator) -> Measurement:
    command = process.Command([context.build.artifact("fork_cost"), mib, churn, forks])
    return process.run(command, allocator, context.timeout).printed_metrics()


def _shell_loop(context: Context, allocator: Allocator) -> Measurement:
    script = f"for ((i = 0; i < {1200 if context.large else 300}; i++)); do /bin/true; done"
    outcome = process.run(process.Command(["bash", "-ec", script]), allocator, context.timeout)
    return outcome.measurement({"seconds": outcome.seconds})


def _cases(context: Context) -> list[Case]:
    return [
        *(
            Case(f"fork/{mib}MiB", partial(_fork, context, mib, 0, forks))
            for mib, forks in ((1, 101), (64, 5), (256, 3), (1024, 3))
        ),
        Case("churned/64MiB", partial(_fork, context, 64, 1, 5)),
        Case("shell-loop", partial(_shell_loop, context)),
    ]


FORK = Suite(
    "fork",
    "Fork with heaps of 1 MiB to 1 GiB, and in a shell loop",
    _cases,
    targets=["fork_cost"],
    allocators=["trap", "quarantine"],
)
