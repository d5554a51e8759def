"""gzip and bzip2, around any file."""

import bz2
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, cast

from isal import igzip, isal_zlib  # twice as quick as zlib

from classifier.readers.limits import check_contents

DAMAGE = (OSError, EOFError, zlib.error, cast(type[Exception], isal_zlib.error))
CHUNK_BYTES = 1 << 20
IN_MEMORY_BYTES = 32 << 20
MAX_LAYERS = 2  # a .pgm.gz that was compressed again


def first_bytes(stream: IO[bytes]) -> bytes:
    """Enough to tell a format by."""
    stream.seek(0)
    start = stream.read(512)
    stream.seek(0)
    return start


def decompressed(stream: IO[bytes]) -> IO[bytes]:
    """The stream itself, if it is not compressed. Nothing is decompressed until it is read."""
    for _ in range(MAX_LAYERS):
        start = first_bytes(stream)
        if start.startswith(b"\x1f\x8b"):
            stream = cast(IO[bytes], igzip.GzipFile(fileobj=stream, mode="rb"))  # type: ignore[no-untyped-call]
        elif start.startswith(b"BZh"):
            stream = bz2.BZ2File(stream)
    return stream


@contextmanager
def spooled(stream: IO[bytes]) -> Iterator[IO[bytes]]:
    """A copy of the rest of a stream, in which seeking is cheap."""
    with tempfile.SpooledTemporaryFile(IN_MEMORY_BYTES) as copy:
        while chunk := stream.read(CHUNK_BYTES):
            copy.write(chunk)
            check_contents(copy.tell())
        copy.seek(0)
        yield copy
