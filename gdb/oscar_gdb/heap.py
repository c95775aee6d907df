"""Says what lies at an address, as heap_describe does in the runtime."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import gdb
from oscar_gdb.runtime import PAGE, Runtime, field_of, number_at, read

EVENTS = ("allocated", "freed")


@dataclass
class Object:
    start: int
    size: int
    live: bool
    home: str
    # Where its own bytes can be read, if they still exist.
    bytes_at: int | None = None
    # None if objects of its kind have no history.
    traces: dict[str, int] | None = None
    notes: list[str] = field(default_factory=list)


def is_lingering(view: gdb.Value, page: int) -> bool:
    return bool(int(view["lingering"][page // 64]) >> page % 64 & 1)


def view_traces(runtime: Runtime, view: gdb.Value, page: int) -> dict[str, int]:
    history = runtime.history_option()
    if history == "HISTORY_OFF":
        return dict.fromkeys(EVENTS, 0)
    width = 4 if history == "HISTORY_STACKS" else 2
    first = int(view["traces"]) + page * len(EVENTS) * width
    return {event: number_at(first + i * width, width) for i, event in enumerate(EVENTS)}


def region_traces(region: gdb.Value) -> dict[str, int]:
    return {event: int(region["traces"][i]) for i, event in enumerate(EVENTS)}


def in_view(runtime: Runtime, view: gdb.Value, address: int) -> Object | None:
    def state_of(page: int) -> str:
        return runtime.name_in("shadow_state", int(view["entries"][page]["state"]))

    base, canonical = int(view["region"]["start"]), int(view["canonical"])
    page = (address - base) // PAGE
    if page >= int(view["pages"]):
        return None
    if state_of(page) == "SHADOW_TAIL":
        page = max(page - int(view["entries"][page]["size"]), 0)
    state, entry = state_of(page), view["entries"][page]
    if state in ("SHADOW_UNUSED", "SHADOW_TAIL"):
        return None
    offset = page * PAGE + int(entry["offset"])
    home = "a pool's shadow" if view["pooled"] else "a shadow"
    home += f" of {canonical + offset:#x}" if canonical else " with pages of its own"
    found = Object(base + offset, int(entry["size"]), state == "SHADOW_LIVE", home)
    found.traces = view_traces(runtime, view, page)
    retired = bool(view["region"]["retired"])
    if not retired and (state != "SHADOW_DEAD" or is_lingering(view, page)):
        found.bytes_at = (canonical or base) + offset
    if state == "SHADOW_HELD" and not retired:
        found.notes.append("it has not been revoked yet, so an access would not fault")
    return found


def in_large(runtime: Runtime, record: int, address: int) -> Object | None:
    pointer = runtime.private("large_describe", "spares")[0].type
    block = gdb.Value(record).cast(pointer).dereference()
    start, state = int(block["region"]["start"]), str(block["state"])
    if state == "LARGE_SPARE" or address - start >= int(block["mapped"]):
        return None
    bytes_at = None if block["region"]["retired"] else start
    traces = region_traces(block["region"])
    live = state == "LARGE_LIVE"
    return Object(start, int(block["size"]), live, "a large object", bytes_at, traces)


def in_lone(lone: gdb.Value, address: int) -> Object | None:
    canonical, size, live = int(lone["canonical"]), int(lone["size"]), not lone["region"]["retired"]
    start = int(lone["region"]["start"]) + canonical % PAGE
    if address // PAGE > (start + size - 1) // PAGE:
        return None
    home = f"a pool's shadow of {canonical:#x}"
    bytes_at = canonical if live else None
    return Object(start, size, live, home, bytes_at, region_traces(lone["region"]))


def in_private_slab(runtime: Runtime, address: int) -> Object | None:
    def unit_of(address: int) -> int:
        index = (address - runtime.area("PRIVATE").start) // runtime.constant("unit")
        return table.start + index * runtime.anchor["slab"].type.target().sizeof

    table = runtime.area("UNITS")
    if unit_of(address) not in table:
        return None
    unit = runtime.record("slab", unit_of(address))
    if not int(unit["states"]):
        return None
    start, size = int(unit["start"]), int(unit["slot_size"])
    index = (address - start) // size
    state = runtime.name_in("slot_state", int(unit["states"][index]))
    if state in ("SLOT_VACANT", "SLOT_NONE"):
        return None
    start += index * size
    if state == "SLOT_LIVE":
        return Object(start, size - 1, True, "a slot without a shadow", start)
    return Object(start, size - 1, False, "a slot in the quarantine", start)


def object_at(runtime: Runtime, address: int) -> Object | None:
    kind, record = runtime.region(runtime.chunk_word(address))
    if kind == "REGION_VIEW":
        return in_view(runtime, runtime.record("view", record), address)
    if kind == "REGION_LARGE":
        return in_large(runtime, record, address)
    if kind == "REGION_LONE":
        return in_lone(runtime.record("lone", record), address)
    return in_private_slab(runtime, address) if address in runtime.area("PRIVATE") else None


def shadow_of(runtime: Runtime, canonical: int) -> int | None:
    """The address at which the program sees, or last saw, a canonical byte that is in use."""
    chunk = runtime.constant("chunk")
    for word in runtime.region_words():
        kind, record = runtime.region(word)
        if kind not in ("REGION_VIEW", "REGION_LONE"):
            continue
        alias = runtime.record("view" if kind == "REGION_VIEW" else "lone", record)
        offset = canonical - int(alias["canonical"]) // PAGE * PAGE
        if not 0 <= offset < int(alias["region"]["chunks"]) * chunk:
            continue
        address = int(alias["region"]["start"]) + offset
        found = object_at(runtime, address)
        if found and found.bytes_at and 0 <= address - found.start < max(found.size, 1):
            return address
    return None


def pool_at(runtime: Runtime, address: int) -> range | None:
    table, chunk = runtime.area("POOL_TABLE"), runtime.constant("chunk")
    place = table.start + (address - runtime.area("POOLS").start) // chunk * 8
    record = number_at(place, 8) if place in table else 0
    if not record:
        return None
    pool = runtime.record("pool", record)
    extent = range(int(pool["start"]), int(pool["start"]) + int(pool["bytes"]))
    return extent if address in extent else None


def intact_runs(runtime: Runtime, view: gdb.Value) -> Iterator[range]:
    """The runs of a view's pages that are not dead, or whose objects have kept their bytes."""
    dead, tail = (runtime.enum("shadow_state", name) for name in ("SHADOW_DEAD", "SHADOW_TAIL"))
    pages, first = int(view["pages"]), view["entries"][0]
    bits = field_of(first.type, "state")
    shift, mask = bits.bitpos, (1 << bits.bitsize) - 1
    entries = memoryview(read(int(first.address), pages * first.type.sizeof)).cast("I")
    lingering = number_at(int(view["lingering"]), (pages + 7) // 8)
    start: int | None = None
    for page, entry in enumerate(entries):
        state = entry >> shift & mask
        if state == tail:
            continue
        if state != dead or lingering >> page & 1:
            start = page if start is None else start
        elif start is not None:
            yield range(start, page)
            start = None
    if start is not None:
        yield range(start, pages)
