"""Choosing the files and frames that `analyze` counts, and asking for what they do not say."""

import warnings
from collections import defaultdict
from dataclasses import replace

from classifier.pipeline.answers import Answers, unused_answers
from classifier.pipeline.scan import ScannedFile, ScannedFrame, ScannedNight, nights_in
from classifier.pipeline.survey import DAYLIGHT_ABOVE_DEG, size_of, usual_size
from classifier.tasks import Task
from classifier.tasks.registry import tasks_for

LISTED_FILES = 10
QUESTIONS = {
    "clock_zone": 'does not say which zone its time is in. Give clock_zone, such as "UTC".',
    "date_order": 'has a date that can be read in two ways. Give date_order, such as "dmy".',
    "folder_day": "is a morning in a folder that also holds an evening. Give date_order: "
    '"eve" if each folder holds the night that begins on its date, "day" if a calendar day.',
    "start_time": "has no time in its name or header. Give start_time, cadence_s and clock_zone.",
    "cadence": "gives the time of only its first frame. Give cadence_s.",
}
DOUBTFUL_NAME = (
    "has digits that may be its time or a counter. If they are the time, give "
    "names_tell_time=True. Otherwise give start_time and cadence_s."
)


class MissingAnswerError(ValueError):
    """The files leave out something that would change a number. The message names the argument.

    >>> classifier.analyze("unknown-camera/", clock_zone="UTC")
    Traceback (most recent call last):
    classifier.library.choosing.MissingAnswerError: ... Give latitude and longitude.
    """


class SetAsideWarning(UserWarning):
    """Some files or arguments were not used. The message names them, and says why.

    To stop at such a file instead, turn the warning into an error:

    >>> import warnings
    >>> with warnings.catch_warnings(action="error", category=classifier.SetAsideWarning):
    ...     classifier.analyze(["frames/", "missing.tif"])
    Traceback (most recent call last):
    classifier.library.choosing.SetAsideWarning: missing.tif: No such file or directory
    """


class Leftovers:
    """Collects what could not be used, to warn about all of it at once."""

    def __init__(self) -> None:
        self.lines: dict[str, None] = {}

    def problem(self, subject: object, reason: object) -> None:
        self.lines[f"{subject}: {reason}"] = None

    def note(self, message: str) -> None:
        """Logs and system files beside the frames are not worth a warning."""

    def __str__(self) -> str:
        more = len(self.lines) - LISTED_FILES
        return "\n".join([*list(self.lines)[:LISTED_FILES], *[f"and {more} more"] * (more > 0)])

    def warn(self) -> None:
        if self.lines:
            warnings.warn(str(self), SetAsideWarning, stacklevel=3)


def cameras_to_count(
    files: list[ScannedFile], answers: Answers, task: Task | None, leftovers: Leftovers
) -> list[tuple[Task, list[ScannedNight]]]:
    """Return each camera's task and nights. Raise MissingAnswerError rather than guess."""
    lit = [file for file in files if not file.contents.dark]
    has_times = any(file.missing_answer != "start_time" for file in lit)
    by_camera: dict[str, list[ScannedFile]] = defaultdict(list)
    for file in lit:
        if file.contents.doubtful_name and file.missing_answer == "start_time":
            raise MissingAnswerError(f"{file.found.shown_name} {DOUBTFUL_NAME}")
        if file.missing_answer == "start_time" and has_times:  # a stray picture, such as latest.jpg
            leftovers.problem(file.found.shown_name, "it has no time in its name or header")
        elif file.missing_answer:
            raise MissingAnswerError(f"{file.found.shown_name} {QUESTIONS[file.missing_answer]}")
        else:
            by_camera[file.camera].append(file)
    dated = [file for own in by_camera.values() for file in own]
    _check_places(dated)
    for name, why in unused_answers(answers, [file.contents.clues for file in dated]):
        leftovers.problem(f"{name.replace('cadence', 'cadence_s')} was not used", why)
    return [
        (chosen, nights)
        for own in by_camera.values()
        if (chosen := _task_of(own[0], task, leftovers)) and (nights := _nights_of(own, leftovers))
    ]


def _check_places(files: list[ScannedFile]) -> None:
    unplaced = [file for file in files if not file.contents.origin.place_deg]
    if unplaced and not unplaced[0].place_deg:
        name = unplaced[0].found.shown_name
        raise MissingAnswerError(f"{name} is from an unknown place. Give latitude and longitude.")
    if len(codes := sorted({file.contents.origin.station for file in unplaced} - {""})) > 1:
        raise MissingAnswerError(
            f"The stations {', '.join(codes)} each need a place. Analyze them one at a time."
        )


def _task_of(file: ScannedFile, given: Task | None, leftovers: Leftovers) -> Task | None:
    assert file.place_deg
    filter_name, name = file.contents.origin.filter, file.found.shown_name
    choices = tasks_for(filter_name, file.place_deg[0])
    if filter_name and choices == [None]:
        leftovers.problem(f"{name} and files like it", f"no task looks through {filter_name} here")
        return None
    if given or (len(choices) == 1 and choices[0]):
        return given or choices[0]
    raise MissingAnswerError(f"{name} does not say what to look for. Give task.")


def _nights_of(files: list[ScannedFile], leftovers: Leftovers) -> list[ScannedNight]:
    nights = []
    for night in nights_in(files):
        if not night.frames[0].time_utc:
            for frame in night.frames:
                leftovers.problem(frame.source.found.shown_name, frame.why_undated)
            continue
        size = usual_size(
            (*size_of(frame), frame.bits, 1, _is_dark(frame)) for frame in night.frames
        )
        for frame in (frame for frame in night.frames if size_of(frame) != size):
            reason = "it is not the size of the night's other frames"
            leftovers.problem(frame.source.found.shown_name, reason)
        counted = [frame for frame in night.frames if size_of(frame) == size]
        nights.append(replace(night, frames=counted, copies=[]))
    return nights


def _is_dark(frame: ScannedFrame) -> bool:
    return bool(frame.sun_and_moon and frame.sun_and_moon.sun_altitude_deg < DAYLIGHT_ABOVE_DEG)
