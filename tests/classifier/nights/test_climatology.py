"""A simulated year, from labelled frames through the counting rules to its rates."""

from datetime import UTC, date, datetime, timedelta

import numpy as np
import pytest

from classifier.bubbles.task import BUBBLES
from classifier.nights import tally
from classifier.nights.climatology import Nights, climatology, rates
from classifier.nights.counting import count_frames
from classifier.sky.magnetic import magnetic_local_hours

PLACE = (-7.0, -37.5)
DUSK, DAWN = 20, 28  # local hours
EVENT_HOURS = (21, 25)
CHANCE_OF_A_NIGHT = 0.45 + 0.35 * np.cos(np.arange(12) / 12 * 2 * np.pi)  # by month
STATIONS = {"FAST": (111, 1.0), "SLOW": (254, 0.5)}  # cadence, and share of that chance


def spans(day, hours, labels, reviewed=False):
    clock = tally.local_clock(day, PLACE)
    times_s = np.interp(hours, clock[1], clock[0])
    skies = np.where(labels == "cloudy", "cloud", "usable")
    counted = count_frames(times_s, labels, skies, BUBBLES, BUBBLES.thresholds)
    return tally.Spans.of(counted, np.full(len(hours), reviewed), BUBBLES, clock)


def simulated_year(seed):
    """Cloud and gaps fall at any hour, and whether or not there is an event."""
    rng, rows = np.random.default_rng(seed), []
    for day in (date(2023, 1, 1) + timedelta(number) for number in range(365)):
        for station, (cadence_s, share) in STATIONS.items():
            hours = np.arange(DUSK, DAWN, cadence_s / 3600)
            active = rng.random() < share * CHANCE_OF_A_NIGHT[day.month - 1]
            during = active & (hours >= EVENT_HOURS[0]) & (hours < EVENT_HOURS[1])
            cloud, gap = (
                (hours - rng.uniform(0, 8)) % 8 < rng.uniform(0, most) for most in (3.5, 1)
            )
            overcast = rng.random() < (0.5 if day.month < 4 else 0.2)
            labels = np.where(cloud | overcast, "cloudy", np.where(during, "event", "empty"))
            if rng.random() > 0.1:
                rows.append(
                    (station, day, tally.tally([spans(day, hours[~gap], labels[~gap])], BUBBLES)[0])
                )
    stations, days, tallies = zip(*rows, strict=True)
    return Nights(np.array(stations), np.array(days, "datetime64[D]"), np.stack(tallies))


def test_intervals_cover_the_truth():
    covered, widths = {"hours": [], "nights": [], "by hour": []}, []
    for seed in range(8):
        for cell in climatology(simulated_year(seed), BUBBLES):
            chance = CHANCE_OF_A_NIGHT[(cell.month or 1) - 1]
            if cell.by == "station and month":
                chance *= STATIONS[cell.station][1]
                covered["hours"].append(cell.occurrence_low <= chance / 2 <= cell.occurrence_high)
                covered["nights"].append(
                    cell.night_occurrence_low <= chance <= cell.night_occurrence_high
                )
                widths.append(cell.night_occurrence_high - cell.night_occurrence_low)
            elif cell.by == "month and hour" and cell.hour == 22:
                # Pooled by hours, each station weighs the same whatever its cadence.
                covered["by hour"].append(
                    cell.occurrence_low <= 0.75 * chance <= cell.occurrence_high
                )
    for hits in covered.values():
        assert len(hits) >= 96
        assert 0.9 <= np.mean(hits) < 1
    assert np.mean(widths) < 0.4


def test_thin_cells_keep_their_hours_and_lose_their_rate():
    year = simulated_year(0)
    few = year[
        (year.dates >= np.datetime64("2023-06-01")) & (year.dates < np.datetime64("2023-06-05"))
    ]
    whole = climatology(few, BUBBLES)[0]
    assert (whole.occurrence, whole.night_occurrence, whole.dates) == (None, None, 4)
    assert whole.usable_hours == pytest.approx(few.tallies[:, tally.USABLE].sum())


def test_ten_quiet_nights_do_not_prove_a_rate_of_zero():
    [(count, (value, low, high))] = rates(np.arange(10), np.zeros((10, 1)), np.ones((10, 1)))
    assert (count, value, low) == (10, 0, 0)
    assert high == pytest.approx(0.22, abs=0.04)  # Jeffreys's interval


def test_two_stations_on_one_date_are_not_two_independent_nights():
    dates, events, ones = np.arange(20), (np.arange(20) % 2.0)[:, None], np.ones((20, 1))
    twice = rates(np.tile(dates, 2), np.tile(events, (2, 1)), np.tile(ones, (2, 1)))
    assert twice[0][1] == pytest.approx(rates(dates, events, ones)[0][1])


def test_overlapping_cameras_count_once():
    day, hours = date(2023, 1, 1), np.arange(0, 2, 0.05)
    one = spans(day, 20 + hours, np.full(40, "empty"))
    other = spans(day, 21 + hours, np.full(40, "event"), reviewed=True)
    everything, reviewed = tally.tally([one, tally.Spans.from_bytes(other.to_bytes())], BUBBLES)
    assert everything[:2] == pytest.approx([3, 2])
    assert reviewed[:2] == pytest.approx([2, 2])
    assert everything[tally.USABLE_BY_HOUR][8:11] == pytest.approx([1, 1, 1])


def test_magnetic_local_time_at_gillam():
    midnight = datetime(2021, 10, 8, tzinfo=UTC)
    assert magnetic_local_hours(midnight, 56.376, -94.64, 110) == pytest.approx(17.62, abs=0.01)
    times_s, hours = tally.local_clock(date(2021, 10, 7), (56.376, -94.64), 110)
    assert np.interp(midnight.timestamp(), times_s, hours) == pytest.approx(17.62, abs=0.01)
