"""Nights whose clock the stars doubt, and a member's word that the clock is right after all."""

from dataclasses import dataclass
from datetime import date
from itertools import groupby

from django.db.models import F, QuerySet

from classifier.nights.wording import clock_doubt
from webapp.archive.models import Camera, Night
from webapp.uploads.setups import changing

OVERTAKEN = (
    "Nothing was changed: this clock has already been mended or confirmed, or its nights are "
    "being processed again. Look at the night once that has finished."
)


class ClockError(Exception):
    """The clock was left as it is. The message tells a member why."""


@dataclass(frozen=True)
class Run:
    """Nights that the stars would shift alike, with no night between that says otherwise."""

    camera: Camera
    offset_min: int
    dates: tuple[date, ...]
    # The nearest night on each side whose stars show a good clock, or another offset.
    before: date | None
    after: date | None

    @property
    def doubt(self) -> str:
        return clock_doubt(self.offset_min)

    @property
    def shift(self) -> str:
        return f"{abs(self.offset_min) / 60:g} h {'later' if self.offset_min > 0 else 'earlier'}"

    @property
    def whole_camera(self) -> bool:
        return not (self.before or self.after)

    def shifted_nights(self) -> QuerySet[Night]:
        """The nights that mending shifts, which include the cloudy ones that the stars missed."""
        since = date.min if self.whole_camera else self.dates[0]
        return self.camera.nights.filter(date__gte=since, date__lt=self.after or date.max)

    def is_current(self) -> bool:
        """Whether the stars have been seen to doubt the clock as it is set now.

        Mending or confirming changes every night of the run, so one night that has been solved
        since its last change is proof. That is what keeps a clock from being shifted twice.
        """
        solved = self.camera.nights.filter(
            date__in=self.dates,
            survey__solved=True,
            survey__clock_offset_min=self.offset_min,
            surveyed_revision=F("revision"),
        )
        witness = solved.first()
        return witness is not None and not witness.frames.exclude(awaits_reading=0).exists()


def runs_of(camera: Camera) -> list[Run]:
    surveyed = camera.nights.filter(survey__isnull=False)
    judged = surveyed.exclude(survey__solved=False, survey__clock_offset_min=0)
    rows = judged.order_by("date").values_list("survey__clock_offset_min", "date")
    groups = [
        (offset_min, tuple(day for _, day in alike))
        for offset_min, alike in groupby(rows, key=lambda row: row[0])
    ]
    lasts = [None, *(dates[-1] for _, dates in groups)]
    firsts = [*(dates[0] for _, dates in groups), None]
    return [
        Run(camera, offset_min, dates, lasts[place], firsts[place + 1])
        for place, (offset_min, dates) in enumerate(groups)
        if offset_min
    ]


def current_run(night: Night, offset_min: int) -> Run:
    """Return the night's run, if it still has the offset that the member was shown."""
    for run in runs_of(Camera.objects.prefetch_related("setups").get(pk=night.camera_id)):
        if night.date in run.dates and run.offset_min == offset_min and run.is_current():
            return run
    raise ClockError(OVERTAKEN)


def confirm(night: Night, offset_min: int) -> None:
    """Uphold the clock against this offset, in the set-ups of the night's run."""
    with changing(night.camera):
        run = current_run(night, offset_min)
        for setup in {s.valid_from: s for s in map(run.camera.setup_on, run.dates)}.values():
            setup.dismissed_offsets_min = sorted({*setup.dismissed_offsets_min, offset_min})
            setup.save()


def undo_confirmation(night: Night, offset_min: int) -> None:
    """Let the stars doubt the camera's clock by this offset again."""
    with changing(night.camera):
        for setup in Camera.objects.get(pk=night.camera_id).setups.all():
            if offset_min in setup.dismissed_offsets_min:
                setup.dismissed_offsets_min.remove(offset_min)
                setup.save(update_fields=["dismissed_offsets_min"])


def confirmed_offset_min(night: Night) -> int:
    """Return the offset that the night's stars ask for and a member has dismissed, or else 0."""
    if not (dismissed := night.setup().dismissed_offsets_min):
        return 0
    calibration = night.geometry.calibration
    offset_min = calibration.clock_offset_min if calibration else 0
    return offset_min if offset_min in dismissed else 0
