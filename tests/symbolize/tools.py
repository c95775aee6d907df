"""Builds the buggy programs, and runs them and the command."""

import json
import os
import resource
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness.processes import TIMEOUT

PROGRAMS = Path(__file__).resolve().parent / "programs"

resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def compile_program(source, output, *flags, compiler="gcc"):
    command = [compiler, "-g", "-O2", *flags, PROGRAMS / source, "-o", output]
    subprocess.run(command, check=True, cwd=output.parent)
    return output


def line_of(source, word):
    """The number of the line whose comment is that word."""
    lines = (PROGRAMS / source).read_text().splitlines()
    (number,) = (i for i, line in enumerate(lines, 1) if f"/* {word} */" in line)
    return number


def place(frame):
    return frame.get("function"), frame.get("file"), frame.get("line")


def at(function, word, source="bugs.c"):
    return function, str(PROGRAMS / source), line_of(source, word)


def stack(report, event):
    (found,) = (each["frames"] for each in report["stacks"] if each["event"] == event)
    return found


@dataclass
class Oscar:
    path: Path
    route: str
    folder: Path

    def words(self, *words):
        return [self.path, "run", *(["--libc"] if self.route == "libc" else []), *words]

    def call(self, words, stdin=b"", **variables):
        return subprocess.run(
            words,
            input=stdin,
            capture_output=True,
            cwd=self.folder,
            env={"PATH": os.environ["PATH"], **variables},
            timeout=TIMEOUT,
        )

    def run(self, *words, **more):
        return self.call(self.words(*words), **more)

    def raw(self, *words):
        """What the runtime writes by itself."""
        ended = self.run("-o", "symbolizer=", *words)
        assert ended.returncode < 0, ended
        return ended.stderr

    def report(self, *words):
        """The report that the dying process had symbolised."""
        return json.loads(self.run("--json", *words).stderr)

    def symbolize(self, log, *flags, **variables):
        ended = self.call([self.path, "symbolize", *flags], log, **variables)
        assert (ended.returncode, ended.stderr) == (0, b"")
        return ended.stdout

    def resolve(self, log, *flags):
        return json.loads(self.symbolize(log, "--json", *flags))
