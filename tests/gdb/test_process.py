from debugger import DEAD, EVERY_KIND, SOURCE, check, heading, text
from reporting import marked


def test_every_kind_of_address(gdb):
    expected = EVERY_KIND | {
        "oscar describe dead": heading(0, "freed", 32) + DEAD + "  its bytes are gone\n",
        "oscar describe forgotten": r"0x\w+ is in a freed object whose history has been dropped\n",
        "oscar core": "No core is loaded",
        "oscar misspelt": 'Undefined oscar command: "misspelt"',
    }
    check(gdb.at_the_fault(expected), expected)


def test_debug_has_whole_stacks_and_the_freed_bytes(gdb):
    expected = {
        "oscar describe dead": heading(0, "freed", 32) + DEAD + f".*0: {text('dead')} 00",
        "oscar describe list": rf"(.*\n)*    #1 main at \S+:{marked(SOURCE, 'second')} ",
        "oscar describe forgotten": heading(0, "freed", 100000),
    }
    check(gdb.at_the_fault(expected, "--debug"), expected)


def test_without_history(gdb):
    expected = {"oscar describe": heading(24, "freed", 32) + ".*\n  no history .* history=off\n"}
    check(gdb.at_the_fault(expected, "-o", "history=off"), expected)


def test_batch(gdb):
    expected = {
        "oscar describe dead": heading(0, "freed", 32)
        + f".*\n  it has not been revoked yet(.*\n)*.*0: {text('dead')}",
        "oscar describe": "This thread did not stop at a fault",
    }
    check(gdb.at_the_fault(expected, "--mode", "batch"), expected)


def test_quarantine(gdb):
    rest = "  no history is recorded for an object without a shadow\n  bytes at offset 0: "
    expected = {
        "oscar describe &dead->next": heading(24, "freed", 47)
        + f"  it is a slot in the quarantine\n{rest}{text('dead')}",
        "oscar describe list": heading(0, "live", 47)
        + f"  it is a slot without a shadow\n{rest}{text('second')}",
        "oscar describe wide + 9000": heading(9000, "live", r"1\d{4}"),
    }
    check(gdb.at_the_fault(expected, "--mode", "quarantine"), expected)


def test_without_oscar(gdb):
    commands = ["oscar describe 0", "start", "oscar describe 1"]
    answers = gdb.answers(["gdb", "-q", "-nx", "-x", gdb.extension, gdb.program], commands)
    assert answers[commands[0]] == "There is no process or core.\n"
    assert answers[commands[2]].startswith("Oscar has not started in this process")
