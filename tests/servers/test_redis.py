"""Redis, which links jemalloc: BGSAVE under writes saves the data as it was at the fork."""

import random
import signal

import psutil
import redis
from daemons import AS_ACCOUNT, HOST, descendants, free_port, owned_folder, serve, stop
from harness.launcher import OSCAR_RANGE, finish
from harness.processes import TIMEOUT, wait_for

KEYS = 3000
# From a few bytes to several pages. The saving child discards the pages of large values with
# madvise, which must not reach the parent.
SIZES = (8, 40, 100, 100, 500, 500, 3000, 9000, 20000)
BENCHMARK_WRITES = 30000


def start_redis(launcher, data, name):
    port = free_port()
    server = serve(
        *(launcher, launcher.work / f"{name}.log", "Ready to accept connections"),
        *("redis-server", "--bind", HOST, "--port", str(port), "--dir", data, "--save", ""),
        *("--enable-debug-command", "local", "--lazyfree-lazy-user-flush", "yes"),
        **AS_ACCOUNT,
    )
    return server, port, redis.Redis(HOST, port, socket_timeout=TIMEOUT)


def fill(client, seed):
    """Overwrites every key, half of them in place, and returns what they now hold."""
    rng = random.Random(seed)
    values = {}
    pipeline = client.pipeline(transaction=False)
    for number in range(KEYS):
        key = f"key:{number}".encode()
        values[key] = rng.randbytes(200_000 if number % 500 == 0 else SIZES[number % len(SIZES)])
        if number % 2:
            pipeline.setrange(key, 0, values[key])
        else:
            pipeline.set(key, values[key])
    pipeline.execute()
    return values


def assert_holds(client, values):
    assert client.dbsize() == len(values)
    found = client.mget(list(values))
    assert [key for key, value in zip(values, found, strict=True) if value != values[key]] == []


def test_bgsave_under_writes(oscar, glibc, work):
    data = owned_folder(work / "data")
    server, port, client = start_redis(oscar, data, "redis")
    saved = fill(client, seed=1)
    oscar.assert_serving(server.pid)
    # jemalloc is loaded too, so ask where a value really lives.
    assert (int(client.debug_object("key:1")["at"], 16) in OSCAR_RANGE) == oscar.protected

    benchmark = glibc.capture(
        *("redis-benchmark", "-h", HOST, "-p", str(port), "--dbnum", "1", "--csv"),
        *("-t", "set,lpush,hset,zadd", "-n", str(BENCHMARK_WRITES), "-r", "1000", "-P", "8"),
    )
    wait_for("the benchmark's writes", lambda: "db1" in client.info("keyspace"))

    # The child is slowed, then held, so that every value changes before it has saved them all.
    client.config_set("rdb-key-save-delay", 200)
    client.bgsave()
    (child,) = map(psutil.Process, descendants(server.pid))
    wait_for("the child to start saving", lambda: list(data.glob("temp-*.rdb")))
    child.suspend()
    oscar.assert_serving(child.pid)
    fill(client, seed=2)
    client.flushdb()
    current = fill(client, seed=3)
    assert not (data / "dump.rdb").exists()
    child.resume()
    wait_for("the save", lambda: not client.info("persistence")["rdb_bgsave_in_progress"])

    finish(benchmark)
    info = client.info("all")
    assert info["rdb_last_bgsave_status"] == "ok"
    assert info["total_error_replies"] == 0
    assert info["cmdstat_zadd"]["calls"] >= BENCHMARK_WRITES
    assert_holds(client, current)
    stop(server, signal.SIGTERM)
    # jemalloc would win over a patched libc, so `oscar run --libc` preloads as well.
    oscar.assert_served(pids=[server.pid], route="preload")
    oscar.assert_swept([server.pid])

    assert "RDB looks OK" in glibc.run("redis-check-rdb", data / "dump.rdb")
    reader, _, client = start_redis(glibc, data, "reader")
    assert_holds(client, saved)
    stop(reader, signal.SIGTERM)
