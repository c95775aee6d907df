"""A report gets out whatever state the process is in."""

import os
import shutil

import pytest
from reporting import functions, reports_in
from victim import SEGV, assert_raw_but_whole, assert_whole

# With --debug the preloaded library serves the heap, whatever the route.
DEPTHS = {"sites": (), "stacks": ("-o", "history=stacks"), "debug": ("--debug",)}
each_depth = pytest.mark.parametrize("flags", DEPTHS.values(), ids=DEPTHS)
GOING_ON = ("--json", "-o", "on_error=continue")


@each_depth
@pytest.mark.parametrize(
    "scenario",
    [
        "handler_during_malloc",
        "small_signal_stack 2048",
        "small_thread_stack",
        "smashed_stack 1",
        "smashed_stack 2",
        "smashed_stack 16",
        "no_descriptors",
        "all_at_once",
        "exit_meanwhile",
        "sandboxed_before_exec docker reports plain",
        "sandboxed_before_exec systemd reports plain",
    ],
)
def test_whole_report(run, subject, flags, scenario):
    assert_whole(run.report(SEGV, *flags, subject, *scenario.split()))


def test_stacks_lead_through_a_signal_handler(run, subject):
    report = run.report(SEGV, *DEPTHS["stacks"], subject, "handler")
    for event in ("accessed", "freed", "allocated"):
        ours = ("in_handler", "scenario_handler", "main")
        assert tuple(name for name in functions(report, event) if name in ours) == ours


@each_depth
@pytest.mark.parametrize("scenario", ["no_memory", "sandboxed openssh", "sandboxed docker"])
def test_where_no_symbolizer_can_run(run, subject, flags, scenario):
    assert_raw_but_whole(run, run.report(SEGV, *flags, subject, *scenario.split()))


@pytest.mark.skipif(os.geteuid() != 0, reason="chroot needs root")
def test_in_a_chroot(run, subject):
    assert_raw_but_whole(run, run.report(SEGV, subject, "jailed"))


def test_a_child_forked_during_a_report_makes_its_own(run, subject):
    ended = run(*GOING_ON, subject, "fork_meanwhile")
    reports = {report["kind"]: report for report in reports_in(ended.stderr)}
    assert ended.returncode == 0
    assert_whole(reports["use-after-free"])
    assert reports["double-free"]["pid"] != reports["use-after-free"]["pid"]


def test_the_program_does_not_notice_the_symbolizer(run, subject):
    ended = run(*GOING_ON, subject, "unnoticed")
    assert ended.returncode == 0
    assert_whole(*reports_in(ended.stderr))


def test_a_symbolizer_that_fails(run, subject):
    assert_raw_but_whole(run, run.report(SEGV, "-o", "symbolizer=/bin/false", subject, "plain"))


@pytest.mark.parametrize("rename", [("symbolizer", "gone"), ("silent", "symbolizer")])
def test_a_symbolizer_that_is_gone_or_replaced(run, subject, rename):
    shutil.copy(run.prefix / "bin/oscar", run.work / "symbolizer")
    shutil.copy("/bin/true", run.work / "silent")
    option = ("-o", f"symbolizer={run.work}/symbolizer")
    assert_whole(run.report(SEGV, *option, subject, "plain"))
    assert_raw_but_whole(run, run.report(SEGV, *option, subject, "after_rename", *rename))


def test_nobody_reads_stderr(run, subject):
    reader, writer = os.pipe()
    os.close(reader)
    assert run(subject, "plain", stderr=writer).returncode == -SEGV
    os.close(writer)
