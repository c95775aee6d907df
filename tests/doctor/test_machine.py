import os
import re
import subprocess

import pytest


def test_healthy_machine(doctor, work):
    found = doctor(wrapper=["prlimit", "--core=unlimited"], OSCAR_OPTIONS="mode=batch:report=json")
    assert found.texts("PROBLEM") == []
    assert found.passed_self_test("preload")
    assert found.has("ok", "back end: guard")
    assert found.has("note", "the patched glibc is not installed")
    costs = dict(re.findall(r"^(\w+) +(\d+) ns", "\n".join(found.texts("note")), re.MULTILINE))
    assert list(costs) == ["glibc", "trap", "batch", "quarantine"]
    assert all(int(cost) > 0 for cost in costs.values())
    assert os.listdir(work) == ["oscar"]


def test_kernel_without_guards(doctor, build):
    if os.path.exists("/dev/oscar"):
        pytest.skip("the module is loaded")
    found = doctor(wrapper=[build / "tests/doctor/doctor_without_guards"])
    fixes = found.fixes("WARNING", "back end: unmap")
    assert "Linux 6.15" in fixes and "modprobe oscar" in fixes
    assert found.has("note", "a seccomp filter")
    assert found.passed_self_test("preload")


def test_forced_back_end(doctor):
    fixes = doctor(OSCAR_OPTIONS="backend=unmap").fixes("WARNING", "back end: unmap")
    assert fixes == "take backend=unmap out of OSCAR_OPTIONS"


def test_bad_options(doctor):
    assert doctor(OSCAR_OPTIONS="mode=\x1b").has("PROBLEM", r"bad value '\\x1b' for option 'mode'")


def test_address_limit(doctor):
    found = doctor(wrapper=["prlimit", f"--as={1 << 30}"])
    assert "ulimit -v unlimited" in found.fixes("WARNING", "RLIMIT_AS is 1024 MiB.* 65536 shadows")


def test_low_map_limit(doctor, work):
    """The command alone sees the low limit, through a mount of its own."""
    if os.geteuid() != 0:
        pytest.skip("needs root")
    (work / "limit").write_text("9000\n")
    script = 'mount --bind limit /proc/sys/vm/max_map_count && exec "$@"'
    found = doctor(wrapper=["unshare", "--mount", "sh", "-c", script, "sh"])
    assert "vm.max_map_count=65530" in found.fixes("WARNING", "vm.max_map_count is 9000")


def test_library_that_does_not_protect(doctor, copy, build):
    (copy / "lib/liboscar.so").write_bytes(
        (build / "tests/support/libsubject_plugin.so").read_bytes()
    )
    found = doctor()
    assert not found.has("ok", "^preload|back end")
    assert found.has("PROBLEM", "expected a use-after-free to give SIGSEGV.* exited with 0")
    assert found.has("note", "trap +can't be measured")


def test_missing_library(doctor, copy):
    (copy / "lib/liboscar.so").unlink()
    assert doctor().has("PROBLEM", "exited with 125 and said: oscar: Oscar's library is missing")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--fix"], 125, "bad flag '--fix'"),
        (["sh", "-c"], 125, "unexpected argument '-c'"),
        (["no-such-program"], 127, "can't run 'no-such-program'"),
    ],
)
def test_bad_arguments(prefix, arguments, status, message):
    command = [prefix / "bin/oscar", "doctor", *arguments]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (finished.returncode, finished.stdout) == (status, "")
    assert message in finished.stderr
