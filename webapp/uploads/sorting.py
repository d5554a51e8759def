"""Deciding what becomes of each file that has been read."""

from dataclasses import asdict
from datetime import datetime
from functools import cache

from django.db.models import prefetch_related_objects

from classifier.nights.calendar import AmbiguousTimeError, to_utc
from classifier.pipeline.contents import Contents
from classifier.pipeline.dating import Dating
from classifier.pipeline.timelapses import TIMELAPSE
from classifier.pipeline.unpacking import Unpacked
from classifier.readers import Origin
from classifier.simulation import is_simulated
from classifier.sky.ephemeris import sun_and_moon
from webapp.archive.models import Camera, Frame, SourceFile
from webapp.uploads import groups, movies, unpacking
from webapp.uploads.cameras import (
    NotYoursError,
    answered_camera_id,
    question_for,
    recognize,
    takes_files,
)
from webapp.uploads.copies import may_be_copies
from webapp.uploads.dating import contradiction, dating_of
from webapp.uploads.joining import Joiner
from webapp.uploads.models import Upload, UploadedFile
from webapp.uploads.unpacking import Outcome, State

SORTED_FIELDS = [
    *("state", "reason", "cause", "accepted"),
    *("question", "clues", "camera", "frame_count", "night", "left_night"),
]


