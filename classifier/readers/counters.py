"""Numbers in a name that only count files. One name cannot show that; its neighbours can."""

import re
from collections import defaultdict
from collections.abc import Iterable

from classifier.readers.dates import find_stamp
from classifier.readers.names import parse_name, plain_stem

NUMBER = re.compile(r"(?<!\d)\d{3,5}(?!\d)")
Slot = tuple[str, int]  # a name with its digits taken out, and which of its numbers


class Counters:
    """Otherwise frame 0557 would be a green filter's, and frame 0012 taken at 00:12."""

    def __init__(self, names: Iterable[str]) -> None:
        values: dict[Slot, set[int]] = defaultdict(set)
        for name in names:
            for slot, number in _numbers(name):
                values[slot].add(int(number[0]))
        runs = {
            slot: own for slot, own in values.items() if any({n + 1, n + 2} <= own for n in own)
        }
        self.slots = set(runs)
        self.no_clocks = {slot for slot, own in runs.items() if any(n % 100 >= 60 for n in own)}

    def without(self, path: str) -> str:
        """A name that tells the same, less its counters."""
        found = [(slot, number) for slot, number in _numbers(path) if slot in self.slots]
        if not found or is_a_networks(path):
            return path
        stem = found[0][1].string
        start, end = stamp.span if (stamp := find_stamp(stem)) else (0, 0)
        for slot, number in reversed(found):
            is_clock = number.end() == end and len(number[0]) == 4
            if not start <= number.start() < end or (is_clock and slot in self.no_clocks):
                stem = f"{stem[: number.start()]}#{stem[number.end() :]}"
        return "/".join([*path.split("/")[:-1], stem])


def is_a_networks(path: str) -> bool:
    try:
        return bool(parse_name(path).origin.network)
    except ValueError:
        return True


def _numbers(path: str) -> list[tuple[Slot, re.Match[str]]]:
    stem = plain_stem(path.rpartition("/")[2])
    pattern = re.sub(r"\d+", "0", stem)
    return [((pattern, place), number) for place, number in enumerate(NUMBER.finditer(stem))]
