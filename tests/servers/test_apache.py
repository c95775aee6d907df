"""Apache through a graceful restart under load, with processes and with threads."""

import re
import signal

import web
from daemons import ACCOUNT, configure, free_port, new_workers, serve, stop


def check_apache(oscar, glibc, mpm, count, env=None):
    port = free_port()
    log = oscar.work / "apache.log"
    web.publish(oscar.work)
    account = {"uid": ACCOUNT.pw_uid, "gid": ACCOUNT.pw_gid}
    config = configure(oscar.work, "apache.conf", mpm=mpm, port=port, workers=count, **account)
    # Apache signals its whole process group, so it needs one of its own.
    server = serve(
        *(oscar, log, "resuming normal operations"),
        *("apache2", "-f", config, "-DFOREGROUND"),
        env=env,
        start_new_session=True,
    )

    with web.load(glibc, port):
        first = new_workers(oscar, server.pid, count, set())
        web.fetch_compressed(port, 1000)
        server.send_signal(signal.SIGUSR1)
        new_workers(oscar, server.pid, count, first)
        web.fetch_compressed(port, 100)
    stop(server, signal.SIGTERM)

    # Being at the limit of workers is the point of the load.
    complaints = re.findall(r".*(?::(?:error|crit|alert|emerg)\]|exit signal).*", log.read_text())
    assert [line for line in complaints if "MaxRequestWorkers" not in line] == []
    oscar.assert_served(pids={server.pid} | first)
    oscar.assert_swept(first, parent=server.pid)


def test_prefork(oscar, glibc):
    check_apache(oscar, glibc, "prefork", 4)


def test_event(oscar, glibc, exit_stats):
    check_apache(oscar, glibc, "event", 2, exit_stats)
