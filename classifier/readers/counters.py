"""Finds counters: the numbers in file names that only count the files.

One name cannot show that a number is a counter, so the names of neighbouring files are compared.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median_low

from classifier.readers.dates import UNIX_TIME, Stamp
from classifier.readers.file_tags import FileTags, has_tags
from classifier.readers.folder_dates import stamp_in
from classifier.readers.names import filter_in, plain_stem, scheme_of

NUMBER = re.compile(r"(?<!\d)\d{3,6}(?!\d)")
# One position in a family of names: the name with its digits removed, and the number's index.
Slot = tuple[str, int]
UNIX_PLACE, CLOCK_PLACE = -1, -2
LONE_DIGITS = re.compile(r"(?<![a-z\d])\d+")  # not the 2 of `cam2`
DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)
# The chance that this many random counters are all possible times of day is under 1 in 100.
ENOUGH_TIMES = 10
MAX_STEP_MIN = 60
# More files than this do not share one second, so their number is a serial or a session's start.
MAX_FILES_A_SECOND = 4
SHORT_DATE_AND_CLOCK = re.compile(r"\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])([01]\d|2[0-3])[0-5]\d")


class Counters:
    """Learns from a set of names which of their numbers are counters.

    Without this, frame 0557 would be read as taken through a green filter, and frame 0012 as
    taken at 00:12. Four digits after a date are read as hours and minutes only if something marks
    them as a time, or the names together show that they are one.
    """

    def __init__(self, names: Iterable[str]) -> None:
        values: dict[Slot, set[int]] = defaultdict(set)
        times: dict[Slot, set[datetime]] = defaultdict(set)
        widths: dict[Slot, int] = {}
        by_folder: set[Slot] = set()
        unix_times: dict[str, Counter[str]] = defaultdict(Counter)
        files_a_second: Counter[tuple[str, str, datetime]] = Counter()
        self.tags = FileTags()
        # For each pattern of names that their folders date: one of the names, and all their times.
        self.folder_times: dict[str, tuple[str, list[datetime]]] = {}
        plain_shapes: set[str] = set()
        named = {_folder_and_stem(name): name for name in names if not has_network_name(name)}
        for (folder, stem), name in named.items():
            # Finding a stamp is slow, and most names are shaped like one that left no doubt.
            shape = stem.translate(DIGITS_TO_ZERO)
            stamp = None if shape in plain_shapes else stamp_in(folder, stem)
            if stamp and _leaves_no_doubt(stem, stamp):
                plain_shapes.add(shape)
            if shape not in plain_shapes:
                self.tags.learn(folder, stem, stamp)
            if stamp and stamp.by_folder:
                _, own_times = self.folder_times.setdefault(_pattern(stem), (name, []))
                own_times.append(next(iter(stamp.time_by_order.values())).replace(tzinfo=None))
                second = own_times[-1].replace(microsecond=0)
                series = f"{folder}/{LONE_DIGITS.sub('0', stem)} {filter_in(stem)}"
                files_a_second[_pattern(stem), series, second] += 1
            if digits := _unix_digits(stem, stamp):
                unix_times[_pattern(stem)][digits] += 1
            for slot, number in _numbers(stem):
                values[slot].add(int(number[0]))
                widths[slot] = len(number[0])
                if len(number[0]) == 4 and (time := _unmarked_time(number, stamp)):
                    times[slot].add(time)
                if stamp and stamp.by_folder and stamp.span == number.span():
                    by_folder.add(slot)
        runs = {
            slot: own for slot, own in values.items() if any({n + 1, n + 2} <= own for n in own)
        }
        self.slots = {slot for slot in runs if widths[slot] < 6}
        # Six digits count files if they go on to 60. Within one minute they could be either.
        long_runs = {slot: own for slot, own in runs.items() if widths[slot] == 6}
        self.no_clocks = {
            slot for slot, own in long_runs.items() if any(n % 100 == 60 for n in own)
        } | {slot for slot in times if any(n % 100 >= 60 or n >= 2400 for n in values[slot])}
        self.doubtful = {
            slot for slot, own in long_runs.items() if len({n // 100 for n in own}) == 1
        } | {slot for slot, own in times.items() if not _advances_like_a_clock(sorted(own))}
        # Without a date beside them, six digits are more easily a counter.
        for slot in by_folder - times.keys():
            if any(n % 100 >= 60 or n % 10_000 >= 6000 or n >= 240_000 for n in values[slot]):
                self.no_clocks.add(slot)
            elif 0 < max(values[slot]) < 100:
                self.doubtful.add(slot)
        for (pattern, *_), files in files_a_second.items():
            if files > MAX_FILES_A_SECOND:
                self.no_clocks.add((pattern, CLOCK_PLACE))
        for pattern, own in unix_times.items():
            if max(own.values()) > MAX_FILES_A_SECOND:
                self.no_clocks.add((pattern, UNIX_PLACE))
            elif all(map(SHORT_DATE_AND_CLOCK.fullmatch, own)):  # 1706052310 may be 5 June 2017
                self.doubtful.add((pattern, UNIX_PLACE))

    def without(self, path: str, keep_doubtful: bool = False) -> str:
        """Return the path with `#` in place of each counter, and of any number that may be one."""
        if has_network_name(path):
            return path
        folder, whole = _folder_and_stem(path)
        stem, stamp = whole, stamp_in(folder, whole)
        for span in [*self._spans(whole, stamp, keep_doubtful), *self.tags.spans(whole, stamp)]:
            stem = _hidden(stem, span)
        # No other number may take the place of a time of day that has proved to be a counter.
        while (other := stamp_in(folder, stem)) and other.by_folder and other != stamp:
            stem = _hidden(stem, other.span)
        return path if stem == whole else "/".join([*path.split("/")[:-1], stem])

    def _spans(
        self, stem: str, stamp: Stamp | None, keep_doubtful: bool
    ) -> Iterator[tuple[int, int]]:
        def is_no_time(slot: Slot) -> bool:
            return slot in self.no_clocks or (slot in self.doubtful and not keep_doubtful)

        if stamp and _unix_digits(stem, stamp) and is_no_time((_pattern(stem), UNIX_PLACE)):
            yield stamp.span
        if stamp and stamp.by_folder and is_no_time((_pattern(stem), CLOCK_PLACE)):
            yield stamp.span
        start, end = stamp.span if stamp else (0, 0)
        for slot, number in _numbers(stem):
            if not start <= number.start() < end:
                counts = slot in self.slots
            else:
                counts = is_no_time(slot) and bool(_unmarked_time(number, stamp))
            if counts:
                yield number.span()


def _leaves_no_doubt(stem: str, stamp: Stamp) -> bool:
    """Return whether the name has its own date and no number that its stamp helps to judge."""
    has_four_digits = any(len(number) == 4 for number in NUMBER.findall(stem))
    doubts = stamp.by_folder, has_four_digits, _unix_digits(stem, stamp), has_tags(stem, stamp)
    return not any(doubts)


def _hidden(stem: str, span: tuple[int, int]) -> str:
    start, end = span
    return f"{stem[:start]}{'#' * (end - start)}{stem[end:]}"


def _unix_digits(stem: str, stamp: Stamp | None) -> str:
    digits = stem[slice(*stamp.span)] if stamp else ""
    return digits if UNIX_TIME.fullmatch(digits) else ""


def _unmarked_time(number: re.Match[str], stamp: Stamp | None) -> datetime | None:
    """Return the time that this number gives, unless a T, a zone or p.m. marks it as a clock."""
    if not stamp or stamp.span[1] != number.end():
        return None
    time = next(iter(stamp.time_by_order.values()))
    marked = time.tzinfo or re.search(r"(\dt|at |m\.?[-_ ]?)$", number.string[: number.start()])
    return None if marked or number[0] not in (f"{time:%H%M}", f"{time:%H%M%S}") else time


def _advances_like_a_clock(times: list[datetime]) -> bool:
    """Return whether these sorted times advance as a clock does and a counter would not."""
    pairs = list(pairwise(times))
    steps_min = [(later - time) // timedelta(minutes=1) for time, later in pairs]
    if not pairs:
        return False
    usual_min = median_low(steps_min)
    if 5 <= usual_min <= MAX_STEP_MIN and usual_min % 5 == 0 and steps_min.count(usual_min) > 1:
        return True
    # A counter goes on from 0059 to 0060, and a clock to 0100 at its usual pace.
    longest_min = 2 * min(usual_min, 10) if len(pairs) > 1 else 1
    steps = zip(pairs, steps_min, strict=True)
    if any(time.hour != later.hour and step <= longest_min for (time, later), step in steps):
        return True
    clocks = {time.time() for time in times}
    return len(clocks) >= ENOUGH_TIMES and len({clock.hour for clock in clocks}) > 2


def has_network_name(path: str) -> bool:
    return scheme_of(path) is not None


def _folder_and_stem(path: str) -> tuple[str, str]:
    folder, _, name = path.rpartition("/")
    return folder, plain_stem(name)


def _pattern(stem: str) -> str:
    return re.sub(r"\d+", "0", stem)


def _numbers(stem: str) -> list[tuple[Slot, re.Match[str]]]:
    pattern = _pattern(stem)
    return [((pattern, place), number) for place, number in enumerate(NUMBER.finditer(stem))]
