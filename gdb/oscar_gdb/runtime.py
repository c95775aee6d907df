"""Finds the copy of the runtime that serves the heap, and reads its variables and tables."""

import gdb

PAGE = 4096


def read(address: int, count: int) -> bytes:
    return bytes(gdb.selected_inferior().read_memory(address, count))


def number_at(address: int, width: int) -> int:
    return int.from_bytes(read(address, width), "little")


def array_bytes(array: gdb.Value) -> bytes:
    return read(int(array[0].address), array.type.sizeof)


def field_of(kind: gdb.Type, name: str) -> gdb.Field:
    return next(field for field in kind.fields() if field.name == name)


class NotServing(gdb.GdbError):
    """There is no heap of Oscar's to look at."""


class Runtime:
    """Valid until the inferior runs. See oscar/preload/debugger.c."""

    def __init__(self, objfile: gdb.Objfile, anchor: gdb.Value) -> None:
        self.objfile = objfile
        self.anchor = anchor

    def constant(self, name: str) -> int:
        return int(self.anchor[name])

    def enum(self, kind: str, name: str) -> int:
        return int(field_of(self.anchor[kind].type, name).enumval)

    def name_in(self, kind: str, number: int) -> str:
        return str(gdb.Value(number).cast(self.anchor[kind].type))

    def history_option(self) -> str:
        return self.name_in("history_option", int(self.anchor["options"]["history"]))

    def record(self, kind: str, address: int) -> gdb.Value:
        return gdb.Value(address).cast(self.anchor[kind].type).dereference()

    def area(self, name: str, extent: str = "mapped") -> range:
        bounds = self.anchor["areas"][self.enum("area", f"AREA_{name}")]
        return range(int(bounds["start"]), int(bounds["start"]) + int(bounds[extent]))

    def private(self, function: str, name: str) -> gdb.Value:
        """A static variable of the source file that defines a function."""
        symbol = self.objfile.lookup_global_symbol(function)
        if symbol is None:
            raise gdb.GdbError(f"{self.objfile.filename} is of another version of Oscar.")
        variable, _ = gdb.lookup_symbol(name, symbol.symtab.static_block())
        assert variable is not None
        return variable.value()

    def chunk_word(self, address: int) -> int:
        shadows, table = self.area("SHADOWS", "capacity"), self.area("CHUNKS")
        place = table.start + (address - shadows.start) // self.constant("chunk") * 4
        return number_at(place, 4) if address in shadows and place in table else 0

    def region(self, word: int) -> tuple[str, int]:
        """The kind and the address of the record that a chunk's word names."""
        if word <= self.constant("chunk_flags"):
            return "", 0
        address = self.area("CHUNKS").start + word * self.constant("record_unit")
        kind = int(self.record("view", address)["region"]["kind"])
        return self.name_in("region_kind", kind), address

    def region_words(self) -> set[int]:
        table = self.area("CHUNKS")
        return set(memoryview(read(table.start, len(table))).cast("I"))

    def mapped_views(self) -> list[gdb.Value]:
        regions = map(self.region, self.region_words())
        views = (self.record("view", at) for kind, at in regions if kind == "REGION_VIEW")
        return [view for view in views if not view["region"]["retired"]]


def find() -> Runtime:
    """`oscar run --libc --debug` loads two copies, and only one of them starts."""
    if not gdb.selected_inferior().threads():
        raise NotServing("There is no process or core.")
    for objfile in gdb.objfiles():
        symbol = objfile.lookup_static_symbol("oscar_debugger")  # type: ignore[attr-defined]
        if symbol is not None and int(symbol.value()["areas"]["start"]):
            return Runtime(objfile, symbol.value())
    raise NotServing(
        "Oscar has not started in this process, or its library is missing or has been stripped."
    )
