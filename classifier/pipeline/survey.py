"""The second stage: from a sample of a night's frames to the geometry of its sky."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias, TypeVar

from classifier.common.arrays import Array
from classifier.common.errors import InputError
from classifier.pipeline.pixels import with_pixels
from classifier.pipeline.scan import ScannedFrame, ScannedNight
from classifier.sky.disc import Disc
from classifier.sky.disc_finding import find_disc
from classifier.sky.horizon import sky_share
from classifier.sky.lens import Lens

SAMPLE_FRAMES = 12
# Deeper or larger frames beat their previews even if this share of them is all that there is.
NEARLY_ALL = 0.9

Size: TypeAlias = tuple[int, int]  # height and width in pixels
Item = TypeVar("Item")


@dataclass(frozen=True)
class Optics:
    """What a person has said about how a camera looks at the sky."""

    disc: Disc | None = None  # None: it is found in the frames
    north_deg: float | None = None  # clockwise from the top; None: there is no compass
    mirrored: bool = False
    half_angle_deg: float = 90.0
    horizon_cut_deg: float = 0.0

    def check(self) -> None:
        """Raise InputError for values that the set-up page would refuse too."""
        if self.mirrored and self.north_deg is None:
            raise InputError("A mirror means nothing without north.")
        if not (30 <= self.half_angle_deg <= 110 and 0 <= self.horizon_cut_deg <= 50):
            raise InputError(
                "The half-angle is from 30 to 110°, and the horizon cut from 0 to 50°."
            )


@dataclass(frozen=True)
class Geometry:
    """Where the sky lies in a night's frames. The later stages need nothing else of the camera."""

    disc: Disc
    sky_share: float = 1.0  # of the disc's radius, above the horizon cut
    lens: Lens | None = None  # None: nothing says where north is
    horizon_cut_deg: float = 0.0

    @property
    def sky(self) -> Disc:
        """The part of the disc that lies above the horizon cut."""
        return self.disc.inner(self.sky_share)


def survey(sample: Iterable[Array], optics: Optics) -> Geometry:
    """Find the geometry from the pixels of `sample_of` a night. They are read only if needed."""
    disc = optics.disc or find_disc(sample)
    lens = None
    if optics.north_deg is not None:
        lens = Lens(disc, optics.half_angle_deg, optics.north_deg, optics.mirrored)
    share = sky_share(optics.half_angle_deg, optics.horizon_cut_deg)
    return Geometry(disc, share, lens, optics.horizon_cut_deg)


def sample_of(frames: Sequence[Item]) -> list[Item]:
    """Choose the frames to survey, spread evenly through a night's frames of one size."""
    places = {(2 * i + 1) * len(frames) // (2 * SAMPLE_FRAMES) for i in range(SAMPLE_FRAMES)}
    return [frames[place] for place in sorted(places)]


def usual_size(kinds: Iterable[tuple[int, int, int, int]]) -> Size:
    """Choose the frame size that a night counts, from each height, width, depth and number.

    Frames of other sizes are status images or previews.
    """
    counts: Counter[Size] = Counter()
    deepest: dict[Size, int] = {}
    for height_px, width_px, bits, frames in kinds:
        counts[height_px, width_px] += frames
        deepest[height_px, width_px] = max(bits, deepest.get((height_px, width_px), 0))
    common = (size for size, n in counts.items() if n >= NEARLY_ALL * max(counts.values()))
    return max(common, key=lambda size: (deepest[size], size))


def survey_each_size(night: ScannedNight, optics: Optics) -> dict[ScannedFrame, Geometry]:
    """Survey a scanned night, and return the geometry for every frame and copy in it."""
    geometries = {}
    for size in dict.fromkeys(map(size_of, night.frames)):
        sample = sample_of([frame for frame in night.frames if size_of(frame) == size])
        geometries[size] = survey((pixels for _, pixels in with_pixels(sample)), optics)
    return {frame: geometries[size_of(frame)] for frame in (*night.frames, *night.copies)}


def size_of(frame: ScannedFrame) -> Size:
    return frame.height_px, frame.width_px
