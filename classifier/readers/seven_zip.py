"""Reads 7z archives as streams, in bounded memory and without writing any file."""

import bz2
import io
import lzma
import os
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO, Any

from isal import igzip_lib

from classifier.readers import decoding
from classifier.readers import seven_zip_header as marks
from classifier.readers.decoding import as_stream, checked_chunks
from classifier.readers.entry import LINK, LOCKED, Entry
from classifier.readers.limits import DamagedError, UnreadableFileError
from classifier.readers.seven_zip_header import START_BYTES, Block, Header, Item

SIGNATURE = b"7z\xbc\xaf\x27\x1c"
START = struct.Struct("<8xIQQI")
MAX_HEADER_BYTES = 64 << 20
COPY, DELTA, LZMA2, LZMA = b"\0", b"\x03", b"\x21", b"\x03\x01\x01"
X86, AES, DEFLATE64 = b"\x03\x03\x01\x03", b"\x06\xf1\x07\x01", b"\x04\x01\x09"
PLAIN_CODECS: dict[bytes, Callable[[], Any]] = {
    b"\x04\x02\x02": bz2.BZ2Decompressor,
    b"\x04\x01\x08": partial(igzip_lib.IgzipDecompressor, igzip_lib.DECOMP_DEFLATE),
}
UNUSUAL = "this 7z does not use LZMA or LZMA2, the usual methods; upload its folder instead"
TOO_GREEDY = "this 7z has a dictionary of over 1 GiB; upload its folder instead"


def entries(stream: IO[bytes]) -> list[Entry]:
    """List the files. They are quickest to open in this order, as they share compressed blocks."""
    try:
        blocks, items = _listing(stream)
    except LookupError as error:
        raise DamagedError from error
    contents = []
    for block in blocks:
        shared, place, problem = _SharedBlock(stream, block), 0, _problem(block)
        for size_bytes, crc in block.parts:
            chunks = partial(shared.chunks, place, size_bytes, crc)
            contents.append((size_bytes, partial(as_stream, chunks), problem))
            place += size_bytes
    stored = zip((item for item in items if item.has_stream), contents, strict=True)
    empty = (item for item in items if not (item.has_stream or item.is_folder))
    return [
        *(
            Entry(i.name, size, opener, LINK if i.is_link else why)
            for i, (size, opener, why) in stored
        ),
        *(Entry(item.name, 0, io.BytesIO, "") for item in empty),
    ]


def _listing(stream: IO[bytes]) -> tuple[list[Block], list[Item]]:
    start = b"".join(decoding.stored_chunks(stream, 0, START_BYTES))
    start_crc, offset, size_bytes, crc = START.unpack(start)
    if not any(start[8:]):  # these are filled in last
        raise EOFError
    if zlib.crc32(start[12:]) != start_crc:
        raise DamagedError
    if START_BYTES + offset + size_bytes > stream.seek(0, os.SEEK_END):
        raise EOFError
    if not size_bytes:
        return [], []
    stream.seek(START_BYTES + offset)
    header = _header(stream, size_bytes, crc)
    if header.has(marks.PACKED_HEADER):
        [block] = header.blocks()
        if problem := _problem(block):
            raise UnreadableFileError(problem)
        header = _header(as_stream(partial(_decoded, stream, block)), block.size_bytes, block.crc)
    header.expect(marks.HEADER)
    blocks = header.blocks() if header.has(marks.MAIN_STREAMS) else []
    return blocks, header.items() if header.has(marks.FILES) else []


def _header(stream: IO[bytes], size_bytes: int, crc: int | None) -> Header:
    if size_bytes > MAX_HEADER_BYTES:
        raise UnreadableFileError("its list of files is over the limit of 64 MiB")
    return Header(b"".join(checked_chunks(stream, size_bytes, crc)))


class _SharedBlock:
    """Decodes a block once for all of its files, and frees its dictionary after the last."""

    def __init__(self, archive: IO[bytes], block: Block) -> None:
        self.decoded = partial(_decoded, archive, block)
        self.size_bytes, self.broken = block.size_bytes, False
        self.stream: IO[bytes] | None = None

    def chunks(self, start: int, size_bytes: int, crc: int | None) -> Iterator[bytes]:
        if self.broken:
            raise DamagedError
        stream = self.stream or as_stream(self.decoded)
        self.stream, self.broken = None, True  # until this file proves sound
        stream.seek(start)
        try:
            yield from checked_chunks(stream, size_bytes, crc)
        except DamagedError:  # only its checksum is wrong, so the next file may be sound
            self._keep(stream, start + size_bytes)
            raise
        self._keep(stream, start + size_bytes)

    def _keep(self, stream: IO[bytes], place: int) -> None:
        self.stream, self.broken = stream if place < self.size_bytes else None, False


def _problem(block: Block) -> str:
    first, *later = methods = [method for method, _ in block.coders]
    if AES in methods:
        return LOCKED
    if not block.is_chain:
        return UNUSUAL
    if first in (LZMA, LZMA2) and set(later) <= {DELTA, X86}:
        greedy = _filters(block)[-1]["dict_size"] > decoding.MAX_DICTIONARY_BYTES
        return TOO_GREEDY if greedy else ""
    return "" if first in (COPY, DEFLATE64, *PLAIN_CODECS) and not later else UNUSUAL


def _decoded(archive: IO[bytes], block: Block) -> Iterator[bytes]:
    if block.start + block.packed_bytes > archive.seek(0, os.SEEK_END):
        raise DamagedError
    packed = as_stream(partial(decoding.stored_chunks, archive, block.start, block.packed_bytes))
    method = block.coders[0][0]
    if method == COPY:
        yield from decoding.stored_chunks(archive, block.start, block.packed_bytes)
    elif method == DEFLATE64:
        yield from decoding.deflate64_chunks(packed)
    else:
        new_codec = PLAIN_CODECS.get(method) or partial(
            lzma.LZMADecompressor, lzma.FORMAT_RAW, filters=_filters(block)
        )
        with suppress(EOFError):  # LZMA has no end mark here, and the files' sizes are checked
            yield from decoding.decoded_chunks(new_codec(), packed, block.packed_bytes)


def _filters(block: Block) -> list[dict[str, int]]:
    """Describe a block's coders as liblzma wants them, in the order of encoding."""
    (method, settings), *later = block.coders
    if len(settings) != (5 if method == LZMA else 1):
        raise DamagedError
    code = settings[0]
    if method == LZMA:
        last = {"id": lzma.FILTER_LZMA1, "lc": code % 9, "lp": code // 9 % 5, "pb": code // 45}
        dictionary_bytes = int.from_bytes(settings[1:], "little")
    else:
        last, dictionary_bytes = {"id": lzma.FILTER_LZMA2}, (2 | code & 1) << code // 2 + 11
    last["dict_size"] = max(4096, min(dictionary_bytes, block.size_bytes))
    earlier = (
        {"id": lzma.FILTER_DELTA, "dist": sum(own) + 1}
        if kind == DELTA
        else {"id": lzma.FILTER_X86}
        for kind, own in reversed(later)
    )
    return [*earlier, last]
