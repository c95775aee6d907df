"""Drives gdb with the extension, and says what it must make of heap.c."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest
from reporting import marked

SOURCE = Path(__file__).with_name("heap.c")


class Debugger:
    def __init__(self, run, build):
        self.run = run
        self.program = build / "tests/gdb/gdb_heap"
        self.plugin = build / "tests/gdb/libgdb_plugin.so"
        self.extension = run.prefix / "share/oscar/oscar-gdb.py"

    def answers(self, start, commands, **options):
        """What gdb says to each command that is typed at its prompt."""
        script = "set may-call-functions off\n"
        script += "".join(f"echo <{i}>\\n\n{command}\n" for i, command in enumerate(commands))
        ended = self.run.plain(
            *start, input=script + "echo <0>\\n\n", stderr=subprocess.STDOUT, **options
        )
        assert "Python Exception" not in ended.stdout
        parts = re.split(r"<\d+>\n", ended.stdout.replace("(gdb) ", ""))
        return dict(zip(commands, parts[1:-1], strict=True))

    def at_the_fault(self, commands, *flags, scenario="still"):
        start = self.run.command("--gdb", *flags, self.program, scenario, self.plugin)
        return self.answers(start, commands)

    def in_core(self, core, commands, **options):
        start = ["gdb", "-q", "-nx", "-x", self.extension, self.program, core]
        return self.answers(start, commands, **options)


@pytest.fixture
def gdb(run, build):
    shutil.copytree(build / "share/oscar", run.prefix / "share/oscar", dirs_exist_ok=True)
    return Debugger(run, build)


def stack(event, function, mark, source=SOURCE):
    line = marked(source, mark)
    return (
        rf"  {event} by thread \d+:\n    #0 {function} at \S+/{source.name}:{line} .*\n(    #.*\n)*"
    )


def heading(offset, state, size):
    return rf"0x\w+ is {offset} bytes into a {state} object of {size} bytes at 0x\w+\n"


def text(string):
    return string.encode().hex(" ")


SHADOW, POOLED = r"  it is a shadow of 0x\w+\n", r"  it is a pool's shadow of 0x\w+\n"
PUSHED = stack("allocated", "push", "push")
DEAD = SHADOW + stack("freed", "main", "free") + PUSHED
LIVE_POOLED = POOLED + stack("allocated", "make_pool", "pooled") + f".*0: {text('pooled')}"
GREETING = stack("allocated", "make_greeting", "greeting", SOURCE.with_name("plugin.c"))

# Each command, and how its answer starts.
EVERY_KIND = {
    "oscar describe": heading(24, "freed", 32) + DEAD,
    "oscar describe list": heading(0, "live", 32) + SHADOW + PUSHED + f".*0: {text('second')}",
    "oscar describe *list->next": heading(0, "live", 32) + f"(.*\n)*.*0: {text('first')}",
    "oscar describe (char *)list + 35": r"0x\w+ is 3 bytes past the end of a live object of 32",
    "oscar describe wide + 9000": heading(9000, "live", 10000) + f"(.*\n)*.*8992: .*{text('wide')}",
    "oscar describe big + 5": heading(5, "live", 200000)
    + "  it is a large object\n"
    + stack("allocated", "main", "big"),
    "oscar describe dead_big": heading(0, "freed", 300000)
    + "  it is a large object\n"
    + stack("freed", "main", "free big"),
    "oscar describe aligned": heading(0, "live", 4096) + f"(.*\n)*.*0: {text('aligned')}",
    "oscar describe dead_aligned": heading(0, "freed", 4096),
    "oscar describe pooled": heading(0, "live", 40) + LIVE_POOLED,
    "oscar describe dead_pooled": heading(0, "freed", 56)
    + POOLED
    + stack("freed", "make_pool", "unshadow"),
    "oscar describe huge_pooled + 299999": heading(299999, "live", 300000) + POOLED,
    "oscar describe pool + 70": r"0x\w+ is 70 bytes into a pool of 1048576 bytes at .*\n"
    + heading(6, "live", 40),
    "oscar describe pool + 130": ".* into a pool .*, and no object's shadow covers it\n",
    "oscar describe from_plugin": heading(0, "live", 6) + SHADOW + GREETING,
    "oscar describe &list": r"0x\w+ is not in Oscar's heap\n",
    "oscar describe -1": "0xffffffffffffffff is not in Oscar's heap\n",
    "oscar describe 1.5": r"'1\.5' is not an address, and has none\.\n",
    "oscar describe nonsense": 'No symbol "nonsense" in current context',
    "print list->next->name": '.* = "first"',
    "print wide + 9000": '.* "wide"\n',
    "print big": '.* "big"\n',
    "print aligned": '.* "aligned"\n',
    "print pooled": '.* "pooled"\n',
    "print huge_pooled": '.* "lone"\n',
}


def check(answers, expected):
    for command, pattern in expected.items():
        assert re.match(pattern, answers[command]), f"{command}\n{answers[command]}\n{pattern}"
