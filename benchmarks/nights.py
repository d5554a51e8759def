"""Full-length nights, made by repeating real frames under new times."""

import gzip
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

from benchmarks.tools import reference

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

    The other half repeats a clear frame.
    """
    bubbles, clear = (path.read_bytes() for path in sorted(reference().glob("airglow/*/*.tif")))
    dusk = datetime(2024, 3, 8, 23) + timedelta(day)
    return {
        # A trailing count makes each file's bytes its own, as in a real night.
        f"O6_CA_{dusk + timedelta(seconds=111 * i):%Y%m%d_%H%M%S}.tif": (
            (bubbles if i < frames // 2 else clear) + f"{day} {i}".encode()
        )
        for i in range(frames)
    }