class Sorter:
    """Sorts the files of one upload. Use it inside a transaction."""

    def __init__(self, upload: Upload) -> None:
        self.upload = upload
        self.joiners: dict[int, Joiner] = {}
        self.camera = cache(self._camera)
        self.first_frames: dict[tuple[object, ...], Frame] = {}
        self.source_ids: list[int] = []

    def sort(self, found: list[tuple[UploadedFile, Contents | Unpacked]]) -> None:
        sources = [file.source for file, _ in found if file.source]
        self.source_ids = [source.pk for source in sources]
        hashes = [source.sha256 for source in sources]
        held = Frame.objects.filter(source__sha256__in=hashes, index=0)
        self.first_frames = {
            _identity(frame.source, frame.night.camera): frame
            for frame in held.select_related("source", "night__camera__station")
        }
        whole = [
            file.source
            for file, contents in found
            if file.source and not contents.problem and not unpacking.came_from_broken_archive(file)
        ]
        SourceFile.objects.filter(pk__in=[source.pk for source in whole]).update(whole=True)
        for source in whole:
            source.whole = True
        for file, contents in found:
            self._sort_one(file, contents)
        for joiner in self.joiners.values():
            joiner.save()
            self.upload.nights.add(*(frames.night for frames in joiner.nights.values()))
        UploadedFile.objects.bulk_create(
            [file for file, _ in found],
            update_conflicts=True,
            unique_fields=["id"],
            update_fields=SORTED_FIELDS,
        )
        groups.regroup(self.upload)

    def _sort_one(self, file: UploadedFile, found: Contents | Unpacked) -> None:
        origin_id = file.left_night_id or file.night_id
        file.night, file.left_night_id, file.cause = None, origin_id, ""
        if isinstance(found, Unpacked):
            file.state, file.reason = self._archive_outcome(file, found)
            return
        file.state, file.reason = self._outcome(file, found)
        file.frame_count = len(found.frames)
        if not found.frames:  # it is damaged, so its frames will not return
            file.left_night = None
        if file.accepted and file.camera_id:
            # What an earlier reading gave, and this one does not, is no longer counted.
            joiner = self._joiner(file.camera_id)
            for frame in joiner.take_awaiting(file.source_id).values():
                joiner.withdraw(frame)

    def _archive_outcome(self, file: UploadedFile, unpacked: Unpacked) -> Outcome:
        if file.members.exists():
            for member in unpacking.disown_members(file, unpacked):
                if member.camera_id:
                    self._joiner(member.camera_id).withdraw_file(member.source_id)
        elif unpacked.files:
            unpacking.add_members(file, unpacked)
        else:
            return unpacking.unreadable(file.name, unpacked.problem)
        return (State.PROBLEM if unpacked.problem else State.UNPACKED), unpacked.problem

    def _outcome(self, file: UploadedFile, contents: Contents) -> Outcome:
        if contents.by_product:
            return State.SET_ASIDE, contents.by_product
        if movies.came_with_its_frames(file, contents):
            return State.SET_ASIDE, TIMELAPSE
        if not contents.frames:
            return unpacking.unreadable(file.name, contents.problem)
        try:
            state, reason = self._place(file, contents)
        except NotYoursError as error:
            return State.PROBLEM, str(error)
        if contents.problem and state not in UploadedFile.ASKING:
            return State.PROBLEM, contents.problem
        return state, reason

    def _place(self, file: UploadedFile, contents: Contents) -> Outcome:
        if contents.dark:
            file.clues = asdict(contents.clues)
            return State.SET_ASIDE, "a dark frame: kept, not classified"
        known_id = file.camera_id or answered_camera_id(self.upload, contents.clues, file.name)
        camera = self.camera(known_id, contents.origin, file.accepted)
        if is_simulated(file.name) and not (camera and camera.station.simulated):
            return State.PROBLEM, "simulated frames cannot join a real station's nights"
        if file.start_clock:
            contents = contents.without_its_folders_date()
        elif camera and camera.names_tell_time:
            contents = contents.trusting_its_name()
        clues = contents.clues
        file.camera, file.clues = camera, asdict(clues)
        if camera and not camera.task_name:
            reason = f"{camera} looks for neither bubbles nor aurora: kept, not classified"
            return State.SET_ASIDE, reason
        if camera is None or (dating := dating_of(file, camera)).missing_answer(contents):
            file.question = question_for(clues, file.name)
            undated = camera or clues.needs_start
            return State.UNDATED if undated else State.UNKNOWN_CAMERA, ""
        if not file.accepted:
            if problem := contradiction(self.upload, camera, contents, dating):
                return State.PROBLEM, problem
            # Answered in another way than last time, the same file would count twice.
            held = self.first_frames.get(_identity(file.source, camera)) if file.source else None
            if held and not _agrees(held, camera, dating.start if clues.needs_start else None):
                return State.DUPLICATE, f"it is in {held.night}; delete that night to add it anew"
            if movies.repeats_frames(file, contents, dating, camera):
                return State.SET_ASIDE, movies.ALREADY_THERE
        outcome = self._add_frames(file, contents, dating, camera)
        file.accepted = True
        return outcome

    def _camera(self, known_id: int | None, origin: Origin, accepted: bool) -> Camera | None:
        camera = Camera.objects.filter(pk=known_id or 0).first() or recognize(origin, self.upload)
        if camera and not (accepted or takes_files(camera, self.upload.owner)):
            raise NotYoursError(camera.station.code)
        return camera and self._joiner(camera.pk).camera

    def _joiner(self, camera_id: int) -> Joiner:
        if camera_id not in self.joiners:
            # Locked, so that its clock cannot change between dating a frame and saving it.
            camera = Camera.objects.select_for_update(no_key=True).get(pk=camera_id)
            prefetch_related_objects([camera], "setups")
            self.joiners[camera_id] = Joiner(camera, self.source_ids)
        return self.joiners[camera_id]

    def _add_frames(
        self, file: UploadedFile, contents: Contents, dating: Dating, camera: Camera
    ) -> Outcome:
        joiner = self._joiner(camera.pk)
        awaiting = joiner.take_awaiting(file.source_id)
        problems, rivals = [], []
        for facts, clock_time in zip(contents.frames, dating.clock_times(contents), strict=True):
            try:
                time = dating.in_utc(clock_time)
            except ValueError as error:
                problems.append(str(error))
                if isinstance(error, AmbiguousTimeError):
                    file.cause = UploadedFile.Cause.CLOCK_CHANGE
                continue
            columns = {**vars(facts), **vars(sun_and_moon(time, *camera.place_deg)), "time": time}
            frame, stored = Frame(source=file.source, **columns), awaiting.pop(facts.index, None)
            origin_id = stored.night_id if stored else file.left_night_id
            rivals.append(joiner.add(frame, stored))
            if rivals[-1] is None and (stored or file.accepted):
                joiner.note_crossing(origin_id, frame.night)
            file.night = frame.night
        for frame in awaiting.values():
            joiner.withdraw(frame)
        if file.source and any(r is None or may_be_copies(r, file.source) for r in rivals):
            file.left_night = None
        if problems:
            some = (
                f"{len(problems)} of its {len(contents.frames)} frames left out: " if rivals else ""
            )
            return State.PROBLEM, some + problems[0]
        # Nothing to say of the same file again. Another at the same time may be another camera's.
        others = [r for r in rivals if r and file.source and r.sha256 != file.source.sha256]
        if None in rivals or (file.state == State.ADDED and not others):
            return State.ADDED, ""
        reason = f"this camera already has a frame at that time, from {others[0]}" if others else ""
        return State.DUPLICATE, reason


def _agrees(held: Frame, camera: Camera, start: datetime | None) -> bool:
    zone = start and camera.setup_at(start).clock_zone
    same_start = start is None or to_utc(start, zone or "UTC", strict=False) == held.time
    return held.night.camera == camera and same_start


def _identity(source: SourceFile, camera: Camera) -> tuple[object, ...]:
    """A guest's files are never compared with the station's, which they may not see."""
    return source.sha256, source.base_name, camera.station_id, camera.owner_id
