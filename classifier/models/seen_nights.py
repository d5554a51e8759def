"""Telling whether a frame may be from a night that a model was trained on.

People name one night in different ways, so the times in the files' names are compared too.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from classifier.readers.names import NameFacts, parse_name

SAME_NIGHT_WITHIN = timedelta(hours=6)


def record_nights(names_and_nights: Iterable[tuple[str, str]]) -> list[list[str]]:
    """Station, night, and first and last time. Each is blank where the names do not tell it."""
    times: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, night in names_and_nights:
        station, time = _told_by(name)
        times[station, night] += [time.isoformat()] if time else []
    return [
        [*key, min(own, default=""), max(own, default="")] for key, own in sorted(times.items())
    ]


class SeenNights:
    def __init__(self, records: Iterable[Sequence[str]]) -> None:
        self.stations: dict[str, set[str]] = defaultdict(set)
        self.spans: list[tuple[str, str, datetime, datetime]] = []
        for station, night, first, last in records:
            self.stations[night].add(station)
            if first:
                start, end = datetime.fromisoformat(first), datetime.fromisoformat(last)
                self.spans.append(
                    (station, night, start - SAME_NIGHT_WITHIN, end + SAME_NIGHT_WITHIN)
                )

    def includes(self, name: str, night: str) -> bool:
        return self.name_for(name, night) is not None

    def name_for(self, name: str, night: str) -> str | None:
        """What the record calls this file's night. A blank station may be any."""
        station, time = _told_by(name)
        namesakes = [(other, night) for other in self.stations.get(night, ())]
        near = [span[:2] for span in self.spans if time and span[2] <= time <= span[3]]
        same = (own for other, own in near + namesakes if not station or other in (station, ""))
        return next(same, None)


def _told_by(name: str) -> tuple[str, datetime | None]:
    try:
        facts = parse_name(name)
    except ValueError:
        facts = NameFacts()
    return facts.origin.station, facts.time and facts.time.replace(tzinfo=None)
