import resource
from pathlib import Path

import pytest
from debugger import DEAD, EVERY_KIND, check, heading

MIB = 1 << 20
CROWD_BYTES = 150_000 * 320  # as in heap.c; their shadows span 600 MB
# The program's other memory, the first slab of each kind, and Oscar's records of the crowd.
REST = 24 * MIB

IN_ANY_CORE = EVERY_KIND | {
    "print crowd[99999]": '.* "99999"\n',
    "print *dead": "Cannot access memory",
    "oscar describe dead": heading(0, "freed", 32) + DEAD + "  its bytes are gone\n",
}


def kernel_core(gdb, scenario, *flags):
    pattern = Path("/proc/sys/kernel/core_pattern").read_text()
    if pattern.startswith("|") or "/" in pattern:
        pytest.skip("kernel.core_pattern sends cores elsewhere")
    if resource.getrlimit(resource.RLIMIT_CORE)[1] != resource.RLIM_INFINITY:
        pytest.skip("the size of cores is limited")
    ended = gdb.run(*flags, gdb.program, scenario, gdb.plugin, core=resource.RLIM_INFINITY)
    assert ended.stderr.startswith("oscar: use-after-free: read")
    (core,) = gdb.run.work.iterdir()
    return core


@pytest.mark.parametrize("scenario", ["crowded", "child"])
def test_kernel_core(gdb, scenario):
    core = kernel_core(gdb, scenario)
    assert CROWD_BYTES < core.stat().st_size < CROWD_BYTES + REST
    check(gdb.in_core(core, IN_ANY_CORE, env={"TMPDIR": str(gdb.run.work)}), IN_ANY_CORE)
    assert list(gdb.run.work.iterdir()) == [core]


@pytest.mark.parametrize("scenario", ["shrunk", "shrunk child"])
def test_memory_that_was_given_back_is_not_dumped(gdb, scenario):
    core = kernel_core(gdb, scenario)
    assert core.stat().st_size < REST
    expected = {"print list->name": '.* = "second"', "print wide + 9000": '.* "wide"'}
    check(gdb.in_core(core, expected), expected)


def test_gcore(gdb):
    gdb.at_the_fault(["oscar gcore 'a core'"], scenario="crowded")
    core = gdb.run.work / "a core"
    assert CROWD_BYTES < core.stat().st_size < CROWD_BYTES + REST
    check(gdb.in_core(core, IN_ANY_CORE), IN_ANY_CORE)


def test_gcore_of_a_fork_child(gdb):
    commands = ["set follow-fork-mode child", "run", "oscar describe", "oscar gcore core"]
    answers = gdb.at_the_fault(commands, scenario="child")
    check(answers, {"oscar describe": heading(24, "freed", 32) + DEAD})
    assert CROWD_BYTES < (gdb.run.work / "core").stat().st_size < CROWD_BYTES + REST
    expected = {"print crowd[777]": '.* "777"', "print aligned": '.* "aligned"'}
    check(gdb.in_core("core", expected), expected)


def test_more_runs_of_live_objects_than_an_elf_header_can_count(gdb):
    expected = {"print crowd[149998]": '.* "149998"', "print *crowd[149997]": "Cannot access"}
    check(gdb.in_core(kernel_core(gdb, "sieved"), expected), expected)


def test_debug_keeps_freed_objects_readable(gdb):
    expected = {"print dead->name": '.* = "dead"'}
    check(gdb.in_core(kernel_core(gdb, "still", "--debug"), expected), expected)


def test_a_named_copy_needs_no_extension(gdb):
    core = kernel_core(gdb, "still")
    commands = [f"core-file {core}", "print list->name", "oscar core whole", "oscar core ./whole"]
    answers = gdb.answers(["gdb", "-q", "-nx", "-x", gdb.extension, gdb.program], commands)
    assert '"second"' in answers[commands[1]]
    assert answers[commands[3]].endswith("whole exists\n")
    expected = {"print list->next->name": '.* = "first"'}
    check(gdb.answers(["gdb", "-q", "-nx", gdb.program, "whole"], expected), expected)
