"""Changing a camera's set-up, and doing again whatever that affects."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction

from webapp.archive.models import Camera, Night, Setup
from webapp.uploads.rereading import date_anew


@contextmanager
def changing(camera: Camera) -> Iterator[list[Night]]:
    """Wrap a change of a camera's set-ups, and then queue the work that the change calls for.

    After the block, the yielded list holds the nights whose set-up changed.
    """
    affected: list[Night] = []
    with transaction.atomic():
        Camera.objects.select_for_update(no_key=True).get(pk=camera.pk)
        before = _with_setups(camera)
        yield affected
        after, retimed_days = _with_setups(camera), set()
        for night in camera.nights.all():
            old, new = before.setup_on(night.date), after.setup_on(night.date)
            if old.values != new.values:
                affected.append(night)
            if _clock(old) != _clock(new):
                # A frame near noon may cross over from the night beside.
                retimed_days |= {night.date + timedelta(step) for step in (-1, 0, 1)}
        retimed = camera.nights.filter(date__in=retimed_days)
        ids = [night.pk for night in (*affected, *retimed)]
        Night.objects.filter(pk__in=ids).mark_changed()
        if retimed_days or _zones(before) != _zones(after):
            date_anew(camera, retimed)


def _with_setups(camera: Camera) -> Camera:
    return Camera.objects.prefetch_related("setups").get(pk=camera.pk)


def _zones(camera: Camera) -> set[object]:
    return {(setup.clock_zone, _clock(setup), setup.valid_from) for setup in camera.setups.all()}


def _clock(setup: Setup) -> tuple[str, bool]:
    """Without a zone, the only times that could be dated were taken as UT or stated their own."""
    return setup.clock_zone or "UTC", setup.clock_overrules
