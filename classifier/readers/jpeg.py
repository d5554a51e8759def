"""JPEG. The EXIF orientation is ignored: a camera that points straight up sets it at random."""

from collections.abc import Iterator
from typing import IO

import numpy as np
from PIL import JpegImagePlugin

from classifier.readers.exif import time_in_block
from classifier.readers.frame import RawFrame
from classifier.readers.limits import check_size

NAME = "JPEG"
SIGNATURES = (b"\xff\xd8\xff",)


def decode(stream: IO[bytes], first: int) -> Iterator[RawFrame]:
    if first:
        return
    with JpegImagePlugin.JpegImageFile(stream) as image:
        check_size(image.height, image.width)
        pixels = np.asarray(image if image.mode in ("L", "RGB") else image.convert("RGB"))
        time = time_in_block(image.info.get("exif"))
    yield RawFrame(pixels, time)
