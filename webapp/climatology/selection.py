"""Choosing the nights of a climatology, and pooling their tallies."""

from collections import defaultdict
from dataclasses import astuple, dataclass, fields
from datetime import date
from functools import cached_property, lru_cache
from typing import Any, Self

import numpy as np
from django import forms
from django.db.models import F, QuerySet

from classifier.nights import climatology
from classifier.nights.climatology import MIN_USABLE_HOURS, Cell
from classifier.nights.tally import Spans, read_tallies, tally
from classifier.tasks import Task
from classifier.tasks.registry import DEFAULT_TASK, TASKS
from webapp.archive.forms import NightFilter
from webapp.archive.models import Camera, Night, NightTally
from webapp.common.tables import Table

BOOLEAN_WORDS = dict.fromkeys(["on", "true", "yes", "1"], True)
BOOLEAN_WORDS |= dict.fromkeys(["", "off", "false", "no", "0"], False)
UNIX_DAY_ZERO = date(1970, 1, 1).toordinal()


class TypedBooleanField(forms.BooleanField):
    """A check box whose value can also be typed. Django's own reads `no` and `0` as yes."""

    # Templates recognize a check box by the name of its widget's class.
    class Checkbox(forms.CheckboxInput):
        def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
            return BOOLEAN_WORDS.get(text := str(data.get(name) or "").lower(), text)

    widget = Checkbox

    def to_python(self, value: Any) -> bool:
        if not isinstance(value, bool):
            raise forms.ValidationError("Write true or false.")
        return value


class ClimatologyFilter(NightFilter):
    simulated = TypedBooleanField(required=False, label="Simulated nights, not real ones")
    reviewed_only = TypedBooleanField(required=False, label="Only frames that a person reviewed")
    min_hours = forms.FloatField(
        required=False,
        label="Usable hours that a night needs",
        min_value=0,
        max_value=24,
        widget=forms.NumberInput({"placeholder": f"{MIN_USABLE_HOURS:g}"}),
    )

    def narrow(self, nights: QuerySet[Night]) -> QuerySet[Night]:
        narrowed = super().narrow(nights).filter(summary__isnull=False)
        return narrowed.filter(camera__station__simulated=self.cleaned_data.get("simulated", False))


@dataclass
class Selection:
    """The nights of one climatology. They are of one task, since tasks are never added up."""

    task: Task
    nights: QuerySet[Night]
    simulated: bool = False
    reviewed_only: bool = False
    min_hours: float = MIN_USABLE_HOURS

    @classmethod
    def of(cls, form: ClimatologyFilter, visible: QuerySet[Night]) -> Self:
        """Select the visible nights that match. If no task is given, use the latest night's."""
        nights, asked = form.narrow(visible), form.cleaned_data
        latest = nights.order_by("-date", "-pk").values_list("camera__task_name", flat=True)
        task = TASKS[asked.get("task") or latest.first() or DEFAULT_TASK.name]
        return cls(
            task,
            nights.filter(camera__task_name=task.name),
            asked.get("simulated", False),
            asked.get("reviewed_only", False),
            MIN_USABLE_HOURS if asked.get("min_hours") is None else asked["min_hours"],
        )

    @cached_property
    def cells(self) -> list[Cell]:
        return climatology.climatology(self._pooled(), self.task, self.min_hours)

    @cached_property
    def nights_of_samples(self) -> int:
        """Count the nights that have only samples, and so add no hours."""
        return self.nights.filter(summary__sample_frames=F("summary__frames")).count()

    @cached_property
    def nights_in_doubt(self) -> int:
        """Count the nights that add no hours because the stars doubt their clock."""
        return self.nights.exclude(summary__clock_offset_min=0).count()

    def by(self, grouping: str) -> list[Cell]:
        return [cell for cell in self.cells if cell.by == grouping]

    def table(self) -> Table:
        names = [field.name for field in fields(Cell)]
        yield ["task", *names, "clock", "min_usable_hours", "reviewed", "simulated"]
        settings = (self.task.time_name, self.min_hours, self.reviewed_only, self.simulated)
        yield from ([self.task.name, *astuple(cell), *settings] for cell in self.cells)

    def _pooled(self) -> climatology.Nights:
        codes = dict(Camera.objects.values_list("pk", "station__code"))
        rows = self.nights.filter(tally__isnull=False)
        groups: dict[tuple[str, date], list[int]] = defaultdict(list)
        hours = {}
        for pk, camera_id, day, own in rows.values_list("pk", "camera", "date", "tally__hours"):
            groups[codes.get(camera_id, ""), day].append(pk)
            hours[pk] = own
        shared = [pk for ids in groups.values() if len(ids) > 1 for pk in ids]
        spans = dict(NightTally.objects.filter(pk__in=shared).values_list("pk", "spans"))
        tallies = [
            hours[ids[0]]
            if len(ids) == 1
            else _joint(self.task, *(bytes(spans[pk]) for pk in sorted(ids)))
            for ids in groups.values()
        ]
        return climatology.Nights(
            np.array([code for code, _ in groups]),
            np.array([day.toordinal() - UNIX_DAY_ZERO for _, day in groups], "datetime64[D]"),
            read_tallies(tallies, self.task)[:, int(self.reviewed_only)],
        )


@lru_cache(maxsize=4096)
def _joint(task: Task, *spans: bytes) -> bytes:
    """Tally several cameras of one station for one night, counting their overlap once."""
    return tally([Spans.from_bytes(one) for one in spans], task).tobytes()
