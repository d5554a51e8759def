"""Reading an uploaded skymap safely, and checking that it belongs to a set-up."""

import json
import logging
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile

from classifier.common.errors import InputError
from classifier.sky.skymap import Skymap
from webapp.archive.models import Setup
from webapp.common.typed_json import from_json
from webapp.uploads.setup_nights import nights_under

log = logging.getLogger(__name__)

LARGEST_MB = 100  # a THEMIS skymap has 3.5 MB
PATIENCE_S = 40
UNREADABLE = "This file could not be read in the time and memory that a skymap needs."

_one_at_a_time = threading.Lock()


def skymap_for(setup: Setup, file: "UploadedFile[bytes]") -> Skymap:
    """Raise InputError unless the file is a skymap of this set-up's station and frame size."""
    if (file.size or 0) > LARGEST_MB * 10**6:
        raise InputError(f"This file is too large. A skymap may have at most {LARGEST_MB} MB.")
    skymap, camera = _read(file), setup.camera
    if skymap.station != camera.station.code.upper():
        raise InputError(
            f"This skymap is for the station {skymap.station[:16]}, "
            f"but the camera is at {camera.station.code}."
        )
    own = nights_under(setup).exclude(height_px=0)
    nights = own if own.exists() else camera.nights.exclude(height_px=0)
    sizes_px = sorted(nights.values_list("height_px", "width_px").distinct())
    if not sizes_px:
        raise InputError("A skymap can be added once a night has been processed.")
    if skymap.size_px not in sizes_px:
        raise InputError(
            f"This skymap is for frames of {_size(skymap.size_px)} pixels, "
            f"but the camera's have {' or '.join(map(_size, sizes_px))}."
        )
    return skymap


def _size(size_px: tuple[int, int]) -> str:
    return f"{size_px[1]} by {size_px[0]}"


def _read(file: "UploadedFile[bytes]") -> Skymap:
    with _one_at_a_time, tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "skymap.sav")
        with path.open("wb") as copy:
            copy.writelines(file.chunks())
        command = [sys.executable, "-P", "-m", "webapp.uploads.skymap_process", str(path)]
        # Each thread of the linear algebra library would take its own share of the memory.
        variables = os.environ | {"TMPDIR": folder, "OPENBLAS_NUM_THREADS": "1"}
        try:
            done = subprocess.run(
                command, capture_output=True, check=True, env=variables, timeout=PATIENCE_S
            )
        except (subprocess.CalledProcessError, subprocess.TimeoutExpired) as error:
            log.warning("A skymap was not read: %s %r", error, (error.stderr or b"")[-300:])
            raise InputError(UNREADABLE) from error
    answer = json.loads(done.stdout)
    if "refusal" in answer:
        raise InputError(answer["refusal"])
    return from_json(Skymap, answer["skymap"])
