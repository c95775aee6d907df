"""Runs a program on Oscar to its end, and picks its stderr apart."""

import re
import resource
import signal
import subprocess

import pytest
from harness.processes import TIMEOUT

SKIPPED = 77
REFUSED = 125


class Outcome:
    def __init__(self, finished):
        self.status = finished.returncode
        self.out = finished.stdout
        self.err = finished.stderr
        self.kinds = re.findall(r"^oscar: summary: (\S+)", self.err, re.MULTILINE)
        self.suggestions = re.findall(r"^  to suppress: (.*)", self.err, re.MULTILINE)

    def assert_clean(self, ending):
        assert (self.status, self.err) == (0, "")
        assert self.out.endswith(ending)

    def assert_trapped(self):
        """Returns the line that the report suggests."""
        assert (self.status, self.kinds) == (-signal.SIGSEGV, ["use-after-free"]), self.out
        (line,) = self.suggestions
        return line

    def assert_refused(self, message):
        assert (self.status, self.out) == (REFUSED, "")
        assert re.fullmatch(f"oscar: {message}\n", self.err)


class Runner:
    def __init__(self, prefix, route, work):
        self.prefix = prefix
        self.route = route
        self.work = work
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def write(self, name, content):
        path = self.work / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def _finish(self, command, variables):
        finished = subprocess.run(
            command,
            env={"PATH": "/usr/bin", **variables},
            cwd=self.work,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
            check=False,
        )
        if finished.returncode == SKIPPED:
            pytest.skip(finished.stdout)
        return Outcome(finished)

    def __call__(self, *program, **options):
        """As a service does it: through the environment."""
        loader = {"LD_PRELOAD": self.prefix / "lib/liboscar.so"}
        if self.route == "libc":
            loader = {"LD_LIBRARY_PATH": self.prefix / "lib/oscar/glibc"}
        items = ":".join(f"{key}={value}" for key, value in options.items())
        return self._finish(program, loader | {"OSCAR_OPTIONS": items, "SUBJECT_ROUTE": self.route})

    def by_command(self, *arguments):
        route = ["--libc"] if self.route == "libc" else []
        return self._finish([self.prefix / "bin/oscar", "run", *route, *arguments], {})

    def suppressing(self, rules, *program):
        return self(*program, suppressions=self.write("rules", rules))
