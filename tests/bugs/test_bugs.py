"""Checks each program's report against the comments in its source; see bug.h."""

import re
import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from reporting import line_in, stack

OPENING = re.compile(r"/\* (\w+): ([a-z-]+), (.*), (\d+) bytes \*/")
MARK = re.compile(r"/\* (use|free|allocation) \*/")
# Which of the use, the free and the allocation are on one thread. The rest have one thread.
THREADS = {
    "freed_by_a_worker": "aba",
    "thread_specific_result": "abb",
    "signals_blocked": "abb",
    "fork_child": "abb",
}


def read_programs():
    programs = {}
    for source in sorted(Path(__file__).parent.glob("*.c*")):
        for number, line in enumerate(source.read_text().splitlines(), 1):
            if opening := OPENING.fullmatch(line):
                name, kind, detail, size = opening.groups()
                program = SimpleNamespace(kind=kind, detail=detail, size=int(size), lines={})
                program.source = source
                programs[name] = program
            elif mark := MARK.search(line):
                assert program.lines.setdefault(mark[1], number) == number
    return programs


PROGRAMS = read_programs()


def test_every_program_is_checked(run, build):
    assert sorted(run.plain(build / "tests/bugs/bugs_buggy").stdout.split()) == sorted(PROGRAMS)
    assert len(PROGRAMS) >= 40


@pytest.mark.parametrize("name", PROGRAMS)
def test_bug(run, build, name):
    bug = PROGRAMS[name]
    access, _, call = bug.detail.partition(" ")
    is_access = bug.kind == "use-after-free"
    death = signal.SIGSEGV if is_access and not call else signal.SIGABRT
    report = run.report(death, "--debug", build / "tests/bugs/bugs_buggy", name)

    assert (report["kind"], report["object"]["size"]) == (bug.kind, bug.size)
    if is_access:
        assert report["access"] == access
        assert report["message"].endswith(f"{report['object']['address']} {call}".strip())
    else:
        assert bug.detail in report["message"]

    marks = {"accessed": "use", "called": "use", "freed": "free", "allocated": "allocation"}
    events = [found["event"] for found in report["stacks"]]
    assert {marks[event]: line_in(bug.source, report, event) for event in events} == bug.lines
    assert report["site"]["file"].endswith(bug.source.name)
    assert report["site"]["line"] == bug.lines["use"]

    threads = [stack(report, event)["thread"] for event in events]
    pattern = "".join("a" if thread == threads[0] else "b" for thread in threads)
    assert pattern == THREADS.get(name, "a" * len(events))


@pytest.mark.parametrize("name", PROGRAMS)
def test_twin(run, build, name):
    assert "done\n" in run.clean("--debug", build / "tests/bugs/bugs_fixed", name)
