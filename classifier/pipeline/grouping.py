"""Deciding which files are one camera's, where no network's name or header says so.

Each file's `Clues.camera_key` comes first. It ignores the words in which one camera's names and
folders differ. `rival_parts` finds where those words told cameras apart after all, and
`joined_groups` joins the groups that their sizes and times show to be one.
"""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise, permutations
from statistics import median_low
from typing import Generic, TypeVar

from classifier.pipeline.contents import Clues
from classifier.readers.names import common_name, parse_name, time_words

# A run of times goes on if no more than this many frames are missing.
MAX_MISSING_FRAMES = 5
MAX_PAUSE = timedelta(minutes=30)
MIN_LONE_FILES = 3
MIN_FRAMES_AT_ONCE = 2
# Files that differ in such a word were taken through different filters.
FILTER_WORD = re.compile(
    r"(?<![a-z])(red|green|blue|white|[rgb]|na|bg|background|n?ir|oi?|filter)(line)?(?![a-z])"
)

Key = TypeVar("Key", bound=Hashable)


@dataclass
class Group(Generic[Key]):
    key: Key
    name: str  # of one of its files
    clues: Clues  # of the same file
    files: int = 0
    times: list[datetime] = field(default_factory=list)  # as the clock showed them, in order
    sizes_px: set[tuple[int, int]] = field(default_factory=set)

    @property
    def folder(self) -> str:
        return self.name.rpartition("/")[0]

    @property
    def kind(self) -> str:
        """Groups of different kinds are never one camera."""
        words = FILTER_WORD.findall(self.name.lower())
        return repr((self.clues.merge_key(), sorted(set(words))))


def rival_parts(files: Sequence[tuple[Key, str, Clues]]) -> list[str]:
    """Take each file's group, name and clues. Return its part of the group, or "" if it is whole.

    `h1/` and `h2/` are one camera's hours, unless both recorded at the same time.
    """
    words = [
        "" if clues.origin.network else time_words(name, clues.origin.instrument)
        for _, name, clues in files
    ]
    times: dict[Key, dict[str, list[datetime]]] = defaultdict(lambda: defaultdict(list))
    for (key, _, clues), word in zip(files, words, strict=True):
        if word and clues.clock_time:
            times[key][word].append(datetime.fromisoformat(clues.clock_time))
    rivals = {
        key
        for key, parts in times.items()
        if any(_ran_at_once(*pair) for pair in permutations(map(sorted, parts.values()), 2))
    }
    return [word if key in rivals else "" for (key, _, _), word in zip(files, words, strict=True)]


def _ran_at_once(ours: list[datetime], theirs: list[datetime]) -> bool:
    if theirs[0] > ours[-1] or ours[0] > theirs[-1]:
        return False
    places = ((time, bisect_left(ours, time)) for time in theirs if ours[0] <= time <= ours[-1])
    amid = sum(ours[i] == time or ours[i] - ours[i - 1] <= MAX_PAUSE for time, i in places)
    return amid >= MIN_FRAMES_AT_ONCE


def joined_groups(files: Iterable[tuple[Key, str, Clues]]) -> dict[Key, Key]:
    """Take each file's group, name and clues. Return the group that each group belongs to."""
    groups: dict[Key, Group[Key]] = {}
    for key, name, clues in sorted(files, key=lambda file: file[1]):
        group = groups.setdefault(key, Group(key, name, clues))
        group.files += 1
        group.sizes_px.add((clues.height_px, clues.width_px))
        if clues.clock_time:
            group.times.append(datetime.fromisoformat(clues.clock_time))
    by_kind: dict[str, list[Group[Key]]] = defaultdict(list)
    for group in groups.values():
        group.times = sorted(set(group.times))
        if group.clues.height_px and not group.clues.origin.network:
            by_kind[group.kind].append(group)
    leaders = {key: key for key in groups}
    for alike in by_kind.values():
        leaders |= _runs(alike) | _lone_files(alike)
        for key, host in _guests(alike).items():
            leaders[key] = leaders[host]
    return leaders


def _runs(groups: list[Group[Key]]) -> dict[Key, Key]:
    """Join the folders in which files of one name and size carry on one run of times."""
    by_name: dict[str, list[Group[Key]]] = defaultdict(list)
    for group in (group for group in groups if len(group.times) > 1):
        by_name[common_name(group.clues.origin.instrument)].append(group)
    leaders: dict[Key, Key] = {}
    for own in by_name.values():
        pairs = list(pairwise(sorted(own, key=lambda group: group.times[0])))
        # Folders that recorded at the same time are several cameras, and any could go on.
        if all(earlier.times[-1] < later.times[0] for earlier, later in pairs):
            for earlier, later in pairs:
                pause = later.times[0] - earlier.times[-1]
                if earlier.sizes_px & later.sizes_px and pause <= _longest_pause(earlier):
                    leaders[later.key] = leaders.get(earlier.key, earlier.key)
    return leaders


def _lone_files(groups: list[Group[Key]]) -> dict[Key, Key]:
    """Join a folder's single frames of one size whose names have nothing in common."""
    by_folder: dict[object, list[Group[Key]]] = defaultdict(list)
    for group in (group for group in groups if group.files == 1 and not group.clues.is_stack):
        by_folder[group.folder, *group.sizes_px].append(group)
    return {
        group.key: own[0].key
        for own in by_folder.values()
        if len(own) >= MIN_LONE_FILES
        and not any(_name_has_time(group.name) for group in own)
        and len({tuple(group.times) for group in own}) in (len(own), int(not own[0].times))
        for group in own
    }


def _guests(groups: list[Group[Key]]) -> dict[Key, Key]:
    """Give a file such as `latest.jpg` to the camera in whose run its header's time lies."""
    hosts, found = [group for group in groups if len(group.times) > 1], {}
    for guest in groups if hosts else ():
        if guest.files > 1 or not guest.times or _name_has_time(guest.name):
            continue
        around = [
            host
            for host in hosts
            if guest.sizes_px <= host.sizes_px
            and f"{host.folder}/".startswith(guest.name[: guest.name.rfind("/") + 1])
            and host.times[0] <= guest.times[0] <= host.times[-1] + MAX_PAUSE
        ]
        if len(around) == 1:
            found[guest.key] = around[0].key
    return found


def _longest_pause(group: Group[Key]) -> timedelta:
    cadence = median_low(later - time for time, later in pairwise(group.times))
    return min(cadence * (MAX_MISSING_FRAMES + 1), MAX_PAUSE)


def _name_has_time(name: str) -> bool:
    try:
        return parse_name(name.rpartition("/")[2]).any_time is not None
    except ValueError:
        return True
