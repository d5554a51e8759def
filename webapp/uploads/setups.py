"""Changing a camera's set-up, and doing again whatever that affects."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db import transaction
from django.db.models import Q

from webapp.archive.models import Camera, Frame, Night, Setup
from webapp.uploads.models import Upload, UploadedFile
from webapp.uploads.receiving import queue_reading


@contextmanager
def changing(camera: Camera) -> Iterator[list[Night]]:
    """Around a change of its set-ups. Afterwards the list holds the nights that it touched."""
    affected: list[Night] = []
    with transaction.atomic():
        Camera.objects.select_for_update(no_key=True).get(pk=camera.pk)
        before = _with_setups(camera)
        yield affected
        after, retimed = _with_setups(camera), []
        for night in camera.nights.all():
            old, new = before.setup_on(night.date), after.setup_on(night.date)
            affected += [night] * (old.values != new.values)
            # Without a zone before, its frames all had one of their own.
            matters = bool(old.clock_zone or new.clock_overrules)
            retimed += [night] * (matters and _clock(old) != _clock(new))
        Night.objects.filter(pk__in=[night.pk for night in affected]).mark_changed()
        if _zones(before) != _zones(after):
            _date_anew(camera, retimed)


def _with_setups(camera: Camera) -> Camera:
    return Camera.objects.prefetch_related("setups").get(pk=camera.pk)


def _zones(camera: Camera) -> set[object]:
    return {(setup.valid_from, _clock(setup)) for setup in camera.setups.all()}


def _clock(setup: Setup) -> tuple[str, bool]:
    return setup.clock_zone, setup.clock_overrules


def _date_anew(camera: Camera, nights: list[Night]) -> None:
    """Their files are read again. Labels find their frames by file, so none is lost."""
    # A frame near noon may cross over from the night beside.
    days = {night.date + timedelta(step) for night in nights for step in (-1, 0, 1)}
    touched = camera.nights.filter(date__in=days)
    frames = Frame.objects.filter(night__in=touched)
    # Those that fell in a repeated hour may no longer.
    left_out = Q(camera=camera, state=UploadedFile.State.PROBLEM, reason__contains="clock change")
    files = UploadedFile.objects.filter(Q(source__in=frames.values("source")) | left_out)
    files = files.exclude(state__in=[UploadedFile.State.WAITING, *UploadedFile.ASKING])
    files = files.filter(Q(camera=camera) | Q(camera=None, state=UploadedFile.State.ADDED))
    files.update(camera=camera)
    for upload in Upload.objects.filter(pk__in=files.values("upload")):
        queue_reading(upload, files.filter(upload=upload))
    frames.delete()
    touched.mark_changed()
