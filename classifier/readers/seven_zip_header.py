"""Parses the header of a 7z archive, as 7-Zip's `7zFormat.txt` lays it out."""

import io
import stat
from dataclasses import dataclass, field
from itertools import accumulate

from classifier.readers.limits import MAX_FILES, TOO_MANY_FILES, DamagedError, UnreadableFileError

# The marks that introduce the parts of a header.
END, HEADER, MAIN_STREAMS, FILES, PACK_INFO, UNPACK_INFO, SUBSTREAMS = 0, 1, 4, 5, 6, 7, 8
SIZES, CRCS, BLOCKS, UNPACKED_SIZES, FILE_COUNTS = 9, 10, 11, 12, 13
NO_STREAM, EMPTY_FILE, NAMES, ATTRIBUTES, PACKED_HEADER = 14, 15, 17, 21, 23
START_BYTES = 32
MAX_ITEMS = 4 * MAX_FILES  # the list of files also holds the folders
MAX_CODERS = 8


@dataclass
class Block:
    """Files that were compressed together, which the format calls a folder."""

    coders: list[tuple[bytes, bytes]]  # each method with its settings, in the order of decoding
    is_chain: bool  # each coder feeds the next, and nothing else
    input_count: int
    last_output: int
    output_count: int
    start: int = 0
    packed_bytes: int = 0
    size_bytes: int = 0
    crc: int | None = None
    parts: list[tuple[int, int | None]] = field(default_factory=list)  # each file's size and CRC


@dataclass(frozen=True)
class Item:
    name: str
    has_stream: bool
    is_folder: bool
    is_link: bool


class Header(io.BytesIO):
    def take(self, count: int) -> bytes:
        if count >= 1 << 32 or len(data := self.read(count)) < count:
            raise DamagedError
        return data

    def number(self) -> int:
        """Read a number, whose first byte has a leading one for each byte that follows."""
        [first] = self.take(1)
        more = 8 - (first ^ 0xFF).bit_length()
        return int.from_bytes(self.take(more), "little") | (first & 0x7F >> more) << 8 * more

    def count(self) -> int:
        if (count := self.number()) > MAX_ITEMS:
            raise UnreadableFileError(TOO_MANY_FILES)
        return count

    def has(self, mark: int) -> bool:
        """Move past this mark if it comes next."""
        if self.take(1)[0] == mark:
            return True
        self.seek(-1, io.SEEK_CUR)
        return False

    def expect(self, mark: int) -> None:
        if not self.has(mark):
            raise DamagedError

    def flags(self, count: int) -> list[bool]:
        data = self.take((count + 7) // 8)
        return [bool(data[i // 8] & 0x80 >> i % 8) for i in range(count)]

    def optional_words(self, count: int, zero_follows: bool = False) -> list[int | None]:
        present = self.flags(count) if self.has(0) else [bool(self.take(1))] * count
        if zero_follows:
            self.expect(0)
        return [int.from_bytes(self.take(4), "little") if there else None for there in present]

    def crcs(self, count: int) -> list[int | None]:
        return self.optional_words(count) if self.has(CRCS) else [None] * count

    def blocks(self) -> list[Block]:
        if self.has(END):
            return []
        self.expect(PACK_INFO)
        start, count = START_BYTES + self.number(), self.count()
        self.expect(SIZES)
        starts = list(accumulate((self.number() for _ in range(count)), initial=start))
        self.crcs(count)
        for mark in (END, UNPACK_INFO, BLOCKS):
            self.expect(mark)
        count = self.count()
        self.expect(0)
        blocks, place = [self._block() for _ in range(count)], 0
        self.expect(UNPACKED_SIZES)
        for block in blocks:
            block.size_bytes = [self.number() for _ in range(block.output_count)][block.last_output]
            block.start, block.packed_bytes = starts[place], starts[place + 1] - starts[place]
            place += block.input_count
        for block, crc in zip(blocks, self.crcs(count), strict=True):
            block.crc, block.parts = crc, [(block.size_bytes, crc)]
        self.expect(END)
        if self.has(SUBSTREAMS):
            self._split(blocks)
        self.expect(END)
        return blocks

    def items(self) -> list[Item]:
        count, details = self.count(), {}
        while mark := self.number():
            details[mark & 0xFF] = Header(self.take(self.number()))
        streamless = details[NO_STREAM].flags(count) if NO_STREAM in details else [False] * count
        empty = iter(details[EMPTY_FILE].flags(sum(streamless)) if EMPTY_FILE in details else [])
        names = ["contents"] * count  # what was piped in has no name
        if NAMES in details:
            names = details[NAMES].read()[1:].decode("utf-16-le", "replace").split("\0", count)[:-1]
        modes: list[int | None] = [None] * count
        if ATTRIBUTES in details:
            modes = details[ATTRIBUTES].optional_words(count, zero_follows=True)
        return [
            Item(name, not bare, bare and not next(empty, False), stat.S_ISLNK((mode or 0) >> 16))
            for name, bare, mode in zip(names, streamless, modes, strict=True)
        ]

    def _block(self) -> Block:
        coders, inputs, outputs = [], 0, 0
        for _ in range(self.count()):
            [flags] = self.take(1)
            method = self.take(flags & 0x0F)
            ins, outs = (self.number(), self.number()) if flags & 0x10 else (1, 1)
            coders.append((method, self.take(self.number()) if flags & 0x20 else b""))
            inputs, outputs = inputs + ins, outputs + outs
            if max(len(coders), inputs, outputs) > MAX_CODERS:
                raise DamagedError
        fed_by = {self.number(): self.number() for _ in range(outputs - 1)}
        input_count = inputs - len(fed_by)
        for _ in range(input_count if input_count > 1 else 0):
            self.number()
        [last] = set(range(outputs)) - set(fed_by.values())
        is_chain = inputs == outputs == len(coders)
        order = [last]
        while is_chain and len(order) < len(coders):
            order.insert(0, fed_by[order[0]])
        coders = [coders[place] for place in order] if is_chain else coders
        return Block(coders, is_chain, input_count, last, outputs)

    def _split(self, blocks: list[Block]) -> None:
        counts = [self.count() for _ in blocks] if self.has(FILE_COUNTS) else [1] * len(blocks)
        if sum(counts) > MAX_ITEMS:
            raise UnreadableFileError(TOO_MANY_FILES)
        self.has(SIZES)
        unchecked = []
        for block, count in zip(blocks, counts, strict=True):
            sizes = [self.number() for _ in range(count - 1)]
            if sum(sizes) > block.size_bytes:
                raise DamagedError
            if count != 1 or block.crc is None:
                unchecked.append((block, [*sizes, block.size_bytes - sum(sizes)][:count]))
        crcs = iter(self.crcs(sum(len(sizes) for _, sizes in unchecked)))
        for block, sizes in unchecked:
            block.parts = [(size_bytes, next(crcs)) for size_bytes in sizes]
        self.expect(END)
