"""Deciding what becomes of each file that has been read."""

from collections import defaultdict
from dataclasses import asdict
from datetime import date, datetime
from functools import cache

from django.db.models import F, prefetch_related_objects

from classifier.nights.calendar import night_of, to_utc
from classifier.readers import Origin
from classifier.readers.names import STRAY, STRAY_REASON
from classifier.simulation import is_simulated
from classifier.sky.ephemeris import sun_and_moon
from webapp.archive.models import Camera, Frame, Night, SourceFile
from webapp.uploads import dating, receiving
from webapp.uploads.cameras import NotYoursError, recognize
from webapp.uploads.contents import Contents
from webapp.uploads.joining import NightFrames
from webapp.uploads.models import Upload, UploadedFile

State = UploadedFile.State
Outcome = tuple[State, str]
SORTED_FIELDS = ["state", "reason", "question", "clues", "camera", "frame_count", "night"]


class Sorter:
    """Use inside a transaction."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.nights: dict[tuple[int, date], NightFrames] = {}
        self.camera = cache(self._camera)
        self.held: dict[tuple[str, str, int], Frame] = {}

    def sort(self, found: list[tuple[UploadedFile, Contents]]) -> None:
        hashes = [file.source.sha256 for file, _ in found if file.source]
        held = Frame.objects.filter(source__sha256__in=hashes, index=0)
        self.held = {
            (*_identity(frame.source), frame.night.camera.station_id): frame
            for frame in held.select_related("source", "night__camera__station")
        }
        for file, contents in found:
            file.state, file.reason = self._outcome(file, contents)
            file.frame_count = len(contents.frames)
        for night in self.nights.values():
            night.save()
        UploadedFile.objects.bulk_create(
            [file for file, _ in found],
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=SORTED_FIELDS,
        )

    def _outcome(self, file: UploadedFile, contents: Contents) -> Outcome:
        if contents.members:
            self._add_members(file, contents)
            return (State.PROBLEM if contents.problem else State.UNPACKED), contents.problem
        if not contents.frames:
            return _unreadable(file.name, contents.problem)

        try:
            state, reason = self._place(file, contents)
        except NotYoursError as error:
            return State.PROBLEM, str(error)
        if contents.problem and state not in UploadedFile.ASKING:
            return State.PROBLEM, contents.problem
        return state, reason

    def _add_members(self, archive: UploadedFile, contents: Contents) -> None:
        left_inside = []
        for member in contents.members:
            if member.sha256:
                source = receiving.source_file(member.sha256, member.name, member.size_bytes)
                receiving.add_file(self.upload, source, archive=archive)
            else:
                state, reason = _unreadable(member.name, member.problem)
                name = member.name[-receiving.MAX_NAME_LENGTH :]
                left_inside.append(
                    UploadedFile(
                        upload=self.upload, name=name, archive=archive, state=state, reason=reason
                    )
                )
        UploadedFile.objects.bulk_create(left_inside)
        Upload.objects.filter(pk=self.upload.pk).update(
            file_count=F("file_count") + len(left_inside),
            unpacked_bytes=F("unpacked_bytes") + sum(m.size_bytes for m in contents.members),
        )
        receiving.queue_reading(self.upload, archive.members.filter(readings=0))

    def _place(self, file: UploadedFile, contents: Contents) -> Outcome:
        if contents.dark:
            return State.SET_ASIDE, "a dark frame: kept, not classified"
        clues = dating.clues_in(contents)
        question = clues.question(file.name)
        camera = self.camera(file.camera_id or self.upload.answers.get(question), clues.origin)
        if is_simulated(file.name) and not (camera and camera.station.simulated):
            return State.PROBLEM, "simulated frames cannot join a real station's nights"
        file.camera = camera
        if camera and not camera.task_name:
            reason = f"{camera} looks for neither bubbles nor aurora: kept, not classified"
            return State.SET_ASIDE, reason
        times = dating.clock_times(file, contents, clues, camera) if camera else None
        if camera is None or times is None:
            file.question, file.clues = question, asdict(clues)
            undated = camera or clues.needs_start
            return State.UNDATED if undated else State.UNKNOWN_CAMERA, ""
        # Answered in another way than last time, the same file would count twice.
        twin = file.source and self.held.get((*_identity(file.source), camera.station_id))
        if isinstance(twin, Frame) and not _agrees(
            twin, camera, times[0] if clues.needs_start else None
        ):
            return State.DUPLICATE, f"it is in {twin.night}; delete that night to add it anew"
        return self._add_frames(file, contents, times, camera)

    def _camera(self, known_id: int | None, origin: Origin) -> Camera | None:
        camera = Camera.objects.filter(pk=known_id or 0).first() or recognize(origin, self.upload)
        if camera and not camera.station.admit(self.upload.owner):
            raise NotYoursError(camera.station.code)
        prefetch_related_objects([camera] if camera else [], "setups")
        return camera

    def _add_frames(
        self, file: UploadedFile, contents: Contents, times: list[datetime | None], camera: Camera
    ) -> Outcome:
        by_night: dict[date, list[Frame]] = defaultdict(list)
        problems = []
        for facts, clock_time in zip(contents.frames, times, strict=True):
            try:
                time = dating.in_utc(clock_time, camera)
            except ValueError as error:
                problems.append(str(error))
                continue
            columns = {**vars(facts), **vars(sun_and_moon(time, *camera.place_deg)), "time": time}
            by_night[night_of(time, camera.longitude_deg)].append(
                Frame(source=file.source, **columns)
            )
        rivals = [
            self._night(camera, day).add(frame) for day, rows in by_night.items() for frame in rows
        ]
        file.night = self._night(camera, max(by_night)).night if by_night else None
        if problems:
            some = f"{len(problems)} of its {len(times)} frames left out: " if by_night else ""
            return State.PROBLEM, some + problems[0]
        if None in rivals:
            return State.ADDED, ""
        # Nothing to say of the same file again. Another at the same time may be another camera's.
        others = [r for r in rivals if r and file.source and r.sha256 != file.source.sha256]
        reason = f"this camera already has a frame at that time, from {others[0]}" if others else ""
        return State.DUPLICATE, reason

    def _night(self, camera: Camera, day: date) -> NightFrames:
        if (camera.pk, day) not in self.nights:
            # Locked, so that two uploads of one night take turns.
            locked = Night.objects.select_for_update(no_key=True)
            night, _ = locked.get_or_create(camera=camera, date=day)
            self.upload.nights.add(night)
            self.nights[camera.pk, day] = NightFrames(night)
        return self.nights[camera.pk, day]


def _agrees(held: Frame, camera: Camera, start: datetime | None) -> bool:
    zone = start and camera.setup_at(start).clock_zone
    same_start = start is None or to_utc(start, zone or "UTC", strict=False) == held.time
    return held.night.camera == camera and same_start


def _identity(source: SourceFile) -> tuple[str, str]:
    return source.sha256, source.name.rpartition("/")[2]


def _unreadable(name: str, problem: str) -> Outcome:
    return (State.SET_ASIDE, STRAY_REASON) if STRAY.search(name) else (State.PROBLEM, problem)
