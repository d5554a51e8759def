"""The dark frames that were uploaded with a frame."""

from classifier.common.arrays import Array
from classifier.pipeline.contents import Clues
from classifier.pipeline.darks import darks_for
from webapp.archive.models import Frame
from webapp.uploads.models import UploadedFile


def dark_pixels_for(frame: Frame) -> list[Array]:
    arrivals = UploadedFile.objects.filter(source=frame.source_id, camera=frame.night.camera_id)
    for file in arrivals.exclude(clues={}).order_by("pk"):
        files = file.upload.files.filter(clues__dark=True, source__whole=True)
        darks = (
            (d.name, Clues.from_json(d.clues), d.source) for d in files.select_related("source")
        )
        if chosen := darks_for(file.name, Clues.from_json(file.clues), frame.time, darks):
            return [next(source.read()).pixels for source in chosen if source]
    return []
