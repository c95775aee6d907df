"""A log for each process, in a folder that others can write to."""

import os
import stat

import pytest
from reporting import reports_in
from victim import SEGV, assert_raw_but_whole, assert_whole

needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
LOG = ("--json", "--log", "log.%p")


def test_only_processes_that_report_have_a_file(run, subject):
    ended = run("--json", "--log", "%e.%%.%p", subject, "with_children")
    assert (ended.returncode, ended.stderr) == (0, "")
    logs = {log.name: log for log in run.work.iterdir()}
    assert logs.pop("reports.%.shared").read_text() == ""
    assert len(logs) == 2
    for name, log in logs.items():
        (report,) = reports_in(log.read_text())
        assert (report["kind"], name) == ("double-free", f"reports.%.{report['pid']}")
        assert stat.S_IMODE(log.stat().st_mode) == 0o600


@pytest.mark.parametrize(
    "kind", ["symlink", "dangling", "hard link", "fifo", pytest.param("foreign", marks=needs_root)]
)
def test_a_file_that_is_in_the_way_is_left_alone(run, subject, kind):
    planted, precious = run.work / "planted", run.work / "precious"
    precious.touch()
    if kind == "hard link":
        planted.hardlink_to(precious)
    elif kind == "fifo":
        os.mkfifo(planted)
    elif kind == "foreign":
        planted.touch()
        os.chown(planted, 65534, 65534)
    else:
        planted.symlink_to(precious if kind == "symlink" else "absent")
    assert run(*LOG, subject, "log_is_taken", planted).returncode == -SEGV
    assert_whole(*reports_in((run.work / "log.shared").read_text()))
    written = [file.name for file in run.work.iterdir() if file.exists() and file.stat().st_size]
    assert written == ["log.shared"]


@pytest.mark.parametrize("scenario", ["no_descriptors", pytest.param("jailed", marks=needs_root)])
def test_the_shared_file_stands_by(run, subject, scenario):
    assert run(*LOG, subject, scenario).returncode == -SEGV
    (report,) = reports_in((run.work / "log.shared").read_text())
    if scenario == "jailed":
        assert_raw_but_whole(run, report)
    else:
        assert_whole(report)


def test_a_name_that_would_hide_the_file_or_split_a_line(run, subject):
    program = run.work / ".a b\nc"
    program.symlink_to(subject)
    assert run("--log", "%e.%p", program, "plain").returncode == -SEGV
    assert len(list(run.work.glob("_a_b_c.[0-9]*"))) == 1
