"""Which processes can be read, and by whom."""

import shutil

import psutil
import pytest
from harness.launcher import Launcher
from harness.processes import wait_for

pytestmark = pytest.mark.modes("trap")
NOBODY = 65534


def test_worker_that_dropped_privileges_in_a_chroot(root, oscar, start, status):
    worker = start(oscar)
    worker.ask("drop")
    last = worker.ask("keep", 100)
    assert psutil.Process(worker.pid).uids().effective == NOBODY
    assert status.metrics(worker.pid)[worker.pid]["allocations_total"] == last.allocations


def test_other_users_see_nothing(root, oscar, start, status):
    worker = start(oscar, user=NOBODY, group=NOBODY)
    code, out, err = status.run(worker.pid, user=NOBODY - 1, group=NOBODY - 1)
    assert (code, out) == (125, "")
    assert err.startswith(f"oscar: can't read process {worker.pid}: permission denied")
    code, out, err = status.run("--metrics", "-", worker.pid, user=NOBODY - 1, group=NOBODY - 1)
    assert (code, status.parse(out)) == (125, {worker.pid: {"readable": 0}})


def test_container_with_its_own_files(root, prefix, route, mode, work, start, status):
    """Its pids and mounts are its own, and its copy of Oscar has since been deleted."""
    private = shutil.copytree(prefix, work / "private")
    wrapper = ["unshare", "--pid", "--fork", "--mount-proc", "--net"]
    outer = start(Launcher(work, private, route, mode), wrapper=wrapper)
    last = outer.ask("keep", 100)
    shutil.rmtree(private)
    (inner,) = psutil.Process(outer.pid).children()
    seen = status.metrics("--tree", outer.pid, expect=1)
    assert seen[outer.pid] == {"up": 0, "readable": 1}
    assert seen[inner.pid]["allocations_total"] == last.allocations


def test_first_thread_has_exited(oscar, start, status):
    worker = start(oscar)
    worker.ask("leave")
    process = psutil.Process(worker.pid)
    wait_for("the first thread to end", lambda: process.status() == psutil.STATUS_ZOMBIE)
    last = worker.ask("keep", 100)
    thread = next(thread.id for thread in process.threads() if thread.id != worker.pid)
    seen = status.metrics(worker.pid, thread)
    assert list(seen) == [worker.pid]
    assert seen[worker.pid]["allocations_total"] == last.allocations


def test_tree_has_fork_children(oscar, start, status):
    worker = start(oscar)
    before = worker.ask("keep", 100)
    worker.ask("fork")
    after = worker.ask("keep", 100)
    (child,) = psutil.Process(worker.pid).children()
    wait_for("the child to sleep", lambda: child.status() == psutil.STATUS_SLEEPING)
    seen = status.metrics("--tree", worker.pid)
    counts = {pid: figures["allocations_total"] for pid, figures in seen.items()}
    assert counts == {worker.pid: after.allocations, child.pid: before.allocations}
