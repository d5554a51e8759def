"""PNG, through libpng: Pillow would cut 16-bit colour to 8 bits."""

import struct
from collections.abc import Iterator
from typing import IO

import imagecodecs

from classifier.readers.frame import RawFrame, check_size, without_alpha

NAME = "PNG"
SIGNATURES = (b"\x89PNG\r\n\x1a\n",)


def decode(stream: IO[bytes]) -> Iterator[RawFrame]:
    data = stream.read()
    width_px, height_px = struct.unpack_from(">II", data, 16)
    check_size(height_px, width_px)
    yield RawFrame(without_alpha(imagecodecs.png_decode(data)))
