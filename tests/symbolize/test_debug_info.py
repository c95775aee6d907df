"""Functions, lines and bug ids, however a program was built and wherever its symbols are."""

import re
import shutil
import signal
import socket
import subprocess

import pytest
from tools import PROGRAMS, at, compile_program, line_of, place, stack

ACCESS = [at("peek", "peek"), at("use", "use"), at("main", "main")]


def access(report):
    return [place(frame) for frame in stack(report, "accessed")[:3]]


def build_id(program):
    notes = subprocess.check_output(["readelf", "-n", program], text=True)
    return re.search(r"Build ID: (\w+)", notes)[1]


def strip(program, output, debug_file=None):
    if debug_file:
        debug_file.parent.mkdir(parents=True, exist_ok=True)
        subprocess.run(["objcopy", "--only-keep-debug", program, debug_file], check=True)
    subprocess.run(["strip", program, "-o", output], check=True)
    return output


def test_a_dying_program_shows_its_lines(cli, bugs):
    ended = cli.run(bugs)
    assert ended.returncode == -signal.SIGSEGV
    peek, use = (f"{name} at {file}:{line}" for name, file, line in ACCESS[:2])
    text = ended.stderr.decode()
    assert f"\n    #0 {peek} (inlined)\n    #1 {use} ({bugs}+0x" in text
    summary = rf"oscar: summary: use-after-free in {re.escape(peek)} in process \d+ \(bugs\)"
    assert re.fullmatch(summary + ", bug [0-9a-f]{12}", text.splitlines()[-1])


@pytest.mark.parametrize(
    "command",
    [
        "gcc -O0",
        "gcc -no-pie -gdwarf-4 -gz",
        "gcc -flto",
        "gcc -gsplit-dwarf",
        "gcc -Wl,--build-id=none",
        "clang",
    ],
)
def test_every_build_gives_the_same_lines_and_id(cli, bugs, work, command):
    compiler, *flags = command.split()
    report = cli.report(compile_program("bugs.c", work / "other", *flags, compiler=compiler))
    assert access(report) == ACCESS
    assert place(stack(report, "freed")[0]) == at("drop", "release")
    assert place(stack(report, "allocated")[0]) == at("make", "allocation")
    assert report["bug_id"] == cli.report(bugs)["bug_id"]


def test_the_id_survives_a_move_and_an_edit_elsewhere(cli, bugs, work):
    (work / "bugs.c").write_text(
        "int added(void) { return 1; }\n" + (PROGRAMS / "bugs.c").read_text()
    )
    report = cli.report("--debug", compile_program(work / "bugs.c", work / "edited"))
    assert report["site"]["line"] == line_of("bugs.c", "peek") + 1
    assert report["bug_id"] == cli.report(bugs)["bug_id"]


def test_different_bugs_have_different_ids(cli, bugs):
    ids = {cli.report(bugs, bug)["bug_id"] for bug in ("", "twice", "libc", "other")}
    assert len(ids) == 4


@pytest.mark.parametrize("bug", ["libc", "twice"])
def test_the_site_is_in_the_users_code(cli, bugs, bug):
    assert place(cli.report(bugs, bug)["site"]) == at("main", bug)


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_cxx_names_and_system_headers(cli, work, compiler):
    report = cli.report(compile_program("shapes.cpp", work / "shapes", compiler=compiler))
    frames = stack(report, "accessed")
    assert frames[0]["file"].startswith("/usr/include/c++/")
    assert re.match(r"shapes::Grid::Clear\(int\) const::.*operator\(\)", report["site"]["function"])
    assert report["site"]["line"] == line_of("shapes.cpp", "fill")
    assert at("shapes::Grid::Clear(int) const", "wipe", "shapes.cpp") in map(place, frames)


def test_an_unloaded_plugin(cli, bugs, work):
    plugin = compile_program("plugin.c", work / "plugin.so", "-shared", "-fPIC")
    report = cli.report("--debug", bugs, "plugin", plugin)
    assert place(stack(report, "freed")[0]) == at("plugin_run", "release", "plugin.c")
    assert place(stack(report, "allocated")[0]) == at("plugin_run", "allocation", "plugin.c")


def test_symbols_alone_give_functions(cli, work):
    report = cli.report(compile_program("bugs.c", work / "plain", "-g0"))
    assert access(report)[:2] == [("use", None, None), ("main", None, None)]


def test_a_stripped_program_gets_no_guesses_until_its_symbols_are_found(cli, bugs, work):
    identity = build_id(bugs)
    debug_file = work / f"by-id/.build-id/{identity[:2]}/{identity[2:]}.debug"
    stripped = strip(bugs, work / "bugs", debug_file)
    log = cli.run(stripped).stderr
    assert place(cli.resolve(log)["site"]) == (None, None, None)
    assert cli.resolve(log)["bug_id"] == cli.report(stripped)["bug_id"]

    (work / "copies").mkdir()
    shutil.copy(bugs, work / "copies")
    stripped.unlink()
    for folder in ("by-id", "copies"):
        report = cli.resolve(log, "--debug-dir", folder)
        assert access(report) == ACCESS
        assert report["bug_id"] == cli.report(bugs)["bug_id"]


@pytest.mark.parametrize("name", ["kept.dbg", ".debug/kept.dbg"])
def test_a_debug_link(cli, bugs, work, name):
    stripped = strip(bugs, work / "stripped", work / name)
    subprocess.run(["objcopy", f"--add-gnu-debuglink={work / name}", stripped], check=True)
    assert access(cli.report(stripped)) == ACCESS


def test_another_build_is_refused_until_the_right_one_is_back(cli, bugs, work):
    program = shutil.copy(bugs, work / "program")
    log = cli.raw(program)
    compile_program("bugs.c", program, "-O0")
    refused = cli.symbolize(log)
    assert refused.count(f"  no symbols for {program}: its build id differs".encode()) == 1
    assert b"bugs.c" not in refused
    assert cli.symbolize(refused) == refused
    shutil.copy(bugs, program)
    assert cli.symbolize(refused) == cli.symbolize(log)


def test_a_program_that_was_upgraded_while_it_ran(cli, bugs, work):
    program, upgrade = shutil.copy(bugs, work / "program"), shutil.copy("/bin/true", work / "new")
    assert access(cli.report(program, "replaced", upgrade)) == ACCESS


def test_no_debuginfod_server_is_asked(cli, bugs, work):
    log = cli.raw(strip(bugs, work / "stripped"))
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}"
        cli.symbolize(log, DEBUGINFOD_URLS=url, DEBUGINFOD_TIMEOUT="1", HOME=str(work))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
