"""Which objects a suppression covers, what becomes of them, and how the file is read."""

import os
import re
import shutil
import signal
import subprocess

import pytest

INTACT = "intact\n"
WHOLE_LIST = "sum 500500\n"


def follow_suggestion(run, *program):
    line = run(*program).assert_trapped()
    return line, run.suppressing(line, *program)


@pytest.mark.parametrize("size", ["48", "20000", "100000", "3000000"])
def test_objects_stay_intact_and_are_not_reused(run, subject, size):
    line, again = follow_suggestion(run, subject, "legacy", size)
    assert line == "function:legacy_make"
    again.assert_clean(INTACT)


@pytest.mark.parametrize("size", ["20000", "3000000"])
def test_realloc_that_moves_is_the_allocation(run, subject, size):
    line, again = follow_suggestion(run, subject, "grown", size)
    assert line == "function:legacy_grow"
    again.assert_clean(INTACT)


def test_other_objects_still_trap(run, subject):
    outcome = run.suppressing("function:legacy_*", subject, "legacy_then_other")
    assert outcome.assert_trapped() == "function:modern_make"
    assert INTACT in outcome.out


def test_double_free_still_aborts(run, subject):
    outcome = run.suppressing("function:legacy_make", subject, "legacy_twice")
    assert (outcome.status, outcome.kinds) == (-signal.SIGABRT, ["double-free"])


def test_unreached_objects_are_released(run, subject):
    run.suppressing("function:legacy_make", subject, "legacy_is_released").assert_clean("")


@pytest.mark.parametrize("options", [{"history": "off"}, {"debug": 1}, {"require": "trap"}])
def test_with_other_options(run, subject, options):
    rules = run.write("rules", "function:legacy_make")
    run(subject, "legacy", "48", suppressions=rules, **options).assert_clean(INTACT)


@pytest.mark.parametrize("name", ["walker", "my walker #2 (new)", "wälker\n"])
def test_stripped_program(run, programs, name):
    subprocess.run(["strip", "-o", run.work / name, programs / "list_walk"], check=True)
    line, again = follow_suggestion(run, run.work / name)
    assert line.startswith("module:")
    again.assert_clean(WHOLE_LIST)


def test_cxx(run, programs, route):
    line, again = follow_suggestion(run, programs / "widgets")
    # The patched glibc leaves operator new to libstdc++, which is then malloc's caller.
    assert line == ("function:_Znwm" if route == "libc" else "function:_ZN4shop6Widget4MakeEl")
    again.assert_clean("price 42\n")


def test_plugin_and_its_successor(run, programs, subject):
    old, new = (shutil.copy(programs / "libmaker.so", run.work / f"lib{x}.so") for x in "ab")
    program = (subject, "plugins", old, new)
    for rules in ("module:liba.so", f"module:{run.work}/*a.so"):
        outcome = run.suppressing(rules, *program)
        assert outcome.assert_trapped() == "function:plugin_make"
        assert outcome.out.count(INTACT) == 1
    run.suppressing("function:plugin_make", *program).assert_clean(2 * INTACT)


def test_in_a_chroot(run, subject):
    link = run.work / "alias"
    link.symlink_to(subject)
    line, again = follow_suggestion(run, link, "legacy_in_jail")
    assert line.startswith("module:")
    again.assert_clean(INTACT)
    run.suppressing("function:legacy_make", link, "legacy_in_jail").assert_clean(INTACT)


def test_name_of_a_piece_as_nm_prints_it(run, programs):
    piece = "make_node.part.0"
    rename = ["objcopy", f"--redefine-sym=make_node={piece}", programs / "list_walk", "walk"]
    subprocess.run(rename, cwd=run.work, check=True)
    line, again = follow_suggestion(run, "./walk")
    assert line == "function:make_node"
    again.assert_clean(WHOLE_LIST)
    run.suppressing(f"function:{piece}", "./walk").assert_clean(WHOLE_LIST)


@pytest.mark.parametrize(
    "rules",
    [
        "\ufefffunction:make_node\r\n",
        "# old bugs\r\r  Function : make_node\t# ticket 12\r",
        "\n\nmodule:libother.so\nMODULE:list_w?lk",
        "function:*_node",
        "module:*/rollout/list_walk",
    ],
)
def test_files_as_people_type_them(run, programs, rules):
    run.suppressing(rules, programs / "list_walk").assert_clean(WHOLE_LIST)


@pytest.mark.parametrize(
    "rules", ["", "# function:make_node", "function:main", "function:make", "module:rollout"]
)
def test_lines_that_name_something_else(run, programs, rules):
    run.suppressing(rules, programs / "list_walk").assert_trapped()


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("make_node", "is neither"),
        ("fun:make_node", "is neither"),
        ("function:", "is neither"),
        ("function:shop::Widget::Make(long)", "must give the symbol's name"),
        ("function:first, second", "must give the symbol's name"),
        ('module:"libold.so"', "must give the name without quotes"),
    ],
)
def test_bad_line_is_named(run, programs, line, reason):
    outcome = run.suppressing(f"# one\r\n\r\nmodule:a\r\n{line}\r\n", programs / "list_walk")
    outcome.assert_refused(re.escape(f"{run.work}/rules: line 4: '{line}' {reason}") + ".*")


def test_bad_bytes_stay_text(run):
    run.suppressing("\x1b[2J", "true").assert_refused(r".*: line 1: '\\x1b\[2J' is neither .*")
    run.suppressing("module:a".encode("utf-16-le"), "true").assert_refused(".*: line 1: .*")


def test_files_that_cannot_be_used(run):
    os.mkfifo(run.work / "pipe")
    run("true", suppressions="pipe").assert_refused("pipe: a pipe won't do, .*")
    run("true", suppressions="absent").assert_refused("absent: No such file or directory")
    run("true", suppressions=".").assert_refused(".: Is a directory")
    run("true", suppressions="/dev/zero").assert_refused("/dev/zero: larger than 1 MiB")
    run("true", suppressions="/dev/null", zero=1).assert_refused("OSCAR_OPTIONS: zero=1 .*")
