"""Makes these archives with 7-Zip itself: `python -m tests.support.archives.make PATH_OF_7ZZ`."""

import subprocess
import sys
import tempfile
from datetime import timedelta
from pathlib import Path

import numpy as np

from tests.support.files import DARK_AT_CARIRI, pgm, write_folder

FOLDER = Path(__file__).parent
FRAMES = [(np.arange(48 * 64).reshape(48, 64) ** 2 // (7 + i) % 13) for i in range(4)]
FILES = {
    f"Céu/{i}.pgm": pgm(pixels, DARK_AT_CARIRI + timedelta(minutes=i), max_count=255)
    for i, pixels in enumerate(FRAMES)
}
# Only Deflate64 can refer this far back.
FILES |= {"far.log": (bytes(range(256)) + bytes(40_000)) * 2, "empty.log": b""}
OPTIONS = {
    "solid.7z": [],
    "lzma.7z": ["-m0=lzma", "-ms=off", "-mhc=off"],
    "delta.7z": ["-mf=delta:2"],
    "stored.7z": ["-mx0"],
    "ppmd.7z": ["-m0=ppmd"],
    "locked.7z": ["-pword"],
    "deflate64.zip": ["-mm=deflate64"],
}

if __name__ == "__main__":
    for name, options in OPTIONS.items():
        with tempfile.TemporaryDirectory() as scratch:
            files = {n: data for n, data in FILES.items() if name != "stored.7z" or n != "far.log"}
            write_folder(Path(scratch), files)
            (FOLDER / name).unlink(missing_ok=True)
            subprocess.run([sys.argv[1], "a", *options, FOLDER / name], cwd=scratch, check=True)
