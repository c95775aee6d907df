"""The `oscar` commands. Importing this adds them, and watches for cores."""

import contextlib
import tempfile
from collections.abc import Iterator
from pathlib import Path

import gdb
from oscar_gdb import cores, description, runtime

ADDRESS_MASK = (1 << 64) - 1


@contextlib.contextmanager
def plain_errors(context: str = "") -> Iterator[None]:
    """Gdb shows any other exception as a fault in the script."""
    try:
        yield
    except (gdb.error, OSError, ValueError) as error:
        raise gdb.GdbError(f"{context}{error}") from None


def address_of(expression: str) -> int:
    value = gdb.parse_and_eval(expression)
    if value.type.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    if value.type.strip_typedefs().code in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_INT):
        return int(value) & ADDRESS_MASK
    if value.address is None:
        raise gdb.GdbError(f"'{expression}' is not an address, and has none.")
    return int(value.address)


def fault_address() -> int:
    with contextlib.suppress(gdb.error):
        info = gdb.parse_and_eval("$_siginfo")
        if int(info["si_signo"]) == 11 and int(info["si_code"]) > 0:
            return int(info["_sifields"]["_sigfault"]["si_addr"])
    raise gdb.GdbError("This thread did not stop at a fault, so give an address.")


def one_path(argument: str) -> Path:
    words = gdb.string_to_argv(argument)
    if len(words) != 1:
        raise gdb.GdbError("Give one file name, in quotes if it has spaces.")
    return Path(words[0]).expanduser().resolve()


class Oscar(gdb.Command):
    """Look into the heap of a process or core that runs on Oscar."""

    def __init__(self) -> None:
        super().__init__("oscar", gdb.COMMAND_DATA, prefix=True)

    def invoke(self, argument: str, from_tty: bool) -> None:
        if argument:
            raise gdb.GdbError(f'Undefined oscar command: "{argument}".  Try "help oscar".')
        gdb.execute("help oscar")


class Describe(gdb.Command):
    """Say which object lies at an address: live or freed, its size, its stacks and its bytes.
    Usage: oscar describe [EXPRESSION]
    A pointer or a number is the address. For any other value it is that value's own.
    With no expression, it is the address at which the selected thread faulted."""

    def __init__(self) -> None:
        super().__init__("oscar describe", gdb.COMMAND_DATA, gdb.COMPLETE_EXPRESSION)

    def invoke(self, argument: str, from_tty: bool) -> None:
        with plain_errors():
            found = runtime.find()
            address = address_of(argument) if argument else fault_address()
            print("\n".join(description.describe(found, address)))


class Core(gdb.Command):
    """Switch to a copy of the loaded core in which objects can be read at their addresses.
    Usage: oscar core [FILE]
    This happens by itself at the first prompt after a core is loaded. The copy is temporary,
    unless it is given a name; then any debugger can read it without this extension."""

    def __init__(self) -> None:
        super().__init__("oscar core", gdb.COMMAND_FILES, gdb.COMPLETE_FILENAME)
        self.folder: tempfile.TemporaryDirectory[str] | None = None
        self.seen: Path | None = None

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        source = cores.loaded_path()
        if source is None:
            raise gdb.GdbError("No core is loaded.")
        self.switch(runtime.find(), source, one_path(argument) if argument else None)

    def switch(self, found: runtime.Runtime, source: Path, copy: Path | None) -> None:
        with plain_errors(f"Can't make the heap of {source} readable: "):
            if copy and copy.exists():
                raise FileExistsError(f"{copy} exists")
            folder = tempfile.TemporaryDirectory(prefix="oscar-core-")
            copy = copy or Path(folder.name) / "core"
            exact = cores.restore_views(found, source, copy)
            gdb.execute(f"core-file {copy}", to_string=True)
        self.folder, self.seen = folder, cores.loaded_path()
        print(f"oscar: reading the heap through {copy}")
        if not exact:
            print("oscar: this heap is so scattered that freed objects show their slots' new bytes")

    def notice_core(self) -> None:
        source = cores.loaded_path()
        if source is None or source == self.seen:
            self.seen = source
            return
        try:
            found = runtime.find()
            self.seen = source
            self.switch(found, source, None)
        except runtime.NotServing:
            pass
        except (gdb.GdbError, gdb.error) as error:
            print(f"oscar: {error}")

    def clean_up(self, event: object) -> None:
        if self.folder:
            self.folder.cleanup()


class Gcore(gdb.Command):
    """Write a core of the process, as gcore does, without losing page-aligned objects.
    Usage: oscar gcore FILE"""

    def __init__(self) -> None:
        super().__init__("oscar gcore", gdb.COMMAND_FILES, gdb.COMPLETE_FILENAME)

    def invoke(self, argument: str, from_tty: bool) -> None:
        self.dont_repeat()
        path, found = one_path(argument), runtime.find()
        with plain_errors():
            gdb.execute(f"gcore {path}")
            cores.fill_private_views(found, path)


Oscar()
Describe()
Gcore()
core = Core()
gdb.events.before_prompt.connect(core.notice_core)
gdb.events.gdb_exiting.connect(core.clean_up)  # type: ignore[attr-defined]
core.notice_core()
