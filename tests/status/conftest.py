import os
import re
import shutil
import subprocess

import pytest
from harness.launcher import parse_stats

pytest_plugins = ["harness.plugin"]


class Worker:
    """The program of worker.c, or another that answers with one line when it is ready."""

    def __init__(self, launcher, *program, **options):
        self.process = launcher.start(
            *program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self.pid = self.process.pid
        self.first = self.answer()

    def answer(self):
        line = self.process.stdout.readline()
        assert line, f"the worker ended with {self.process.wait()}"
        return parse_stats(line)

    def ask(self, command, number=0):
        print(command, number, file=self.process.stdin, flush=True)
        return self.answer()


class Status:
    def __init__(self, prefix):
        self.command = [prefix / "bin/oscar", "status", "--interval", "0.05"]

    def start(self, *arguments, wrapper=(), **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([*wrapper, *self.command, *map(str, arguments)], **pipes, **options)

    def run(self, *arguments, **options):
        process = self.start(*arguments, **options)
        out, err = process.communicate(timeout=60)
        return process.returncode, out, err

    def metrics(self, *arguments, expect=0, **options):
        code, out, err = self.run("--metrics", "-", *arguments, **options)
        assert (code, err) == (expect, "")
        return self.parse(out)

    @staticmethod
    def parse(text):
        """Checks the text with promtool, and returns {pid: {name{other labels}: value}}."""
        subprocess.run(["promtool", "check", "metrics"], input=text, text=True, check=True)
        found = {}
        line = r'^oscar_(\w+)\{pid="(\d+)",program="(?:[^"\\]|\\.)*",?(.*)\} (\S+)$'
        for name, pid, labels, value in re.findall(line, text, re.MULTILINE):
            found.setdefault(int(pid), {})[f"{name}{{{labels}}}" if labels else name] = float(value)
        return found


@pytest.fixture
def status(prefix):
    return Status(prefix)


@pytest.fixture
def start(build, work):
    def start(launcher, *arguments, program="worker", **options):
        copy = work / program
        if not copy.exists():
            shutil.copy(build / f"tests/status/status_{program}", copy)
        return Worker(launcher, copy, *arguments, **options)

    return start


@pytest.fixture
def root():
    if os.geteuid() != 0:
        pytest.skip("needs root")
