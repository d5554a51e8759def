"""A night's star fit, laid out for drawing over its clearest frame."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import pairwise

import numpy as np

from classifier.common.arrays import Array
from classifier.sky.lens import Lens
from classifier.sky.stars.fit import StarFit
from webapp.archive.models import Frame, Night, Setup
from webapp.uploads.setup_nights import nights_under

MAGNIFICATIONS = (1, 2, 5, 10, 20, 50)
# Residuals are magnified until a typical one is nearly this share of the picture's width.
RESIDUAL_SHARE = 0.03
BAND_EDGES_DEG = (90, 60, 40, 20)
RINGS_DEG = (30, 60)


@dataclass(frozen=True)
class Band:
    """The stars between two elevations."""

    low_deg: int
    high_deg: int
    predicted: int
    found: int
    median_deg: float | None
    largest_deg: float | None


class StarChart:
    """Points in the picture are complex x + iy, and the properties give them as SVG needs them."""

    def __init__(self, night: Night, fit: StarFit, lens: Lens) -> None:
        self.night, self.fit, self.lens = night, fit, lens
        marks = np.array([(*mark, np.nan, np.nan)[:4] for mark in fit.marks_px]).reshape(-1, 4)
        self._predicted, self._found = marks.view(complex).T
        self._matched = np.isfinite(self._found)
        self.cut_deg = night.setup().horizon_cut_deg
        self.ring_px = round(lens.disc.radius_px / 55, 2)
        self.letter_px = round(lens.disc.radius_px / 10, 2)
        self.rms_px = fit.rms_deg * lens.px_per_deg
        longest_px = RESIDUAL_SHARE * night.width_px
        self.magnification = max(
            (times for times in MAGNIFICATIONS if times * self.rms_px <= longest_px), default=1
        )

    @property
    def frame(self) -> Frame | None:
        """The frame that the marks belong to, or None if it has just left the night."""
        time, slack = datetime.fromtimestamp(self.fit.frame_time_s, UTC), timedelta(milliseconds=1)
        return self.night.sky_frames().filter(time__range=(time - slack, time + slack)).first()

    @property
    def matched(self) -> list[tuple[float, float]]:
        return _pairs(self._predicted[self._matched])

    @property
    def missed(self) -> list[tuple[float, float]]:
        return _pairs(self._predicted[~self._matched])

    @property
    def found_path(self) -> str:
        return "".join(f"M{x} {y}h0" for x, y in _pairs(self._found[self._matched]))

    @property
    def residual_path(self) -> str:
        starts, found = self._predicted[self._matched], self._found[self._matched]
        ends = starts + self.magnification * (found - starts)
        return "".join(_path(line) for line in np.column_stack([starts, ends]))

    @property
    def grid_path(self) -> str:
        """Circles of elevation, and lines from the zenith to the four points of the compass."""
        down_deg = np.linspace(90, max(0, 90 - self.lens.half_angle_deg), 12)
        spokes = (self._points(down_deg, azimuth_deg) for azimuth_deg in range(0, 360, 90))
        return "".join([*map(self._circle, RINGS_DEG), *map(_path, spokes)])

    @property
    def cut_path(self) -> str:
        return self._circle(self.cut_deg) if self.cut_deg else ""

    @property
    def letters(self) -> list[tuple[str, tuple[float, float]]]:
        points = self._points(max(0, 98 - self.lens.half_angle_deg), np.arange(4) * 90)
        # Many cameras crop the disc, and its letters must stay in the picture.
        x_px = points.real.clip(self.letter_px, self.night.width_px - self.letter_px)
        y_px = points.imag.clip(self.letter_px, self.night.height_px - self.letter_px)
        return list(zip("NESW", _pairs(x_px + 1j * y_px), strict=True))

    @property
    def bands(self) -> Iterator[Band]:
        rays, found = self.lens.rays(self._predicted), self.lens.rays(np.nan_to_num(self._found))
        residuals_deg = np.degrees(np.linalg.norm(found - rays, axis=1))
        places = np.digitize(np.degrees(np.arcsin(rays[:, 2].clip(-1, 1))), BAND_EDGES_DEG[1:-1])
        for place, (high_deg, low_deg) in enumerate(pairwise(BAND_EDGES_DEG)):
            own = residuals_deg[(places == place) & self._matched]
            median, largest = (float(np.median(own)), own.max()) if len(own) else (None, None)
            yield Band(low_deg, high_deg, int(np.sum(places == place)), len(own), median, largest)

    def _circle(self, elevation_deg: float) -> str:
        return _path(self._points(elevation_deg, np.linspace(0, 360, 73)))

    def _points(self, elevation_deg: Array | float, azimuth_deg: Array | float) -> Array:
        zenith_rad = np.radians(90 - np.asarray(elevation_deg))
        x_px, y_px = self.lens.pixels(zenith_rad, np.radians(np.asarray(azimuth_deg)))
        return x_px + 1j * y_px


def chart_for(setup: Setup, wanted_date: str) -> StarChart | None:
    """Chart the wanted night if it was solved, or else the set-up's or the camera's latest."""
    solved = setup.camera.nights.filter(survey__solved=True).order_by("-date")
    choices = [solved & nights_under(setup), solved]
    with suppress(ValueError):
        choices.insert(0, solved.filter(date=date.fromisoformat(wanted_date)))
    night = next(
        filter(None, (nights.select_related("survey").first() for nights in choices)), None
    )
    if night is None:
        return None
    fit, calibration = night.survey.findings.fit, night.geometry.calibration
    assert fit
    assert calibration
    return StarChart(night, fit, calibration.sightlines.lens)


def _pairs(points: Array) -> list[tuple[float, float]]:
    return [(round(point.real, 1), round(point.imag, 1)) for point in points.tolist()]


def _path(points: Array) -> str:
    return "M" + "L".join(f"{x} {y}" for x, y in _pairs(points))
