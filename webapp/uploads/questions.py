"""Asking about an unknown camera, for the page and for `nightglow import` alike."""

from collections.abc import Mapping
from typing import Any
from zoneinfo import available_timezones

from django import forms
from django.db import transaction
from django.db.models import QuerySet

from classifier.readers import Origin
from classifier.readers.names import filter_name
from classifier.tasks import TASKS, tasks_for
from webapp.archive.models import Camera, Station
from webapp.uploads.cameras import cameras_like, is_at
from webapp.uploads.models import Upload, UploadedFile
from webapp.uploads.receiving import queue_reading

KEEP_ONLY = "none"


def zone_choices() -> list[tuple[str, str]]:
    # The Etc zones count west as positive.
    fixed = [
        (f"Etc/GMT{-hours:+d}", f"UT{hours:+d}, all year") for hours in range(-12, 15) if hours
    ]
    regions = sorted(z for z in available_timezones() if "/" in z and not z.startswith("Etc/"))
    return [("", "Choose…"), ("UTC", "UT"), *fixed, *((zone, zone) for zone in regions)]


class CameraForm(forms.Form):
    """One open question. It has fields only for what the files do not say."""

    station = forms.SlugField(
        max_length=16,
        label="Station code",
        help_text="Such as LYR. A known code needs no coordinates.",
    )
    station_name = forms.CharField(max_length=100, required=False, help_text="Optional.")
    latitude = forms.FloatField(
        min_value=-90, max_value=90, required=False, help_text="Degrees; south is negative."
    )
    longitude = forms.FloatField(
        min_value=-180, max_value=360, required=False, help_text="Degrees; west is negative."
    )
    instrument = forms.CharField(
        max_length=60,
        required=False,
        label="Camera name",
        help_text="Tells a station's cameras apart.",
    )
    filter = forms.CharField(
        max_length=16, help_text="A wavelength in nm such as 630, or white, colour, OH."
    )
    clock_zone = forms.ChoiceField(
        choices=zone_choices, label="Clock", help_text="What the files' times are in."
    )
    task = forms.ChoiceField(
        required=False,
        label="Look for",
        choices=[
            ("", "By filter and latitude"),
            *((task.name, task.subject.capitalize()) for task in TASKS.values()),
            (KEEP_ONLY, "Nothing: only keep the files"),
        ],
    )

    def __init__(
        self, upload: Upload, question: str, data: Mapping[str, Any] | None = None
    ) -> None:
        super().__init__(data, auto_id=f"{question}-%s", label_suffix="")
        self.upload, self.question = upload, question
        self.example = self.files_asked_about().select_related("source").earliest("source__name")
        self.origin = origin = Origin(**self.example.clues["origin"])
        station = Station.objects.filter(code=origin.station).first()
        in_header = origin.latitude_deg is not None
        # A header that disagrees with the station of that code needs another code.
        asks_code = not origin.station or (in_header and station is not None)
        known = {
            "station": not asks_code,
            "station_name": station and not asks_code,
            "latitude": station or in_header,
            "longitude": station or in_header,
            "instrument": origin.network,
            "filter": origin.filter,
            "clock_zone": not self.example.clues["needs_zone"],
        }
        for name in (name for name, value in known.items() if value):
            del self.fields[name]
        self.initial = self._suggestions()

    def files_asked_about(self) -> QuerySet[UploadedFile]:
        return self.upload.files.filter(
            state=UploadedFile.State.UNKNOWN_CAMERA, question=self.question
        )

    def clean(self) -> dict[str, Any]:
        answers, origin = self.cleaned_data, self.origin
        if self.errors:
            return answers
        self.site, place = self._station_and_place()
        self.identity = {
            "instrument": answers.get("instrument") or origin.instrument or "camera",
            "filter": origin.filter or filter_name(answers["filter"]),
        }
        self.camera = Camera.objects.filter(
            station__code=self.site.code, **self.identity
        ).first() or Camera(latitude_deg=place[0], longitude_deg=place[1], **self.identity)
        if not self.camera.pk:
            self.camera.task_name = self._task_name(self.identity["filter"], place[0])
        zone = answers.get("clock_zone", "")
        self.camera.clock_zone = self.camera.clock_zone or zone
        task_differs = answers["task"] not in ("", self.camera.task_name or KEEP_ONLY)
        if zone not in ("", self.camera.clock_zone) or task_differs:
            raise forms.ValidationError(
                "That station already has a camera of this name and filter, with another clock or "
                "task. Give the same ones, or another camera name."
            )
        return answers

    @transaction.atomic
    def save(self) -> None:
        self.site.save()
        self.camera.station = self.site
        self.camera.save()
        files = self.files_asked_about()
        queue_reading(self.upload, files, f"camera {self.camera.pk}")
        files.update(state=UploadedFile.State.WAITING, camera=self.camera)

    def _station_and_place(self) -> tuple[Station, tuple[float, float]]:
        answers = self.cleaned_data
        code = (answers.get("station") or self.origin.station).upper()
        station = Station.objects.filter(code=code).first()
        latitude = answers.get("latitude", self.origin.latitude_deg)
        longitude = answers.get("longitude", self.origin.longitude_deg)
        if station and latitude is None and longitude is None:
            latitude, longitude = station.latitude_deg, station.longitude_deg
        if latitude is None or longitude is None:
            raise forms.ValidationError(f"Give both the latitude and the longitude of {code}.")
        longitude = longitude - 360 if longitude > 180 else longitude
        if station and (station.simulated or not is_at(station, latitude, longitude)):
            raise forms.ValidationError(
                f"{code} is the code of a station somewhere else. Choose another."
            )
        name = answers.get("station_name") or code
        new_station = Station(code=code, name=name, latitude_deg=latitude, longitude_deg=longitude)
        return station or new_station, (latitude, longitude)

    def _task_name(self, filter_text: str, latitude_deg: float) -> str:
        if chosen := self.cleaned_data["task"]:
            return "" if chosen == KEEP_ONLY else str(chosen)
        task, *alternatives = tasks_for(filter_text, latitude_deg)
        if alternatives:
            raise forms.ValidationError(
                {"task": "At this latitude it is not obvious. Choose what to look for."}
            )
        return task.name if task else ""

    def _suggestions(self) -> dict[str, Any]:
        """The last answer for files named like these, to confirm or change."""
        camera = cameras_like(self.origin, self.upload).first()
        if camera is None:
            return {"instrument": self.origin.instrument}
        return {
            "station": camera.station.code,
            "instrument": camera.instrument,
            "filter": camera.filter,
            "clock_zone": camera.clock_zone,
        }


def open_questions(upload: Upload) -> list[str]:
    """None until every file is read, so that one answer covers all that it should."""
    if upload.jobs.open().exists():
        return []
    unknown = upload.files.filter(state=UploadedFile.State.UNKNOWN_CAMERA)
    return sorted(unknown.values_list("question", flat=True).distinct())
