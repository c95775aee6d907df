"""What a report of the bug in victim.c must say."""

import json
import signal
from pathlib import Path

from reporting import line_in, marked, stack

SOURCE = Path(__file__).with_name("victim.c")
STEPS = {"accessed": "touch", "freed": "drop", "allocated": "make"}
SEGV, ABRT = signal.SIGSEGV, signal.SIGABRT


def assert_whole(report):
    assert (report["kind"], report["access"]) == ("use-after-free", "write")
    assert [report["object"][key] for key in ("size", "offset", "state")] == [48, 8, "freed"]
    for event, step in STEPS.items():
        assert stack(report, event)["frames"][0]["function"] == step
        assert line_in(SOURCE, report, event) == marked(SOURCE, step)


def assert_raw_but_whole(run, report):
    """It has no source lines, and all that `oscar symbolize` needs to add them later."""
    assert "function" not in stack(report, "accessed")["frames"][0]
    raw = json.dumps(report, separators=(",", ":"))
    assert_whole(json.loads(run.plain(run.prefix / "bin/oscar", "symbolize", input=raw).stdout))
