"""What rss_limit costs Redis with a million keys, which are chosen at random."""

import csv
import re
import time
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path

from .. import process
from ..allocators import GLIBC, Allocator
from ..errors import RunFailed
from ..process import Command
from ..results import Measurement
from ..schedule import Case, Context, Suite
from .servers import HOST, cpu_seconds, serving

_KEYS = 1_000_000
_VALUE_BYTES = 32


class _Redis:
    def __init__(self, context: Context):
        self._context = context

    def _client(self, name: str, port: int, *arguments: str | int) -> Command:
        return Command([name, "-h", HOST, "-p", port, *arguments])

    def _run(self, command: Command) -> str:
        return process.run(command, GLIBC, self._context.timeout).stdout.decode()

    @staticmethod
    def _server(folder: Path, port: int) -> Command:
        options = ["--bind", HOST, "--save", "", "--jemalloc-bg-thread", "no"]
        return Command(["redis-server", "--port", port, *options], folder)

    @cached_property
    def _folder(self) -> Path:
        """Holds a dump of every key that redis-benchmark will ask for."""
        folder = self._context.scratch / "rss"
        folder.mkdir()
        commands = folder / "commands"
        commands.write_text(
            "".join(f"SET key:{key:012} {'v' * _VALUE_BYTES}\r\n" for key in range(_KEYS))
        )
        with serving(partial(self._server, folder), GLIBC, self._context.timeout) as (_, port):
            self._run(replace(self._client("redis-cli", port, "--pipe"), stdin=commands))
            self._run(self._client("redis-cli", port, "save"))
        return folder

    def _await_keys(self, port: int) -> None:
        deadline = time.monotonic() + self._context.timeout
        while self._run(self._client("redis-cli", port, "dbsize")).strip() != str(_KEYS):
            if time.monotonic() > deadline:
                raise RunFailed("Redis did not load its keys")
            time.sleep(0.1)

    def measure(self, operation: str, allocator: Allocator) -> Measurement:
        requests = 1_000_000 if self._context.large else 60_000
        load = ("-t", operation, "-n", requests, "-r", _KEYS, "-d", _VALUE_BYTES, "-c", 16, "--csv")
        server, preloaded = partial(self._server, self._folder), replace(allocator, preload=True)
        with serving(server, preloaded, self._context.timeout) as (running, port):
            self._await_keys(port)
            before = cpu_seconds(running)
            output = self._run(self._client("redis-benchmark", port, *load))
            (row,) = csv.DictReader(output.splitlines())
            status = Path(f"/proc/{running.child.pid}/status").read_text()
            (peak_kib,) = re.findall(r"VmHWM:\s*(\d+)", status)
            return running.output().measurement(
                {
                    "requests_per_second": float(row["rps"]),
                    "p99_ms": float(row["p99_latency_ms"]),
                    "cpu_us": 1e6 * (cpu_seconds(running) - before) / requests,
                    "rss_mib": int(peak_kib) / 1024,
                }
            )


def _cases(context: Context) -> list[Case]:
    redis = _Redis(context)
    return [Case(operation, partial(redis.measure, operation)) for operation in ("get", "set")]


RSS = Suite(
    "rss",
    "Redis with a million keys, with and without rss_limit",
    _cases,
    allocators=["trap", "trap:rss_limit=2G", "trap:rss_limit=512M"],
)
