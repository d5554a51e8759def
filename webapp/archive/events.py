"""A night's events, cut so that they reveal nothing about a private night beside it."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import QuerySet

from webapp.archive.models import Event, Night

ROUNDING = timedelta(milliseconds=1)


def starting_in(night: Night, visible: QuerySet[Night]) -> Iterator[Event]:
    """Yield the events that start in this night.

    An event that runs past noon into a night that is not `visible` is cut off where this night's
    frames end.
    """
    end = night.summary.end
    for event in night.events.all():
        if end and event.end > end + ROUNDING and not _beside(night, 1, visible).exists():
            event.end, event.end_limit = end, "edge"
        yield event


def running_in(night: Night, visible: QuerySet[Night]) -> list[Event]:
    """List the events of this night, including any that began in the night before."""
    start = night.summary.start
    carried = Event.objects.filter(
        night__camera=night.camera, night__date=night.date - timedelta(1)
    )
    events = list(carried.filter(end__gt=start + ROUNDING)) if start else []
    if start and events and not _beside(night, -1, visible).exists():
        events = [
            Event(start=start, start_limit="edge", end=event.end, end_limit=event.end_limit)
            for event in events
        ]
    return [*events, *starting_in(night, visible)]


def _beside(night: Night, days: int, visible: QuerySet[Night]) -> QuerySet[Night]:
    return visible.filter(camera=night.camera, date=night.date + timedelta(days))
