"""What deciding together changes: flicker on a real night, onsets and occurrence on simulated."""

import time
from collections.abc import Callable
from datetime import timedelta

import numpy as np

import classifier
from benchmarks.simulated_nights import FIRST_SEED, analyzed
from benchmarks.tools import reference, report
from classifier.nights.counting import count_frames
from classifier.nights.statistics import NightStatistics, night_statistics
from classifier.nights.together import decide_together
from classifier.simulation import known_nights
from classifier.simulation.airglow import AirglowNight
from classifier.simulation.aurora import AuroraNight, Conditions
from classifier.simulation.depletions import BubbleTrain
from classifier.simulation.known_nights import KnownNight
from classifier.tasks.registry import TASKS

NIGHTS, GRADUAL_FRAMES, TIMED_FRAMES = 8, 40, 12_000
ALONE_AND_TOGETHER = ("own_label", "label")


def growing_bubbles(rng: np.random.Generator) -> KnownNight:
    bubbles = BubbleTrain(rng, depth=0.5, onset_hours=1.5, drift_m_s=100)
    night = AirglowNight(rng, known_nights.any_camera(rng), bubbles, starlight=2)
    dusk, place_deg = known_nights.BUBBLE_DUSK, known_nights.EQUATORIAL_DEG
    night.heavens.set_to(dusk, place_deg)
    minutes = (60 + 4 * step for step in range(GRADUAL_FRAMES))
    frames = {dusk + timedelta(minutes=m): night.frame(m / 60).pixels for m in minutes}
    return KnownNight("bubbles", place_deg, night.camera.lens, frames)


def brightening_aurora(rng: np.random.Generator) -> KnownNight:
    night = AuroraNight(rng, known_nights.any_camera(rng), starlight=5)
    dusk, place_deg = known_nights.NEW_MOON_DUSK, known_nights.ARCTIC_DEG
    night.heavens.set_to(dusk, place_deg)
    frames = {
        dusk + timedelta(seconds=30 * step): night.frame(step / 120, Conditions(curtains, 0.3))
        for step, curtains in enumerate(np.geomspace(0.01, 5, GRADUAL_FRAMES).tolist())
    }
    return KnownNight("aurora", place_deg, night.camera.lens, frames)


SKIES: dict[str, Callable[[np.random.Generator], KnownNight]] = {
    "Bubbles in half the frames, from one frame to the next": known_nights.half_bubble_night,
    "Aurora in half the frames, from one frame to the next": known_nights.half_aurora_night,
    "Bubbles that grow and drift into view": growing_bubbles,
    "Aurora that brightens from nothing": brightening_aurora,
}


def flicker_row() -> list[object]:
    folder = reference() / "aurora/longyearbyen-2013-12-04"
    [night] = classifier.analyze(
        folder, latitude=78.148, longitude=16.043, clock_zone="UTC", progress=False
    )
    frames = night.to_xarray()
    labels = (frames[name].values for name in ALONE_AND_TOGETHER)
    return [frames.sizes["time"], *(np.sum(each[1:] != each[:-1]) for each in labels)]


def counted_both_ways(known: KnownNight) -> tuple[list[NightStatistics], float]:
    """Count the labels of frames alone and together, under the same sky states. Add the cadence."""
    frames, task = analyzed(known).to_xarray(), TASKS[known.task]
    times_s, skies = np.array([utc.timestamp() for utc in known.frames]), frames["sky"].values
    counts = (
        count_frames(times_s, frames[name].values, skies, task, task.thresholds, True)
        for name in ALONE_AND_TOGETHER
    )
    return [night_statistics(counted, task, 0) for counted in counts], times_s[1] - times_s[0]


def onset_row(name: str) -> list[object]:
    rngs = map(np.random.default_rng, range(FIRST_SEED, FIRST_SEED + NIGHTS))
    nights = [counted_both_ways(SKIES[name](rng)) for rng in rngs]
    shifts = []
    for (alone, together), cadence_s in nights:
        if alone.first_seen_s and together.first_seen_s:
            shifts.append(f"{(together.first_seen_s - alone.first_seen_s) / cadence_s:.0f}")
        else:
            shifts.append("lost" if alone.first_seen_s else "new" if together.first_seen_s else "-")
    occurrences = (
        sum(night.event_hours for night in way) / sum(night.usable_hours for night in way)
        for way in zip(*(both for both, _ in nights), strict=True)
    )
    return [name, ", ".join(shifts), *(f"{share:.1%}" for share in occurrences)]


def speed_row() -> list[object]:
    task, times_s = TASKS["aurora"], [3.0 * step for step in range(TIMED_FRAMES)]
    shares = np.random.default_rng(0).dirichlet(np.ones(len(task.classes)), TIMED_FRAMES)
    own, corrupt = list(map(task.verdict, shares)), [False] * TIMED_FRAMES
    started_s = time.process_time()
    decide_together(times_s, own, corrupt, task, task.thresholds)
    return [TIMED_FRAMES, f"{time.process_time() - started_s:.2f}"]


def main() -> None:
    report("Changes of label at Longyearbyen", ["Frames", "Alone", "Together"], [flicker_row()])
    header = ["Sky", "Each night's onset moves, in frames", "Occurrence alone", "Together"]
    report("Simulated nights", header, map(onset_row, SKIES))
    report("Deciding together", ["Frames", "Processor seconds"], [speed_row()])


if __name__ == "__main__":
    main()
