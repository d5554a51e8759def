"""Camera files, made from simulated skies."""

import io
import tarfile
import tempfile
import zipfile
from datetime import UTC, datetime, timedelta
from functools import cache
from pathlib import Path

import av
import h5py
import imagecodecs
import numpy as np
import tifffile
from astropy.io import fits as astropy_fits
from cdflib.cdfwrite import CDF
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


def sky_at(time, label="empty"):
    """Frames of different times differ by a few counts, or their camera would look frozen."""
    return sky(label) + np.uint16((3600 * time.hour + 60 * time.minute + time.second) % 97)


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


def fits(pixels, **header):
    buffer = io.BytesIO()
    cards = [(key.replace("_", "-"), value) for key, value in header.items()]
    astropy_fits.PrimaryHDU(pixels.copy(), astropy_fits.Header(cards)).writeto(buffer)
    return buffer.getvalue()


def hdf5(contents, attributes=None):
    buffer = io.BytesIO()
    with h5py.File(buffer, "w") as file:
        for path, value in contents.items():
            file[path] = value
        for path, values in (attributes or {}).items():
            (file[path] if path in file else file.create_group(path)).attrs.update(values)
    return buffer.getvalue()


def trex(images, times):
    """`images` has time last, or no time axis."""
    stamps = np.array([f"{time:%Y-%m-%d %H:%M:%S.%f} UTC" for time in times], "S")
    attributes = {f"metadata/frame/frame{i}": {"exposure": "3000"} for i in range(len(times))}
    attributes["metadata/file"] = {"site_unique_id": "gill", "imager_unique_id": "rgb-04"}
    return hdf5({"data/images": images, "data/timestamp": stamps}, attributes)


def themis_cdf(frames, times, time_last=False, kind="asf", compress=0, **file_options):
    """`frames` are in the PGM files' order. A CDF holds them turned by 180 degrees."""
    frames = [np.rot90(frame, 2) for frame in frames]
    times_s = np.array([time.timestamp() for time in times])
    records = np.stack(frames, -1)[None] if time_last else np.stack(frames)
    variables = {
        f"thg_{kind}_gill": (CDF.CDF_UINT2, records),
        f"thg_{kind}_gill_time": (CDF.CDF_DOUBLE, times_s),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "hour.cdf")
        file = CDF(path, {"Majority": "row_major", **file_options})
        for name, (data_type, values) in variables.items():
            shape = {"Num_Elements": 1, "Rec_Vary": True, "Dim_Sizes": list(values.shape[1:])}
            file.write_var(
                {"Variable": name, "Data_Type": data_type, "Compress": compress, **shape},
                var_data=values,
            )
        file.close()
        return path.read_bytes()


def movie(frames, container="mp4", codec="libx264", layout="yuv420p", muxing=None, **options):
    with tempfile.NamedTemporaryFile() as file:  # moving the index to the front needs a path
        with av.open(file.name, "w", container, options=muxing) as output:
            video = output.add_stream(codec, 10, {"g": "4", **options})
            (video.height, video.width), video.pix_fmt = frames[0].shape[:2], layout
            video.thread_count = 1
            for pixels in frames:
                kind = "rgb24" if pixels.ndim == 3 else "gray" + "16le" * (pixels.itemsize - 1)
                output.mux(video.encode(av.VideoFrame.from_ndarray(pixels, kind)))
            output.mux(video.encode())
        return file.read()


def gif(frames):
    first, *later = map(Image.fromarray, frames)
    first.save(buffer := io.BytesIO(), "GIF", save_all=True, append_images=later)
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data in files.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return buffer.getvalue()


def embrace_night(labels, start=DARK_AT_CARIRI, prefix="O6_CA", cadence_min=6):
    """Names and bytes of a frame for each label. At 6 minutes, each covers a tenth of an hour."""
    times = (start + timedelta(minutes=cadence_min * i) for i in range(len(labels)))
    return {
        f"{prefix}_{time:%Y%m%d_%H%M%S}.tif": tiff(sky_at(time, label))
        for time, label in zip(times, labels, strict=True)
    }


def write_folder(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
    return folder
