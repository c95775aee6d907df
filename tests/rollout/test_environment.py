"""The notice that a real command gives when it starts a program without Oscar."""

import shutil

NOTICE = "oscar: notice: exec of '{}' drops {} from the environment\n"


def test_env_clears_everything(run):
    outcome = run("env", "-i", "true")
    assert outcome.status == 0
    assert outcome.err in [NOTICE.format(f"{to}/true", "Oscar") for to in ("/bin", "/usr/bin")]


def test_options_alone_are_lost(run):
    outcome = run("env", "-u", "OSCAR_OPTIONS", "true", mode="batch")
    assert outcome.err == NOTICE.format("/usr/bin/true", "OSCAR_OPTIONS")
    run("env", "-u", "OSCAR_OPTIONS", "true").assert_clean("")


def test_shell_loses_the_library(run):
    script = "LD_PRELOAD= LD_LIBRARY_PATH=/opt/lib /usr/bin/true 2>/dev/null; /usr/bin/true"
    run("sh", "-c", script, log="log").assert_clean("")
    assert (run.work / "log").read_text() == NOTICE.format("/usr/bin/true", "Oscar")


def test_name_stays_text(run):
    shutil.copy("/usr/bin/true", run.work / "a\nb")
    assert run("env", "-i", "./a\nb").err == NOTICE.format(r"./a\x0ab", "Oscar")
