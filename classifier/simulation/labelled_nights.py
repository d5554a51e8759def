"""Writes a labelled folder of simulated bubble nights, like one station's archive."""

import csv
from datetime import UTC, datetime, timedelta
from pathlib import Path

import imagecodecs
import numpy as np

from classifier.simulation import simulated_name
from classifier.simulation.airglow import AirglowNight
from classifier.simulation.camera import SimulatedCamera

FIRST_DUSK = datetime(2024, 1, 1, 22, tzinfo=UTC)
CADENCE_HOURS = 254 / 3600


def write_labelled_nights(
    folder: Path, nights: int, frames_a_night: int, size_px: int, seed: int
) -> None:
    """Write a run of consecutive frames from each of one camera's nights, and `labels.csv`."""
    rng = np.random.default_rng([seed, 1])  # no seed gives a night that the starter trained on
    camera = SimulatedCamera(rng, size_px)
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "labels.csv").open("x", newline="") as table:
        labels = csv.writer(table)
        labels.writerow(["file", "label", "night"])
        for day in range(nights):
            night, dusk = AirglowNight.random(rng, camera), FIRST_DUSK + timedelta(day)
            for hours in (rng.uniform(0.5, 3) + CADENCE_HOURS * np.arange(frames_a_night)).tolist():
                frame = night.frame(hours)
                name = simulated_name(dusk + timedelta(hours=hours))
                (folder / name).write_bytes(imagecodecs.png_encode(frame.pixels, level=1))
                labels.writerow([name, frame.label, dusk.date()])
