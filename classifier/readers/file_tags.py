"""Tells the 7 of `frame7`, which names one file, from the 2 of `ccd2`, which names a camera."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator

from classifier.readers.dates import Stamp
from classifier.readers.names import filter_in

UUID = r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"
# A random identifier, or a number at the end of a word.
TAG = re.compile(
    rf"(?P<random>(?<![a-z\d])(?:{UUID}|(?=\d*[a-f])[\da-f]{{12,}})(?![a-z\d]))"
    r"|(?<=[^\W\d_])\d{1,4}(?!\d)"
)
CAMERA_WORD = re.compile(r"(cam|camera|ccd|asi|ch|channel|site|station|filter|(?<![a-z])oi?)$")
FILE_WORD = re.compile(r"(frame|ima?ge?|pic(ture)?|photo|shot|capture|dsc|exp(osure)?|file)$")
# A few files with times and different numbers may be the first of as many cameras.
MIN_TIMED_FILES, MIN_TIMED_FILES_WITH_WORD = 10, 3

# The name without its tags and digits, and the tag's index in it.
Slot = tuple[str, int]


class FileTags:
    """A tag names a file if each of its values stands in only one name of a folder and a day."""

    def __init__(self) -> None:
        self.values: dict[Slot, set[str]] = defaultdict(set)
        self.uses: set[object] = set()
        self.shared: set[Slot] = set()
        self.timed: set[Slot] = set()
        self.filters: Counter[Slot] = Counter()

    def learn(self, folder: str, stem: str, stamp: Stamp | None) -> None:
        time = next(iter(stamp.time_by_order.values())) if stamp else None
        for slot, tag in _tags(stem, stamp):
            if tag[0] not in self.values[slot] and filter_in(tag[0]):
                self.filters[slot] += 1
            self.values[slot].add(tag[0])
            use = slot, folder, time and time.date(), tag[0]
            if use in self.uses:
                self.shared.add(slot)
            self.uses.add(use)
            if time:
                self.timed.add(slot)

    def spans(self, stem: str, stamp: Stamp | None) -> Iterator[tuple[int, int]]:
        """Yield where the tags that only name this file start and end."""
        for slot, tag in _tags(stem, stamp):
            values = len(self.values.get(slot, ()))
            if tag["random"] or slot not in self.timed:
                fewest = 2
            else:
                has_word = FILE_WORD.search(stem[: tag.start()])
                fewest = MIN_TIMED_FILES_WITH_WORD if has_word else MIN_TIMED_FILES
            if values >= fewest and slot not in self.shared and self.filters[slot] < values / 2:
                yield tag.span()


def has_tags(stem: str, stamp: Stamp) -> bool:
    return any(_tags(stem, stamp))


def _tags(stem: str, stamp: Stamp | None) -> Iterator[tuple[Slot, re.Match[str]]]:
    pattern = re.sub(r"\d+", "0", TAG.sub("0", stem))
    start, end = stamp.span if stamp else (0, 0)
    for place, tag in enumerate(TAG.finditer(stem)):
        in_stamp = tag.start() < end and start < tag.end()
        if tag["random"] and stamp and (stamp.by_folder or "-" in tag[0]):
            in_stamp = False  # its digits look like a time by chance
        if not in_stamp and (tag["random"] or not CAMERA_WORD.search(stem[: tag.start()])):
            yield (pattern, place), tag
