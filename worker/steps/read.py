"""Files -> frames in nights."""

from classifier.readers import UnreadableFileError
from webapp.archive.models import SourceFile
from webapp.jobs.models import Job
from webapp.uploads.models import Upload, UploadedFile
from webapp.uploads.sorting import Contents, FrameFacts, Sorter
from worker.steps import Save


def run(job: Job) -> Save:
    files = UploadedFile.objects.filter(pk__in=job.items).select_related("source", "camera")
    found = [(file, _contents(file.source)) for file in files.order_by("source__name")]

    def save() -> None:
        sorter = Sorter(Upload.objects.get(jobs=job))
        for file, contents in found:
            sorter.sort(file, contents)

    return save


def _contents(source: SourceFile) -> Contents:
    contents = Contents()
    try:
        for frame in source.read():
            height_px, width_px = frame.pixels.shape[:2]
            bits = frame.pixels.itemsize * 8
            contents.frames.append(FrameFacts(frame.index, frame.time, height_px, width_px, bits))
            contents.origin, contents.dark = frame.origin, frame.dark
    except UnreadableFileError as error:
        contents.problem = str(error)
    return contents
