import getpass
from types import SimpleNamespace

import psutil
import pytest

pytest_plugins = ["harness.plugin"]
pytest.register_assert_rewrite("client", "daemons", "harness")

from client import Client  # noqa: E402
from daemons import HOST, free_port  # noqa: E402
from harness.processes import wait_for  # noqa: E402


@pytest.fixture(scope="session")
def trees(build):
    """Holds a folder for each build of memcached."""
    return build / "examples/memcached"


@pytest.fixture
def connect():
    """Waits until a process listens, and connects to it."""

    def run(process):
        def listening():
            assert process.poll() is None, "memcached ended as it started"
            sockets = psutil.Process(process.pid).connections("tcp")
            return [found.laddr for found in sockets if found.status == psutil.CONN_LISTEN]

        ((host, port),) = wait_for("memcached to listen", listening)
        assert host == HOST
        return Client(port)

    return run


@pytest.fixture
def start(trees, work, glibc, connect):
    """Starts a build of memcached. Its stderr, where Oscar reports, is printed afterwards."""
    log = work / "memcached.stderr"

    def run(tree, *arguments, launcher=glibc, env=None):
        address = ("-l", HOST, "-p", str(free_port()), "-u", getpass.getuser())
        with log.open("w") as stderr:
            process = launcher.start(
                trees / tree / "memcached", *address, *arguments, env=env, stderr=stderr
            )
        return SimpleNamespace(process=process, client=connect(process), log=log)

    log.touch()
    yield run
    print(log.read_text())
