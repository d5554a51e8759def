"""JPEG. The EXIF orientation is ignored: a camera that points straight up sets it at random."""

from collections.abc import Iterator
from datetime import datetime
from typing import IO

import numpy as np
from PIL import ExifTags, Image, JpegImagePlugin

from classifier.readers.frame import RawFrame, check_size

NAME = "JPEG"
SIGNATURES = (b"\xff\xd8\xff",)


def decode(stream: IO[bytes]) -> Iterator[RawFrame]:
    with JpegImagePlugin.JpegImageFile(stream) as image:
        check_size(image.height, image.width)
        pixels = np.asarray(image if image.mode == "L" else image.convert("RGB"))
        time = _exposure_time(image)
    yield RawFrame(pixels, time)


def _exposure_time(image: Image.Image) -> datetime | None:
    tags = image.getexif().get_ifd(ExifTags.IFD.Exif)
    stamp = str(tags.get(ExifTags.Base.DateTimeOriginal, "")).strip("\0 ")
    offset = str(tags.get(ExifTags.Base.OffsetTimeOriginal, "")).strip("\0 :")
    try:
        return datetime.fromisoformat(stamp.replace(":", "-", 2) + offset)
    except ValueError:  # a camera whose clock is unset writes blanks or zeros
        return None
