"""Runtimes that use SIGSEGV themselves run correctly, and their native code's bugs are reported."""

import shutil
import signal
from pathlib import Path

import pytest
from reporting import line_in, marked, reports_in

FOLDER = Path(__file__).with_name("runtimes")
SOURCE = FOLDER / "native.c"


def java(run, native):
    assert run.plain("javac", "-d", ".", FOLDER / "Faults.java").returncode == 0
    return ["java", "-Xmx64m", "-XX:-UsePerfData", "-cp", ".", "Faults", native]


def node(run, native):
    return ["node", FOLDER / "faults.js", native]


def go(run, native):
    settings = {
        "CGO_ENABLED": "1",
        "CGO_CFLAGS": "-g -O2 -fno-builtin",
        "GOCACHE": str(native.with_name("go-cache")),
        "GOTOOLCHAIN": "local",
    }
    built = run.plain("go", "build", "-o", "faults", FOLDER / "faults.go", env=settings)
    assert built.returncode == 0
    return ["./faults"]


@pytest.mark.parametrize(("tool", "prepare"), [("javac", java), ("node", node), ("go", go)])
def test_runtime(run, build, tool, prepare):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    command = prepare(run, build / "tests/reports/libreports_native.so")
    for flags in ((), ("--debug",)):
        ended = run(*flags, *command)
        assert (ended.returncode, ended.stdout, ended.stderr) == (0, "caught 21\n42\n", "")

        ended = run("--json", *flags, *command, env={"BUGGY": "1"})
        assert (ended.returncode, ended.stdout) == (-signal.SIGSEGV, "caught 21\n")
        (report,) = reports_in(ended.stderr)
        assert (report["kind"], report["object"]["size"]) == ("use-after-free", 20)
        for event, mark in (("accessed", "use"), ("freed", "free"), ("allocated", "allocation")):
            assert line_in(SOURCE, report, event) == marked(SOURCE, mark)
