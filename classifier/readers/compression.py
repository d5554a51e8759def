"""Decompresses gzip, bzip2 and xz, which may wrap a file of any format."""

import bz2
import io
import lzma
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, cast

from isal import igzip, isal_zlib  # twice as quick as zlib

from classifier.readers.decoding import CHUNK_BYTES, as_stream, xz_chunks
from classifier.readers.limits import check_contents

DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, cast(type[Exception], isal_zlib.error))
WRAPPERS = GZIP, BZIP2, XZ = b"\x1f\x8b", b"BZh", b"\xfd7zXZ\0"
IN_MEMORY_BYTES = 32 << 20
MAX_LAYERS = 2  # a .pgm.gz that was compressed again


def first_bytes(stream: IO[bytes]) -> bytes:
    """Return enough of the start of a stream to recognize its format, and rewind it."""
    stream.seek(0)
    start = stream.read(512)
    stream.seek(0)
    return start


def decompressed(stream: IO[bytes], layers: int = MAX_LAYERS) -> IO[bytes]:
    """Return a stream of the decompressed contents, or the stream itself if it is not compressed.

    The contents are decompressed only as they are read.
    """
    for _ in range(layers):
        start = first_bytes(stream)
        if start.startswith(GZIP):
            stream = cast(IO[bytes], igzip.GzipFile(fileobj=stream, mode="rb"))  # type: ignore[no-untyped-call]
        elif start.startswith(BZIP2):
            stream = bz2.BZ2File(stream)
        elif start.startswith(XZ):
            stream = as_stream(partial(xz_chunks, stream))
    return stream


@contextmanager
def spooled(stream: IO[bytes], expected_bytes: int = 0) -> Iterator[IO[bytes]]:
    """Copy the rest of a stream to memory or a temporary file, in which seeking is cheap."""
    # A file of the expected size is read in one piece, which spares copying it.
    wanted_bytes = expected_bytes + 1 if expected_bytes < IN_MEMORY_BYTES else 1
    start = stream.read(wanted_bytes)
    if len(start) < wanted_bytes:
        yield io.BytesIO(start)
        return
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as copy:
        copy.write(start)
        while chunk := stream.read(CHUNK_BYTES):
            copy.write(chunk)
            check_contents(copy.tell())
        copy.seek(0)
        yield copy
