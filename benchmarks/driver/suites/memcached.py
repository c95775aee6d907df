"""memcached under memaslap: stock, with malloc protected, and with its items protected too."""

import getpass
import re
import socket
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from .. import memory, process
from ..allocators import GLIBC, Allocator
from ..errors import RunFailed
from ..process import Command, Running
from ..results import Measurement
from ..schedule import Case, Context, Suite
from .servers import HOST, cpu_seconds, serving

SET_PERCENTS = {f"sets/{percent}%": percent for percent in (0, 3, 10, 50, 100)}
_TARGETS = ("memcached_stock", "memcached_wrapped")
_KEY_BYTES = 64
_VALUE_BYTES = 1024
_CACHE_MIB = 64


@dataclass(frozen=True)
class _Server:
    context: Context
    running: Running
    port: int

    def stats(self, first: bytes = b"") -> dict[str, int]:
        """The server's counters, once it has carried out the commands in `first`."""
        try:
            with socket.create_connection((HOST, self.port), self.context.timeout) as connection:
                connection.sendall(first + b"stats\r\nquit\r\n")
                text = connection.makefile().read()
        except OSError as error:
            raise RunFailed(f"can't read the server's counters: {error}") from error
        if not (found := re.findall(r"^STAT (\w+) (\d+)$", text, re.MULTILINE)):
            raise RunFailed("the server sent no counters")
        return {name: int(value) for name, value in found}

    def fill(self) -> None:
        """From now on each set evicts an item, and so pays for a revocation."""
        command = b"set %0*d 0 0 %d noreply\r\n%s\r\n"
        value = b"x" * _VALUE_BYTES
        keys = range((_CACHE_MIB << 20) // _VALUE_BYTES)
        self.stats(b"".join(command % (_KEY_BYTES, key, _VALUE_BYTES, value) for key in keys))

    @contextmanager
    def loaded(self, set_percent: int, seconds: int, values: str) -> Iterator[None]:
        """Runs memaslap meanwhile. `values` is its table of value sizes and their shares."""
        configuration = self.context.scratch / "memaslap.cfg"
        configuration.write_text(
            f"key\n{_KEY_BYTES} {_KEY_BYTES} 1\nvalue\n{values}\n"
            f"cmd\n0 {set_percent / 100}\n1 {1 - set_percent / 100}\n"
        )
        options = f"-s {HOST}:{self.port} -T 1 -c 16 -w 1k -v 1 -t {seconds}s".split()
        with process.start(Command(["memcaslap", *options, "-F", configuration]), GLIBC) as load:
            yield
            report = load.finish(self.context.timeout).stdout.decode(errors="replace")
        if not re.search(r"^verify_failed: 0$", report, re.MULTILINE):
            raise RunFailed(f"memaslap did not verify every value: {report[-300:]!r}")


@contextmanager
def _started(context: Context, allocator: Allocator) -> Iterator[_Server]:
    tree = "wrapped" if allocator.wraps_pools else "stock"
    program = context.build.root / "examples/memcached" / tree / "memcached"

    def command(port: int) -> Command:
        options = ["-l", HOST, "-t", "1", "-u", getpass.getuser()]
        return Command([program, "-p", port, "-m", _CACHE_MIB, *options])

    with serving(command, allocator, context.timeout) as (running, port):
        yield _Server(context, running, port)


def _throughput(context: Context, set_percent: int, allocator: Allocator) -> Measurement:
    seconds = 8 if context.large else 2
    with _started(context, allocator) as server:

        def progress() -> tuple[float, float, float]:
            stats = server.stats()
            requests = stats["cmd_get"] + stats["cmd_set"]
            return requests, time.perf_counter(), cpu_seconds(server.running)

        server.fill()
        with server.loaded(set_percent, seconds + 2, f"{_VALUE_BYTES} {_VALUE_BYTES} 1"):
            time.sleep(1.5)  # memaslap sets up, and stores its keys first if it will only get
            before = progress()
            time.sleep(seconds)
            requests, elapsed, cpu = (b - a for a, b in zip(before, progress(), strict=True))
        if not requests:
            raise RunFailed("no request was answered")
        metrics = {"requests_per_second": requests / elapsed, "cpu_us": 1e6 * cpu / requests}
        return server.running.output().measurement(metrics)


def _soak(context: Context, allocator: Allocator) -> Measurement:
    seconds = 600 if context.large else 20
    steps = 40
    samples = []
    with _started(context, allocator) as server:
        with server.loaded(50, seconds, "64 512 0.6\n512 4096 0.39\n4096 65536 0.01"):
            started = time.monotonic()
            for step in range(1, steps + 1):
                time.sleep(max(0, started + step * seconds / steps - time.monotonic()))
                samples.append(sample := memory.sample(server.running.child.pid))
                print(
                    f"{time.monotonic() - started:5.0f} s: {sample['memory_mib']:.1f} MiB,"
                    f" {sample['vmas']} VMAs, {server.stats()['evictions']} evictions",
                    file=sys.stderr,
                )
        stats = server.stats()
        if not (stats["evictions"] and stats["get_hits"]):
            raise RunFailed("the load evicted nothing, or verified nothing")

        def growth(metric: str) -> float:
            quarter = steps // 4
            early, late = samples[quarter : 2 * quarter], samples[-quarter:]
            return statistics.mean(s[metric] for s in late) / statistics.mean(
                s[metric] for s in early
            )

        metrics = {name: max(s[name] for s in samples) for name in ("memory_mib", "vmas")}
        metrics |= {"memory_growth": growth("memory_mib"), "vma_growth": growth("vmas")}
        metrics |= {"evictions": stats["evictions"], "verified": stats["get_hits"]}
        return server.running.output().measurement(metrics)


MEMCACHED = Suite(
    "memcached",
    "memcached under memaslap: stock (glibc), malloc alone (trap) and with its items (wrapped)",
    lambda context: [
        Case(name, partial(_throughput, context, percent)) for name, percent in SET_PERCENTS.items()
    ],
    targets=_TARGETS,
    allocators=["trap", "wrapped"],
)

SOAK = Suite(
    "soak",
    "Memory and mappings of memcached through constant eviction, with every value verified",
    lambda context: [Case("eviction", None, partial(_soak, context))],
    targets=_TARGETS,
    allocators=["wrapped"],
    oscar_only=True,
)
