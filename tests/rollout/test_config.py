"""Options by executable name."""

import re
import shutil

import pytest

SERVICE = """
stats = 1
mode = batch

[canary]     # one worker
mode = trap
[left-*]
mode = off
"""


def modes(outcome):
    assert outcome.status == 0
    return re.findall(r"^oscar: stats: .* program=(\S+) .* mode=(\w+)", outcome.err, re.MULTILINE)


@pytest.fixture
def copy(run):
    return lambda name: shutil.copy("/usr/bin/true", run.work / name)


def test_children_choose_their_own_sections(run, copy):
    for name in ("worker", "canary", "left-out"):
        copy(name)
    run.write("oscar.conf", SERVICE)
    script = f"cd / && {run.work}/worker && {run.work}/canary && exec {run.work}/left-out"
    outcome = run.by_command("--config", "oscar.conf", "sh", "-c", script)
    assert modes(outcome) == [("worker", "batch"), ("canary", "trap"), ("left-out", "off")]


def test_sections_change_what_a_bug_does(run, programs):
    config = run.write("oscar.conf", "[canary]\nmode=trap\n[legacy]\nmode=quarantine\n")
    canary, legacy = (
        shutil.copy(programs / "list_walk", run.work / name) for name in ("canary", "legacy")
    )
    run(canary, config=config, mode="batch").assert_trapped()
    run(legacy, config=config).assert_clean("sum 500500\n")


def test_variable_comes_between_first_lines_and_sections(run, copy):
    config = run.write("oscar.conf", SERVICE)
    assert modes(run(copy("worker"), config=config, mode="trap")) == [("worker", "trap")]
    assert modes(run(copy("canary"), config=config, mode="quarantine")) == [("canary", "trap")]
    by_flag = run.by_command("--config", config, "--mode", "trap", "./worker")
    assert modes(by_flag) == [("worker", "trap")]


def test_links_scripts_and_paths(run, copy):
    (run.work / "link").symlink_to(copy("canary"))
    run.write("job.sh", f"#!{copy('shell')}\n").chmod(0o755)
    for section, program in [
        ("canary", "link"),
        ("link", "link"),
        ("*.sh", "job.sh"),
        ("shell", "job.sh"),
        (f"{run.work}/can*", "canary"),
    ]:
        config = run.write("oscar.conf", f"stats\n[{section}]\nmode=batch\n[/canary]\nmode=off")
        assert [mode for _, mode in modes(run(f"./{program}", config=config))] == ["batch"]


def test_paths_start_at_the_file(run, programs):
    run.write("etc/rules", "function:make_node")
    config = run.write("etc/oscar.conf", "[list_walk]\nsuppressions=rules\nlog=a:b c.log\nstats=1")
    run(programs / "list_walk", config=config).assert_clean("sum 500500\n")
    assert "oscar: stats: " in (run.work / "etc/a:b c.log").read_text()


def test_file_as_people_type_it(run, copy):
    config = run.write("oscar.conf", "\ufeff Stats = Yes\r\n\r\n\t[ canary ] \r\nMODE\t=Batch # x")
    assert modes(run(copy("canary"), config=config)) == [("canary", "batch")]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("mood=trap", "unknown option 'mood'"),
        ("mode=fast", "bad value 'fast' for option 'mode'"),
        ("rss_limit=1.5G", "bad value '1.5G' for option 'rss_limit'"),
        ("[nginx", "a section's line must end in ]"),
        ("[ ]", "a section must name a program"),
        ("config=other", "one file can't name another"),
        ("log=a\0b", "this is not UTF-8 text"),
    ],
)
def test_bad_line_in_any_section_is_named(run, line, reason):
    config = run.write("oscar.conf", f"stats=1\n\n[other]\n{line}\n")
    run("true", config=config).assert_refused(re.escape(f"{config}: line 4: {reason}") + ".*")


def test_require_trap_refuses_a_section_without_shadows(run, copy):
    lines = "require=trap\nstats=1\n[worker]\nmode=off\n"
    config = run.write("oscar.conf", lines)
    run(copy("worker"), config=config).assert_refused(".*: require=trap can't be met with mode=off")
    run.write("oscar.conf", lines + "require=none\n")
    assert modes(run("./worker", config=config)) == [("worker", "off")]
