"""Works out how much of a gzip, bzip2 or xz file can be trusted, once reading it has failed.

The checksum comes only at the end of a compressed stream, so nothing in a damaged stream can be
trusted. A stream that was only cut off is correct up to the cut.
"""

import bz2
import os
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any

from isal import igzip_lib

from classifier.readers.compression import (
    DAMAGE,
    GZIP,
    IN_MEMORY_BYTES,
    WRAPPERS,
    XZ,
    decompressed,
    first_bytes,
    spooled,
)
from classifier.readers.decoding import CHUNK_BYTES, decoded_chunks, skip_zeros, xz_codec
from classifier.readers.limits import (
    CUT_OFF,
    DAMAGED,
    FILE_TOO_LARGE,
    MAX_FILE_BYTES,
    UnreadableFileError,
    is_machine_fault,
)

BZIP2_END_MARK = f"{0x177245385090:048b}"
XZ_END_MARK = b"YZ"
# A whole stream may end in this many zeros. More are padding, as a stopped download leaves.
MAX_TRAILING_ZEROS = 9
MAX_DEFLATE_RATIO = 1032
# Damage can make a gzip stream seem to end early, but its output is then close to the size in its
# trailer. In a file that really was cut off, the last four bytes come this close to the output's
# size by chance in one file of 16,000.
TRAILER_TOLERANCE_BYTES = 128 << 10


@dataclass(frozen=True)
class Salvage:
    sound_bytes: int  # how many bytes at the start of the decompressed contents can be trusted
    problem: str  # CUT_OFF, DAMAGED or an empty string


@contextmanager
def verified(packed: IO[bytes]) -> Iterator[tuple[IO[bytes], str]]:
    """Give the part of a file's contents that can be trusted, and what is wrong with the rest."""
    with ExitStack() as stack:
        problem = ""
        try:
            expected_bytes = _stated_size(packed) if first_bytes(packed).startswith(GZIP) else 0
            stream = decompressed(packed)
            if stream is not packed:
                stream = stack.enter_context(spooled(stream, expected_bytes))
        except DAMAGE as error:
            if is_machine_fault(error):
                raise
            stream = stack.enter_context(tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES))
            problem = salvage(packed, stream).problem or DAMAGED
        yield stream, problem


def salvage(
    packed: IO[bytes], copy: IO[bytes] | None = None, max_bytes: int = MAX_FILE_BYTES
) -> Salvage:
    """Measure how much of a compressed file's contents can be trusted, and put that in `copy`."""
    inner_start = b""
    with suppress(*DAMAGE):
        inner_start = first_bytes(decompressed(packed, layers=1))
    if inner_start and not inner_start.startswith(WRAPPERS):
        return _salvage_layer(packed, copy, max_bytes)
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as middle:
        outer = _salvage_layer(packed, middle, max_bytes)
        if not first_bytes(middle).startswith(WRAPPERS):
            return _salvage_layer(packed, copy, max_bytes)
        inner = _salvage_layer(middle, copy, max_bytes)
    return Salvage(inner.sound_bytes, outer.problem or inner.problem)


def _salvage_layer(packed: IO[bytes], copy: IO[bytes] | None, max_bytes: int) -> Salvage:
    start = first_bytes(packed)
    is_xz = start.startswith(XZ)
    size_bytes, without_zeros = packed.seek(0, os.SEEK_END), _size_without_zeros(packed)
    end = min(size_bytes, without_zeros + (0 if is_xz else MAX_TRAILING_ZEROS))
    place = given_bytes = sound_bytes = 0
    problem = ""
    try:
        while place < without_zeros:  # a file may hold several streams, end to end
            packed.seek(place)
            if is_xz:
                skip_zeros(packed)
            for chunk in decoded_chunks(_codec_for(start), packed, end):
                given_bytes += len(chunk)
                if given_bytes > max_bytes:
                    raise UnreadableFileError(FILE_TOO_LARGE)
                if copy:
                    copy.write(chunk)
            place, sound_bytes = packed.tell(), given_bytes
    except EOFError:
        packed.seek(max(0, end - 12))
        if _is_a_trailer(packed.read(min(end, 12)), start, given_bytes - sound_bytes):
            problem = DAMAGED
        else:
            from_zeros = (end - without_zeros) * MAX_DEFLATE_RATIO if end < size_bytes else 0
            problem, sound_bytes = CUT_OFF, max(sound_bytes, given_bytes - from_zeros)
    except DAMAGE as error:
        if is_machine_fault(error):
            raise
        problem = DAMAGED
    if copy:
        copy.truncate(sound_bytes)
        copy.seek(0)
    return Salvage(sound_bytes, problem)


def _codec_for(start: bytes) -> Any:
    if start.startswith(GZIP):
        return igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP)
    return xz_codec() if start.startswith(XZ) else bz2.BZ2Decompressor()


def _is_a_trailer(tail: bytes, start: bytes, given_bytes: int) -> bool:
    """Return whether a file ends in its trailer, which means that it is damaged, not cut off."""
    if start.startswith(XZ):
        return tail.endswith(XZ_END_MARK)
    if not start.startswith(GZIP):
        return BZIP2_END_MARK in "".join(f"{byte:08b}" for byte in tail)
    stated_bytes = int.from_bytes(tail[-4:], "little")
    return abs(stated_bytes - given_bytes % 2**32) <= min(TRAILER_TOLERANCE_BYTES, given_bytes // 2)


def _stated_size(packed: IO[bytes]) -> int:
    """Return the size that a whole gzip file gives for its contents, in its last four bytes."""
    packed.seek(max(0, packed.seek(0, os.SEEK_END) - 4))
    return int.from_bytes(packed.read(4), "little")


def _size_without_zeros(file: IO[bytes]) -> int:
    end = file.seek(0, os.SEEK_END)
    while end:
        start = file.seek(max(0, end - CHUNK_BYTES))
        if kept := file.read(end - start).rstrip(b"\0"):
            return start + len(kept)
        end = start
    return 0
