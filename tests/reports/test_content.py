"""What reports say, and how they say it."""

import json
import os
import re
import shutil

import pytest
from reporting import functions, marked, stack
from victim import ABRT, SEGV, SOURCE, STEPS, assert_whole

RAW = ("-o", "symbolizer=")


def test_by_default_the_access_has_a_stack_and_the_rest_have_sites(run, subject):
    report = run.report(SEGV, subject, "plain")
    assert_whole(report)
    assert functions(report, "accessed")[:3] == ["touch", "scenario_plain", "main"]
    assert (functions(report, "freed"), functions(report, "allocated")) == (["drop"], ["make"])
    assert "bytes" not in report


def test_debug_has_whole_stacks_and_the_bytes(run, subject):
    report = run.report(SEGV, "--debug", subject, "plain")
    for event in ("freed", "allocated"):
        assert functions(report, event)[:4] == [STEPS[event], "stale", "scenario_plain", "main"]
    assert report["bytes"] == {"offset": 0, "hex": bytes(range(48)).hex()}


def test_text(run, subject):
    def section(event):
        line = marked(SOURCE, STEPS[event])
        return rf"  {event} by thread (?P=pid):\n    #0 {STEPS[event]} at \S+:{line} \(\S+\)\n"

    assert re.fullmatch(
        r"oscar: use-after-free: write at 0x\w+, 8 bytes into a freed object of 48 bytes at 0x\w+\n"
        + section("accessed").replace("(?P=pid)", r"(?P<pid>\d+)")
        + r"(    #\d+ .*\n)+"
        + section("freed")
        + section("allocated")
        + "  to suppress: function:make\n"
        r"oscar: summary: use-after-free in touch at \S+ in process (?P=pid) "
        r"\(reports\), bug \w+\n",
        run(subject, "plain").stderr,
    )


@pytest.mark.parametrize("coloured", [True, False])
def test_colour_on_a_terminal(run, subject, coloured):
    screen, terminal = os.openpty()
    environment = {"TERM": "xterm"} | ({} if coloured else {"NO_COLOR": "1"})
    run(subject, "plain", stderr=terminal, env=environment)
    os.close(terminal)
    shown = os.read(screen, 4096)
    os.close(screen)
    assert (b"use-after-free" in shown, b"\x1b[" in shown) == (True, coloured)


def test_a_bad_free_starts_at_its_caller(run, subject):
    report = run.report(ABRT, subject, "twice")
    assert functions(report, "called")[:2] == ["drop", "scenario_twice"]
    assert (functions(report, "freed"), functions(report, "allocated")) == (["drop"], ["make"])


def test_threads(run, subject):
    ended = run("--json", subject, "three_threads")
    threads = [stack(json.loads(ended.stderr), event)["thread"] for event in reversed(STEPS)]
    assert threads == [int(thread) for thread in re.findall(r"thread (\d+)", ended.stdout)]


def test_a_deep_stack_is_cut(run, subject):
    report = run.report(SEGV, "--debug", *RAW, subject, "deep")
    assert [len(found["frames"]) for found in report["stacks"]] == [48] * 3


def test_a_forgotten_object(run, subject):
    report = run.report(SEGV, subject, "forgotten")
    assert report["message"].endswith("in a freed object whose history has been dropped")
    assert (report["kind"], functions(report, "accessed")[0]) == ("use-after-free", "touch")
    assert (len(report["stacks"]), "object" in report) == (1, False)


def test_history_off(run, subject):
    report = run.report(SEGV, "-o", "history=off", subject, "plain")
    assert report["notes"] == ["no history is recorded, as history=off"]
    assert (report["object"]["size"], len(report["stacks"])) == (48, 1)


def test_thread_churn_costs_the_thread_and_not_the_site(run, subject):
    report = run.report(SEGV, subject, "thread_churn")
    assert_whole(report)
    assert ["thread" in found for found in report["stacks"]] == [True, False, False]


@pytest.mark.parametrize("flags", [(), ("--debug",)])
def test_code_in_no_module(run, subject, flags):
    report = run.report(SEGV, *flags, subject, "generated_sites", "10")
    assert [list(frame) for frame in stack(report, "allocated")["frames"]] == [["address"]]


def test_a_full_history(run, subject):
    report = run.report(SEGV, subject, "generated_sites", "70000")
    assert report["object"]["size"] == 48
    assert report["notes"] == [
        "the history of the free has been dropped",
        "the history of the allocation has been dropped",
    ]


@pytest.mark.parametrize("symbolizer", [(), RAW])
def test_names_stay_text(run, subject, symbolizer):
    name = b'a\n\x1b[2J"\\ \x7f\xc2\x9b\xff\xed\xa0\x80\xc3\xa9'
    program = run.work / os.fsdecode(name)
    shutil.copy(subject, program)

    text = run(*symbolizer, program, "plain").stderr
    escaped = r'a\x0a\x1b[2J"\x5c \x7f\xc2\x9b\xff\xed\xa0\x80é'
    assert f"/{escaped}+0x" in text
    assert f" ({escaped})" in text.splitlines()[-1]
    assert all(
        line.isprintable() and line.startswith(("oscar: ", "  ")) for line in text.split("\n")[:-1]
    )
    assert ("#0 touch at" in text) == (symbolizer != RAW)

    line = run("--json", *symbolizer, program, "plain").stderr
    assert not re.search(r"[\x00-\x1f\x7f-\x9f]", line[:-1])
    report = json.loads(line)
    assert report["program"].startswith('a\n\x1b[2J"\\ \x7f')
    frame = stack(report, "accessed")["frames"][0]
    assert frame["module"] == f"{run.work}/{report['program']}"
    assert ("line" in frame) == (symbolizer != RAW)
