"""Events, as far as a visitor may see them."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import QuerySet

from webapp.archive.models import Event, Night

ROUNDING = timedelta(milliseconds=1)


def starting_in(night: Night, visible: QuerySet[Night]) -> Iterator[Event]:
    """One that runs on through noon into a private night is cut off there."""
    end = night.summary.end
    for event in night.events.all():
        if end and event.end > end + ROUNDING and not _beside(night, 1, visible).exists():
            event.end, event.end_limit = end, "edge"
        yield event


def running_in(night: Night, visible: QuerySet[Night]) -> list[Event]:
    """With any that began before its noon."""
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
