"""Runs programs on Oscar and reads their reports. tests/bugs and tests/gdb use it too."""

import json
import os
import resource
import subprocess
from pathlib import Path

import pytest
from harness.launcher import STATS, parse_stats
from harness.processes import TIMEOUT


def marked(source, mark):
    """The number of the one line that has the comment `mark`."""
    lines = Path(source).read_text().splitlines()
    (number,) = (i for i, line in enumerate(lines, 1) if f"/* {mark} */" in line)
    return number


def reports_in(output):
    return [json.loads(line) for line in output.split("\n") if line.startswith("{")]


def stack(report, event):
    (found,) = (stack for stack in report["stacks"] if stack["event"] == event)
    return found


def functions(report, event):
    return [frame.get("function") for frame in stack(report, event)["frames"]]


def line_in(source, report, event):
    """The line of the stack's innermost frame in that source file."""
    frames = stack(report, event)["frames"]
    lines = [frame["line"] for frame in frames if Path(frame.get("file", "")).name == source.name]
    assert lines, f"no frame of {source.name} in {frames}"
    return lines[0]


class Runner:
    def __init__(self, prefix, route, work):
        self.prefix, self.route, self.work = prefix, route, work
        self.environment = {"PATH": os.environ["PATH"], "HOME": str(work), "LC_ALL": "C.UTF-8"}

    def command(self, *words):
        return [self.prefix / "bin/oscar", "run", *["--libc"] * (self.route == "libc"), *words]

    def plain(self, *words, core=0, env=None, **options):
        """Runs a command as it is."""
        defaults = {"cwd": self.work, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        ended = subprocess.run(
            words,
            env=self.environment | (env or {}),
            input=options.pop("input", ""),
            text=True,
            timeout=TIMEOUT,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (core, core)),
            **(defaults | options),
        )
        print(f"--- {words}: {ended.returncode}\n{(ended.stdout or '')[-6000:]}\n{ended.stderr}")
        return ended

    def __call__(self, *words, **options):
        """Runs `oscar run WORDS`."""
        return self.plain(*self.command(*words), **options)

    def report(self, signal, *words, **options):
        """The one report of a program that must die of `signal`."""
        ended = self("--json", *words, **options)
        assert ended.returncode == -signal, ended.stderr
        (report,) = reports_in(ended.stderr)
        return report

    def clean(self, *words, **options):
        """The output of a program that must succeed, with all its objects shadowed."""
        ended = self("--stats", *words, **options)
        lines = ended.stderr.splitlines()
        assert (ended.returncode, [line for line in lines if not line.startswith(STATS)]) == (0, [])
        stats = [parse_stats(line) for line in lines]
        assert sum(record.shadowed for record in stats) > 0
        assert {record.fallbacks for record in stats} == {0}
        return ended.stdout


@pytest.fixture
def run(prefix, route, work):
    return Runner(prefix, route, work)
