"""Small pictures of a model's labelled frames, to show beside a frame that resembles them."""

from collections.abc import Mapping, Sequence

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.contrast import equalize, to_bytes, to_grey
from classifier.sky.disc import Disc, round_mask
from classifier.sky.display import as_jpeg

SIZE_PX = 72


def thumbnail(pixels: Array, disc: Disc) -> bytes:
    mask = round_mask(SIZE_PX)
    sky = disc.inner(0.9).crop(to_grey(pixels), SIZE_PX)
    return as_jpeg(to_bytes(equalize(sky, mask) * mask), quality=75)


def pack_thumbnails(thumbnails: Sequence[bytes]) -> dict[str, Array]:
    return {
        "thumbnails": np.frombuffer(b"".join(thumbnails), np.uint8),
        "thumbnail_edges": np.cumsum([0, *map(len, thumbnails)]),
    }


def unpack_thumbnails(weights: Mapping[str, Array]) -> list[bytes]:
    if "thumbnails" not in weights:
        return []
    return [
        part.tobytes() for part in np.split(weights["thumbnails"], weights["thumbnail_edges"])[1:-1]
    ]
