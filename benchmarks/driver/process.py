"""Starts a command on an allocator, times it, and leaves nothing of it behind."""

import json
import os
import select
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from .allocators import Allocator
from .errors import RunFailed, SetupError
from .results import Measurement


@dataclass(frozen=True)
class Command:
    arguments: Sequence[str | Path | int]
    directory: Path | None = None
    stdin: Path = Path(os.devnull)
    variables: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Outcome:
    seconds: float
    stdout: bytes
    stderr: str

    def measurement(self, metrics: Mapping[str, float]) -> Measurement:
        """Keeps Oscar's notices: after a fallback, the figures are not those of the mode."""
        lines = self.stderr.splitlines()
        return Measurement(dict(metrics), [x for x in lines if x.startswith("oscar: notice:")])

    def printed_metrics(self) -> Measurement:
        """For a program whose last line of output is a JSON object of metrics."""
        try:
            return self.measurement(json.loads(self.stdout.splitlines()[-1]))
        except (IndexError, ValueError) as error:
            raise RunFailed(f"no metrics in the output {self.stdout[-200:]!r}") from error


@dataclass(frozen=True)
class Running:
    """The leader of a process group. Output goes to files, so nothing wakes up to read it."""

    child: subprocess.Popen[bytes]
    started: float
    pidfd: int
    stdout: IO[bytes]
    stderr: IO[bytes]

    def ends_within(self, seconds: float) -> bool:
        # Popen.wait(timeout) polls, which would round times up by as much as 50 ms.
        return bool(select.select([self.pidfd], [], [], seconds)[0])

    def signal_group(self, number: signal.Signals) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.child.pid, number)

    def output(self) -> Outcome:
        """What has been written so far."""
        seconds = time.perf_counter() - self.started
        out, err = (
            os.pread(fd, os.fstat(fd).st_size, 0)
            for fd in (self.stdout.fileno(), self.stderr.fileno())
        )
        return Outcome(seconds, out, err.decode(errors="replace"))

    def finish(self, timeout: float) -> Outcome:
        if not self.ends_within(timeout):
            raise RunFailed(f"timed out after {timeout:g} s")
        outcome = self.output()
        status = self.child.wait()
        if status != 0:
            cause = f"exit status {status}" if status > 0 else signal.strsignal(-status)
            raise RunFailed(" | ".join([str(cause), *outcome.stderr.strip().splitlines()[-3:]]))
        return outcome


@contextmanager
def start(command: Command, allocator: Allocator) -> Iterator[Running]:
    with ExitStack() as stack:
        stdin = stack.enter_context(command.stdin.open("rb"))
        stdout = stack.enter_context(tempfile.TemporaryFile())
        stderr = stack.enter_context(tempfile.TemporaryFile())
        started = time.perf_counter()
        child = stack.enter_context(
            subprocess.Popen(
                [*allocator.wrapper, *map(str, command.arguments)],
                env={**allocator.environment(), **command.variables},
                cwd=command.directory,
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        )
        running = Running(child, started, os.pidfd_open(child.pid), stdout, stderr)
        stack.callback(os.close, running.pidfd)
        stack.callback(running.signal_group, signal.SIGKILL)
        yield running


def run(command: Command, allocator: Allocator, timeout: float) -> Outcome:
    with start(command, allocator) as running:
        return running.finish(timeout)


def check_serves_malloc(allocator: Allocator, probe: Path) -> None:
    """The loader only warns about a library that it can't preload, and runs on without it."""
    if not allocator.library.is_file():
        raise SetupError(f"{allocator.name}: {allocator.library} does not exist")
    try:
        found = Path(os.fsdecode(run(Command([probe]), allocator, timeout=30).stdout))
    except RunFailed as error:
        raise SetupError(f"{allocator.name} can't run a trivial program: {error}") from error
    if not found.samefile(allocator.library):
        raise SetupError(f"{allocator.name}: malloc comes from {found}, not {allocator.library}")


def check_mapped(allocator: Allocator, pid: int) -> None:
    library = allocator.library.resolve()
    if os.fsencode(library) not in Path(f"/proc/{pid}/maps").read_bytes():
        raise RunFailed(f"the process has not loaded {library}")
