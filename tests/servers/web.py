"""The page that the web servers serve, and the clients that check it."""

import contextlib
import gzip
import http.client
import json
import signal
from pathlib import Path

from daemons import HOST
from harness.launcher import finish
from harness.processes import TIMEOUT

PAGE = "".join(f"<p>line {number} of the page</p>\n" for number in range(200)).encode()


def publish(work):
    (work / "www").mkdir()
    (work / "www/page.html").write_bytes(PAGE)


def fetch(port, encoding):
    with contextlib.closing(http.client.HTTPConnection(HOST, port, TIMEOUT)) as connection:
        connection.request("GET", "/page.html", headers={"Accept-Encoding": encoding})
        response = connection.getresponse()
        assert response.status == http.HTTPStatus.OK
        return response.read()


def fetch_compressed(port, count):
    """Compression makes the server allocate. A count, not a duration, makes sure of a sweep."""
    for _ in range(count):
        assert gzip.decompress(fetch(port, "gzip")) == PAGE


@contextlib.contextmanager
def load(glibc, port):
    """Keeps wrk running, with a connection per request, and checks every response that it got."""
    wrk = glibc.capture(
        *("wrk", "--threads=1", "--connections=8", f"--duration={TIMEOUT}", f"--timeout={TIMEOUT}"),
        *("--header=Connection: close", "--script", Path(__file__).with_name("verify.lua")),
        *(f"http://{HOST}:{port}/page.html", "--", glibc.work / "www/page.html"),
    )
    yield
    assert wrk.poll() is None, "the load ended early"
    wrk.send_signal(signal.SIGINT)
    counts = json.loads(finish(wrk).splitlines()[-1])
    assert counts.pop("correct") == counts.pop("requests") > 0
    assert counts == {"connect": 0, "read": 0, "write": 0, "timeout": 0}
