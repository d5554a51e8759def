"""Camera files, made from simulated skies."""

import io
from datetime import UTC, datetime, timedelta
from functools import cache

import imagecodecs
import numpy as np
import tifffile
from PIL import Image

from classifier.simulation.airglow import AirglowNight
from classifier.simulation.camera import SimulatedCamera
from classifier.simulation.depletions import BubbleTrain
from classifier.sky.disc import Disc
from classifier.sky.lens import Lens

LENS = Lens(Disc(64, 64, 61), half_angle_deg=85)
# At Cariri the Sun is far down from here until 06:00, and the Moon is new.
DARK_AT_CARIRI = datetime(2024, 3, 10, 0, 0, tzinfo=UTC)


@cache
def sky(label="empty"):
    rng = np.random.default_rng(9)
    camera = SimulatedCamera(rng, 128, LENS)
    bubbles = BubbleTrain(rng, 0.6, onset_hours=-1, drift_m_s=100) if label == "event" else None
    frame = AirglowNight(rng, camera, bubbles, (0.9 if label == "cloudy" else 0,)).frame(2)
    assert frame.label == label
    return frame.pixels


def tiff(pixels, **options):
    buffer = io.BytesIO()
    tifffile.imwrite(buffer, pixels, **options)
    return buffer.getvalue()


def png(pixels):
    return bytes(imagecodecs.png_encode(np.ascontiguousarray(pixels)))


def jpeg(pixels, **options):
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG", quality=95, **options)
    return buffer.getvalue()


def pgm(pixels, time=None, max_count=65535, comments=None):
    comments = dict(comments or {})
    if time:
        comments["Image request start"] = f"{time:%Y-%m-%d %H:%M:%S.%f} UTC"
    lines = "".join(f'#"{key}" {value}\n' for key, value in comments.items())
    header = f"P5\n{lines}{pixels.shape[1]} {pixels.shape[0]}\n{max_count}\n"
    return header.encode() + pixels.astype(">u2" if max_count > 255 else "u1").tobytes()


def embrace_night(labels, start=DARK_AT_CARIRI, prefix="O6_CA", cadence_min=6):
    """Names and bytes of a frame for each label. At 6 minutes, each covers a tenth of an hour."""
    times = (start + timedelta(minutes=cadence_min * i) for i in range(len(labels)))
    return {
        f"{prefix}_{time:%Y%m%d_%H%M%S}.tif": tiff(sky(label))
        for time, label in zip(times, labels, strict=True)
    }


def write_folder(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
