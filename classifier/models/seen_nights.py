"""Telling whether a frame may be from a night that a model was trained on.

People name one night in different ways, so the times in the files' names are compared too.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from classifier.readers.names import NameFacts, parse_name

SAME_NIGHT_WITHIN = timedelta(hours=6)


def record_nights(names_and_nights: Iterable[tuple[str, str]]) -> list[list[str]]:
    """Summarize training frames as one record a night: station, night, first and last time.

    The input is each frame's file name and night. A field that the names do not give is blank.
    """
    times: dict[tuple[str, str], list[str]] = defaultdict(list)
    for name, night in names_and_nights:
        station, time = _station_and_time(name)
        times[station, night] += [time.isoformat()] if time else []
    return [
        [*key, min(own, default=""), max(own, default="")] for key, own in sorted(times.items())
    ]


class SeenNights:
    """The nights that a model was trained on, read from the records of `record_nights`."""

    def __init__(self, records: Iterable[Sequence[str]]) -> None:
        self.stations: dict[str, set[str]] = defaultdict(set)
        self.spans: list[tuple[str, str, datetime, datetime]] = []
        for station, night, first, last in records:
            # A nameless night that has times is known by them, or every undated frame would match.
            if night or not first:
                self.stations[night].add(station)
            if first:
                start, end = datetime.fromisoformat(first), datetime.fromisoformat(last)
                self.spans.append(
                    (station, night, start - SAME_NIGHT_WITHIN, end + SAME_NIGHT_WITHIN)
                )

    def includes(self, name: str, night: str) -> bool:
        return self.name_for(name, night) is not None

    def name_for(self, name: str, night: str) -> str | None:
        """Return the recorded name of this file's night, or None if the model has not seen it.

        A record or a file without a station matches every station.
        """
        station, time = _station_and_time(name)
        namesakes = [(other, night) for other in self.stations.get(night, ())]
        near = [span[:2] for span in self.spans if time and span[2] <= time <= span[3]]
        same = (own for other, own in near + namesakes if not station or other in (station, ""))
        return next(same, None)


def _station_and_time(name: str) -> tuple[str, datetime | None]:
    """Return the station and time in a file's name. They are blank and None if it gives none."""
    try:
        facts = parse_name(name)
    except ValueError:
        facts = NameFacts()
    return facts.origin.station, facts.time and facts.time.replace(tzinfo=None)
