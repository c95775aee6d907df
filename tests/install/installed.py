"""What every installation must be able to do."""

import re
import signal
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).resolve().parents[2]
CONSUMER = SOURCE / "tests/install/consumer"
REPORT = r"oscar: use-after-free: read at 0x\w+, 1 bytes? into a freed object of 9 bytes at 0x\w+\n"


def run(*command, **options):
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)


def output(*command, **options):
    finished = run(*command, **options)
    assert finished.returncode == 0, finished.stdout + finished.stderr
    return finished.stdout


def hiding(build):
    """A wrapper, for whose command alone the build tree and the checkout are empty."""
    script = 'mount -t tmpfs none "$1" && mount -t tmpfs none "$2" && cd / && shift 2 && exec "$@"'
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", script, "sh", build, SOURCE]
    if run(*wrapper, "true").returncode:
        pytest.skip("can't make a mount namespace")
    assert output(*wrapper, "ls", "-A", SOURCE) == ""
    return wrapper


def compile_buggy(program, *flags):
    output("cc", "-g", "-D_GNU_SOURCE", CONSUMER / "buggy.c", "-o", program, *flags)
    return program


def assert_stopped(*command):
    finished = run("prlimit", "--core=0", *command)
    assert finished.returncode == -signal.SIGSEGV, finished.stderr
    assert re.match(REPORT, finished.stderr)
    return finished.stderr


def assert_does_its_job(prefix, work, wrapper=(), flags=()):
    program = compile_buggy(work / "buggy", "-I", prefix / "include")
    assert run(program).returncode >= 0
    oscar = [*wrapper, prefix / "bin/oscar"]
    # By way of a shell, so that children are seen to inherit it.
    report = assert_stopped(*oscar, "run", *flags, "sh", "-c", 'exec "$0"', program)
    assert re.search(r"main .*buggy\.c:10", report)
    assert "\n0 problems" in output(*oscar, "doctor")
    assert ".debug_info" in output("readelf", "--wide", "--sections", prefix / "lib/liboscar.so")
