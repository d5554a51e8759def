"""From rows back to pixels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from classifier.arrays import Array
from webapp.archive.models import Frame, SourceFile


def with_pixels(frames: Iterable[Frame]) -> Iterator[tuple[Frame, Array]]:
    """File by file, decoding each once and no further than its last wanted frame."""
    by_source: dict[int, dict[int, Frame]] = defaultdict(dict)
    for frame in frames:
        by_source[frame.source_id][frame.index] = frame
    sources = SourceFile.objects.in_bulk(by_source)
    for source_id, wanted in by_source.items():
        for raw in sources[source_id].read():
            if frame_row := wanted.pop(raw.index, None):
                yield frame_row, raw.pixels
            if not wanted:
                break


def pixels_of(frame: Frame) -> Array:
    [(_, pixels)] = with_pixels([frame])
    return pixels
