"""Keeping the label and the pin of a frame that leaves its night, until the frame comes back."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from classifier.tasks import OR
from classifier.tasks.registry import CLASSES
from webapp.archive.models import Camera, Frame, Highlight, Label, ParkedPin

Parked = TypeVar("Parked", Label, ParkedPin)


def park(frame: Frame, camera: Camera, copy: Frame | None = None) -> None:
    """Set the frame's label and pin aside, for its own pixels or for a copy that replaces it."""
    heir = copy or frame
    pixels = {"camera": camera, "source": heir.source, "index": heir.index}
    Label.objects.filter(frame=frame).update(frame=None, **pixels)
    for pin in Highlight.objects.filter(frame=frame, pinned=True):
        ParkedPin.objects.create(picture=pin.picture, **pixels)


def suits(label_name: str, camera: Camera) -> bool:
    """A label that names a class of another task waits until the camera has that task again."""
    return all(name in camera.task.classes or name not in CLASSES for name in label_name.split(OR))


def unpark(frames: list[Frame], camera: Camera) -> None:
    """Give these frames the labels and pins that were set aside for them."""
    labels = Label.objects.filter(frame=None, camera=camera).order_by("-made_at")
    for label, frame in _matches(labels.select_related("source"), frames):
        if suits(label.name, camera) and not Label.objects.filter(frame=frame).exists():
            Label.objects.filter(pk=label.pk).update(
                frame=frame, camera=None, source=frame.source, index=frame.index
            )
    pins = ParkedPin.objects.filter(camera=camera)
    for pin, frame in _matches(pins.select_related("source"), frames):
        shown = {"night": frame.night, "picture": pin.picture, "pinned": True}
        Highlight.objects.update_or_create({"pinned": True}, shown, frame=frame)
        pin.delete()


def _matches(parked: Iterable[Parked], frames: list[Frame]) -> Iterator[tuple[Parked, Frame]]:
    """A damaged file's labels also go to the intact file of the same name."""
    by_file = {(frame.source_id, frame.index): frame for frame in frames}
    by_name = {(frame.source.base_name, frame.index): frame for frame in frames}
    for one in parked:
        namesake = None if one.source.whole else by_name.get((one.source.base_name, one.index))
        if frame := by_file.get((one.source_id, one.index), namesake):
            yield one, frame
