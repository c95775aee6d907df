"""The wording of `oscar describe`."""

import gdb
from oscar_gdb import heap, stacks
from oscar_gdb.runtime import Runtime, read

BYTES_SHOWN, ROW = 64, 16


def bytes_line(found: heap.Object, offset: int) -> list[str]:
    if found.bytes_at is None:
        return ["  its bytes are gone"]
    offset = offset // ROW * ROW if BYTES_SHOWN <= offset < found.size else 0
    count = min(found.size - offset, BYTES_SHOWN)
    if not count:
        return []
    try:
        return [f"  bytes at offset {offset}: {read(found.bytes_at + offset, count).hex(' ')}"]
    except gdb.MemoryError:
        return ["  its bytes can't be read"]


def object_lines(runtime: Runtime, address: int, found: heap.Object) -> list[str]:
    offset = address - found.start
    if offset < 0:
        place = f"{-offset} bytes before"
    elif offset >= max(found.size, 1):
        place = f"{offset - found.size} bytes past the end of"
    else:
        place = f"{offset} bytes into"
    state = "live" if found.live else "freed"
    lines = [
        f"{address:#x} is {place} a {state} object of {found.size} bytes at {found.start:#x}",
        f"  it is {found.home}",
        *(f"  {note}" for note in found.notes),
    ]
    if found.traces is None:
        lines.append("  no history is recorded for an object without a shadow")
    else:
        events = ("allocated",) if found.live else ("freed", "allocated")
        lines += stacks.history(runtime, {event: found.traces[event] for event in events})
    return lines + bytes_line(found, offset)


def canonical_lines(runtime: Runtime, address: int, where: str) -> list[str]:
    shadow = heap.shadow_of(runtime, address)
    if shadow is None:
        return [f"{address:#x} is {where}, and no object's shadow covers it"]
    return [f"{address:#x} is {where}, and its shadow is {shadow:#x}", *describe(runtime, shadow)]


def describe(runtime: Runtime, address: int) -> list[str]:
    if found := heap.object_at(runtime, address):
        return object_lines(runtime, address, found)
    if address in runtime.area("CANONICAL", "capacity"):
        return canonical_lines(runtime, address, "canonical memory")
    if address in runtime.area("POOLS", "capacity") and (pool := heap.pool_at(runtime, address)):
        where = f"{address - pool.start} bytes into a pool of {len(pool)} bytes at {pool.start:#x}"
        return canonical_lines(runtime, address, where)
    if 0 < runtime.chunk_word(address) <= runtime.constant("chunk_flags"):
        return [f"{address:#x} is in a freed object whose history has been dropped"]
    if runtime.area("CHUNKS").start <= address < runtime.area("PRIVATE").start:
        return [f"{address:#x} is among Oscar's own records"]
    if runtime.area("PRIVATE").start <= address < runtime.area("SHADOWS", "capacity").stop:
        return [f"{address:#x} is in Oscar's heap, but in no object"]
    return [f"{address:#x} is not in Oscar's heap"]
