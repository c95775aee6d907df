"""Redis with a million keys, whose shadows would show as 12 GiB."""

import os
import re
import signal
from pathlib import Path

import pytest
import redis
from daemons import HOST, free_port, serve, stop
from harness.launcher import finish
from harness.processes import TIMEOUT

KEYS = 1_000_000
MIB = 1 << 20
LIMIT = 768 * MIB


def status_bytes(pid, field):
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) << 10


def is_mapped(pid, address):
    with Path(f"/proc/{pid}/mem").open("rb") as memory:
        try:
            return bool(os.pread(memory.fileno(), 1, address))
        except OSError:
            return False


@pytest.mark.modes("trap")
def test_million_keys_stay_under_the_limit_and_trap(oscar, glibc, work):
    port = free_port()
    server = serve(
        *(oscar, work / "redis.log", "Ready to accept connections"),
        *("redis-server", "--bind", HOST, "--port", str(port), "--save", ""),
        *("--enable-debug-command", "local"),
        env={"OSCAR_OPTIONS": f"rss_limit={LIMIT}"},
    )
    client = redis.Redis(HOST, port, socket_timeout=TIMEOUT)
    client.execute_command("DEBUG", "POPULATE", KEYS, "key", 20)
    finish(
        glibc.capture(
            *("redis-benchmark", "-h", HOST, "-p", str(port), "-q", "-P", "16"),
            *("-t", "get,set", "-n", "30000", "-r", str(KEYS)),
        )
    )
    assert client.dbsize() >= KEYS

    keys = [f"key:{number}" for number in range(0, KEYS, 10007)]
    assert [value.rstrip(b"\0") for value in client.mget(keys)] == [
        key.replace("key", "value").encode() for key in keys
    ]
    for key in keys:
        address = int(client.debug_object(key)["at"], 16)
        assert is_mapped(server.pid, address)
        client.delete(key)
        assert not is_mapped(server.pid, address)

    memory = client.info("memory")
    used = memory["used_memory"]
    assert 60 * MIB < used < 150 * MIB
    assert 0.95 * used < memory["allocator_allocated"] < 1.05 * used
    assert memory["allocator_allocated"] <= memory["allocator_resident"] < 1.5 * used

    print(f"peak RSS {status_bytes(server.pid, 'VmHWM') // MIB} MiB")
    assert status_bytes(server.pid, "VmHWM") <= LIMIT
    stop(server, signal.SIGTERM)
    oscar.assert_served(pids=[server.pid])
