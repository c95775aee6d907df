"""`oscar run --gdb`, with commands typed on its stdin."""

import sys

from tools import line_of


def session(cli, commands, *words):
    """Returns all that is shown, in order."""
    words = ["sh", "-c", 'exec "$@" 2>&1', "-", *cli.words("--gdb", *words)]
    shown = cli.call(words, commands.encode(), HOME=str(cli.folder)).stdout.decode()
    print(shown)
    return shown


def test_it_stops_after_the_report_and_not_at_the_programs_own_faults(cli, bugs, build):
    # Gdb maps Oscar's files for their symbols, but must run none of their code.
    code = "[m for m in open('/proc/self/maps') if 'r-xp' in m]"
    in_gdb = f"python print('in gdb:', '{build}/lib' in str({code}))"
    shown = session(cli, f"info line *$pc\n{in_gdb}\n", bugs, "handled")
    before, after = shown.split("(gdb) ", 1)
    assert "oscar: summary: use-after-free in peek" in before
    assert after.startswith(f"Line {line_of('bugs.c', 'peek')} of")
    assert "in gdb: False" in after


def test_a_bad_free_stops_in_its_caller(cli, bugs):
    before, after = session(cli, "frame\n", "--debug", bugs, "twice").split("(gdb) ", 1)
    assert "oscar: summary: double-free in main" in before
    assert "SIGABRT" in before
    assert f"bugs.c:{line_of('bugs.c', 'twice')}" in after


def test_following_a_fork_child(cli, bugs):
    (cli.folder / ".gdbinit").write_text("set follow-fork-mode child\n")
    before, after = session(cli, "frame\n", bugs, "child").split("(gdb) ", 1)
    assert "oscar: summary: use-after-free in peek" in before
    assert f"bugs.c:{line_of('bugs.c', 'peek')}" in after


def test_a_script_with_awkward_words_and_a_stopped_thread(cli, work):
    """A fork stops the running thread with signal 33."""
    script = work / "it's a=b $x"
    script.write_text(
        f"#!{sys.executable} -S\n"
        "import hashlib, os, sys, threading, time\n"
        "threading.Thread(target=hashlib.pbkdf2_hmac, args=('md5', b'', b'', 1 << 30), daemon=True)"
        ".start()\n"
        "time.sleep(0.1)\n"
        "if os.fork(): print(sys.argv[1:], os.environ['PYTHONMALLOC'], flush=True)\n"
        "os._exit(0)\n"
    )
    script.chmod(0o755)
    shown = session(cli, "", "--debug", script, "a 'b", "", "$c >d")
    assert """["a 'b", '', '$c >d'] malloc""" in shown
    assert "exited normally" in shown
    assert "SIG33" not in shown
