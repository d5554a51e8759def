"""Small copies of frames, for playing a night and for grids. A reel is many in one file."""

import json
import math
import struct
from collections.abc import Mapping
from functools import lru_cache

import imagecodecs
import numpy as np
from PIL import Image

from classifier.common.arrays import Array
from classifier.sky.contrast import to_grey
from classifier.sky.disc import Disc

MAX_SIDE_PX = 288
QUALITY = 60
HEADER_LENGTH = struct.Struct(">I")


def reduction(shape: tuple[int, ...]) -> int:
    return math.ceil(max(shape[:2]) / MAX_SIDE_PX)


def reduced(grey: Array) -> Array:
    """The mean of each block of `reduction` pixels a side."""
    factor = reduction(grey.shape)
    return grey if factor == 1 else np.asarray(Image.fromarray(grey).reduce(factor))


def preview(pixels: Array, small_grey: Array, disc: Disc) -> bytes:
    """A JPEG of its `shades`. `disc` is the frame's."""
    small = small_grey
    if pixels.ndim == 3:
        small = np.dstack([reduced(to_grey(pixels[..., plane])) for plane in range(3)])
    small_disc = disc.scaled(1 / reduction(pixels.shape))
    return bytes(imagecodecs.jpeg8_encode(shades(small, small_disc), level=QUALITY))


def shades(counts: Array, disc: Disc) -> Array:
    """The square root of float counts, stretched over the sky, as uint8."""
    sky = np.sort(counts[::4, ::4][_sample(disc, counts.shape[:2])], axis=None)
    low, high = sky[len(sky) // 200], sky[-1 - len(sky) // 500]
    level = (counts - low) * np.float32(255**2 / (high - low or 1))
    return np.asarray(np.sqrt(level.clip(0, 255**2, out=level), out=level), dtype=np.uint8)


@lru_cache(maxsize=2)
def _sample(disc: Disc, shape: tuple[int, int]) -> Array:
    inside = disc.inner(0.9).mask(*shape)[::4, ::4]
    return inside if inside.any() else ~inside


def pack_reel(previews: Mapping[int, bytes]) -> bytes:
    """A length, that much JSON listing each frame's id and size, and the JPEGs end to end."""
    header = json.dumps([(frame_id, len(jpeg)) for frame_id, jpeg in previews.items()]).encode()
    return b"".join([HEADER_LENGTH.pack(len(header)), header, *previews.values()])


def unpack_reel(reel: bytes) -> dict[int, bytes]:
    place = HEADER_LENGTH.size + HEADER_LENGTH.unpack_from(reel)[0]
    previews = {}
    for frame_id, size_bytes in json.loads(reel[HEADER_LENGTH.size : place]):
        previews[frame_id] = reel[place : place + size_bytes]
        place += size_bytes
    return previews
