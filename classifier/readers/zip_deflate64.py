"""Opens a zip's files that use Deflate64, as Windows does for large ones. zipfile cannot."""

import copy
import zipfile
from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

from classifier.readers.decoding import as_stream, checked_chunks, deflate64_chunks

METHOD = 9


def open_file(opener: Callable[[zipfile.ZipInfo], IO[bytes]], info: zipfile.ZipInfo) -> IO[bytes]:
    """`opener` is made to give the compressed bytes, by telling it that they are not compressed."""
    stored = copy.copy(info)
    stored.compress_type, stored.file_size = zipfile.ZIP_STORED, info.compress_size
    del stored.CRC  # it is that of the decompressed bytes

    def chunks() -> Iterator[bytes]:
        with opener(stored) as packed:
            contents = as_stream(partial(deflate64_chunks, packed))
            yield from checked_chunks(contents, info.file_size, info.CRC)

    return as_stream(chunks)
