"""The allocators under test, and the environment that selects each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from .build import BuildTree
from .errors import SetupError

BASELINE = "glibc"
MODES = ("trap", "batch", "quarantine", "blocks")
PAPER_STAGES = ("paper-heap", "paper-shared", "paper-padded", "paper-made")
PAPER_OPTIMISATIONS = ("paper-plain", "paper-mark", "paper-refresh", "paper")
SWITCHED_OFF = ("no-skip-non-heap", "no-merge-fields", "no-drop-covered", "no-share-lookups")

_LIBRARIES = Path("/usr/lib/x86_64-linux-gnu")
_SCUDO = Path("/usr/lib/llvm-14/lib/clang/14.0.6/lib/linux/libclang_rt.scudo_standalone-x86_64.so")
_LIBC_MODES = tuple(f"{mode}-libc" for mode in MODES)
GROUPS = {
    "default": (*MODES, "scudo", "mimalloc"),
    "oscar": MODES,
    "libc": _LIBC_MODES,
    "switches": ("checked", *SWITCHED_OFF),
    "slow": ("paper", "efence", "valgrind"),
}


@dataclass(frozen=True)
class Allocator:
    name: str
    library: Path  # the file that must define malloc
    preload: bool = True
    variables: Mapping[str, str] = field(default_factory=dict)
    wrapper: tuple[str, ...] = ()  # goes in front of the command
    target: str | None = None  # the CMake target that builds the library
    options: tuple[str, ...] = ()  # Oscar's; empty for any other allocator
    wraps_pools: bool = False  # runs the build of a program whose own allocator is wrapped
    build: str = "plain"  # how the suite `bounds` compiles its programs

    def environment(self) -> dict[str, str]:
        """A complete environment, so that the caller's own settings reach no run."""
        variables = {"PATH": "/usr/bin:/usr/sbin:/usr/games:/bin", "LC_ALL": "C", **self.variables}
        if self.preload:
            variables["LD_PRELOAD"] = str(self.library)
        if self.options:
            variables["OSCAR_OPTIONS"] = ":".join(self.options)
        return variables

    def with_options(self, options: str) -> "Allocator":
        if not self.options:
            raise SetupError(f"{self.name} is not Oscar, so it takes no option {options!r}")
        return replace(self, name=f"{self.name}:{options}", options=(*self.options, options))


GLIBC = Allocator(BASELINE, _LIBRARIES / "libc.so.6", preload=False)


class Catalogue:
    """Every allocator that can be named on the command line."""

    def __init__(self, build: BuildTree, options: Sequence[str], peers: Mapping[str, Path]):
        known = [
            GLIBC,
            Allocator("scudo", _SCUDO),
            Allocator("mimalloc", _LIBRARIES / "libmimalloc.so.2"),
            Allocator(
                "efence",
                Path("/usr/lib/libefence.so.0"),
                variables={
                    "EF_PROTECT_FREE": "1",
                    "EF_ALLOW_MALLOC_0": "1",
                    "EF_ALIGNMENT": "16",
                    "EF_DISABLE_BANNER": "1",
                },
            ),
            # Valgrind redirects libc's malloc itself, so the symbol stays where it was.
            replace(GLIBC, name="valgrind", wrapper=("valgrind", "-q", "--trace-children=yes")),
            replace(GLIBC, name="asan", build="asan", variables={"ASAN_OPTIONS": "detect_leaks=0"}),
        ]
        for name in PAPER_STAGES + PAPER_OPTIMISATIONS:
            known.append(Allocator(name, build.artifact(f"lib{name}.so"), target=name))
        libc = build.root / "lib/oscar/glibc/libc.so.6"
        for mode in (*MODES, "off"):
            chosen = (f"mode={mode}", *options)
            known += [
                Allocator(mode, build.root / "lib/liboscar.so", target="oscar", options=chosen),
                Allocator(
                    f"{mode}-libc",
                    libc,
                    preload=False,
                    variables={"LD_LIBRARY_PATH": str(libc.parent)},
                    target="glibc",
                    options=chosen,
                ),
            ]
        self._known = {allocator.name: allocator for allocator in known}
        self._known["wrapped"] = replace(self._known["trap"], name="wrapped", wraps_pools=True)
        for name in GROUPS["switches"]:
            self._known[name] = replace(self._known["quarantine"], name=name, build=name)
        for name, library in peers.items():
            if name in self._known or name in GROUPS:
                raise SetupError(f"--peer: the name {name!r} is taken")
            self._known[name] = Allocator(name, library)

    def find(self, name: str) -> Allocator:
        """Looks up NAME or NAME:KEY=VALUE:..."""
        base, _, options = name.partition(":")
        if base not in self._known:
            choices = ", ".join([*self._known, *GROUPS])
            raise SetupError(f"unknown allocator {base!r}; choose from {choices}")
        return self._known[base].with_options(options) if options else self._known[base]

    def select(self, names: Sequence[str]) -> list[Allocator]:
        """The baseline, then each named allocator or group."""
        members = [member for name in names for member in GROUPS.get(name, (name,))]
        return [self.find(name) for name in dict.fromkeys([BASELINE, *members])]
