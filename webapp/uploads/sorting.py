"""Putting the frames of files that have been read into their nights."""

import hashlib
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from functools import cache

from classifier.nights.calendar import night_of, to_utc
from classifier.readers import Origin
from classifier.readers.names import STRAY, STRAY_REASON, folder_kind
from classifier.simulation import is_simulated
from classifier.sky.ephemeris import sun_and_moon
from webapp.archive.models import Camera, Frame, Night
from webapp.uploads.cameras import Clues, recognize
from webapp.uploads.models import Upload, UploadedFile

State = UploadedFile.State
PLAUSIBLE_YEARS = range(1950, 2100)
NO_TIME = "no time in its name or header; name it like CODE_20240131_235900"


@dataclass(frozen=True)
class FrameFacts:
    index: int
    time: datetime | None
    height_px: int
    width_px: int
    bits: int


@dataclass
class Contents:
    """What reading a file found, without the pixels."""

    frames: list[FrameFacts] = field(default_factory=list)
    origin: Origin = field(default_factory=Origin)
    dark: bool = False
    problem: str = ""


class Sorter:
    """Use inside a transaction."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.recognize = cache(lambda clues: recognize(clues, upload))
        self.night = cache(self._night)

    def sort(self, file: UploadedFile, contents: Contents) -> None:
        file.state, file.reason = self._place(file, contents)
        if contents.problem and file.state != State.UNKNOWN_CAMERA:
            file.state, file.reason = State.PROBLEM, contents.problem
        if not contents.frames and STRAY.search(file.source.name):
            file.state, file.reason = State.SET_ASIDE, STRAY_REASON
        file.save()

    def _place(self, file: UploadedFile, contents: Contents) -> tuple[State, str]:
        if contents.dark:
            return State.SET_ASIDE, "a dark frame: kept, not classified"
        times = [frame.time for frame in contents.frames if frame.time]
        if not times:
            return State.PROBLEM, NO_TIME
        clues = Clues(contents.origin, needs_zone=any(time.tzinfo is None for time in times))
        camera = file.camera or self.recognize(clues)
        if is_simulated(file.source.name) and not (camera and camera.station.simulated):
            return State.PROBLEM, "simulated frames cannot join a real station's nights"
        if camera is None:
            file.question, file.clues = _question(clues, file.source.name), asdict(clues)
            return State.UNKNOWN_CAMERA, ""
        if not camera.task_name:
            return (
                State.SET_ASIDE,
                f"{camera} looks for neither bubbles nor aurora: kept, not classified",
            )
        return self._add_frames(file, contents.frames, camera)

    def _add_frames(
        self, file: UploadedFile, frames: list[FrameFacts], camera: Camera
    ) -> tuple[State, str]:
        by_night: dict[Night, list[Frame]] = defaultdict(list)
        problems = []
        for facts in frames:
            try:
                time = _utc(facts.time, camera)
                night = self.night(camera, night_of(time, camera.longitude_deg))
            except ValueError as error:
                problems.append(str(error))
                continue
            heavens = sun_and_moon(time, camera.latitude_deg, camera.longitude_deg)
            columns = {**vars(facts), **vars(heavens), "time": time}
            by_night[night].append(Frame(night=night, source=file.source, **columns))
        added = sum(_add_to_night(night, rows) for night, rows in by_night.items())
        if problems:
            some = f"{len(problems)} of its {len(frames)} frames left out: " if by_night else ""
            return State.PROBLEM, some + problems[0]
        if added:
            return State.ADDED, ""
        night, rows = by_night.popitem()
        return State.DUPLICATE, _why_not_added(file, night, rows[0])

    def _night(self, camera: Camera, day: date) -> Night:
        # Locked, so that two uploads of one night take turns.
        night, _ = Night.objects.select_for_update().get_or_create(
            camera=camera, date=day, defaults={"owner": self.upload.owner}
        )
        if not self.upload.editable_nights().filter(pk=night.pk).exists():
            raise ValueError(
                "someone else has uploaded this camera's night; ask them or an admin to add to it"
            )
        self.upload.nights.add(night)
        return night


def _utc(time: datetime | None, camera: Camera) -> datetime:
    if time is None:
        raise ValueError(NO_TIME)
    if time.year not in PLAUSIBLE_YEARS:
        raise ValueError(f"it is dated {time.date()}, so the camera's clock was wrong")
    return to_utc(time, camera.clock_zone)


def _add_to_night(night: Night, frames: list[Frame]) -> int:
    """Of two copies of a frame the deeper counts, whichever came first."""
    held = {_key(f): f for f in night.frames.filter(time__in=[frame.time for frame in frames])}
    new = {_key(f): f for f in frames if _key(f) not in held or f.bits > held[_key(f)].bits}
    if new:
        Frame.objects.filter(pk__in=[held[key].pk for key in new if key in held]).delete()
        Frame.objects.bulk_create(new.values())
        Night.objects.filter(pk=night.pk).mark_changed()
    return len(new)


def _key(frame: Frame) -> tuple[datetime, int, int]:
    return frame.time, frame.height_px, frame.width_px


def _why_not_added(file: UploadedFile, night: Night, frame: Frame) -> str:
    """Nothing for the same file again. Another file at the same time may be another camera's."""
    rivals = night.frames.filter(
        time=frame.time, height_px=frame.height_px, width_px=frame.width_px
    )
    rival = rivals.exclude(source__sha256=file.source.sha256).first()
    return (
        f"this camera already has a frame at that time, from {rival.source.name}" if rival else ""
    )


def _question(clues: Clues, name: str) -> str:
    origin = clues.origin
    folder = "" if origin.network else folder_kind(name)
    parts = (origin.station, origin.instrument, origin.filter, clues.needs_zone, folder)
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]
