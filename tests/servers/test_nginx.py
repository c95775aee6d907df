"""nginx as a daemon with workers: reloads and an upgrade under load, and a planted bug."""

import grp
import http.client
import re
import signal

import psutil
import pytest
import web
from daemons import ACCOUNT, configure, free_port, new_workers, stop
from harness.processes import wait_for

WORKERS = 2
RELOADS = 3


class Nginx:
    def __init__(self, launcher, env=None):
        self.work = launcher.work
        self.port = free_port()
        self.log = self.work / "nginx.log"
        web.publish(self.work)
        account = {"user": ACCOUNT.pw_name, "group": grp.getgrgid(ACCOUNT.pw_gid).gr_name}
        config = configure(self.work, "nginx.conf", port=self.port, workers=WORKERS, **account)
        # An upgrade executes argv[0], so that must be a full path.
        launcher.run("/usr/sbin/nginx", "-e", self.log, "-c", config, env=env)
        self.master = self.next_master()

    def next_master(self, old=None):
        def written():
            try:
                pid = int((self.work / "nginx.pid").read_text())
            except (FileNotFoundError, ValueError):
                return None
            return None if pid == old else psutil.Process(pid)

        return wait_for("a new nginx.pid", written)

    def alerts(self):
        return re.findall(r"\[(?:error|crit|alert|emerg)\] \S+ (.*)", self.log.read_text())


def test_reloads_and_upgrade_under_load(oscar, glibc):
    nginx = Nginx(oscar)
    first = nginx.master
    workers = set()
    with web.load(glibc, nginx.port):
        for generation in range(RELOADS + 1):
            if generation > 0:
                first.send_signal(signal.SIGHUP)
            workers |= new_workers(oscar, first.pid, WORKERS, workers)
            web.fetch_compressed(nginx.port, 100)

        first.send_signal(signal.SIGUSR2)
        second = nginx.next_master(first.pid)
        upgraded = new_workers(oscar, second.pid, WORKERS, workers)
        stop(first, signal.SIGQUIT)
        web.fetch_compressed(nginx.port, 500)
    stop(second, signal.SIGQUIT)

    assert nginx.alerts() == []
    oscar.assert_served(pids={first.pid, second.pid} | workers | upgraded)
    oscar.assert_swept(upgraded, parent=second.pid)


def read_through_destroyed_pool(launcher, pool_bug):
    """Whose byte a worker that survives the bug reads: A is the old pool's, B the next one's."""
    nginx = Nginx(launcher, pool_bug)
    new_workers(launcher, nginx.master.pid, WORKERS, set())
    web.fetch_compressed(nginx.port, 1)
    stop(nginx.master, signal.SIGQUIT)
    assert nginx.alerts() == []
    assert launcher.reports() == []
    return re.findall(r"planted: read (.)", nginx.log.read_text())


def test_destroyed_pool_leaks_the_next_pool_on_glibc(glibc, pool_bug):
    assert read_through_destroyed_pool(glibc, pool_bug) == ["B"]


@pytest.mark.modes("quarantine")
def test_destroyed_pool_keeps_its_own_bytes(oscar, pool_bug):
    assert read_through_destroyed_pool(oscar, pool_bug) == ["A"]


@pytest.mark.modes("trap")
def test_destroyed_pool_traps(oscar, pool_bug):
    nginx = Nginx(oscar, pool_bug)
    workers = new_workers(oscar, nginx.master.pid, WORKERS, set())
    with pytest.raises(http.client.RemoteDisconnected):
        web.fetch_compressed(nginx.port, 1)

    (alert,) = wait_for("the master to notice", nginx.alerts)
    death = re.fullmatch(r"worker process (\d+) exited on signal (\d+)", alert)
    assert int(death[1]) in workers
    assert int(death[2]) == signal.SIGSEGV
    pool, field = re.search(r"planted: pool (\w+) field (\w+)", nginx.log.read_text()).groups()
    offset = int(field, 16) - int(pool, 16)
    assert oscar.reports()[0] == (
        f"oscar: use-after-free: read at {field}, "
        f"{offset} bytes into a freed object of 4096 bytes at {pool}"
    )

    # The bug cost one request. The worker is replaced, and the server carries on.
    new_workers(oscar, nginx.master.pid, WORKERS, {int(death[1])})
    assert web.fetch(nginx.port, "identity") == web.PAGE
    stop(nginx.master, signal.SIGQUIT)
