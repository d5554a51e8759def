"""Settling the sky states of nights that were scanned and classified on this machine."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from classifier.pipeline.classify import Appearance
from classifier.pipeline.cloud import StarFrame, cloud_covers
from classifier.pipeline.count import ClassifiedFrame, FrameState, frame_states
from classifier.pipeline.geometry import Geometry
from classifier.pipeline.scan import ScannedFrame
from classifier.tasks import Task, Thresholds, Verdict

Results: TypeAlias = Mapping[ScannedFrame, tuple[Verdict, Appearance]]


class Skies(NamedTuple):
    cloud_covers: list[float | None]
    states: list[FrameState]


def skies_of(
    frames: list[ScannedFrame],
    geometry: Geometry,
    results: Results,
    task: Task,
    thresholds: Thresholds,
) -> Skies:
    """The frames are one night's, of one size and in time order. Each has a time and a place."""
    starry, classified = [], []
    for frame in frames:
        (verdict, looks), heavens = results[frame], frame.sun_and_moon
        assert heavens
        time_s = frame.time.timestamp()
        starry.append(StarFrame(time_s, heavens.sun_altitude_deg, looks.corrupt, looks.starlight))
        state = looks.corrupt, heavens, None, looks.shows_moon
        classified.append(ClassifiedFrame(frame.time, verdict.label, *state))
    covers = cloud_covers(starry, geometry)
    covered = [f._replace(cloud_cover=cover) for f, cover in zip(classified, covers, strict=True)]
    return Skies(covers, frame_states(covered, task, thresholds))
