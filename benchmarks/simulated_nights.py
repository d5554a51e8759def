"""Occurrence and drift on simulated nights with no set-up, against what was simulated."""

from collections.abc import Callable
from functools import partial

import numpy as np
import xarray as xr

import classifier
from benchmarks.tools import report, scratch
from classifier.simulation import known_nights
from classifier.simulation.known_nights import KnownNight
from classifier.tasks.registry import TASKS

FIRST_SEED, NIGHTS = 200, 12  # seeds below 200 were used for tuning
SKIES: dict[str, Callable[[np.random.Generator], KnownNight]] = {
    "Bubbles, half cloudy": known_nights.half_bubble_night,
    "Aurora, half cloudy": known_nights.half_aurora_night,
    "Bright aurora, half cloudy": partial(known_nights.half_aurora_night, curtains=30),
    "Aurora, half cloudy, the Moon up for half": partial(
        known_nights.half_aurora_night, moonlight=1
    ),
}


def analyzed(known: KnownNight) -> "classifier.Night":
    latitude, longitude = known.place_deg
    with scratch() as folder:
        [night] = classifier.analyze(
            known.write(folder),
            task=known.task,
            latitude=latitude,
            longitude=longitude,
            progress=False,
        )
    return night


def occurrence_row(name: str, seeds: range) -> list[object]:
    known = [SKIES[name](np.random.default_rng(seed)) for seed in seeds]
    nights, task = list(map(analyzed, known)), TASKS[known[0].task]
    frames = xr.concat([night.to_xarray() for night in nights], "time")
    has_event = np.concatenate([night.has_event for night in known])
    usable_by_label = ~np.isin(frames["label"], [*task.cloud_classes, *task.moon_classes])
    shares = (
        has_event[usable_by_label].mean(),
        has_event[frames["sky"].values == "usable"].mean(),
        sum(night.event_hours for night in nights) / sum(night.usable_hours for night in nights),
    )
    return [name, *(f"{share:.1%}" for share in shares)]


def drift_row(seeds: range) -> list[object]:
    errors, sigmas = [], []
    for rng in map(np.random.default_rng, seeds):
        true_m_s = rng.uniform(60, 160)
        events = analyzed(known_nights.drifting_night(rng, true_m_s)).events
        longest = max(events, key=lambda event: event.duration_min, default=None)
        if longest and longest.drift_m_s and longest.drift_error_m_s:
            errors.append(longest.drift_m_s / true_m_s - 1)
            sigmas.append((longest.drift_m_s - true_m_s) / longest.drift_error_m_s)
    sizes = np.abs(errors)
    within = (sizes <= 0.05).sum(), (np.abs(sigmas) <= 2).sum()
    return [len(seeds), len(errors), *within, f"{np.median(errors):+.1%}", f"{sizes.max():.1%}"]


def main() -> None:
    seeds = range(FIRST_SEED, FIRST_SEED + NIGHTS)
    header = ["Sky", "Usable by labels, with an event", "Usable, with an event", "Occurrence"]
    report("Occurrence, where the truth is 50%", header, (occurrence_row(s, seeds) for s in SKIES))
    header = ["Nights", "Measured", "Within 5%", "Within two errors", "Median error", "Worst"]
    report("Drift", header, [drift_row(range(FIRST_SEED, FIRST_SEED + 2 * NIGHTS))])


if __name__ == "__main__":
    main()
