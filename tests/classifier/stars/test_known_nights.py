"""Simulated nights with no set-up, from their files to their numbers."""

from datetime import timedelta

import numpy as np
import pytest

import classifier
from benchmarks.simulated_nights import SKIES, analyzed
from classifier.simulation import known_nights


@pytest.mark.parametrize("name", [name for name in SKIES if name != "Aurora, half cloudy"])
def test_usability_does_not_depend_on_the_event(name):
    """Half of the time has an event. `benchmarks.simulated_nights` measures this on many nights."""
    known = SKIES[name](np.random.default_rng(1))
    usable = analyzed(known).to_xarray()["sky"].values == "usable"
    assert 0.25 <= usable.mean() <= 0.5
    # The Moon may leave the picture between a quiet spell and an event's, each of two frames.
    assert np.sum(np.array(known.has_event)[usable]) == pytest.approx(usable.sum() / 2, abs=1)


@pytest.mark.parametrize("seed", [0, 1])
def test_drift_needs_no_set_up(seed):
    known = known_nights.drifting_night(np.random.default_rng(seed), 100, frames=12)
    night = analyzed(known)
    assert night.geometry.lens.difference_deg(known.lens) < 0.2
    assert night.events[0].drift_m_s == pytest.approx(100, rel=0.05)
    assert night.to_xarray().attrs["geometry_source"] == "stars"


def test_a_wrong_clock_keeps_a_night_out_until_it_is_mended_or_trusted(tmp_path):
    known = known_nights.drifting_night(np.random.default_rng(0), 100, frames=6)
    for time in list(known.frames):
        known.frames[time + timedelta(hours=2)] = known.frames.pop(time)
    latitude, longitude = known.place_deg
    options = {"task": "bubbles", "latitude": latitude, "longitude": longitude}
    with pytest.warns(classifier.SetAsideWarning, match="2 h too late"):
        [night] = classifier.analyze(known.write(tmp_path), **options)
    assert (night.statistics.recorded_hours, night.occurrence, night.events) == (0, None, [])
    [trusted] = classifier.analyze(tmp_path, trust_clock=True, **options)
    assert (trusted.usable_hours, trusted.geometry.compass) == (pytest.approx(0.4), None)
