"""Gathering what a camera's set-up and an upload's answers say about a file's times."""

from datetime import datetime

from classifier.nights.calendar import to_utc
from classifier.pipeline.contents import Contents
from classifier.pipeline.dating import Dating, local_times
from classifier.readers.dates import FOLDER_DAYS
from webapp.archive.models import Camera
from webapp.uploads.models import Upload, UploadedFile


def dating_of(file: UploadedFile, camera: Camera) -> Dating:
    return Dating(
        camera.clock_at,
        camera.date_order,
        start=datetime.fromisoformat(file.start_clock) if file.start_clock else None,
        cadence_s=file.cadence_s,
        insists_on_zone=bool(file.upload.clock_zone),
        insists_on_order=file.upload.date_order in FOLDER_DAYS,
    )


def contradiction(upload: Upload, camera: Camera, contents: Contents, dating: Dating) -> str:
    """Say why the clock or date order that the upload gave cannot be used, or return ""."""
    said_of_folder = contents.morning_by_folder and upload.date_order in FOLDER_DAYS
    if (contents.time_by_order or said_of_folder) and upload.date_order not in (
        "",
        camera.date_order,
    ):
        return f"{camera} writes its dates as {camera.date_order}, not {upload.date_order}"
    for time in local_times(dating.clock_times(contents)) if upload.clock_zone else []:
        zone = camera.clock_at(time).zone
        if to_utc(time, zone, strict=False) != to_utc(time, upload.clock_zone, strict=False):
            return (
                f"the clock of {camera} is set to {zone}, not {upload.clock_zone}. "
                "Leave the zone out, or change the clock on the camera's set-up page"
            )
    return ""
