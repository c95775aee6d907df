"""memcached's own tests, unchanged, on its build with assertions."""

import re
import subprocess

import pytest
from harness.processes import TIMEOUT

# Some of them listen on every address or on fixed ports, so they get a network of their own.
ISOLATED = ("unshare", "--user", "--map-root-user", "--net")
SUITE = "ip link set lo up && ./sizes && ./testapp && prove --jobs 16 t"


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
    assert re.search(rf"^Files={files}, .*\nResult: PASS$", text, re.MULTILINE)
    served = [record for record in glibc.stats() if record.shadowed > 0]
    assert bool(served) == (tree == "wrapped")
