"""What is read from outside is what the process itself would say."""

import re
import resource
import time

import pytest

MIB = 1 << 20
SAME = {
    "allocations_total": "allocations",
    "shadowed_total": "shadowed",
    "sweeps_total": "sweeps",
    "heap_bytes": "heap_bytes",
    "live_bytes": "live_bytes",
    "quarantine_bytes": "quarantine_bytes",
    "mappings": "mappings",
}


@pytest.mark.modes("trap", "batch", "quarantine", "blocks", "off")
def test_counters_are_exact(oscar, start, status, route, mode):
    worker = start(oscar)
    worker.ask("keep", 3000)
    last = worker.ask("churn", 70_000)
    assert last.allocations - worker.first.allocations == 73_000
    assert last.frees - worker.first.frees == 70_000
    last = worker.ask("thread", 1000)

    seen = status.metrics(worker.pid, expect=int(mode == "off"))[worker.pid]
    assert {name: seen[name] for name in SAME} == {k: getattr(last, v) for k, v in SAME.items()}
    assert seen["trapped_ratio"] == pytest.approx(last.shadowed / last.allocations)
    assert (seen["up"], seen["frees_per_second"]) == (mode != "off", 0)
    backend = {"trap": "guard", "batch": "guard"}.get(mode, "none")
    assert seen[f'info{{route="{route}",mode="{mode}",backend="{backend}"}}'] == 1
    assert worker.ask("keep", 0) == last


@pytest.mark.modes("trap", "quarantine", "blocks")
def test_rates_and_overhead(oscar, start, status, work):
    worker = start(oscar)
    file = work / "oscar.prom"
    began = time.monotonic()
    command = status.start("--every", "0.3", "--metrics", file, worker.pid)
    seen = {"frees_per_second": 0}
    while not seen["frees_per_second"]:
        assert command.poll() is None
        worker.ask("churn", 1000)
        if file.exists():
            seen = status.parse(file.read_text())[worker.pid]
    frees = worker.ask("keep", 0).frees
    assert 1 / (time.monotonic() - began) <= seen["frees_per_second"] <= frees / 0.3
    trap, batch, quarantine = (
        seen[f'overhead_cores{{mode="{name}",running_threads="1"}}']
        for name in ("trap", "batch", "quarantine")
    )
    assert trap > 0 and batch > 0 and quarantine >= 0

    worker.process.stdin.close()
    assert command.communicate(timeout=60) == ("", "")
    assert (command.returncode, status.parse(file.read_text())) == (0, {})


@pytest.mark.modes("trap")
def test_real_memory_beside_rss(oscar, start, status):
    worker = start(oscar)
    worker.ask("keep", 100_000)
    seen = status.metrics(worker.pid)[worker.pid]
    assert 100_000 * 48 < seen["real_memory_bytes"] < 24 * MIB
    assert seen["resident_memory_bytes"] > 100_000 * 4096


@pytest.mark.modes("trap")
def test_real_memory_counts_pages_that_rss_limit_unmapped(oscar, start, status):
    worker = start(oscar, env={"OSCAR_OPTIONS": "rss_limit=16M"})
    last = worker.ask("keep", 500_000)
    seen = status.metrics(worker.pid)[worker.pid]
    assert seen["real_memory_bytes"] > last.live_bytes > seen["resident_memory_bytes"]


@pytest.mark.modes("trap")
def test_fallbacks_have_their_cause(oscar, start, status):
    worker = start(oscar, env={"OSCAR_OPTIONS": "backend=unmap"})
    worker.ask("churn", 10)
    resource.prlimit(worker.pid, resource.RLIMIT_AS, (256 * MIB, 256 * MIB))
    last = worker.ask("keep", 50_000)
    code, out, err = status.run(worker.pid)
    assert (code, err) == (0, "")
    assert ", mode trap, back end unmap\n" in out
    assert last.fallbacks > 0
    assert re.findall(r"fallbacks +(.*)", out) == [
        f"{last.fallbacks} for want of address space (RLIMIT_AS)"
    ]
    assert f" {last.shadowed * 1000 // last.allocations / 10}% of {last.allocations} objects" in out


@pytest.mark.modes("batch", "quarantine")
def test_busy_threads_can_be_read(oscar, start, status):
    worker = start(oscar)
    worker.ask("race")
    command = status.start("--every", "0.01", worker.pid)
    rates = []
    while len(rates) < 50:
        line = command.stdout.readline()
        assert line
        rates += map(int, re.findall(r"frees +(\d+) a second", line))
    command.terminate()
    assert command.communicate()[1] == ""
    assert 0 < max(rates) < 1e9
    worker.ask("churn", 1000)
    assert oscar.reports() == []


@pytest.mark.modes("trap")
def test_outlived_report(oscar, start, status):
    worker = start(oscar, env={"OSCAR_OPTIONS": "on_error=continue"})
    worker.ask("dangle")
    assert oscar.reports()[0].startswith("oscar: use-after-free: read")
    assert status.metrics(worker.pid)[worker.pid]["reports_total"] == 1


@pytest.mark.modes("trap")
def test_fallbacks_for_rss_limit(oscar, start, status):
    worker = start(oscar, env={"OSCAR_OPTIONS": "rss_limit=1M"})
    last = worker.ask("keep", 20_000)
    seen = status.metrics(worker.pid)[worker.pid]
    assert seen['fallbacks_total{cause="rss_limit"}'] == last.fallbacks > 0
