"""Settling the labels and sky states of nights that were scanned and classified on this machine."""

from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

from classifier.nights.together import decide_together
from classifier.pipeline.classify import Appearance
from classifier.pipeline.cloud import StarFrame, cloud_covers
from classifier.pipeline.count import ClassifiedFrame, FrameState, frame_states
from classifier.pipeline.geometry import Geometry
from classifier.pipeline.scan import ScannedFrame
from classifier.sky.quality import Fault, night_faults
from classifier.tasks import Task, Thresholds, Verdict

Results: TypeAlias = Mapping[ScannedFrame, tuple[Verdict, Appearance]]


class Skies(NamedTuple):
    faults: list[Fault]
    cloud_covers: list[float | None]
    states: list[FrameState]
    verdicts: list[Verdict]  # as the frames decided together


def faults_of(frames: list[ScannedFrame], results: Results) -> list[Fault]:
    return night_faults([results[frame][1].condition for frame in frames])


def verdicts_of(
    frames: list[ScannedFrame],
    results: Results,
    faults: list[Fault],
    task: Task,
    thresholds: Thresholds,
) -> list[Verdict]:
    """Let one night's frames decide together. Those whose UT is unknown each decide alone."""
    own = [results[frame][0] for frame in frames]
    if not all(frame.time_utc for frame in frames):
        return own
    times_s = [frame.time.timestamp() for frame in frames]
    return decide_together(times_s, own, list(map(bool, faults)), task, thresholds)


def skies_of(
    frames: list[ScannedFrame],
    geometry: Geometry,
    results: Results,
    task: Task,
    thresholds: Thresholds,
) -> Skies:
    """The frames are one night's, of one size and in time order. Each has a time and a place."""
    starry, classified, faults = [], [], faults_of(frames, results)
    verdicts = verdicts_of(frames, results, faults, task, thresholds)
    for frame, fault, verdict in zip(frames, faults, verdicts, strict=True):
        looks, heavens = results[frame][1], frame.sun_and_moon
        assert heavens
        time_s = frame.time.timestamp()
        altitudes_deg = heavens.sun_altitude_deg, heavens.moon_altitude_deg
        starry.append(StarFrame(time_s, *altitudes_deg, bool(fault), looks.starlight))
        state = bool(fault), heavens, None, looks.shows_moon
        classified.append(ClassifiedFrame(frame.time, verdict.label, *state))
    covers = cloud_covers(starry, geometry)
    covered = [f._replace(cloud_cover=cover) for f, cover in zip(classified, covers, strict=True)]
    return Skies(faults, covers, frame_states(covered, task, thresholds), verdicts)
