"""Puts an object's history into the words of a report. `oscar symbolize` adds the source lines,
since it also knows the plug-ins that have been unloaded."""

import os
import subprocess
from pathlib import Path

import gdb
from oscar_gdb.runtime import Runtime, array_bytes

COMMAND = Path(__file__).resolve().parents[3] / "bin/oscar"


def escaped(name: bytes) -> str:
    return "".join(chr(c) if 32 <= c < 127 and c != ord("\\") else f"\\x{c:02x}" for c in name)


def place_of(modules: gdb.Value, frame: gdb.Value) -> str:
    offset, number = int(frame["offset"]), int(frame["module"])
    if not number:
        return f"{offset:#x}"
    module = modules[number].dereference()
    path = array_bytes(module["path"]).partition(b"\0")[0]
    path = path or os.fsencode(gdb.selected_inferior().progspace.filename or "")
    build_id = array_bytes(module["build_id"])[: int(module["build_id_bytes"])].hex()
    return f"{escaped(path)}+{offset:#x}" + (f" build-id={build_id}" if build_id else "")


def raw_lines(runtime: Runtime, event: str, number: int) -> list[str]:
    if runtime.history_option() == "HISTORY_OFF":
        return []
    if not 0 < number < int(runtime.anchor["history"]["used"]):
        noun = "free" if event == "freed" else "allocation"
        return [f"  the history of the {noun} has been dropped"]
    address = runtime.area("HISTORY").start + number * runtime.constant("trace_unit")
    trace = runtime.record("trace", address)
    modules = runtime.private("module_numbered", "modules")
    thread = f"thread {int(trace['thread'])}" if trace["thread"] else "an unknown thread"
    frames = (trace["frames"][i] for i in range(int(trace["count"])))
    places = [f"    #{i} {place_of(modules, frame)}" for i, frame in enumerate(frames)]
    return [f"  {event} by {thread}:", *places]


def symbolized(lines: list[str]) -> list[str]:
    report = "\n".join(["oscar: use-after-free: history", *lines, ""])
    try:
        output = subprocess.run(
            [COMMAND, "symbolize"], input=report.encode(), capture_output=True, check=True
        ).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        return [*lines, f"  there are no source lines: {error}"]
    return [line for line in output.decode(errors="replace").split("\n") if line.startswith("  ")]


def history(runtime: Runtime, traces: dict[str, int]) -> list[str]:
    lines = [line for event in traces for line in raw_lines(runtime, event, traces[event])]
    return symbolized(lines) if lines else ["  no history is recorded, as history=off"]
