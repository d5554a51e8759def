"""From rows back to pixels."""

from collections.abc import Iterable, Iterator

from django.db.models import prefetch_related_objects

from classifier.common.arrays import Array
from classifier.pipeline import pixels as pipeline
from classifier.sky import display
from webapp.archive.models import Frame, Night
from webapp.storage import blobs


def with_pixels(frames: Iterable[Frame]) -> Iterator[tuple[Frame, Array]]:
    """Yield each frame with its pixels. The database is asked at the call, and not again."""
    wanted = list(frames)
    prefetch_related_objects(wanted, "source")
    return pipeline.with_pixels(wanted)


def pixels_of(frame: Frame) -> Array:
    [(_, pixels)] = with_pixels([frame])
    return pixels


def store_cover(frame: Frame, night: Night) -> str:
    """Store a picture of the frame's sky for the gallery, and return its hash."""
    # A pinned frame may be a copy of another size than the night counts.
    disc = night.disc
    if frame.width_px != night.width_px:
        disc = disc.scaled(frame.width_px / night.width_px)
    sky = disc.inner(night.sky_share)
    return blobs.store_bytes(display.as_jpeg(display.cover_picture(pixels_of(frame), sky)))
