"""Labelled frames whose files are in storage, and their form as JSON."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import IO, Any, Self

from django.db.models import QuerySet

from classifier.pipeline.exposure import meridian_for
from classifier.sky.disc import Disc
from classifier.tasks import OR
from classifier.training.datasets import LabelledFrame
from classifier.training.label_tables import UNSURE
from webapp.archive.models import Camera, Frame, Label
from webapp.storage import blobs
from webapp.training import suspect_labels


@dataclass(frozen=True)
class StoredFrame(LabelledFrame):
    sha256: str = ""

    def open(self) -> IO[bytes]:
        return blobs.open_blob(self.sha256)

    @classmethod
    def from_json(cls, row: dict[str, Any]) -> Self:
        return cls(
            Path(row["name"]),
            frozenset(row["label"].split(OR)),
            row["night"],
            row["index"],
            row["disc"] and Disc(*row["disc"]),
            row["sky_share"],
            row["sha256"],
            moon_altitude_deg=row.get("moon_altitude_deg"),
            meridian_deg=row.get("meridian_deg"),
        )


def to_json(frames: Iterable[LabelledFrame]) -> list[dict[str, Any]]:
    """Describe frames as JSON, first storing any file that is only on this machine."""
    return [
        {
            "name": frame.path.name.encode(errors="replace").decode(),
            "label": frame.label,
            "night": frame.night,
            "index": frame.index,
            "disc": frame.disc and astuple(frame.disc),
            "sky_share": frame.sky_share,
            "moon_altitude_deg": frame.moon_altitude_deg,
            "meridian_deg": frame.meridian_deg,
            "sha256": frame.sha256 if isinstance(frame, StoredFrame) else _store(frame),
        }
        for frame in frames
    ]


def human_labels(cameras: Iterable[Camera] | QuerySet[Camera]) -> QuerySet[Label]:
    """Select the labels that people gave to these cameras' frames.

    Training uses only these, and never a prediction.
    """
    labels = Label.objects.filter(frame__night__camera__in=cameras, frame__fault="")
    return labels.exclude(name=UNSURE).exclude(frame__sky="").exclude(suspect_labels.is_suspect())


def reviewed_frames(labels: QuerySet[Label]) -> list[StoredFrame]:
    in_order = labels.select_related(
        "source", "frame__night__camera", "frame__night__survey"
    ).order_by("frame__night", "frame__time")
    return [
        StoredFrame(
            Path(label.source.name),
            frozenset(label.name.split(OR)),
            str(label.frame.night.date),
            label.index,
            label.frame.night.disc,
            label.frame.night.sky_share,
            label.source.sha256,
            moon_altitude_deg=label.frame.moon_altitude_deg,
            meridian_deg=_meridian_deg(label.frame),
        )
        for label in in_order
        if label.frame
    ]


def _meridian_deg(frame: Frame) -> int | None:
    camera = frame.night.camera
    return meridian_for(camera.task, frame.night.geometry, camera.place_deg, frame.time)


def _store(frame: LabelledFrame) -> str:
    with frame.open() as stream:
        return blobs.store(stream)
