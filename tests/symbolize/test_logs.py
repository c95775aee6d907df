"""`oscar symbolize` on logs as they really are."""

import json
import os
import pty
import re
import shutil
import socket
import subprocess

import pytest
from harness.processes import TIMEOUT
from tools import PROGRAMS, compile_program, line_of

NOISE = b"started\r\n\n  indented\n\xff\x00\x1b[1m\noscar: notice: x\n" + b'{"version":1}\n'


@pytest.fixture
def raw(cli, bugs):
    return cli.raw("--debug", bugs)


def prefixed(log, prefix):
    return [prefix(i).encode() + line for i, line in enumerate(log.splitlines(keepends=True))]


def test_other_lines_pass_and_each_report_keeps_its_form(cli, bugs, raw):
    as_json = cli.raw("--json", bugs, "twice")
    result = cli.symbolize(NOISE + raw + NOISE + as_json + b"no line end")
    assert result == NOISE + cli.symbolize(raw) + NOISE + cli.symbolize(as_json) + b"no line end"
    assert json.loads(cli.symbolize(as_json))["site"]["function"] == "main"
    assert cli.symbolize(result) == result


@pytest.mark.parametrize("bug", ["use", "twice"])
def test_text_and_json_convert_to_each_other(cli, bugs, work, bug):
    text = cli.raw("--debug", "-o", "collect=collected", bugs, bug)
    as_json = (work / "collected").read_bytes()
    assert cli.symbolize(as_json, "--text") == cli.symbolize(text)
    converted, original = cli.resolve(text), cli.resolve(as_json)
    assert {"notes": [], **converted} == {"notes": [], **original}


def test_crlf(cli, raw):
    assert cli.symbolize(raw.replace(b"\n", b"\r\n")) == cli.symbolize(raw).replace(b"\n", b"\r\n")


@pytest.mark.parametrize(
    "prefix",
    ["Jan 04 10:00:{:02} host oscar: ", "2027-01-04T10:00:00.{:03}Z ", "web-1  | ", "[  9.{:06}] "],
)
def test_a_loggers_prefixes(cli, raw, prefix):
    result = cli.symbolize(b"".join(prefixed(raw, prefix.format)))
    assert result == b"".join(prefixed(cli.symbolize(raw), lambda _: prefix.format(0)))


def test_two_processes_interleaved_in_a_journal(cli, bugs, raw):
    first = prefixed(raw, lambda _: "Jan 04 10:00:00 host bugs[11]: ")
    second = prefixed(cli.raw(bugs, "twice"), lambda _: "Jan 04 10:00:00 host bugs[12]: ")
    mixed = [line for pair in zip(first, second, strict=False) for line in pair]
    result = cli.symbolize(b"".join(mixed + first[len(second) :]))
    assert result == cli.symbolize(b"".join(second + first))


def test_a_report_after_an_unfinished_line(cli, raw):
    assert cli.symbolize(b"working... " + raw) == b"working... " + cli.symbolize(raw)


def test_reports_that_were_cut_short(cli, bugs, raw):
    lines = raw.splitlines(keepends=True)
    untouched = lines[0] + b"next\n" + cli.raw("--json", bugs)[:200] + b"\n"
    assert cli.symbolize(untouched) == untouched
    result = cli.symbolize(b"".join(lines[:3]) + b"next\n")
    assert f"bugs.c:{line_of('bugs.c', 'use')} ".encode() in result
    assert result.endswith(b"\nnext\n")


def test_awkward_names_stay_text(cli, work):
    folder = work / "a\x1b[2J\nb at c (d) \\x41 in process 1 é\u009b"
    folder.mkdir()
    source = shutil.copy(PROGRAMS / "bugs.c", folder)
    program = compile_program(source, folder / "p\tq")
    text = cli.run(program).stderr
    assert not re.search("[\x00-\x09\x0b-\x1f\x7f-\x9f]", text.decode())
    assert cli.symbolize(text) == text
    for report in (cli.resolve(text), cli.report(program)):
        assert (report["site"]["file"], report["program"]) == (source, "p\tq")


def test_a_name_that_is_not_utf8(cli, bugs, work):
    program = shutil.copy(bugs, work / os.fsdecode(b"caf\xe9"))
    assert cli.report(program)["site"]["function"] == "peek"
    assert "/caf\\xe9+0x" in cli.run(program).stderr.decode()


def test_modules_that_are_not_programs(cli, bugs, raw, work):
    os.mkfifo(work / "pipe")
    (work / "text").write_text("words")
    for name, problem in [("pipe", "not a regular"), ("text", "not an ELF"), ("gone", "No such")]:
        report = cli.resolve(raw.replace(bytes(bugs), bytes(work / name)))
        assert [note for note in report["notes"] if problem in note and name in note]


def test_each_report_is_one_write(cli, raw):
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with ours, theirs:
        command = [cli.path, "symbolize"]
        subprocess.run(command, input=raw * 2, stdout=theirs, check=True, timeout=TIMEOUT)
        assert [ours.recv(1 << 16) for _ in range(2)] == [cli.symbolize(raw)] * 2


def on_terminal(words, **variables):
    ours, theirs = pty.openpty()
    with open(ours, "rb", buffering=0) as terminal, open(theirs, "wb") as end:
        subprocess.run(words, stdout=end, stderr=end, env=variables, timeout=TIMEOUT)
        return terminal.read(1 << 16)


def test_colour(cli, bugs, raw):
    assert b"\x1b[" in on_terminal(cli.words(bugs), TERM="xterm")
    for variables in ({"TERM": "xterm", "NO_COLOR": "1"}, {"TERM": "dumb"}):
        shown = on_terminal(cli.words(bugs), **variables)
        assert b"peek" in shown and b"\x1b" not in shown
    coloured = cli.symbolize(raw, "--color=Always")
    assert coloured != re.sub(rb"\x1b\[[0-9;]*m", b"", coloured) == cli.symbolize(raw, TERM="xterm")
    assert cli.symbolize(coloured) == coloured


def test_a_missing_file_fails_after_the_others_are_done(cli, raw, work):
    (work / "log").write_bytes(raw)
    ended = cli.call([cli.path, "symbolize", "gone", "log", "-", "--text"], b"typed\n")
    assert ended.returncode == 125
    assert ended.stderr == b"oscar: can't read 'gone': No such file or directory\n"
    assert ended.stdout == cli.symbolize(raw) + b"typed\n"
