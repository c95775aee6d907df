"""Makes shadows readable in a core. Views are not dumped, but the canonical pages that they show
are, so a copy of the core gets segments that lead from the one to the other."""

import itertools
import re
import subprocess
from pathlib import Path

import gdb
from oscar_gdb import elf, heap
from oscar_gdb.runtime import PAGE, Runtime, read

# Gdb goes through a core's segments one by one for each read.
RUNS_MAX = 100_000


def loaded_path() -> Path | None:
    connection = gdb.selected_inferior().connection  # type: ignore[attr-defined]
    if connection is None or connection.type != "core":
        return None
    files = gdb.execute("info files", to_string=True) or ""
    match = re.search(r"`(.*?)',\s+file type", files, re.DOTALL)
    return Path(match[1]) if match else None


def aliases(core: elf.Core, view: gdb.Value, pages: range) -> list[elf.Segment]:
    canonical = int(view["canonical"])
    shift = int(view["region"]["start"]) - canonical
    return [
        elf.Segment(elf.PT_LOAD, elf.PF_READ_WRITE, at, part.start + shift, 0, size, size, 1)
        for part, at in core.pieces(canonical + pages.start * PAGE, canonical + pages.stop * PAGE)
        for size in [len(part)]
    ]


def restore_views(runtime: Runtime, source: Path, copy: Path) -> bool:
    """Returns whether dead shadows were left unreadable, as they are in the process."""
    views = [view for view in runtime.mapped_views() if int(view["canonical"])]
    intact = ((view, run) for view in views for run in heap.intact_runs(runtime, view))
    limit = max(RUNS_MAX, len(views))
    runs = list(itertools.islice(intact, limit + 1))
    exact = len(runs) <= limit
    if not exact:
        runs = [(view, range(int(view["pages"]))) for view in views]
    # cp shares the blocks where the file system can, and keeps holes elsewhere.
    command: list[str | Path] = ["cp", "--reflink=auto", "--", source, copy]
    if complaint := subprocess.run(command, capture_output=True, text=True).stderr:
        raise OSError(complaint.strip())
    copy.chmod(0o600)
    chunk = runtime.constant("chunk")
    chunks = {int(view["region"]["start"]) // chunk for view in views}
    with copy.open("r+b") as file:
        core = elf.Core(file)
        others = [segment for segment in core.segments if segment.kind != elf.PT_LOAD]
        loads = [segment for segment in core.loads if segment.address // chunk not in chunks]
        loads += [segment for view, run in runs for segment in aliases(core, view, run)]
        core.replace_table(others + sorted(loads, key=lambda segment: segment.address))
    return exact


def fill_private_views(runtime: Runtime, path: Path) -> None:
    """gcore gives up on a mapping at its first guard, which loses the live objects around it."""
    with path.open("r+b") as file:
        core = elf.Core(file)
        for view in runtime.mapped_views():
            if int(view["canonical"]) or not view["guarded"]:
                continue
            start = int(view["region"]["start"])
            for run in heap.intact_runs(runtime, view):
                for page in range(start + run.start * PAGE, start + run.stop * PAGE, PAGE):
                    found = heap.object_at(runtime, page)
                    for part, offset in core.pieces(page, page + PAGE):
                        if found and found.live:
                            core.write(offset, read(part.start, len(part)))
