"""Servers on loopback. Only the measured side of a connection runs on the allocator."""

import csv
import getpass
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from string import Template

import psutil

from .. import process
from ..allocators import GLIBC, Allocator
from ..build import BENCHMARKS
from ..errors import RunFailed
from ..process import Command, Running
from ..results import Measurement
from ..schedule import Case, Context, Suite

HOST = "127.0.0.1"
_FILES = BENCHMARKS / "servers"

Server = Callable[[int], Command]  # given a port
Load = Callable[[int], Measurement]  # likewise; its metrics include the count of "requests"


def _free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def cpu_seconds(server: Running) -> float:
    times = psutil.Process(server.child.pid).cpu_times()
    return float(times.user + times.system)


@contextmanager
def serving(server: Server, allocator: Allocator, timeout: float) -> Iterator[tuple[Running, int]]:
    port = _free_port()
    deadline = time.monotonic() + timeout
    with process.start(server(port), allocator) as running:

        def check_alive(wait: float) -> None:
            if running.ends_within(wait):
                running.finish(0)
                raise RunFailed("the server exited")

        # Asking the process, not the port, rules out loading someone else's server.
        sockets = psutil.Process(running.child.pid).connections
        while not any(found.status == psutil.CONN_LISTEN for found in sockets("tcp")):
            check_alive(0.02)
            if time.monotonic() > deadline:
                raise RunFailed("the server did not start to listen")
        process.check_mapped(allocator, running.child.pid)
        try:
            yield running, port
        finally:
            check_alive(0)  # its death explains more than the client's complaint


class _Servers:
    def __init__(self, context: Context):
        self._context = context
        self._seconds = 8 if context.large else 2

    def _run(self, command: Command, allocator: Allocator = GLIBC) -> process.Outcome:
        return process.run(command, allocator, self._context.timeout)

    @cached_property
    def _site(self) -> Path:
        site = self._context.scratch / "nginx"
        (site / "html").mkdir(parents=True, exist_ok=True)
        (site / "html/index.html").write_text("x" * 1024)
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes"
        outputs = "-subj /CN=localhost -keyout key.pem -out certificate.pem"
        self._run(Command([*request.split(), *outputs.split()], site))
        return site

    def _nginx(self, port: int, tls: bool = False) -> Command:
        template = Template((_FILES / "nginx.conf.in").read_text())
        configuration = self._site / "nginx.conf"
        configuration.write_text(template.substitute(listen=f"{port} ssl" if tls else port))
        return Command(["nginx", "-e", "stderr", "-p", self._site, "-c", configuration])

    def _redis(self, port: int) -> Command:
        options = ["--bind", HOST, "--save", "", "--jemalloc-bg-thread", "no"]
        return Command(["redis-server", "--port", port, *options], self._context.scratch)

    @staticmethod
    def _memcached(port: int) -> Command:
        return Command(["memcached", "-l", HOST, "-p", port, "-t", 2, "-u", getpass.getuser()])

    def _wrk(self, port: int, tls: bool = False) -> Measurement:
        options = ["-t1", "-c16", f"-d{self._seconds}s", "-s", str(_FILES / "wrk_report.lua")]
        if tls:
            options += ["-H", "Connection: close"]
        url = f"{'https' if tls else 'http'}://{HOST}:{port}/index.html"
        return self._run(Command(["wrk", *options, url])).printed_metrics()

    def _redis_benchmark(self, port: int) -> Measurement:
        requests = 40000 * self._seconds
        options = ["-t", "set", "-r", "20000", "-d", "100", "-c", "16", "--csv"]
        command = Command(["redis-benchmark", "-h", HOST, "-p", port, "-n", requests, *options])
        (row,) = csv.DictReader(self._run(command).stdout.decode().splitlines())
        rate, tail = float(row["rps"]), float(row["p99_latency_ms"])
        return Measurement({"requests": requests, "requests_per_second": rate, "p99_ms": tail})

    def _client(self, protocol: str, threads: int, allocator: Allocator, port: int) -> Measurement:
        program = self._context.build.artifact("load_client")
        command = Command([program, protocol, port, threads, self._seconds])
        return self._run(command, allocator).printed_metrics()

    def _measure_server(self, server: Server, load: Load, allocator: Allocator) -> Measurement:
        with serving(server, allocator, self._context.timeout) as (running, port):
            before = cpu_seconds(running)
            metrics = load(port).metrics
            if not metrics["requests"]:
                raise RunFailed("no request was answered")
            metrics["cpu_us"] = 1e6 * (cpu_seconds(running) - before) / metrics["requests"]
            return running.output().measurement(metrics)

    def _measure_redis(self, allocator: Allocator) -> Measurement:
        """Debian's Redis links jemalloc, which even a libc displaces only when preloaded."""
        preloaded = replace(allocator, preload=True)
        return self._measure_server(self._redis, self._redis_benchmark, preloaded)

    def _measure_tls_client(self, allocator: Allocator) -> Measurement:
        with serving(partial(self._nginx, tls=True), GLIBC, self._context.timeout) as (_, port):
            return self._client("tls", 2, allocator, port)

    def cases(self) -> list[Case]:
        measure = self._measure_server
        tls = partial(self._nginx, tls=True), partial(self._wrk, tls=True)
        memcached_load = partial(self._client, "memcached", 8, GLIBC)
        return [
            Case("nginx", partial(measure, self._nginx, self._wrk)),
            Case("nginx-tls", partial(measure, *tls)),
            Case("redis", self._measure_redis),
            Case("memcached", partial(measure, self._memcached, memcached_load)),
            Case("tls-client", self._measure_tls_client),
        ]


SERVERS = Suite(
    "servers",
    "nginx, Redis, memcached and a threaded TLS client under load",
    lambda context: _Servers(context).cases(),
    targets=["load_client"],
    allocators=["oscar"],
)
