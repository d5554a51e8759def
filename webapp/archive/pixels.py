"""From rows back to pixels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from classifier.common.arrays import Array
from classifier.sky import display
from webapp.archive.models import Frame, Night, SourceFile
from webapp.storage import blobs


def with_pixels(frames: Iterable[Frame]) -> Iterator[tuple[Frame, Array]]:
    """File by file, decoding each once and no further than its last wanted frame.

    The database is asked at the call, so another thread may take the frames.
    """
    by_source: dict[int, dict[int, Frame]] = defaultdict(dict)
    for frame in frames:
        by_source[frame.source_id][frame.index] = frame
    sources = SourceFile.objects.in_bulk(by_source)
    return (pair for pk, wanted in by_source.items() for pair in _read(sources[pk], wanted))


def _read(source: SourceFile, wanted: dict[int, Frame]) -> Iterator[tuple[Frame, Array]]:
    for raw in source.read(min(wanted)):
        if frame := wanted.pop(raw.index, None):
            yield frame, raw.pixels
        if not wanted:
            break


def pixels_of(frame: Frame) -> Array:
    [(_, pixels)] = with_pixels([frame])
    return pixels


def store_cover(frame: Frame, night: Night) -> str:
    """The frame's disc as a picture to show off, by its hash."""
    # A pinned frame may be a copy of another size than the night counts.
    disc = night.disc
    if frame.width_px != night.width_px:
        disc = disc.scaled(frame.width_px / night.width_px)
    sky = disc.inner(night.sky_share)
    return blobs.store_bytes(display.as_jpeg(display.cover_picture(pixels_of(frame), sky)))
