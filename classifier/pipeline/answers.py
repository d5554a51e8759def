"""What a user says about files that do not say it themselves, and which of it was needed."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import available_timezones

from classifier.common.errors import InputError
from classifier.pipeline.contents import Clues
from classifier.pipeline.dating import PLAUSIBLE_YEARS
from classifier.readers.dates import DATE_READINGS

SAME_PLACE_DEG = 0.005
WHY_NOT_NEEDED = {
    "clock_zone": "each frame states its own zone, or has no time",
    "date_order": "no frame has a date that can be read in two ways",
    "start_time": "these files have times of their own",
    "cadence": "every frame here has a time of its own",
}


@dataclass(frozen=True)
class Answers:
    """A file's own header and a built-in station's place outrank these."""

    latitude: float | None = None
    longitude: float | None = None
    clock_zone: str | None = None
    date_order: str | None = None
    start_time: datetime | None = None
    cadence: float | None = None  # in seconds
    names_tell_time: bool = False  # digits after a date that could be a counter are the time
    one_camera: bool = False  # files are one camera's, unless a network's name or a header differs

    def __post_init__(self) -> None:
        if (self.latitude is None) != (self.longitude is None):
            raise InputError("Give both the latitude and the longitude.")
        if not (abs(self.latitude or 0) <= 90 and -180 <= (self.longitude or 0) <= 360):
            raise InputError("A latitude is from -90 to 90, and a longitude from -180 to 360.")
        if self.date_order not in (None, *DATE_READINGS):
            raise InputError(f"The date order is one of {', '.join(DATE_READINGS)}.")
        start = self.start_time
        if start and (start.tzinfo or start.year not in PLAUSIBLE_YEARS):
            raise InputError("Give the start time as 2024-01-31 23:59:00, without a zone.")
        if self.cadence is not None and not 0.05 <= self.cadence <= 86_400:
            raise InputError("The cadence is from 0.05 to 86,400 seconds.")

    @property
    def place_deg(self) -> tuple[float, float] | None:
        if self.latitude is None or self.longitude is None:
            return None
        return self.latitude, self.longitude - 360 if self.longitude > 180 else self.longitude


def zone_name(text: str) -> str:
    """Return a time zone's standard name. Raise InputError if there is no such zone."""
    zone = "UTC" if text.upper() in ("UT", "UTC") else text
    if zone not in available_timezones():
        raise InputError(f"{text} is not a time zone such as UTC or Europe/Oslo")
    return zone


def unused_time_answers(given: object, files: Iterable[Clues]) -> Iterator[tuple[str, str]]:
    """Yield the name of each time answer that `given` has and no file needs, with the reason."""
    needed = {"clock_zone"} if getattr(given, "clock_zone", None) == "UTC" else set()
    for clues in files:
        needs = {
            "clock_zone": clues.needs_zone or clues.zone_presumed,
            "date_order": clues.needs_order or clues.morning_by_folder,
            "start_time": clues.needs_start,
            "cadence": clues.needs_cadence,
        }
        needed |= {name for name, is_needed in needs.items() if is_needed}
    for name, why in WHY_NOT_NEEDED.items():
        if getattr(given, name, None) and name not in needed:
            yield name, why


def unused_answers(answers: Answers, files: list[Clues]) -> Iterator[tuple[str, str]]:
    """Yield the name of each answer that decided nothing for these files, with the reason."""
    given = answers.place_deg
    places = dict.fromkeys(clues.origin.place_deg or given for clues in files)
    for axis, name in enumerate(("latitude", "longitude")):
        used = [place[axis] for place in places if place]
        if given and used and not any(same_angle(given[axis], value) for value in used):
            yield name, f"the files or their known station say {', '.join(map(str, used))}"
    yield from unused_time_answers(answers, files) if files else ()


def same_angle(one_deg: float, other_deg: float) -> bool:
    return abs(math.remainder(one_deg - other_deg, 360)) < SAME_PLACE_DEG
