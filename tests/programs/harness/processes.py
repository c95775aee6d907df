"""Waiting for processes, and cleaning up after them."""

import contextlib
import ctypes
import os
import time

import psutil

PR_SET_CHILD_SUBREAPER = 36
# Only there to end a hang, so it is far more than any step takes.
TIMEOUT = 120


def wait_for(what, probe):
    """Polls `probe` until it returns something true, and returns that."""
    deadline = time.monotonic() + TIMEOUT
    while not (result := probe()):
        assert time.monotonic() < deadline, f"timed out waiting for {what}"
        time.sleep(0.02)
    return result


@contextlib.contextmanager
def contained():
    """Adopts daemons that detach, and kills this process's remaining descendants on the way out."""
    if ctypes.CDLL(None, use_errno=True).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) != 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    try:
        yield
    finally:
        wait_for("killed processes to end", _kill_descendants)


def _kill_descendants():
    descendants = psutil.Process().children(recursive=True)
    for process in descendants:
        with contextlib.suppress(psutil.NoSuchProcess):
            process.kill()
    psutil.wait_procs(descendants, timeout=1)
    return not descendants
