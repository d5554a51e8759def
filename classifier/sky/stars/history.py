"""What a camera's other nights add to a night's own fit.

The result depends only on the fits and their dates, and not on the order in which they were made.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import pairwise, permutations
from typing import NamedTuple

from classifier.sky.lens import Lens
from classifier.sky.stars import clock
from classifier.sky.stars.cloud import ClearSky, blocked_shares
from classifier.sky.stars.fit import StarFit
from classifier.sky.stars.photometry import Sightlines

# A night looks at this many solved nights on each side, among this many of the camera's nights.
# After so long without a star, the camera may no longer be able to show any.
NEAREST_FITS, REACH_NIGHTS = 3, 30
# Fits of an untouched camera differ by up to 0.4°, and a clock that drifts adds to that.
SAME_WITHIN_DEG = 0.7
# A night whose picture moved by more than this has no one geometry.
MOST_MOVEMENT_DEG = 4.0


@dataclass(frozen=True)
class Calibration:
    """What the stars say about a night, from its own frames or from the nights around it."""

    sightlines: Sightlines
    error_deg: float
    stars: int  # those matched in the night's own clearest frame; 0 if the lens is borrowed
    rms_deg: float
    # Whether the lens and the clock are known to hold on this night. If they are not, they still
    # serve to measure cloud, since a turned camera under a clear sky would have been solved.
    certain: bool
    clear: ClearSky | None  # None: cloud cannot be measured

    @property
    def clock_offset_min(self) -> int:
        return self.sightlines.clock_offset_min if self.certain else 0


class Turn(NamedTuple):
    """A camera was moved at some time between two solved nights."""

    last_before: date
    first_after: date
    north_change_deg: float  # clockwise in the picture
    difference_deg: float
    flipped: bool


def calibration_at(
    fits: Sequence[StarFit | None], place: int, place_deg: tuple[float, float]
) -> Calibration | None:
    """Calibrate the night at `place`, given each night's own fit in the order of their dates."""
    before, after = (_steady(fits, side) for side in _sides(place, len(fits)))
    nearby = [*before, *after]
    own, certain = fits[place], True
    if own and own.moved:
        certain = own.error_deg < MOST_MOVEMENT_DEG
        sightlines = _sightlines(own, nearby, place_deg)
        return Calibration(sightlines, own.error_deg, own.stars, own.rms_deg, certain, None)
    if not (chosen := own or next(iter(nearby), None)):
        return None
    sightlines, error_deg = _sightlines(chosen, nearby, place_deg), chosen.error_deg
    if own is None:
        certain = bool(before and after) and agree(before[0], after[0])
        certain = certain and before[0].clock_offset_min == after[0].clock_offset_min
        if certain:
            error_deg = max(error_deg, before[0].lens.difference_deg(after[0].lens))
    alike = [chosen, *(fit for fit in nearby if fit is not chosen and agree(chosen, fit))]
    stars = own.stars if own else 0
    return Calibration(sightlines, error_deg, stars, chosen.rms_deg, certain, _clear_sky(alike))


def nights_that_look_at(fits: Sequence[StarFit | None], place: int) -> Iterator[int]:
    """Yield the places of the nights whose calibration may depend on the fit at `place`."""
    for side in _sides(place, len(fits)):
        solved = 0
        for other in side:
            yield other
            solved += len(_steady(fits, range(other, other + 1)))
            if solved == NEAREST_FITS:
                break


def lenses_to_try(fits: Sequence[StarFit | None], place: int) -> list[Lens]:
    """Return the lenses of the nearest solved night on each side, or one of them if they agree."""
    nearest = [fit for side in _sides(place, len(fits)) for fit in _steady(fits, side)[:1]]
    same = len(nearest) == 2 and agree(*nearest)
    return [fit.lens for fit in nearest[: 1 if same else 2]]


def turns(solved: Sequence[tuple[date, StarFit]], place_deg: tuple[float, float]) -> list[Turn]:
    """List the moves of a camera between solved nights of one frame size, given in order."""
    steady = [(day, fit) for day, fit in solved if not fit.moved]
    return [
        Turn(
            earlier_day,
            later_day,
            (later.lens.north_deg - earlier.lens.north_deg + 180) % 360 - 180,
            earlier.lens.difference_deg(later.lens),
            earlier.lens.mirrored != later.lens.mirrored,
        )
        for (earlier_day, earlier), (later_day, later) in pairwise(steady)
        if _is_turn(earlier, later, place_deg)
    ]


def turned_before(
    fits: Sequence[StarFit | None], place: int, place_deg: tuple[float, float]
) -> bool:
    """Return whether the camera was moved during the night at `place`, or since its last fit."""
    own, earlier = fits[place], _steady(fits, _sides(place, len(fits))[0])
    if own and own.moved:
        return own.error_deg >= MOST_MOVEMENT_DEG
    return bool(own and earlier and _is_turn(earlier[0], own, place_deg))


def agree(one: StarFit, other: StarFit) -> bool:
    allowed_deg = SAME_WITHIN_DEG + 2 * (one.error_deg + other.error_deg)
    return one.lens.difference_deg(other.lens) < allowed_deg


def _is_turn(earlier: StarFit, later: StarFit, place_deg: tuple[float, float]) -> bool:
    """Two fits that disagree are a turn, unless the clock of one of them is doubted instead."""
    steps_min = (_clock_step_min(a, b, place_deg) for a, b in permutations((earlier, later)))
    return not agree(earlier, later) and not any(steps_min)


def _sides(place: int, nights: int) -> tuple[range, range]:
    return range(place)[::-1][:REACH_NIGHTS], range(place + 1, nights)[:REACH_NIGHTS]


def _steady(fits: Sequence[StarFit | None], places: range) -> list[StarFit]:
    return [fit for place in places if (fit := fits[place]) and not fit.moved][:NEAREST_FITS]


def _sightlines(fit: StarFit, nearby: list[StarFit], place_deg: tuple[float, float]) -> Sightlines:
    """Near the poles an hour is a small tilt, but other nights show that only the clock changed."""
    for other in nearby:
        if step_min := _clock_step_min(fit, other, place_deg):
            lens = clock.retimed(fit.lens, place_deg[0], 60 * step_min)
            return Sightlines(lens, place_deg, fit.clock_offset_min + step_min)
    return Sightlines(fit.lens, place_deg, fit.clock_offset_min)


def _clock_step_min(fit: StarFit, other: StarFit, place_deg: tuple[float, float]) -> int:
    """Return the whole hours, in minutes, that make `fit` agree with a straighter fit, or 0."""
    if other.lens.tilt_deg >= fit.lens.tilt_deg - 1:
        return 0
    for step_min in (-60, 60, -120, 120):
        lens = clock.retimed(fit.lens, place_deg[0], 60 * step_min)
        if agree(replace(fit, lens=lens), other):
            return step_min
    return 0


def _clear_sky(fits: list[StarFit]) -> ClearSky | None:
    """Take the clearest of these nights, or the next if there are enough to doubt the first."""
    skies = sorted((fit.clear for fit in fits if fit.clear), key=lambda sky: -sky.signal_to_noise)
    if not skies:
        return None
    blocked = blocked_shares([fit.sightings for fit in fits if fit.sightings])
    rescaled = sum(sky.rescaled for sky in skies) > len(skies) / 2
    clear = replace(skies[len(skies) > 3], rescaled=rescaled, blocked=blocked)
    return clear.exposed_like(fits[0].clear or clear)
