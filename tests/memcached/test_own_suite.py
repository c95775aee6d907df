"""memcached's own tests, unchanged, on its build with assertions."""

import re
import subprocess

import pytest
from harness.processes import TIMEOUT

# Some of them listen on every address or on fixed ports, so they get a network of their own.
ISOLATED = ("unshare", "--user", "--map-root-user", "--net")
# On a busy machine a few miss their own deadlines, on stock too, so a file that fails runs again
# alone. A report from Oscar fails the test even so.
SUITE = """
    ip link set lo up && ./sizes && ./testapp || exit
    prove --statefile="$HOME/state" --state=save --jobs 16 t ||
        prove --statefile="$HOME/state" --state=failed
"""


@pytest.mark.parametrize("tree", ["stock", "wrapped"])
def test_passes(tree, trees, glibc, work):
    if glibc.start(*ISOLATED, "true").wait(TIMEOUT) != 0:
        pytest.skip("this account can't create a network namespace")
    # Servers that outlive a test would hold a pipe open.
    with (work / "output").open("w") as output:
        suite = glibc.start(
            *(*ISOLATED, "sh", "-c", SUITE),
            cwd=trees / tree,
            env={"OSCAR_OPTIONS": f"stats=1:log={glibc.log}"},
            stdout=output,
            stderr=subprocess.STDOUT,
        )
        status = suite.wait(4 * TIMEOUT)
    text = (work / "output").read_text(errors="replace")
    print(text[-8000:])
    assert glibc.reports() == []
    assert status == 0
    files = len(list((trees / tree).glob("t/*.t")))
    assert re.search(rf"^Files={files}, ", text, re.MULTILINE)
    assert re.findall(r"^Result: (\w+)$", text, re.MULTILINE)[-1] == "PASS"
    served = [record for record in glibc.stats() if record.shadowed > 0]
    assert bool(served) == (tree == "wrapped")
