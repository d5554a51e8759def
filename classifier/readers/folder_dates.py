"""Dates that stand in a folder's name, while the files' names give only the time of day."""

import re
from functools import lru_cache

from classifier.readers.dates import Stamp, find_date, find_stamp

# The fuller spellings come first, so that a filter or a counter beside them is not taken.
TIMES_OF_DAY = [
    re.compile(rf"(?<!\d)(?:{clock})(?=$|[\W_]|z|utc?|gmt|[ap]m)")
    for clock in (
        r"\d\d?(?P<mark>[-_:. ])\d\d(?P=mark)\d\d|\d\d?h\d\d(?:m(?:in)?(?:\d\ds?)?)?",
        r"\d{6}(?:\d{3})?",
        r"\d\d[-:.]\d\d|\d{4}",
    )
]
HOUR_FOLDER = re.compile(r"\d{4}\D?\d\d\D?\d\d/([01]\d|2[0-3])$")


def stamp_in(folder: str, stem: str) -> Stamp | None:
    """Find the time in a lower-case stem. If the stem has no date, its folder may give one."""
    if stamp := find_stamp(stem):
        return stamp
    day = date_of_folder(folder)
    if not day or find_date(stem):
        return None
    clock = next(filter(None, (spelling.search(stem) for spelling in TIMES_OF_DAY)), None)
    # In an hour's folder, four digits may be the minute and the second.
    if clock is None or (len(clock[0]) < 6 and HOUR_FOLDER.search(folder)):
        return None
    stamp = find_stamp(f"{day}_{stem[clock.start() :]}")
    if stamp is None or stamp.span[0]:
        return None
    end = clock.start() + stamp.span[1] - len(day) - 1
    return Stamp((clock.start(), end), stamp.time_by_order, by_folder=True)


@lru_cache(maxsize=1024)
def date_of_folder(folder: str) -> str:
    """Return the date nearest to the files, as it is written. It may span folders: 2024/06/05."""
    parts = folder.lower().split("/")
    for end in range(len(parts), 0, -1):
        if day := find_date(parts[end - 1]):
            return day
        for start in range(max(0, end - 3), end - 1):
            joined = "-".join(parts[start:end])
            joined = re.sub(r"^(\d{4})-?(\d\d)-?(\d\d)$", r"\1-\2-\3", joined)
            if find_date(joined) == joined:
                return joined
    short = (part for part in parts[::-1] if re.fullmatch(r"\d\d([-_.]?)\d\d\1\d\d", part))
    return next(short, "")
