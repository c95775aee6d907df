"""Starts programs by one route and in one mode, and gathers the evidence that Oscar served them."""

import re
import subprocess
from pathlib import Path
from types import SimpleNamespace

from harness.processes import TIMEOUT

OSCAR_RANGE = range(0x3000_0000_0000, 0x5500_0000_0000)
STATS = "oscar: stats: "
DROPPED = re.compile(r"oscar: notice: exec of '(.*)' drops Oscar from the environment")


class Launcher:
    def __init__(self, work, prefix=None, route="glibc", mode=None):
        self.work = work
        self.prefix = prefix
        self.route = route
        self.mode = mode
        self.protected = route != "glibc"
        # Processes of several accounts append to it.
        self.log = work / f"{route}.log"
        self.log.touch()
        self.log.chmod(0o666)

    def command(self, *program):
        if not self.protected:
            return list(program)
        route = ["--libc"] if self.route == "libc" else []
        options = ["--mode", self.mode, "--stats", "--log", self.log]
        return [self.prefix / "bin/oscar", "run", *route, *options, "--", *program]

    def start(self, *program, wrapper=(), env=None, **popen):
        """Starts a program in a fixed environment. `wrapper` goes before `oscar run`."""
        fixed = {"PATH": "/usr/bin:/usr/sbin", "HOME": str(self.work), "LC_ALL": "C.UTF-8"}
        defaults = {"cwd": self.work, "stdin": subprocess.DEVNULL, "text": True}
        return subprocess.Popen(
            [*wrapper, *self.command(*program)], env=fixed | (env or {}), **(defaults | popen)
        )

    def capture(self, *program, **options):
        """Starts a program whose output, stdout and stderr together, `finish` will return."""
        return self.start(*program, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **options)

    def run(self, *program, **options):
        return finish(self.capture(*program, **options))

    def reports(self):
        """Everything that Oscar has logged but the counters."""
        return [line for line in self.log.read_text().splitlines() if not line.startswith(STATS)]

    def stats(self):
        """The counters of each process that has exited."""
        lines = self.log.read_text().splitlines()
        return [parse_stats(line) for line in lines if line.startswith(STATS)]

    def assert_serving(self, pid):
        """The heap of this running process is Oscar's, and glibc's malloc has never grown one."""
        if not self.protected:
            return
        maps = [line.split() for line in Path(f"/proc/{pid}/maps").read_text().splitlines()]
        names = {fields[5] for fields in maps if fields[5:]}
        library = "lib/oscar/glibc/libc.so.6" if self.route == "libc" else "lib/liboscar.so"
        assert str(self.prefix / library) in names
        assert "[heap]" not in names
        kinds = {fields[1] for fields in maps if int(fields[0].split("-")[0], 16) in OSCAR_RANGE}
        assert ("rw-p" if self.mode == "quarantine" else "rw-s") in kinds

    def assert_served(self, *, programs=(), pids=(), route=None, dropped=()):
        """These programs and processes have exited, and had the mode's full protection.

        Only the programs in `dropped` were started without Oscar.
        """
        notices = [DROPPED.fullmatch(line) for line in self.reports()]
        assert all(notices), self.reports()
        if not self.protected:
            return
        assert {Path(notice[1]).name for notice in notices} == set(dropped)
        stats = self.stats()
        assert set(programs) <= {record.program for record in stats if record.allocations > 0}
        assert set(pids) <= {record.pid for record in stats if record.allocations > 0}
        for record in stats:
            assert (record.route, record.mode) in ((route or self.route, self.mode), (None, None))
            assert (record.fallbacks, record.unrevoked) == (0, 0)
            assert self.mode == "quarantine" or record.shadowed == record.allocations

    def assert_swept(self, pids, parent=None):
        """In quarantine these processes completed sweeps, and at most 1 sweep in 10 failed.

        A child may start with a copy of its parent's counters, so those are discounted.
        """
        if not self.protected or self.mode != "quarantine":
            return
        stats = {record.pid: record for record in self.stats()}
        inherited = stats[parent].sweeps if parent else 0
        completed = sum(max(stats[pid].sweeps - inherited, 0) for pid in pids)
        failed = sum(stats[pid].failed_sweeps for pid in pids)
        assert completed > 0
        assert failed * 10 <= completed + failed


def parse_stats(line):
    """Lines from servers/exit_stats.c name no program, route or mode."""
    fields = dict.fromkeys(("program", "route", "mode"))
    for name, value in re.findall(r" (\w+)=(\S*)", line):
        fields[name] = int(value) if value.isdigit() else value
    return SimpleNamespace(**fields)


def finish(process):
    """Waits for a process from `capture` to succeed, and returns its output."""
    output, _ = process.communicate(timeout=TIMEOUT)
    assert process.returncode == 0, f"{process.args} failed:\n{output[-4000:]}"
    return output
