"""`oscar run --error-exitcode`."""

import json
import os
import pty
import re
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from harness.processes import TIMEOUT, wait_for
from tools import Oscar, at

WATCH = ("--error-exitcode", "42")


def start(cli, script):
    """Returns once the script has printed a line."""
    process = subprocess.Popen(cli.words(*WATCH, "sh", "-c", script), stdout=subprocess.PIPE)
    return process, process.stdout.readline()


@pytest.mark.parametrize(
    ("script", "status"),
    [
        ("true", 0),
        ("exit 3", 3),
        ("kill -TERM $$", -15),
        ("kill -KILL $$", -9),
        ("kill -SEGV $$", -11),
    ],
)
def test_without_a_report_the_ending_is_the_programs(cli, script, status):
    ended = cli.run(*WATCH, "sh", "-c", f"cat; {script}", stdin=b"input")
    assert (ended.returncode, ended.stdout, ended.stderr) == (status, b"input", b"")


def test_ignored_deaths_fail_the_run_and_are_counted(cli, bugs):
    script = "exec 2>/dev/null; $0 twice; $0 & $0 & $0 & wait; true"
    ended = cli.run(*WATCH, "sh", "-c", script, bugs)
    assert ended.returncode == 42
    ids = [cli.report(bugs, bug)["bug_id"] for bug in ("use", "twice")]
    assert ended.stderr.decode().splitlines() == [
        "oscar: 4 reports of 2 bugs",
        "  bug {}: 3 x use-after-free in {} at {}:{} (bugs)".format(ids[0], *at("peek", "peek")),
        "  bug {}: 1 x double-free in {} at {}:{} (bugs)".format(ids[1], *at("main", "twice")),
    ]


def test_the_summary_in_json(cli, bugs):
    report, summary = map(json.loads, cli.run(*WATCH, "--json", bugs).stderr.splitlines())
    bug = {name: report[name] for name in ("bug_id", "kind", "site", "program")}
    assert summary == {"version": 1, "reports": 1, "bugs": [{**bug, "count": 1}]}


def test_a_daemon_is_waited_for(cli, bugs):
    script = "setsid -f sh -c 'sleep 0.3; exec $0' $0 >/dev/null 2>&1"
    assert cli.run(*WATCH, "--linger", "60", "sh", "-c", script, bugs).returncode == 42


def test_a_daemon_that_stays_is_left_with_a_notice(cli):
    ended = cli.run(*WATCH, "--linger", "1", "sh", "-c", "sleep 600 >/dev/null 2>&1 & echo $!")
    assert ended.returncode == 0
    assert ended.stderr.startswith(b"oscar: notice: some processes are still running")
    os.kill(int(ended.stdout), signal.SIGKILL)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can change user")
def test_a_process_of_another_user_reports_but_cannot_pry(prefix, route, work, bugs):
    (work / "private").mkdir(0o700)
    nobody = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    script = 'f=${OSCAR_OPTIONS##*collect=}; ls "${f%/*}" || cat "$f" || rm -f "$f" || $0; echo $f'
    ended = Oscar(prefix / "bin/oscar", route, work).run(
        *WATCH, *nobody, "sh", "-c", script, bugs, TMPDIR=str(work / "private")
    )
    assert ended.returncode == 42
    assert ended.stderr.count(b"Permission denied") == 3
    assert not Path(ended.stdout.decode().strip()).parent.exists()


def test_a_run_within_a_run_fails_both(cli, bugs):
    inner = cli.words("--error-exitcode", "7", bugs)
    ended = cli.run(*WATCH, "sh", "-c", '"$@"; echo $?', "-", *inner)
    assert (ended.returncode, ended.stdout) == (42, b"7\n")
    assert ended.stderr.count(b"oscar: 1 report of 1 bug\n") == 2


def test_a_lost_or_damaged_file_is_no_success(cli):
    file = '"${OSCAR_OPTIONS##*collect=}"'
    assert cli.run(*WATCH, "sh", "-c", f"printf '{{' >>{file}").returncode == 42
    ended = cli.run(*WATCH, "sh", "-c", f"rm {file}")
    assert ended.returncode == 125
    assert b"can't tell whether any process reported" in ended.stderr


@pytest.mark.parametrize("name", ["TERM", "INT", "HUP", "USR1"])
def test_signals_are_passed_on(cli, name):
    process, _ = start(cli, f"trap 'exit 9' {name}; echo; while :; do sleep 0.02; done")
    process.send_signal(signal.Signals["SIG" + name])
    assert process.wait(TIMEOUT) == 9


def test_sigkill_takes_the_program_too(cli):
    process, line = start(cli, 'echo "${OSCAR_OPTIONS##*collect=}"; exec sleep 600')
    process.kill()
    assert process.communicate(timeout=TIMEOUT)[0] == b""
    file = Path(line.decode().strip())
    file.unlink()
    file.parent.rmdir()


def test_suspending_and_resuming(cli):
    command = cli.words(*WATCH, "sh", "-c", "echo $$; read line")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, process_group=0, **pipes) as process:
        both = psutil.Process(process.pid), psutil.Process(int(process.stdout.readline()))
        process.send_signal(signal.SIGTSTP)
        wait_for("a stop", lambda: all(each.status() == psutil.STATUS_STOPPED for each in both))
        process.send_signal(signal.SIGCONT)
        process.communicate(b"\n", TIMEOUT)
    assert process.returncode == 0


def test_a_terminals_interrupt_comes_once(cli):
    program = (
        "import signal as s, sys; s.pthread_sigmask(s.SIG_BLOCK, [2]); print(flush=True);"
        "first = s.sigwaitinfo([2]); sys.exit(5 + first.si_pid + bool(s.sigtimedwait([2], 0.2)))"
    )
    ours, theirs = pty.openpty()
    with open(ours, "r+b", buffering=0) as terminal, open(theirs, "r+b", buffering=0) as end:
        command = ["setsid", "-c", *cli.words(*WATCH, sys.executable, "-c", program)]
        process = subprocess.Popen(command, stdin=end, stdout=end)
        terminal.readline()
        terminal.write(b"\x03")
        assert process.wait(TIMEOUT) == 5


def test_the_program_gets_the_signal_state_that_oscar_was_given(cli):
    given = ["env", "--ignore-signal=CHLD,INT", "--block-signal=USR2"]
    show = ["grep", "-E", "^Sig(Blk|Ign)", "/proc/self/status"]
    ended = cli.call([*given, *cli.words(*WATCH, *show)])
    assert ended.returncode == 0
    assert re.search(rb"SigBlk:\s0*800\n", ended.stdout)
    assert ended.stdout == cli.call([*given, *cli.words(*show)]).stdout
