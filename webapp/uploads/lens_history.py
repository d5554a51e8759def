"""What the stars have said about a camera, night by night.

A long record is never read whole: the table has pages, and the plots take a sample.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date

from django.core.paginator import Page, Paginator

from classifier.sky.stars.history import Calibration
from webapp.archive import turns
from webapp.archive.models import Camera, NightSurvey

NIGHTS_A_PAGE = 15
PLOTTED_NIGHTS = 100
# Each plot's title, its value, and the least range that it spans, so that noise looks small.
PLOTS: list[tuple[str, Callable[[Calibration], float], float]] = [
    ("North, °", lambda stars: stars.sightlines.lens.north_deg, 2),
    ("Zenith x, px", lambda stars: stars.sightlines.lens.zenith_px[0], 4),
    ("Zenith y, px", lambda stars: stars.sightlines.lens.zenith_px[1], 4),
    ("Tilt, °", lambda stars: stars.sightlines.lens.tilt_deg, 1),
    ("Error, °", lambda stars: stars.error_deg, 0.2),
]


@dataclass(frozen=True)
class Plot:
    title: str
    low: float
    high: float
    points: list[tuple[float, float, bool]]  # x and y in percent, and whether the night was solved


@dataclass(frozen=True)
class History:
    nights: int
    solved: int
    first: date
    last: date
    page: Page[int]
    rows: list[NightSurvey]
    moves: list[turns.Notice]
    plots: list[Plot]
    move_percents: list[float]

    @property
    def sampled(self) -> bool:
        return self.nights > PLOTTED_NIGHTS


def history_of(camera: Camera, page_number: str | None) -> History | None:
    """Return None if none of the camera's nights has been surveyed."""
    surveys = NightSurvey.objects.filter(night__camera=camera).order_by("-night__date")
    index = list(surveys.values_list("pk", "night__date", "solved"))
    if not index:
        return None
    page = Paginator([pk for pk, _, _ in index], NIGHTS_A_PAGE).get_page(page_number)
    moves, first, last = turns.all_of(camera), index[-1][1], index[0][1]
    solved = [pk for pk, _, is_solved in index if is_solved]
    others = [pk for pk, _, is_solved in index if not is_solved]
    beside_moves = {day for move in moves for day in move.turn[:2]}
    plotted = _spread(solved, PLOTTED_NIGHTS - min(len(others), PLOTTED_NIGHTS // 4))
    plotted += _spread(others, PLOTTED_NIGHTS - len(plotted))
    plotted += [pk for pk, day, _ in index if day in beside_moves][:PLOTTED_NIGHTS]

    def percent(day: date) -> float:
        return round(5 + 90 * ((day - first) / (last - first) if last > first else 0.5), 2)

    whole = surveys.select_related("night")
    known = [
        (percent(survey.night.date), stars)
        for survey in whole.filter(pk__in=plotted).defer("findings_json")
        if (stars := survey.geometry.calibration) and stars.certain
    ]
    return History(
        len(index),
        len(solved),
        first,
        last,
        page,
        list(whole.filter(pk__in=list(page))),
        moves,
        [_plot(known, *plot) for plot in PLOTS] if len(known) > 1 else [],
        [(percent(move.turn.last_before) + percent(move.turn.first_after)) / 2 for move in moves],
    )


def _spread(ids: Sequence[int], most: int) -> list[int]:
    """Choose ids evenly, the first and the last among them."""
    if len(ids) <= most:
        return list(ids)
    return [ids[step * (len(ids) - 1) // (most - 1)] for step in range(most)]


def _plot(
    known: list[tuple[float, Calibration]],
    title: str,
    value_of: Callable[[Calibration], float],
    least_range: float,
) -> Plot:
    values = [value_of(stars) for _, stars in known]
    is_bearing = title == PLOTS[0][0]
    if is_bearing:  # 359° lies beside 1°
        values = [values[0] + (value - values[0] + 180) % 360 - 180 for value in values]
    size = max(max(values) - min(values), least_range)
    low = (max(values) + min(values) - size) / 2
    low = low if is_bearing else max(low, min(0, *values))
    points = [
        (x, round(80 - 60 * (value - low) / size, 2), stars.stars > 0)
        for (x, stars), value in zip(known, values, strict=True)
    ]
    ends = [end % 360 if is_bearing else end for end in (low, low + size)]
    return Plot(title, ends[0], ends[1], points)
