"""What the names of the files that arrive together show about each one of them."""

from collections import defaultdict
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta

from classifier.readers.counters import Counters, has_network_name
from classifier.readers.name_words import by_product
from classifier.readers.names import NameFacts, parse_name

NOON = time(12)


class Neighbours(Counters):
    """Adds to the counters what a folder's date means, and which files are no frames."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__(names)
        clocks: dict[str, dict[date, list[time]]] = defaultdict(lambda: defaultdict(list))
        for name, times in self.folder_times.values():
            if (facts := self._facts(name)).dated_by_folder:  # and so its digits are no counter
                for when in times:
                    clocks[facts.origin.instrument][when.date()].append(when.time())
        self.cameras_in_doubt = {camera for camera, own in clocks.items() if _in_doubt(own)}

    def by_product(self, path: str) -> str:
        """Return why the file is no frame, if the camera's software made it from the frames."""
        facts = self._facts(path)
        what = by_product(path, has_time=bool(facts.any_time) or has_network_name(path))
        return what and f"{what}, not a frame"

    def doubts_day_of(self, facts: NameFacts) -> bool:
        """Return whether a morning in this file's folder may belong to the day after its date."""
        return facts.origin.instrument in self.cameras_in_doubt

    def _facts(self, path: str) -> NameFacts:
        try:
            return parse_name(self.without(path, keep_doubtful=True))
        except ValueError:
            return NameFacts()


def _in_doubt(clocks: dict[date, list[time]]) -> bool:
    """Return whether the folders could be named either for calendar days or for nights.

    A folder with a morning and an evening could be either. A night that runs on from one folder
    into the next, with no morning before it or no evening after it, shows calendar days.
    """
    mornings = {day for day, own in clocks.items() if min(own) < NOON}
    evenings = {day for day, own in clocks.items() if max(own) >= NOON}
    for day in evenings:
        if (after := day + timedelta(1)) in mornings and not (
            day in mornings and after in evenings
        ):
            end = datetime.combine(day, max(clocks[day]))
            if datetime.combine(after, min(clocks[after])) - end <= timedelta(hours=1):
                return False
    return bool(mornings & evenings)
