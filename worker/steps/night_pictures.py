"""The pictures that a summary stores, by the names of its columns."""

import imagecodecs
import numpy as np
import safetensors.numpy

from classifier.arrays import Array
from classifier.nights.keogram import draw_keogram
from classifier.nights.timeline import Timeline
from classifier.sky import display
from webapp import blobs
from webapp.archive.models import Frame, Night
from webapp.archive.pixels import pixels_of


def keograms(night: Night, frames: list[Frame], timeline: Timeline) -> dict[str, str]:
    cuts_by_id: dict[int, Array] = {}
    for piece in night.keogram_pieces.order_by("pk"):
        arrays = safetensors.numpy.load(blobs.read_bytes(piece.sha256))
        cuts_by_id.update(zip(arrays["frame_ids"].tolist(), arrays["cuts"], strict=True))
    cuts = np.stack([cuts_by_id[frame.pk] for frame in frames], axis=1)
    return {
        name: blobs.store_bytes(bytes(imagecodecs.png_encode(draw_keogram(cut, timeline))))
        for name, cut in zip(("vertical_keogram", "horizontal_keogram"), cuts, strict=True)
    }


def cover(night: Night, frames: list[Frame], in_event: Array) -> dict[str, object]:
    """From the middle of the best that the night has: an event, usable sky, or any picture."""
    showing = night.camera.task.event_classes
    choices = (
        [f for f, inside in zip(frames, in_event, strict=True) if inside and f.label in showing]
        or [frame for frame in frames if frame.sky == "usable"]
        or [frame for frame in frames if not frame.corrupt]
        or frames
    )
    frame = choices[len(choices) // 2]
    picture = display.as_jpeg(display.cover_picture(pixels_of(frame), night.disc))
    return {"cover": blobs.store_bytes(picture), "cover_time": frame.time}
