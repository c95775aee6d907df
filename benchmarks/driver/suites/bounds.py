"""What the checks of `oscar cc` cost, beside AddressSanitizer's."""

import os
import re
import subprocess
import sys
from functools import cached_property
from pathlib import Path

from .. import memory, process
from ..allocators import GLIBC, SWITCHED_OFF, Allocator
from ..build import BENCHMARKS, PROJECT
from ..errors import RunFailed, SetupError
from ..inputs import Inputs
from ..results import Measurement
from ..schedule import Case, Context, Suite
from ..workloads import Workload

PACKAGES = {"lua": "lua5.4", "sqlite": "sqlite3", "json-c": "json-c"}

_ASAN_HEAP_ONLY = "-fsanitize=address -mllvm -asan-stack=0 -mllvm -asan-globals=0"
_MEMORY_SAMPLES = 40


def _script(command: list[str | Path], variables: dict[str, str]) -> None:
    done = subprocess.run(
        command, env={**os.environ, **variables}, capture_output=True, text=True, check=False
    )
    if done.returncode != 0:
        raise SetupError(f"{Path(command[0]).name} failed:\n{done.stdout}{done.stderr}")


class _Program:
    """One program, which is downloaded and built when a run first needs it."""

    def __init__(self, name: str, context: Context):
        self._name = name
        self._context = context
        self._seconds: dict[str, float] = {}

    def _executable(self, build: str) -> Path:
        """Builds are kept. Checked ones are made again when the plug-in has changed."""
        tree, package = self._context.build, PACKAGES[self._name]
        source = tree.artifact(f"bounds/source/{package}")
        folder = tree.artifact(f"bounds/{build}/{package}")
        program = folder / "program"
        checked = build not in ("plain", "asan")
        oldest = (tree.root / "lib/oscar/bounds.so").stat().st_mtime if checked else 0
        if program.exists() and program.stat().st_mtime > oldest:
            return program
        print(f"building {package} as {build}", file=sys.stderr)
        if not source.exists():
            _script([PROJECT / "scripts/debian-source", source, package], {})
        flags = {
            "asan": f"{_ASAN_HEAP_ONLY} -Qunused-arguments",
            **{name: f"-fno-oscar-{name.removeprefix('no-')}" for name in SWITCHED_OFF},
        }
        variables = {
            "PATH": f"{tree.root / 'bin'}:{os.environ['PATH']}",
            "CC": "oscar cc" if checked else "clang-14",
            "CFLAGS": f"-O2 {flags.get(build, '')}",
            "ASAN_OPTIONS": "detect_leaks=0",
        }
        _script([BENCHMARKS / "bounds/build-program.sh", package, source, folder], variables)
        return program

    @cached_property
    def _workload(self) -> Workload:
        """Its command lacks the program."""
        inputs, scale = Inputs(self._context.scratch), 4 if self._context.large else 1
        if self._name == "lua":
            markov = BENCHMARKS / "workloads/markov.lua"
            return Workload(process.Command([markov, inputs.prose(16000 * scale)]))
        if self._name == "sqlite":
            command = process.Command(["--memdb", "--verify", "--size", 25 * scale])
            return Workload(command, stable=rb"Verification Hash: .*")
        orders = inputs.orders_json(24000 * scale)
        return Workload(process.Command([orders]), stable=rb"(?m)^(?!maxrss).+")

    def _command(self, allocator: Allocator) -> process.Command:
        arguments = [self._executable(allocator.build), *self._workload.command.arguments]
        return process.Command(arguments, self._context.scratch)

    @cached_property
    def _expected(self) -> bytes:
        outcome = process.run(self._command(GLIBC), GLIBC, self._context.timeout)
        return self._workload.stable_part(outcome.stdout)

    def _checked(self, outcome: process.Outcome, metrics: dict[str, float]) -> Measurement:
        if not self._expected or self._workload.stable_part(outcome.stdout) != self._expected:
            raise RunFailed("the output differs from that of the plain build")
        if re.search("checks .* are off", outcome.stderr):
            raise RunFailed("the checks were off")
        return outcome.measurement(metrics)

    def time(self, allocator: Allocator) -> Measurement:
        outcome = process.run(self._command(allocator), allocator, self._context.timeout)
        self._seconds[allocator.name] = outcome.seconds
        return self._checked(outcome, {"seconds": outcome.seconds})

    def sample_memory(self, allocator: Allocator) -> Measurement:
        step = self._seconds[allocator.name] / _MEMORY_SAMPLES
        command, timeout = self._command(allocator), self._context.timeout
        metrics, outcome = memory.run_sampled(command, allocator, step, timeout)
        return self._checked(outcome, {"memory_mib": metrics["memory_mib"]})


def _cases(context: Context) -> list[Case]:
    programs = {name: _Program(name, context) for name in PACKAGES}
    return [Case(name, program.time, program.sample_memory) for name, program in programs.items()]


BOUNDS = Suite(
    "bounds",
    "Programs built with oscar cc, and with AddressSanitizer",
    _cases,
    targets=["oscar", "oscar_cli", "oscar_compiler"],
    allocators=["quarantine", "checked", "asan"],
    means={"mean": tuple(PACKAGES)},
)
