"""What each real program is asked to do. At heap=1, rounds=1 it takes about 0.3 s on glibc."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from .build import BENCHMARKS
from .inputs import Inputs
from .process import Command

_SOURCES = BENCHMARKS / "workloads"


@dataclass(frozen=True)
class Size:
    heap: float  # scales the input
    rounds: int  # times that the input is worked through

    def items(self, count: int) -> int:
        return round(count * self.heap)

    def total(self, count: int) -> int:
        """For a program that can't repeat its work."""
        return self.items(count * self.rounds)


@dataclass(frozen=True)
class Workload:
    command: Command
    stable: bytes | None = None  # matches what to compare, where the output also has timings

    def stable_part(self, output: bytes) -> bytes:
        return b"\n".join(re.findall(self.stable, output)) if self.stable else output


def _perl(inputs: Inputs, size: Size) -> Workload:
    files = [inputs.prose(size.items(12000))] * size.rounds
    return Workload(Command(["perl", _SOURCES / "concordance.pl", *files]))


def _python(inputs: Inputs, size: Size) -> Workload:
    files = [inputs.orders_json(size.items(14000))] * size.rounds
    variables = {"PYTHONMALLOC": "malloc", "PYTHONHASHSEED": "0"}
    return Workload(Command(["python3", "-S", _SOURCES / "ledger.py", *files], variables=variables))


def _lua(inputs: Inputs, size: Size) -> Workload:
    files = [inputs.prose(size.items(16000))] * size.rounds
    return Workload(Command(["lua5.4", _SOURCES / "markov.lua", *files]))


def _jq(inputs: Inputs, size: Size) -> Workload:
    files = [inputs.orders_json(size.items(3000))] * size.rounds
    return Workload(Command(["jq", "-c", "-f", _SOURCES / "regions.jq", *files]))


def _xmllint(inputs: Inputs, size: Size) -> Workload:
    files = [inputs.orders_xml(size.items(24000))] * size.rounds
    return Workload(Command(["xmllint", "--schema", _SOURCES / "orders.xsd", "--format", *files]))


def _xalan(inputs: Inputs, size: Size) -> Workload:
    orders = inputs.orders_xml(size.total(3000))
    return Workload(Command(["Xalan", orders, _SOURCES / "invoices.xsl"]))


def _sqlite(inputs: Inputs, size: Size) -> Workload:
    orders = inputs.orders_json(size.total(12000))
    load = f"CREATE TABLE source AS SELECT CAST(readfile('{orders.name}') AS TEXT) AS json"
    arguments = ["sqlite3", "-bail", "-init", "/dev/null", "-cmd", load, ":memory:"]
    return Workload(Command(arguments, inputs.directory, stdin=_SOURCES / "orders.sql"))


def _cc1plus(inputs: Inputs, size: Size) -> Workload:
    routine = (_SOURCES / "routes.cc.in").read_text()
    source = "".join(routine.replace("@N@", str(number)) for number in range(size.total(1)))
    path = inputs.write("routes.cc", source)
    return Workload(Command(["g++", "-std=c++11", "-O2", "-S", "-o", "-", path]))


def _gnugo(_: Inputs, size: Size) -> Workload:
    moves = 2 + size.total(3)
    command = Command(["gnugo", "--quiet", "--seed", 1, "--level", 8, "--benchmark", moves])
    return Workload(command, stable=rb"Result: \S+|\d+ (?:owl )?nodes")


def _bzip2(inputs: Inputs, size: Size) -> Workload:
    return Workload(Command(["bzip2", "-9", "-c", inputs.prose(size.total(50000))]))


def _povray(inputs: Inputs, size: Size) -> Workload:
    scene = inputs.write("scene.pov", (_SOURCES / "scene.pov").read_text())
    options = ["+W320", f"+H{size.total(120)}", "+WT1", "-D", "-V", "+FP", "+O-"]
    # The picture follows a header that holds the date.
    return Workload(Command(["povray", scene.name, *options], scene.parent), rb"(?s)\n255\n.*")


def _hmmer(inputs: Inputs, size: Size) -> Workload:
    query, database = inputs.proteins(size.total(350))
    command = Command(["phmmer", "--cpu", 0, "--max", "--seed", 1, query, database])
    return Workload(command, stable=rb"(?m)^[^#\n].*")


def _x264(inputs: Inputs, size: Size) -> Workload:
    video = inputs.video(size.total(45))
    return Workload(Command(["x264", "--quiet", "--threads", 1, "-o", "-", video]))


def _sjeng(inputs: Inputs, size: Size) -> Workload:
    # Walks the game tree. A real search learns into the home directory, so no two are alike.
    script = inputs.write("sjeng.txt", "xboard\n" + "perft 5\n" * size.total(1) + "quit\n")
    return Workload(Command(["sjeng"], stdin=script), stable=rb"Raw nodes for depth \d+: \d+")


WORKLOADS: dict[str, Callable[[Inputs, Size], Workload]] = {
    "perl": _perl,
    "python": _python,
    "lua": _lua,
    "jq": _jq,
    "xmllint": _xmllint,
    "xalan": _xalan,
    "sqlite": _sqlite,
    "cc1plus": _cc1plus,
    "gnugo": _gnugo,
    "bzip2": _bzip2,
    "povray": _povray,
    "hmmer": _hmmer,
    "x264": _x264,
    "sjeng": _sjeng,
}
