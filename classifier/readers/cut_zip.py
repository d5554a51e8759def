"""Recovers the whole files from a zip that has lost the directory at its end."""

import os
import struct
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, cast

from classifier.readers.decoding import CHUNK_BYTES
from classifier.readers.limits import CUT_OFF, DAMAGED, check_contents

FILE_HEADER = struct.Struct("<4s2xHH4xIIIHH")
FILE_MARK, DESCRIPTOR_MARK = b"PK\x03\x04", b"PK\x07\x08"
END_MARK, END_RECORD_BYTES = b"PK\x05\x06", 22
LOCKED, SIZES_FOLLOW, UTF8_NAME = 0x1, 0x8, 0x800
SIZE_IS_ELSEWHERE = 0xFFFFFFFF
MAX_DESCRIPTOR_BYTES = 24
READ_BYTES = 64 << 10


def whole_files(stream: IO[bytes], spend: Callable[[int, int], None]) -> list[zipfile.ZipInfo]:
    """List the whole files. `spend(1, size)` is called for each, and may raise to end the list."""
    infos = []
    with suppress(EOFError, zlib.error):
        for info in _walk(stream):
            spend(1, info.file_size)
            infos.append(info)
    return infos


def problem_of(stream: IO[bytes]) -> str:
    """Return DAMAGED if the zip still ends in its closing record, and CUT_OFF if it does not."""
    stream.seek(max(0, stream.seek(0, os.SEEK_END) - END_RECORD_BYTES))
    return DAMAGED if stream.read(len(END_MARK)) == END_MARK else CUT_OFF


def _walk(stream: IO[bytes]) -> Iterator[zipfile.ZipInfo]:
    """Yield the files from their own headers. Here `header_offset` is where the data starts."""
    end, place = stream.seek(0, os.SEEK_END), 0
    while place + FILE_HEADER.size <= end:
        stream.seek(place)
        mark, flags, method, crc, packed_bytes, size_bytes, name_bytes, extra_bytes = (
            FILE_HEADER.unpack(stream.read(FILE_HEADER.size))
        )
        if mark != FILE_MARK:
            return
        name = stream.read(name_bytes).decode("utf-8" if flags & UTF8_NAME else "cp437", "replace")
        start = stream.seek(extra_bytes, os.SEEK_CUR)
        if flags & SIZES_FOLLOW or SIZE_IS_ELSEWHERE in (packed_bytes, size_bytes):
            if method != zipfile.ZIP_DEFLATED or flags & LOCKED:
                return
            size_bytes = _inflated_size(stream)
            packed_bytes = stream.tell() - start
        place = start + packed_bytes
        if place > end:
            return
        if flags & SIZES_FOLLOW:
            after = stream.read(MAX_DESCRIPTOR_BYTES + len(FILE_MARK))
            crc = int.from_bytes(after.removeprefix(DESCRIPTOR_MARK)[:4], "little")
            place += max(0, after.find(FILE_MARK))
        info = zipfile.ZipInfo(name)
        info.flag_bits, info.compress_type, info.CRC = flags, method, crc
        info.header_offset, info.compress_size, info.file_size = start, packed_bytes, size_bytes
        yield info


def open_file(stream: IO[bytes], info: zipfile.ZipInfo) -> IO[bytes]:
    """Open a file that `whole_files` listed. Reading it to its end verifies its checksum."""
    stream.seek(info.header_offset)
    return cast(IO[bytes], zipfile.ZipExtFile(stream, "r", info))


def _inflated_size(stream: IO[bytes]) -> int:
    """Return a file's decompressed size, and leave the stream just after its compressed data."""
    codec, size_bytes = zlib.decompressobj(-zlib.MAX_WBITS), 0
    while not codec.eof:
        data = codec.unconsumed_tail or stream.read(READ_BYTES)
        chunk = codec.decompress(data, CHUNK_BYTES)
        if not (data or chunk):
            raise EOFError
        size_bytes += len(chunk)
        check_contents(size_bytes)
    stream.seek(-len(codec.unused_data), os.SEEK_CUR)
    return size_bytes
