"""The third stage: from frames, their geometry and a model to each frame's label and quality."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from classifier.common.arrays import Array
from classifier.models.explanation import Explanation
from classifier.models.interface import Model
from classifier.nights.keogram import zenith_cuts
from classifier.pipeline.exposure import Exposure, meridian_for, sky_of
from classifier.pipeline.geometry import Geometry
from classifier.pipeline.pixels import with_pixels
from classifier.pipeline.scan import ScannedFrame
from classifier.sky import previews
from classifier.sky.lens import Lens
from classifier.sky.quality import examine
from classifier.tasks import Task, Verdict


@dataclass(frozen=True)
class Appearance:
    """What a frame shows whatever the model is."""

    condition: Array  # see `quality.night_faults`
    cuts: Array  # (2, CUT_PX): its column in each of the two keograms
    preview: bytes  # a small JPEG; empty unless it was asked for
    starlight: Array | None  # see `Sightlines.starlight`; None if the camera has shown no stars
    shows_moon: bool  # as far as is known


def classify(exposures: Iterable[Exposure], model: Model) -> Iterator[tuple[Verdict, Explanation]]:
    """Yield each frame's verdict and the reasons for it, in order. The frames are streamed."""
    from classifier.models import compute, inference  # these load torch

    moon_altitudes_deg: deque[float | None] = deque()

    def prepared() -> Iterator[Array]:
        for exposure in exposures:
            moon_altitudes_deg.append(exposure.moon_altitude_deg)
            yield model.prepare(*sky_of(exposure))

    # On a CPU no core is idle, so nothing is gained by preparing frames ahead.
    for stack in inference.stacked(prepared(), overlap=compute.device().type == "cuda"):
        altitudes_deg = [moon_altitudes_deg.popleft() for _ in stack]
        outputs, explanations = model.explain(stack, altitudes_deg)
        verdicts = map(model.task.verdict, outputs, altitudes_deg)
        yield from zip(verdicts, explanations, strict=True)


def appearance(exposure: Exposure, with_preview: bool = False) -> Appearance:
    """Check a frame's quality, and take from it what keograms, previews and cloud cover need."""
    grey, geometry, time_s = exposure.grey, exposure.geometry, exposure.time_s
    small, sky, stars = previews.reduced(grey), geometry.sky, geometry.calibration
    # Without a compass, the keograms are cut along the picture's axes.
    lens, reach_deg = Lens(sky), 90.0
    if geometry.lens:
        lens, cut_deg = geometry.lens, geometry.horizon_cut_deg
        reach_deg = min(lens.half_angle_deg, 90 - cut_deg if cut_deg else 180)
    starlight, shows_moon = None, False
    if stars and time_s is not None:
        starlight = stars.sightlines.starlight(grey, time_s)
        shows_moon = stars.sightlines.shows_moon(grey, time_s)
    return Appearance(
        examine(grey, sky),
        zenith_cuts(small, lens.scaled(1 / previews.reduction(grey.shape)), reach_deg),
        previews.preview(exposure.pixels, small, sky) if with_preview else b"",
        starlight,
        shows_moon,
    )


def classify_scanned(
    geometries: Mapping[ScannedFrame, Geometry], model: Model
) -> Iterator[tuple[ScannedFrame, Verdict, Appearance]]:
    """Classify frames from files on this machine, and yield them file by file."""
    seen: deque[tuple[ScannedFrame, Appearance]] = deque()

    def exposures() -> Iterator[Exposure]:
        for frame, pixels in with_pixels(geometries):
            time_s = frame.time_utc.timestamp() if frame.time_utc else None
            geometry = geometries[frame]
            meridian_deg = meridian_for(
                model.task, geometry, frame.source.place_deg, frame.time_utc
            )
            exposure = Exposure(pixels, geometry, frame.moon_altitude_deg, time_s, meridian_deg)
            seen.append((frame, appearance(exposure)))
            yield exposure

    for verdict, _ in classify(exposures(), model):
        frame, looks = seen.popleft()
        yield frame, verdict, looks


def event_probability(probabilities: Mapping[str, float], task: Task) -> float:
    """Add up the probabilities of the task's event classes."""
    return round(min(1, sum(probabilities[name] for name in task.event_classes)), 4)
