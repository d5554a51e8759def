"""Checks a CDF file's internal records, because cdflib trusts every size and link in them.

Left to itself, cdflib allocates whatever a damaged size asks for, follows a circle of links two
billion times, and gives zeros for what is missing. Offsets are those of version 3 of the format.
"""

import math
import os
from collections.abc import Iterator
from itertools import compress
from typing import IO

from classifier.readers.limits import DamagedError, check_contents

UNCOMPRESSED = b"\x00\x00\xff\xff"
# The kinds of record, named by the format's own abbreviations.
CDR, GDR, RVDR, ADR, VXR, VVR, ZVDR, CCR, CPR, CVVR = 1, 2, 3, 4, 6, 7, 8, 10, 11, 13
GZIP = 5
MAX_DIMENSIONS = 10
COMPRESSED_FLAG = 0x4
BYTES_BY_DATA_TYPE = {
    **dict.fromkeys((1, 11, 41, 51, 52), 1),
    **dict.fromkeys((2, 12), 2),
    **dict.fromkeys((4, 14, 21, 44), 4),
    **dict.fromkeys((8, 22, 31, 33, 45), 8),
    32: 16,
}


class Records:
    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.size_bytes = file, file.seek(0, os.SEEK_END)
        self.seen: set[int] = set()
        self.first_blocks: dict[bytes, int] = {}

    def check(self, name_start: bytes) -> None:
        """Check the file's structure, and that of each variable whose name has this start."""
        self.file.seek(4)
        if self.file.read(4) != UNCOMPRESSED:  # the whole file is compressed, under one checksum
            if max(8 + self._number(8), self._number(20)) >= self.size_bytes:
                raise EOFError
            self._record(8, CCR)
            self._record(self._number(20), CPR)
            check_contents(self._number(28))
            return
        gdr = self._number(20)
        if not 0 < self._number(gdr + 36) <= self.size_bytes:  # the stated end of the file
            raise EOFError
        _require(8 + self._record(8, CDR) == gdr)
        self._record(gdr, GDR)
        _require(0 <= self._number(gdr + 56, 4) <= MAX_DIMENSIONS)
        self._chain(self._number(gdr + 12), self._number(gdr + 44, 4), RVDR)
        self._chain(self._number(gdr + 28), self._number(gdr + 48, 4), ADR)
        for vdr in self._chain(self._number(gdr + 20), self._number(gdr + 60, 4), ZVDR):
            self.file.seek(vdr + 84)
            if (name := self.file.read(256).partition(b"\0")[0]).startswith(name_start):
                self._check_variable(vdr, name)

    def first_block(self, name: bytes) -> tuple[int, int, bool]:
        """Return where a checked variable's first values start, their size, and if it is gzip."""
        block = self.first_blocks[name]
        if self._number(block + 8, 4) == VVR:
            return block + 12, self._number(block) - 12, False
        return block + 24, self._number(block + 16), True

    def whole_file_gzip(self) -> tuple[int, int] | None:
        """Return the start and size of a checked file's contents, if they are one gzip stream."""
        self.file.seek(4)
        if self.file.read(4) == UNCOMPRESSED or self._number(self._number(20) + 12, 4) != GZIP:
            return None
        return 40, self._number(8) - 32

    def _check_variable(self, vdr: int, name: bytes) -> None:
        dimensions = self._number(vdr + 340, 4)
        _require(0 <= dimensions <= MAX_DIMENSIONS)
        sizes = [self._number(vdr + 344 + 4 * i, 4) for i in range(dimensions)]
        varying = [self._number(vdr + 344 + 4 * (dimensions + i), 4) for i in range(dimensions)]
        value_bytes = BYTES_BY_DATA_TYPE[self._number(vdr + 20, 4)] * self._number(vdr + 64, 4)
        record_bytes = value_bytes * math.prod(compress(sizes, varying))
        if self._number(vdr + 44, 4) & COMPRESSED_FLAG:
            self._record(self._number(vdr + 72), CPR)
        sparse, stored = self._number(vdr + 48, 4), 0
        for first, last, block in self._blocks(self._number(vdr + 28)):
            _require(first >= stored if sparse else first == stored)
            _require(self._stored_bytes(block) == (last + 1 - first) * record_bytes % 2**32)
            stored = last + 1
            self.first_blocks.setdefault(name, block)
        _require(bool(sparse) or self._number(vdr + 24, 4) < stored)

    def _blocks(self, vxr: int) -> Iterator[tuple[int, int, int]]:
        """Yield each block's first record, last record and offset in the file."""
        while vxr > 0:
            size_bytes = self._record(vxr, VXR)
            room, used = self._number(vxr + 20, 4), self._number(vxr + 24, 4)
            _require(0 <= used <= room <= size_bytes // 16)
            for entry in range(used):
                first, last = (self._number(vxr + 28 + 4 * i, 4) for i in (entry, room + entry))
                place = self._number(vxr + 28 + 8 * (room + entry))
                if self._number(place + 8, 4) == VXR:
                    yield from self._blocks(place)
                else:
                    yield first, last, place
            vxr = self._number(vxr + 12)

    def _stored_bytes(self, block: int) -> int:
        """Return a block's size when decompressed, modulo 2**32 as gzip states it."""
        if self._number(block + 8, 4) == VVR:
            return (self._record(block, VVR) - 12) % 2**32
        packed_bytes = self._number(block + 16)
        _require(4 <= packed_bytes <= self._record(block, CVVR) - 24)
        self.file.seek(block + 24 + packed_bytes - 4)
        return int.from_bytes(self.file.read(4), "little")

    def _chain(self, place: int, count: int, kind: int) -> list[int]:
        places = []
        for _ in range(count):
            self._record(place, kind)
            places.append(place)
            place = self._number(place + 12)
        return places

    def _record(self, place: int, kind: int) -> int:
        """Return the size of a record, which must be of this kind and lie inside the file."""
        size_bytes = self._number(place)
        _require(self._number(place + 8, 4) == kind and 12 <= size_bytes <= self.size_bytes - place)
        _require(kind == CPR or place not in self.seen)
        self.seen.add(place)
        return size_bytes

    def _number(self, place: int, width: int = 8) -> int:
        """Read the big-endian integer at this offset. Return 0 if it is outside the file."""
        self.file.seek(place if 0 <= place < self.size_bytes else self.size_bytes)
        return int.from_bytes(self.file.read(width), "big", signed=True)


def _require(sound: bool) -> None:
    if not sound:
        raise DamagedError
