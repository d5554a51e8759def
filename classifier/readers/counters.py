"""Finds counters: the numbers in file names that only count the files.

One name cannot show that a number is a counter, so the names of neighbouring files are compared.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median_low

from classifier.readers.dates import find_stamp
from classifier.readers.names import parse_name, plain_stem

NUMBER = re.compile(r"(?<!\d)\d{3,6}(?!\d)")
# One position in a family of names: the name with its digits removed, and the number's index.
Slot = tuple[str, int]
# The chance that this many random counters are all possible times of day is under 1 in 100.
ENOUGH_TIMES = 10
MAX_STEP_MIN = 60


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
        for name in names:
            for slot, number in _numbers(name):
                values[slot].add(int(number[0]))
                widths[slot] = len(number[0])
                if len(number[0]) == 4 and (time := _unmarked_time(number)):
                    times[slot].add(time)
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

    def without(self, path: str, keep_doubtful: bool = False) -> str:
        """Return the path with `#` in place of each counter, and of any number that may be one."""
        numbers = _numbers(path)
        if not numbers or has_network_name(path):
            return path
        whole = stem = numbers[0][1].string
        start, end = stamp.span if (stamp := find_stamp(stem)) else (0, 0)
        for slot, number in reversed(numbers):
            if not start <= number.start() < end:
                counts = slot in self.slots
            else:
                in_doubt = slot in self.doubtful and not keep_doubtful
                counts = (slot in self.no_clocks or in_doubt) and bool(_unmarked_time(number))
            if counts:
                stem = f"{stem[: number.start()]}#{stem[number.end() :]}"
        return path if stem == whole else "/".join([*path.split("/")[:-1], stem])


def _unmarked_time(number: re.Match[str]) -> datetime | None:
    """Return the time that this number gives, unless a T, a zone or p.m. marks it as a clock."""
    stamp = find_stamp(number.string)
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
    try:
        return bool(parse_name(path).origin.network)
    except ValueError:
        return True


def _numbers(path: str) -> list[tuple[Slot, re.Match[str]]]:
    stem = plain_stem(path.rpartition("/")[2])
    pattern = re.sub(r"\d+", "0", stem)
    return [((pattern, place), number) for place, number in enumerate(NUMBER.finditer(stem))]
