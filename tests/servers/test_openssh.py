"""OpenSSH: logins and scp through privilege separation, the chroot and the seccomp filter."""

import os
import random
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest
from daemons import (
    ACCOUNT,
    HOST,
    ROOT,
    configure,
    descendants,
    free_port,
    is_unprivileged,
    owned_folder,
    serve,
)
from harness.launcher import finish
from harness.processes import TIMEOUT, wait_for

USER = "oscar-test"
# sshd needs /run/sshd and an account with a shell. It gets both in a mount namespace of its own,
# so the system's files stay as they are.
PRIVATE_MOUNTS = """
mount -t tmpfs -o mode=755 tmpfs /run && mkdir -m 755 /run/sshd &&
mount --bind passwd /etc/passwd && exec "$@"
"""
IN_NAMESPACE = ("unshare", "--mount", "--propagation=private", "sh", "-c", PRIVATE_MOUNTS, "-")


class Sshd:
    def __init__(self, oscar, glibc, env):
        work = oscar.work
        self.port = free_port()
        self.log = work / "sshd.log"
        self.home = owned_folder(work / "home")
        account = f"{USER}:*:{ACCOUNT.pw_uid}:{ACCOUNT.pw_gid}::{self.home}:/bin/sh\n"
        (work / "passwd").write_text(Path("/etc/passwd").read_text() + account)
        for key in ("host_key", "user_key"):
            glibc.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
        (work / "known_hosts").write_text("server " + (work / "host_key.pub").read_text())
        self.client_config = configure(work, "ssh_config", port=self.port, user=USER)
        config = configure(work, "sshd_config", port=self.port, user=USER)
        self.process = serve(
            *(oscar, self.log, "Server listening"),
            *("/usr/sbin/sshd", "-D", "-e", "-f", config),
            env=env,
            wrapper=IN_NAMESPACE,
        )

    def find(self, title):
        (pid,) = wait_for(title, lambda: descendants(self.process.pid, title))
        return pid

    def wait_until_idle(self):
        wait_for("connections to end", lambda: not descendants(self.process.pid))


@pytest.fixture
def sshd(oscar, glibc, exit_stats):
    if not ROOT:
        pytest.skip("sshd separates privileges only when root starts it")
    if glibc.start("unshare", "--mount", "true").wait(TIMEOUT) != 0:
        pytest.skip("mount namespaces are not allowed here")
    return Sshd(oscar, glibc, exit_stats)


def check_sandbox(oscar, sshd):
    """Stalls a handshake, to look at the process that parses unauthenticated input."""
    with socket.create_connection((HOST, sshd.port), TIMEOUT) as connection:
        connection.sendall(b"SSH-2.0-test\r\n")
        with connection.makefile("rb") as replies:
            assert replies.readline().startswith(b"SSH-2.0-OpenSSH")
            assert replies.read(1), "the sandboxed process did not begin the key exchange"
        child = sshd.find("[net]")
        assert is_unprivileged(child)
        assert os.readlink(f"/proc/{child}/root") == "/run/sshd"
        assert "Seccomp:\t2" in Path(f"/proc/{child}/status").read_text()
        for pid in (sshd.process.pid, sshd.find("[accepted]"), child):
            oscar.assert_serving(pid)
    sshd.wait_until_idle()


def check_login(oscar, sshd):
    command = "tty; id -u; read -r line; echo got $line"
    ssh = oscar.capture(
        "ssh", "-F", sshd.client_config, "-qtt", "server", command, stdin=subprocess.PIPE
    )
    assert ssh.stdout.readline().startswith("/dev/pts/")
    assert int(ssh.stdout.readline()) == ACCOUNT.pw_uid
    session = sshd.find(f"{USER}@")
    assert is_unprivileged(session)
    for pid in (sshd.find(f"{USER} [priv]"), session, ssh.pid):
        oscar.assert_serving(pid)
    ssh.stdin.write("hello\n")
    assert finish(ssh).splitlines()[-1] == "got hello"
    sshd.wait_until_idle()


def check_scp(oscar, sshd):
    """Copies a file there and back, with a new key exchange every megabyte."""
    contents = random.Random(1).randbytes(8 << 20)
    (oscar.work / "sent").write_bytes(contents)
    oscar.run("scp", "-F", sshd.client_config, "sent", "server:stored")
    oscar.run("scp", "-F", sshd.client_config, "-C", "server:stored", "returned")
    assert (sshd.home / "stored").read_bytes() == contents
    assert (oscar.work / "returned").read_bytes() == contents
    sshd.wait_until_idle()


def test_login_and_scp(oscar, sshd):
    check_sandbox(oscar, sshd)
    check_login(oscar, sshd)
    sshd.process.send_signal(signal.SIGHUP)
    wait_for("sshd to execute itself", lambda: sshd.log.read_text().count("Server listening") == 2)
    check_sandbox(oscar, sshd)
    check_scp(oscar, sshd)
    sshd.process.terminate()
    sshd.process.wait(TIMEOUT)

    log = sshd.log.read_text()
    assert log.count(f"Accepted publickey for {USER}") == 3
    assert "Received signal 15; terminating" in log
    assert not [word for word in ("fatal", "by signal", "oscar:") if word in log]
    sessions = [int(pid) for pid in re.findall(r"User child is on pid (\d+)", log)]
    assert len(sessions) == 3
    # A session's shell gets a fresh environment.
    oscar.assert_served(programs=["ssh", "scp"], pids=[sshd.process.pid, *sessions], dropped=["sh"])
    oscar.assert_swept(sessions, parent=sshd.process.pid)
