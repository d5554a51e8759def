"""Takes frames out of a CDF record that holds a whole hour, which cdflib can only load whole."""

from collections.abc import Iterator
from functools import partial
from typing import IO, Any

import numpy as np

from classifier.common.arrays import Array
from classifier.readers.cdf_records import Records
from classifier.readers.compression import decompressed
from classifier.readers.decoding import CHUNK_BYTES, as_stream, stored_chunks
from classifier.readers.limits import DamagedError, UnreadableFileError

BLOCK_BYTES = 64 << 20
BIG_ENDIAN_ENCODINGS = (1, 2, 5, 7, 9, 11, 12, 18)
PIXEL_TYPES = {1: "i1", 2: "i2", 4: "i4", 11: "u1", 12: "u2", 14: "u4", 21: "f4", 44: "f4"}


def frames(records: Records, info: Any, variable: Any, first: int) -> Iterator[Array]:
    """Yield the frames from `first` on. `info` and `variable` are cdflib's descriptions."""
    if variable.Data_Type not in PIXEL_TYPES:
        raise UnreadableFileError("its pixels are not of a type that THEMIS writes")
    order = ">" if info.Encoding in BIG_ENDIAN_ENCODINGS else "<"
    dtype = np.dtype(order + PIXEL_TYPES[variable.Data_Type])
    height_px, width_px, count = variable.Dim_Sizes
    frame_bytes = height_px * width_px * dtype.itemsize
    start, size_bytes, is_gzip = records.first_block(variable.Variable.encode())
    step = 1  # a page asks for one frame, and more are read at a time only once more are wanted
    while first < count:
        wanted = slice(first, min(first + step, count))
        stream = records.file
        stream.seek(start)
        if is_gzip:
            stream = decompressed(as_stream(partial(stored_chunks, stream, start, size_bytes)), 1)
        if info.Majority == "Row_major":
            block = _columns(stream, dtype, height_px * width_px, count, wanted)
            block = block.T.reshape(-1, height_px, width_px)
        else:
            stream.seek(stream.tell() + first * frame_bytes)
            data = stream.read((wanted.stop - first) * frame_bytes)
            block = np.frombuffer(data, dtype).reshape(-1, width_px, height_px).swapaxes(1, 2)
        while is_gzip and stream.read(CHUNK_BYTES):  # the checksum comes last
            pass
        if len(block) != wanted.stop - first:
            raise DamagedError
        yield from block
        first, step = wanted.stop, max(1, BLOCK_BYTES // frame_bytes)


def _columns(stream: IO[bytes], dtype: Any, pixel_count: int, count: int, wanted: slice) -> Array:
    """Pick some times out of a table that has a row of all the times for each pixel."""
    picked = np.empty((pixel_count, wanted.stop - wanted.start), dtype)
    step = max(1, CHUNK_BYTES // (count * dtype.itemsize))
    for row in range(0, pixel_count, step):
        rows = min(step, pixel_count - row)
        table = np.frombuffer(stream.read(rows * count * dtype.itemsize), dtype)
        picked[row : row + rows] = table.reshape(rows, count)[:, wanted]
    return picked
