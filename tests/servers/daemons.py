"""What every server test needs: an account, a port, a configuration and a view of the processes."""

import contextlib
import os
import pwd
import socket
import string
from pathlib import Path

import psutil
from harness.processes import TIMEOUT, wait_for

HOST = "127.0.0.1"
ROOT = os.geteuid() == 0
# The account that serves requests, and the arguments that start a program under it.
ACCOUNT = pwd.getpwnam("nobody") if ROOT else pwd.getpwuid(os.geteuid())
AS_ACCOUNT = {"user": ACCOUNT.pw_uid, "group": ACCOUNT.pw_gid, "extra_groups": []} if ROOT else {}


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def owned_folder(path):
    path.mkdir(mode=0o700)
    os.chown(path, ACCOUNT.pw_uid, ACCOUNT.pw_gid if ROOT else -1)
    return path


def configure(work, name, **values):
    """Fills in the template config/NAME, and returns the path of the result."""
    template = string.Template((Path(__file__).parent / "config" / name).read_text())
    (work / name).write_text(template.substitute(values, work=work, host=HOST))
    return work / name


def serve(launcher, log, ready, *program, **options):
    """Starts a server in the foreground, and waits until it writes `ready` to its output."""
    with log.open("a") as output:
        server = launcher.start(*program, stdout=output, stderr=output, **options)

    def started():
        assert server.poll() is None, f"the server ended as it started:\n{log.read_text()}"
        return ready in log.read_text()

    wait_for(f"'{ready}' in {log.name}", started)
    return server


def stop(server, signal):
    server.send_signal(signal)
    assert server.wait(TIMEOUT) == 0


def descendants(pid, title=""):
    """The live descendants of a process that have `title` in their command line."""
    found = set()
    for process in psutil.Process(pid).children(recursive=True):
        with contextlib.suppress(psutil.NoSuchProcess):
            command = " ".join(process.cmdline())
            if command and title in command:
                found.add(process.pid)
    return found


def is_unprivileged(pid):
    return 0 not in psutil.Process(pid).uids()


def new_workers(launcher, master, count, old):
    """Waits until `count` unprivileged workers have replaced `old`, and checks their heaps."""

    def replaced():
        workers = descendants(master)
        ready = len(workers) == count and not workers & old and all(map(is_unprivileged, workers))
        return workers if ready else None

    workers = wait_for("new workers", replaced)
    for pid in (master, *workers):
        launcher.assert_serving(pid)
    return workers
