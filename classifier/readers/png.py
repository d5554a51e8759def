"""PNG, through libpng: Pillow would cut 16-bit colour to 8 bits."""

import struct
from collections.abc import Iterator
from typing import IO

import imagecodecs

from classifier.readers.exif import time_in_block
from classifier.readers.frame import RawFrame, without_alpha
from classifier.readers.limits import check_size

NAME = "PNG"
SIGNATURES = (b"\x89PNG\r\n\x1a\n",)
MAX_BYTES_A_PIXEL = 9  # 16-bit colour and alpha, stored without compression
MAX_METADATA_BYTES = 16 << 20


def decode(stream: IO[bytes], first: int) -> Iterator[RawFrame]:
    if first:
        return
    data = stream.read(24)
    width_px, height_px = struct.unpack_from(">II", data, 16)
    check_size(height_px, width_px)
    data += stream.read(height_px * width_px * MAX_BYTES_A_PIXEL + MAX_METADATA_BYTES)
    yield RawFrame(without_alpha(imagecodecs.png_decode(data)), time_in_block(_exif(data)))


def _exif(data: bytes) -> bytes | None:
    place = len(SIGNATURES[0])
    while place + 8 <= len(data):
        length, kind = struct.unpack_from(">I4s", data, place)
        if kind == b"IEND":
            break
        if kind == b"eXIf":
            return data[place + 8 : place + 8 + length]
        place += length + 12
    return None
