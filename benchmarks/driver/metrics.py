"""How each metric is presented. Tables come in this order."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Metric:
    title: str
    relative: bool = True  # also shown over the baseline's value
    plotted: bool = False


METRICS = {
    "seconds": Metric("Time, s", plotted=True),
    "memory_mib": Metric("Peak memory (PSS + page tables + VMAs), MiB", plotted=True),
    "with_unmapped_mib": Metric("The same, with shared pages that nothing maps, MiB"),
    "rss_mib": Metric("Peak RSS, which counts every alias, MiB"),
    "page_tables_mib": Metric("Peak page tables, MiB", relative=False),
    "vmas": Metric("Peak VMAs", relative=False),
    "memory_growth": Metric("Memory in the last quarter over the second", relative=False),
    "vma_growth": Metric("VMAs in the last quarter over the second", relative=False),
    "evictions": Metric("Items evicted", relative=False),
    "verified": Metric("Values verified", relative=False),
    "trapped_percent": Metric("Objects with a shadow, %", relative=False),
    "ns": Metric("Time per operation, ns", plotted=True),
    "pair_ns": Metric("A malloc, write and free, ns"),
    "guard_ns": Metric("A bare guard call in the same process, ns", relative=False),
    "pair_over_guard": Metric("The pair over the guard call", relative=False),
    "parent_ms": Metric("Until the parent resumes, ms", plotted=True),
    "child_ms": Metric("Until the child runs, ms"),
    "reaped_ms": Metric("Until the child has exited and is reaped, ms"),
    "child_read_ms": Metric("Until a child has read every object, ms"),
    "memfd_ms": Metric("Writing as many bytes to a memfd, ms", relative=False),
    "pause_ms": Metric("Longest sweep pause, ms", relative=False),
    "requests_per_second": Metric("Requests per second", plotted=True),
    "p99_ms": Metric("99th percentile of latency, ms", plotted=True),
    "cpu_us": Metric("CPU time per request in the measured process, µs", plotted=True),
}
