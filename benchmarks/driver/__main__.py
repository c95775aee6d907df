"""The command line of scripts/bench, which passes its build folder and then its own arguments."""

import argparse
import datetime
import os
import platform
import re
import shlex
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

from . import curves, plots, tables
from .allocators import GROUPS, Catalogue
from .build import BuildTree
from .errors import RunFailed, SetupError
from .process import check_serves_malloc
from .results import Results, load
from .schedule import Context, interleave
from .suites import SUITES


def _words(text: str) -> list[str]:
    return text.split(",")


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive whole number")
    return int(text)


def _peer(text: str) -> tuple[str, Path]:
    if not (match := re.fullmatch(r"([\w.-]+)=(.+)", text)):
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=LIBRARY.so")
    return match[1], Path(match[2]).resolve()


def _suite(text: str) -> str:
    if text not in SUITES:
        raise argparse.ArgumentTypeError(f"no suite {text!r}; choose from {', '.join(SUITES)}")
    return text


def _parse(default_build: Path, words: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="scripts/bench",
        description="Measure Oscar beside glibc and other allocators.",
        epilog="suites:\n"
        + "".join(f"  {suite.name:10}{suite.summary}\n" for suite in SUITES.values())
        + "\nallocator groups:\n"
        + "".join(f"  {name:10}{', '.join(members)}\n" for name, members in GROUPS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="*", type=_suite, metavar="SUITE", help="default: all")
    add("--only", type=_words, default=["*"], metavar="CASE,...", help="names or shell patterns")
    add("--allocators", type=_words, metavar="NAME,...", help="as in oscar,trap:backend=unmap")
    add("--peer", type=_peer, action="append", default=[], metavar="NAME=LIB.so", help="add one")
    add("-o", "--option", action="append", default=[], metavar="KEY=VALUE", help="for Oscar")
    add("--size", choices=["small", "large"], default="small", help="of the inputs")
    add("--repeat", type=_positive, default=3, metavar="N", help="timed runs (default: 3)")
    add("--timeout", type=_positive, default=120, metavar="SECONDS", help="per run (default: 120)")
    add("--no-memory", action="store_true", help="leave out the runs that sample memory")
    add("--build", type=Path, default=default_build, metavar="DIR", help="CMake build tree")
    add("--output", type=Path, metavar="DIR", help="default: BUILD/bench-results/DATE")
    add("--report", type=Path, nargs="+", metavar="JSON", help="report on saved results instead")
    return parser.parse_intermixed_args(words)


def _describe_setup(words: list[str]) -> dict[str, str]:
    cpu = re.findall(r"^model name\s*: (.*)", Path("/proc/cpuinfo").read_text(), re.MULTILINE)[0]
    return {
        "command": f"`{shlex.join(['scripts/bench', *words])}`",
        "processor": f"{cpu}, {len(os.sched_getaffinity(0))} cores",
        "system": f"Linux {platform.release()}, {' '.join(platform.libc_ver())}",
        "vm.max_map_count": Path("/proc/sys/vm/max_map_count").read_text().strip(),
    }


def _measure(arguments: argparse.Namespace, scratch: Path, results: Results) -> None:
    build = BuildTree(arguments.build.resolve())
    peers = dict(arguments.peer)
    catalogue = Catalogue(build, arguments.option, peers)
    suites = [SUITES[name] for name in dict.fromkeys(arguments.suites or SUITES)]
    chosen = {
        suite.name: [
            allocator
            for allocator in catalogue.select([*(arguments.allocators or suite.allocators), *peers])
            if allocator.options or not suite.oscar_only
        ]
        for suite in suites
    }
    allocators = {a.name: a for group in chosen.values() for a in group}.values()

    targets = {"which_malloc", *(target for suite in suites for target in suite.targets)}
    targets |= {allocator.target for allocator in allocators if allocator.target}
    print(f"building {', '.join(sorted(targets))} in {build.root}", file=sys.stderr)
    build.make(targets)
    for allocator in allocators:
        check_serves_malloc(allocator, build.artifact("which_malloc"))

    context = Context(build, scratch, arguments.size == "large", arguments.timeout)
    offered = {suite.name: suite.cases(context) for suite in suites}
    names = dict.fromkeys(case.name for cases in offered.values() for case in cases)
    for pattern in arguments.only:
        if not any(fnmatchcase(name, pattern) for name in names):
            raise SetupError(f"--only: {pattern!r} matches none of {', '.join(names)}")
    for suite in suites:
        cases = [
            case
            for case in offered[suite.name]
            if any(fnmatchcase(case.name, pattern) for pattern in arguments.only)
        ]
        for run in interleave(
            suite, cases, chosen[suite.name], arguments.repeat, not arguments.no_memory
        ):
            results.runs.append(run)


def _publish(results: Results, output: Path) -> None:
    output.mkdir(parents=True, exist_ok=True)
    results.save(output / "results.json")
    report = tables.render(results)
    (output / "results.md").write_text(report, encoding="utf-8")
    print(report)
    plots.draw(results, output)
    curves.draw(results, output)
    print(f"results are in {output}", file=sys.stderr)


def main(default_build: Path, words: list[str]) -> int:
    """Returns 1 if a run failed. A missed target is a result, not an error."""
    arguments = _parse(default_build, words)
    now = datetime.datetime.now().astimezone()
    output = arguments.output or arguments.build / f"bench-results/{now:%Y%m%d-%H%M%S}"
    if arguments.report:
        _publish(load(arguments.report), output)
        return 0
    results = Results(_describe_setup(words))
    try:
        with tempfile.TemporaryDirectory(prefix="oscar-bench-") as scratch:
            _measure(arguments, Path(scratch), results)
    finally:
        if results.runs:  # an interrupted command keeps what it has measured
            _publish(results, output)
    return 1 if any(run.error for run in results.runs) else 0


if __name__ == "__main__":
    try:
        sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
    except (SetupError, RunFailed, OSError) as error:
        print(f"scripts/bench: {error}", file=sys.stderr)
        sys.exit(2)
    except KeyboardInterrupt:
        sys.exit(130)
