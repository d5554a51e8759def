"""Occurrence rates over many nights, each with the hours behind it and a 95% interval."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from classifier.common.arrays import Array
from classifier.nights import tally
from classifier.tasks import Task

RESAMPLES = 1000
MIN_NIGHTS = 5  # a cell with fewer nights shows its hours, but no rate
MIN_USABLE_HOURS = 2.0  # a night with fewer usable hours is left out of the share of nights

Rate = tuple[float | None, float | None, float | None]  # its value, and its 95% interval


@dataclass(frozen=True)
class Nights:
    """The tallies of many nights, with a row for each station and night."""

    stations: Array
    dates: Array  # datetime64[D]
    tallies: Array  # (N, columns), as `tally` describes them

    def __getitem__(self, rows: Array) -> "Nights":
        return Nights(self.stations[rows], self.dates[rows], self.tallies[rows])


@dataclass(frozen=True)
class Cell:
    """One row of a climatology, such as the occurrence in one month.

    `by` names the grouping, and the next five fields say which group this is. The rates are None if
    too few nights have usable time.
    """

    by: str
    station: str | None = None
    year: int | None = None
    month: int | None = None
    hour: int | None = None
    label: str | None = None
    # The dates with any usable time. Stations share the space weather, so a date counts once.
    dates: int = 0
    usable_hours: float = 0.0
    event_hours: float = 0.0
    occurrence: float | None = None
    occurrence_low: float | None = None
    occurrence_high: float | None = None
    usable_nights: int | None = None
    event_nights: int | None = None
    night_occurrence: float | None = None
    night_occurrence_low: float | None = None
    night_occurrence_high: float | None = None


def climatology(nights: Nights, task: Task, min_hours: float = MIN_USABLE_HOURS) -> list[Cell]:
    """Return the occurrence over all the nights, and by class, hour, year, month and station."""
    years = nights.dates.astype("datetime64[Y]").astype(int) + 1970
    months = nights.dates.astype("datetime64[M]").astype(int) % 12 + 1
    cells = [
        _whole_nights(nights, min_hours, by="all"),
        *_classes(nights, task),
        *_hours(nights, "hour"),
    ]
    for year in np.unique(years).tolist():
        cells.append(_whole_nights(nights[years == year], min_hours, by="year", year=year))
    for month in range(1, 13):
        cells.append(_whole_nights(nights[months == month], min_hours, by="month", month=month))
        cells += _hours(nights[months == month], "month and hour", month)
    for station in np.unique(nights.stations).tolist():
        own = nights.stations == station
        cells.append(_whole_nights(nights[own], min_hours, by="station", station=station))
        for month in range(1, 13):
            key = {"by": "station and month", "station": station, "month": month}
            cells.append(_whole_nights(nights[own & (months == month)], min_hours, **key))
    return cells


def rates(dates: Array, numerators: Array, denominators: Array) -> list[tuple[int, Rate]]:
    """Divide the sum of each column of `numerators` by that of `denominators`.

    Both have the shape (N, K), with a row for each of `dates`. For each column, this returns the
    number of dates whose denominator is not zero, and the rate with its 95% interval.

    The interval comes from a Bayesian bootstrap, which gives each date a random weight in each
    resample. Every resample also includes two imaginary nights at half weight, one wholly inside an
    event and one without any. This is Jeffreys's prior. Without it, ten quiet nights would give an
    interval from 0% to 0%.
    """
    days, day_of_row = np.unique(dates, return_inverse=True)
    width = numerators.shape[1]
    cells = (day_of_row[:, None] * width + np.arange(width)).ravel()
    tops, bottoms = (
        np.bincount(cells, part.ravel(), len(days) * width).reshape(-1, width).astype(np.float32)
        for part in (numerators, denominators)
    )
    counts = np.count_nonzero(bottoms, axis=0)
    found: list[tuple[int, Rate]] = [(count, (None, None, None)) for count in counts.tolist()]
    if (thick := np.flatnonzero(counts >= MIN_NIGHTS)).size:
        tops, bottoms = tops[:, thick], bottoms[:, thick]
        (full, empty), weights = _weights(1 << len(days).bit_length())
        weights, typical = weights[: len(days)], (bottoms.sum(0) / counts[thick])[:, None]
        ratios = (tops.T @ weights + typical * full) / (
            bottoms.T @ weights + typical * (full + empty)
        )
        lows, highs = np.sort(ratios, axis=1)[:, [RESAMPLES // 40, -1 - RESAMPLES // 40]].T
        values = tops.sum(0, dtype=float) / bottoms.sum(0, dtype=float)
        for column, value, low, high in zip(thick, values, lows, highs, strict=True):
            rate = float(value), float(min(low, value)), float(max(high, value))
            found[column] = int(counts[column]), rate
    return found


@lru_cache(maxsize=4)
def _weights(days: int) -> tuple[Array, Array]:
    """Draw the resamples' weights for the two imaginary nights, and for each date.

    The seed is fixed, so that a figure can be reproduced.
    """
    rng = np.random.default_rng(0)
    return rng.gamma(0.5, size=(2, RESAMPLES)), rng.standard_exponential((days, RESAMPLES), "f")


def _whole_nights(nights: Nights, min_hours: float, **key: Any) -> Cell:
    """Make the cell of these whole nights, with both the share of hours and that of nights."""
    usable, event = nights.tallies[:, tally.USABLE], nights.tallies[:, tally.EVENT]
    enough = (usable > 0) & (usable >= min_hours - 1e-4)
    with_event = enough & (event > 0)
    by_hours, (_, by_nights) = rates(
        nights.dates, np.column_stack([event, with_event]), np.column_stack([usable, enough])
    )
    return replace(
        _cell(by_hours, event, usable, **key),
        usable_nights=int(enough.sum()),
        event_nights=int(with_event.sum()),
        night_occurrence=by_nights[0],
        night_occurrence_low=by_nights[1],
        night_occurrence_high=by_nights[2],
    )


def _hours(nights: Nights, by: str, month: int | None = None) -> Iterator[Cell]:
    usable, event = nights.tallies[:, tally.USABLE_BY_HOUR], nights.tallies[:, tally.EVENT_BY_HOUR]
    for column, rate in enumerate(rates(nights.dates, event, usable)):
        hour = tally.HOURS_OF_DAY[column]
        yield _cell(rate, event[:, column], usable[:, column], by=by, month=month, hour=hour)


def _classes(nights: Nights, task: Task) -> Iterator[Cell]:
    """Yield a cell for each class of usable sky. Its `event_hours` is the time with that label."""
    labelled, usable = nights.tallies[:, tally.BY_CLASS], nights.tallies[:, [tally.USABLE]]
    found = rates(nights.dates, labelled, np.broadcast_to(usable, labelled.shape))
    for column, label in enumerate(task.classes):
        if label not in task.cloud_classes | task.moon_classes:
            yield _cell(found[column], labelled[:, column], usable, by="class", label=label)


def _cell(found: tuple[int, Rate], event: Array, usable: Array, **key: Any) -> Cell:
    dates, (value, low, high) = found
    return Cell(
        **key,
        dates=dates,
        usable_hours=float(usable.sum(dtype=float)),
        event_hours=float(event.sum(dtype=float)),
        occurrence=value,
        occurrence_low=low,
        occurrence_high=high,
    )
