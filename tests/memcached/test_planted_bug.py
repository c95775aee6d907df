"""A pointer to a deleted item is used after another item has taken its chunk."""

import re
import signal

from harness.processes import TIMEOUT

REPORT = (
    r"oscar: use-after-free: read at 0x\w+, \d+ bytes into a freed object of 96 bytes at 0x\w+\n"
    r"(  .*\n)+oscar: summary: use-after-free at .*\n"
)


def provoke(client):
    assert client.set("public", b"1") == "STORED"
    assert client.ask("delete public") == "DELETED"
    assert client.set("secret", b"2") == "STORED"
    return client.ask("lastdeleted")


# A background thread that held the item for a moment would change which chunk is reused.
QUIET = ("-o", "no_lru_maintainer,no_lru_crawler")


def test_silent_on_stock(start):
    server = start("stock_planted", *QUIET)
    assert provoke(server.client) == "secret"


def test_silent_with_malloc_protection(start, oscar):
    server = start("stock_planted", *QUIET, launcher=oscar)
    oscar.assert_serving(server.process.pid)
    assert provoke(server.client) == "secret"
    assert oscar.reports() == []


def test_trapped_when_wrapped(start, mode):
    server = start("wrapped_planted", *QUIET, env={"OSCAR_OPTIONS": f"mode={mode}"})
    assert provoke(server.client) == ""
    assert server.process.wait(TIMEOUT) == -signal.SIGSEGV
    assert re.fullmatch(REPORT, server.log.read_text())
