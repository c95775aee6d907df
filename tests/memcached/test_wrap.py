"""The parts of memcached that the patch touches, beyond what its own suite checks."""

import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pytest
from daemons import free_port, stop
from harness.processes import TIMEOUT, wait_for

PROJECT = Path(__file__).parents[2]
# The last two are chunked items.
SIZES = (10, 100, 100, 1000, 1000, 1000, 9000, 40_000, 200_000)
SMALL_CHUNKS = ("-o", "slab_chunk_max=16384,slab_automove=0")


def random_values(rng, count, keys):
    return {f"key:{rng.randrange(keys)}": rng.randbytes(rng.choice(SIZES)) for _ in range(count)}


def move_page(client, source, destination):
    def moved():
        return client.stats()["slabs_moved"]

    before = moved()
    command = f"slabs reassign {source} {destination}"
    wait_for("the mover to be free", lambda: client.ask(command) == "OK")
    return lambda: moved() > before


def classes(client, least_pages):
    pages = client.stats("slabs").items()
    return [k.split(":")[0] for k, n in pages if k.endswith(":total_pages") and n >= least_pages]


@pytest.mark.parametrize("failing", [False, True], ids=["plain", "failing_calls"])
def test_pages_move_under_load(start, build, failing):
    env = {"LD_PRELOAD": str(build / "tests/memcached/libfailing_pool.so")} if failing else {}
    server = start("wrapped", "-m", "128", *SMALL_CHUNKS, env=env)
    client, rng = server.client, random.Random(1)
    expected = {f"small:{number}": rng.randbytes(100) for number in range(30_000)}
    client.fill(expected)
    for turn in range(24):
        fresh = random_values(rng, 400, keys=2000)
        # Free chunks elsewhere in a class give the mover somewhere to put what it rescues.
        for key in rng.sample(sorted(expected), 300):
            client.ask(f"delete {key}")
            del expected[key]
        sources = classes(client, least_pages=2)
        source = sources[turn % len(sources)]
        finished = move_page(client, source, 0 if turn % 2 else 1 + (source == "1"))
        client.ask("lru_crawler crawl all")
        client.fill(fresh)
        expected |= fresh
        wait_for("the move", finished)

    found = client.get(expected)
    assert [key for key, value in found.items() if value != expected[key]] == []
    stats = client.stats()
    assert len(found) == stats["curr_items"] > 5000
    assert stats["slab_reassign_rescues"] > 0 and stats["slab_reassign_chunk_rescues"] > 0
    assert stats["crawler_items_checked"] > 0

    # No chunk is lost, not even one whose revocation failed at first.
    for key in found:
        assert client.ask(f"delete {key}") == "DELETED"

    def used_chunks():
        client.set("retry", b"")
        return sum(n for k, n in client.stats("slabs").items() if k.endswith(":used_chunks"))

    wait_for("every chunk to be free", lambda: used_chunks() == 1)
    stop(server.process, signal.SIGUSR1)
    assert "oscar" not in server.log.read_text()


@pytest.mark.parametrize("builds", ["wrapped wrapped", "stock wrapped", "wrapped stock"])
def test_warm_restart(start, work, builds):
    first, second = builds.split()
    options = ("-m", "128", "-e", work / "memory", *SMALL_CHUNKS)
    rng = random.Random(2)
    server = start(first, *options)
    values = {}
    for _ in range(2):
        values |= random_values(rng, 800, keys=1000)
        server.client.fill(values)
    stop(server.process, signal.SIGUSR1)

    time.sleep(1.1)  # memcached discards a cache that was saved within the same second
    server = start(second, *options)
    assert server.client.lacks(values) == []
    # Replacing an item follows its links and revokes its shadow.
    values = {key: value[::-1] for key, value in values.items()}
    server.client.fill(values)
    assert server.client.lacks(values) == []
    stop(server.process, signal.SIGUSR1)
    assert "oscar" not in server.log.read_text()


def test_memory_limit_changes(start):
    server = start("wrapped", "-m", "16", "-o", "slab_automove=0")
    client = server.client
    values = {f"key:{number}": bytes([number % 256]) * 100_000 for number in range(1000)}

    def shared_mib():
        rollup = Path(f"/proc/{server.process.pid}/smaps_rollup").read_text()
        return int(rollup.split("Pss_Shmem:")[1].split()[0]) // 1024

    for _ in range(2):
        assert client.ask("cache_memlimit 200") == "OK"
        client.fill(values)
        assert client.lacks(values) == []
        full = shared_mib()
        assert client.ask("cache_memlimit 16") == "OK"
        (source,) = classes(client, least_pages=2)
        for _ in range(60):
            wait_for("the move", move_page(client, source, 0))
        assert shared_mib() < full - 50
    assert server.log.read_text() == ""


@pytest.mark.parametrize(("flag", "reason"), [("-L", "small pages"), ("-k", "locked memory")])
def test_refused_at_start(trees, glibc, flag, reason):
    program = trees / "wrapped/memcached"
    process = glibc.capture(program, "-l", "127.0.0.1", "-p", str(free_port()), flag)
    output, _ = process.communicate(timeout=TIMEOUT)
    assert process.returncode == os.EX_USAGE
    assert output.startswith(f"{flag} can't work with Oscar: ") and reason in output


def test_one_command(build, glibc, connect):
    process = glibc.start(
        *(PROJECT / "examples/memcached/run", "-p", str(free_port())),
        env={"OSCAR_BUILD_DIR": str(build), "PATH": os.environ["PATH"]},
        stderr=subprocess.STDOUT,
    )
    client = connect(process)
    assert client.set("key", b"value") == "STORED"
    assert client.get(["key"]) == {"key": b"value"}
    assert os.readlink(f"/proc/{process.pid}/exe").endswith("/wrapped/memcached")
    stop(process, signal.SIGTERM)
