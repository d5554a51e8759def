"""The form that corrects the coordinates of a station and its cameras."""

import hashlib
from typing import Any

from django import forms

from classifier.tasks.registry import TASKS
from webapp.accounts.models import User
from webapp.archive.models import Camera, Station
from webapp.archive.models.cameras import Coordinates, Place
from webapp.uploads import places
from webapp.uploads.questions import KEEP_ONLY, LatitudeField, LongitudeField
from webapp.uploads.retasking import task_at

TASK_CHOICES = [
    ("", "By filter and latitude"),
    *((task.name, task.subject.capitalize()) for task in TASKS.values()),
    (KEEP_ONLY, "Nothing: remove its nights, and keep its files"),
]
CHOOSE_TASK = "At the new latitude it is not obvious. Choose what to look for."


class PlaceForm(forms.Form):
    """It covers the station's cameras that this user may edit, and the station if they may."""

    latitude = LatitudeField()
    longitude = LongitudeField()
    # A digest of the coordinates and tasks as the page showed them.
    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    def __init__(self, station: Station, user: User, data: Any = None) -> None:
        super().__init__(data, label_suffix="")
        self.station = station
        self.cameras = list(station.cameras.editable_by(user).order_by("pk"))
        self.moves_station = station.can_be_moved_by(user)
        self.places: list[Place] = (
            [station, *self.cameras] if self.moves_station else [*self.cameras]
        )
        # Each camera that changes, with the task that it will have.
        self.changes: dict[Camera, str] = {}
        latitude, longitude = self.places[0].place_deg
        self.initial = {"latitude": latitude, "longitude": longitude, "shown": self._digest()}
        for camera in self.cameras:
            self.fields[f"task_{camera.pk}"] = forms.ChoiceField(
                required=False, label="Look for", choices=TASK_CHOICES
            )
            if not camera.is_at(self.places[0].place_deg):
                self.fields[f"leave_{camera.pk}"] = forms.BooleanField(
                    required=False,
                    label="Leave it where it is",
                    initial=camera.owner_id not in (None, user.pk),
                )

    def rows(self) -> list[tuple[Camera, list[forms.BoundField]]]:
        def fields_of(camera: Camera) -> list[forms.BoundField]:
            return [field for field in self if field.name.endswith(f"_{camera.pk}")]

        return [(camera, fields_of(camera)) for camera in self.cameras]

    @property
    def place_deg(self) -> Coordinates:
        return self.cleaned_data["latitude"], self.cleaned_data["longitude"]

    @property
    def is_stale(self) -> bool:
        return self.data.get("shown", "") not in ("", self.initial["shown"])

    @property
    def changes_anything(self) -> bool:
        station_moves = self.moves_station and self.station.place_deg != self.place_deg
        return station_moves or bool(self.changes)

    def clean(self) -> dict[str, Any]:
        answers = self.cleaned_data
        for camera in [] if self.errors else self.cameras:
            if answers.get(f"leave_{camera.pk}"):
                continue
            chosen = answers[f"task_{camera.pk}"]
            task_name = "" if chosen == KEEP_ONLY else chosen or task_at(camera, self.place_deg[0])
            if task_name is None:
                self.add_error(f"task_{camera.pk}", CHOOSE_TASK)
            elif (self.place_deg, task_name) != (camera.place_deg, camera.task_name):
                self.changes[camera] = task_name
        return answers

    def apply(self) -> None:
        """Use it in the transaction that locked the station and its cameras before it was made."""
        wrong = [camera.place_deg for camera in self.changes]
        for camera, task_name in self.changes.items():
            places.correct_camera(camera, self.place_deg, task_name)
        if self.moves_station:
            places.correct_station(self.station, self.place_deg, wrong)

    def _digest(self) -> str:
        shown = [place.place_deg for place in self.places], [c.task_name for c in self.cameras]
        return hashlib.sha256(repr(shown).encode()).hexdigest()[:16]
