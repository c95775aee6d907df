"""The segment table of an x86-64 core file. Several segments may show the same bytes of it."""

import bisect
import os
import struct
from typing import BinaryIO, NamedTuple

PT_LOAD, PF_READ_WRITE = 1, 6
PN_XNUM = 0xFFFF  # as e_phnum: the count is the first section's sh_info
IDENTITY = b"\x7fELF\x02\x01"
E_PHOFF, E_PHNUM, SH_INFO, SECTION_BYTES = 32, 56, 44, 64
SEGMENT = struct.Struct("<IIQQQQQQ")


class Segment(NamedTuple):
    kind: int
    flags: int
    offset: int
    address: int
    physical: int
    file_bytes: int
    memory_bytes: int
    alignment: int


class Core:
    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        if self.read(0, len(IDENTITY)) != IDENTITY:
            raise ValueError("it is not a 64-bit ELF file")
        table, sections = struct.unpack("<QQ", self.read(E_PHOFF, 16))
        (count,) = struct.unpack("<H", self.read(E_PHNUM, 2))
        if count == PN_XNUM:
            (count,) = struct.unpack("<I", self.read(sections + SH_INFO, 4))
        rows = SEGMENT.iter_unpack(self.read(table, count * SEGMENT.size))
        self.segments = [Segment(*row) for row in rows]
        self.bytes = file.seek(0, os.SEEK_END)
        loads = (segment for segment in self.segments if segment.kind == PT_LOAD)
        self.loads = sorted(loads, key=lambda segment: segment.address)

    def read(self, offset: int, count: int) -> bytes:
        self.file.seek(offset)
        data = self.file.read(count)
        if len(data) != count:
            raise ValueError("it has been cut short")
        return data

    def write(self, offset: int, data: bytes) -> None:
        self.file.seek(offset)
        self.file.write(data)

    def pieces(self, start: int, end: int) -> list[tuple[range, int]]:
        """The parts of [start, end) that were dumped, each with its offset in the file."""
        found = []
        index = max(bisect.bisect(self.loads, start, key=lambda segment: segment.address) - 1, 0)
        while index < len(self.loads) and (segment := self.loads[index]).address < end:
            dumped = min(segment.file_bytes, self.bytes - segment.offset)
            part = range(max(start, segment.address), min(end, segment.address + dumped))
            if part:
                found.append((part, segment.offset + part.start - segment.address))
            index += 1
        return found

    def replace_table(self, segments: list[Segment]) -> None:
        """The new table goes at the end, followed by one empty section that can hold its count."""
        table = self.bytes + -self.bytes % 8
        section = bytearray(SECTION_BYTES)
        struct.pack_into("<I", section, SH_INFO, len(segments))
        self.write(table, b"".join(SEGMENT.pack(*segment) for segment in segments) + section)
        many = len(segments) >= PN_XNUM
        self.write(E_PHOFF, struct.pack("<QQ", table, many * (self.file.tell() - SECTION_BYTES)))
        self.write(E_PHNUM, struct.pack("<4H", min(len(segments), PN_XNUM), SECTION_BYTES, many, 0))
