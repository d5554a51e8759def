"""Full-length nights, made by repeating real frames under new times."""

import gzip
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import imagecodecs
import numpy as np
import tifffile

from benchmarks.tools import reference
from classifier.common.arrays import Array

MADE = Path("build/bench")


def themis_night(minutes: int, day: int = 0) -> Path:
    """Write a THEMIS night of twenty frames a file. It is cached, because compressing is slow."""
    folder = MADE / f"themis-{day}-{minutes}"
    folder.mkdir(parents=True, exist_ok=True)
    real = [gzip.decompress(p.read_bytes()) for p in sorted(reference().glob("aurora/themis-*/*"))]

    def write(minute: int) -> None:
        time = datetime(2014, 3, 10, 2) + timedelta(day, minutes=minute)
        path = folder / f"{time:%Y%m%d_%H%M}_gill_themis19_full.pgm.gz"
        if not path.exists():
            stamp = f"{time:%Y-%m-%d %H:%M}".encode()
            path.write_bytes(
                gzip.compress(re.sub(rb"2014-03-10 06:0\d", stamp, real[minute % 3]), 6)
            )

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, range(minutes)))
    return folder.resolve()


def embrace_night(day: int, frames: int = 250) -> dict[str, bytes]:
    """Make an Embrace night near new Moon. Half of it repeats a frame with bubbles.

    The other half repeats a clear frame. Each has its own noise, or the camera would look frozen.
    """
    bubbles, clear = map(tifffile.imread, sorted(reference().glob("airglow/*/*.tif")))
    dusk, rng = datetime(2024, 3, 8, 23) + timedelta(day), np.random.default_rng(day)

    def tiff(pixels: Array) -> bytes:
        noisy = pixels ^ rng.integers(4, size=pixels.shape, dtype=pixels.dtype)
        return bytes(imagecodecs.tiff_encode(noisy, compression="lzw"))  # as Embrace's files are

    return {
        f"O6_CA_{dusk + timedelta(seconds=111 * i):%Y%m%d_%H%M%S}.tif": tiff(
            bubbles if i < frames // 2 else clear
        )
        for i in range(frames)
    }
