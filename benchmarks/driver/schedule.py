"""What a suite is, and the order in which its runs are made."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tqdm import tqdm

from .allocators import Allocator
from .build import BuildTree
from .errors import RunFailed
from .results import Measurement, Run


@dataclass(frozen=True)
class Context:
    build: BuildTree
    scratch: Path
    large: bool
    timeout: float


@dataclass(frozen=True)
class Case:
    name: str
    measure: Callable[[Allocator], Measurement] | None  # repeated
    measure_memory: Callable[[Allocator], Measurement] | None = None  # once, afterwards
    mode: str | None = None  # if the case means something in only one of Oscar's


@dataclass(frozen=True)
class Suite:
    name: str
    summary: str
    cases: Callable[[Context], list[Case]]
    targets: Sequence[str] = ()  # of CMake
    allocators: Sequence[str] = ("default",)
    oscar_only: bool = False
    means: Mapping[str, Sequence[str]] = field(default_factory=dict)  # label: cases


def interleave(
    suite: Suite, cases: Sequence[Case], allocators: Sequence[Allocator], repeat: int, memory: bool
) -> Iterator[Run]:
    """Runs a case on all allocators back to back, so that a slow spell hits them alike.

    Each round starts with another allocator. What has failed once is not run again.
    """
    steps = [
        (case, allocators[(index + turn) % len(allocators)], case.measure)
        for turn in range(repeat)
        for case in cases
        if case.measure
        for index in range(len(allocators))
    ]
    if memory:
        steps += [(c, a, c.measure_memory) for c in cases if c.measure_memory for a in allocators]
    steps = [(c, a, m) for c, a, m in steps if not c.mode or f"mode={c.mode}" in a.options]

    failed = set()
    with tqdm(steps, desc=suite.name, unit="run", disable=not sys.stderr.isatty()) as progress:
        for number, (case, allocator, measure) in enumerate(progress, start=1):
            label = f"{case.name} on {allocator.name}"
            if label in failed:
                continue
            progress.set_postfix_str(label)
            if progress.disable:
                print(f"{suite.name} {number}/{len(steps)}: {label}", file=sys.stderr)
            found, error = Measurement({}), None
            try:
                found = measure(allocator)
            except RunFailed as failure:
                error = str(failure)
                failed.add(label)
                progress.write(f"FAILED: {label}: {error}", file=sys.stderr)
            yield Run(suite.name, case.name, allocator.name, found.metrics, found.notices, error)
