"""Streams for the codecs that Python's own file classes lack, or run without a limit on memory."""

import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from typing import IO, Any

import inflate64

from classifier.readers.limits import DamagedError

CHUNK_BYTES = 1 << 20
# Four times what the strongest preset of 7-Zip asks for. The strongest of xz asks for 64 MiB.
MAX_DICTIONARY_BYTES = 1 << 30
# Deflate64 expands by up to 29,000 times, and its codec gives all of a piece's output at once.
DEFLATE64_PIECE_BYTES = 2048


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Callable[[], Iterator[bytes]]) -> None:
        self.restart, self.chunks = chunks, chunks()
        self.place, self.left = 0, memoryview(b"")
        self.error: Exception | None = None

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        piece = self._take(len(buffer))
        buffer[: len(piece)] = piece
        return len(piece)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        while whence == os.SEEK_END and self._take(CHUNK_BYTES):
            pass
        target = offset if whence == os.SEEK_SET else self.place + offset
        if target < self.place:
            self.chunks, self.place, self.left = self.restart(), 0, memoryview(b"")
        while self.place < target and self._take(target - self.place):
            pass
        return self.place

    def _take(self, count: int) -> memoryview:
        if self.error:  # a generator that has failed would seem to have ended
            raise self.error
        try:
            self.left = self.left or memoryview(next(filter(None, self.chunks), b""))
        except Exception as error:
            self.error = error
            raise
        piece, self.left = self.left[:count], self.left[count:]
        self.place += len(piece)
        return piece


def as_stream(chunks: Callable[[], Iterator[bytes]]) -> IO[bytes]:
    """Return a stream of what `chunks()` yields. To go back, it starts from the beginning."""
    return io.BufferedReader(_Chunks(chunks))


def stored_chunks(stream: IO[bytes], start: int, size_bytes: int) -> Iterator[bytes]:
    """Yield a part of a stream, which may be read elsewhere in between."""
    end = start + size_bytes
    while start < end:
        stream.seek(start)
        if not (chunk := stream.read(min(CHUNK_BYTES, end - start))):
            raise EOFError
        start += len(chunk)
        yield chunk


def decoded_chunks(codec: Any, packed: IO[bytes], end: int) -> Iterator[bytes]:
    """Decompress one stream and stop just after it. Raise EOFError if it does not end by `end`."""
    while not codec.eof:
        data = packed.read(min(CHUNK_BYTES, end - packed.tell())) if codec.needs_input else b""
        chunk = codec.decompress(data, CHUNK_BYTES)
        if not (data or chunk or codec.eof) and packed.tell() >= end:
            raise EOFError
        yield chunk
    packed.seek(-len(codec.unused_data), os.SEEK_CUR)


def xz_codec() -> lzma.LZMADecompressor:
    return lzma.LZMADecompressor(lzma.FORMAT_XZ, memlimit=MAX_DICTIONARY_BYTES + CHUNK_BYTES)


def xz_chunks(packed: IO[bytes]) -> Iterator[bytes]:
    """Decompress every stream in the file. `lzma.open` would take a damaged one for the end."""
    end = packed.seek(0, os.SEEK_END)
    packed.seek(0)
    while skip_zeros(packed):
        yield from decoded_chunks(xz_codec(), packed, end)


def skip_zeros(stream: IO[bytes]) -> bool:
    """Move past any padding, and return whether something follows it."""
    while chunk := stream.read(io.DEFAULT_BUFFER_SIZE):
        if rest := chunk.lstrip(b"\0"):
            stream.seek(-len(rest), os.SEEK_CUR)
            return True
    return False


def deflate64_chunks(packed: IO[bytes]) -> Iterator[bytes]:
    # The codec never frees what it is given, so it is given one buffer again and again.
    codec, piece = inflate64.Inflater(), bytearray(DEFLATE64_PIECE_BYTES)
    while not codec.eof and (data := packed.read(len(piece))):
        piece[:] = data.ljust(len(piece), b"\0")
        yield codec.inflate(piece)


def checked_chunks(stream: IO[bytes], size_bytes: int, crc: int | None) -> Iterator[bytes]:
    """Yield a stream's next bytes, and no more than were stated. Then verify their CRC-32."""
    found = 0
    while size_bytes:
        if not (chunk := stream.read(min(CHUNK_BYTES, size_bytes))):
            raise DamagedError
        size_bytes, found = size_bytes - len(chunk), zlib.crc32(chunk, found)
        yield chunk
    if crc not in (None, found):
        raise DamagedError
