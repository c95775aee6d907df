"""Peak memory of a process and its descendants."""

import re
import signal
from contextlib import suppress
from pathlib import Path

import psutil

from .allocators import Allocator
from .errors import RunFailed
from .process import Command, Outcome, start

# A vm_area_struct (192 bytes on recent kernels) and its share of the tree that holds it.
VMA_BYTES = 256
MIB = 1 << 20


def _byte_fields(path: Path) -> dict[str, int]:
    found = re.findall(r"^(\w+):\s+(\d+) kB$", path.read_text(), re.MULTILINE)
    return {name: int(kib) * 1024 for name, kib in found}


def _system_shared_bytes() -> int:
    return _byte_fields(Path("/proc/meminfo"))["Shmem"]


def sample(leader: int, shared_before: int = 0) -> dict[str, float]:
    pss = rss = mapped_shared = page_tables = vmas = 0
    for pid in [leader, *(child.pid for child in psutil.Process(leader).children(recursive=True))]:
        # A process that is exiting has lost these files, or their fields.
        with suppress(ProcessLookupError, FileNotFoundError, KeyError):
            proc = Path(f"/proc/{pid}")
            rollup = _byte_fields(proc / "smaps_rollup")
            page_tables += _byte_fields(proc / "status")["VmPTE"]
            vmas += (proc / "maps").read_bytes().count(b"\n")
            pss += rollup["Pss"]
            rss += rollup["Rss"]
            mapped_shared += rollup["Pss_Shmem"]
    total = pss + page_tables + vmas * VMA_BYTES
    # A slab page that no view maps at the moment is in nobody's PSS.
    unmapped = max(0, _system_shared_bytes() - shared_before - mapped_shared)
    return {
        "memory_mib": total / MIB,
        "with_unmapped_mib": (total + unmapped) / MIB,
        "rss_mib": rss / MIB,
        "page_tables_mib": page_tables / MIB,
        "vmas": vmas,
    }


def run_sampled(
    command: Command, allocator: Allocator, step: float, timeout: float
) -> tuple[dict[str, float], Outcome]:
    """Samples after every `step` seconds of running, and returns the peak of each metric.

    The processes are stopped meanwhile. Reading smaps takes longer the more aliases there are,
    so a program left running would be sampled least on the allocators that alias most.
    """
    shared_before = _system_shared_bytes()
    samples: list[dict[str, float]] = []
    with start(command, allocator) as running:
        while not running.ends_within(step):
            if len(samples) * step > timeout:
                raise RunFailed(f"timed out after {timeout:g} s")
            running.signal_group(signal.SIGSTOP)
            samples.append(sample(running.child.pid, shared_before))
            running.signal_group(signal.SIGCONT)
        outcome = running.finish(timeout)
    if not samples:
        raise RunFailed("ended before its memory could be sampled")
    return {name: max(found[name] for found in samples) for name in samples[0]}, outcome
