"""What a safe block costs to enter, and what json-c costs per record inside and outside one."""

from functools import partial
from pathlib import Path

from .. import process
from ..allocators import Allocator
from ..results import Measurement
from ..schedule import Case, Context, Suite

RECORDS = (1_000, 10_000, 100_000, 1_000_000)
ISOLATED = "blocks:isolate=1"

_HAS_KEYS = "ospke" in Path("/proc/cpuinfo").read_text().split()


def _measure(context: Context, arguments: list[str], allocator: Allocator) -> Measurement:
    command = process.Command([context.build.artifact("block_costs"), *arguments])
    return process.run(command, allocator, context.timeout).printed_metrics()


def _cases(context: Context) -> list[Case]:
    return [
        Case("enter", partial(_measure, context, ["enter"])),
        *(
            Case(f"{place}/{count}", partial(_measure, context, [place, str(count)]), mode=mode)
            for count in RECORDS
            for place, mode in (("outside", None), ("inside", "blocks"))
        ),
    ]


BLOCKS = Suite(
    "blocks",
    "Entering and leaving a safe block, and json-c per record inside and outside one",
    _cases,
    targets=["block_costs"],
    allocators=["trap", "blocks", *([ISOLATED] if _HAS_KEYS else [])],
)
