"""Adding frames to a night, so that each counts once in however many containers it comes."""

from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import PurePosixPath

from webapp.archive.models import Frame, Label, Night, SourceFile

# A CDF rounds the time in a PGM. No imager takes frames this close together.
SAME_TIME_WITHIN = timedelta(milliseconds=20)
SECOND = timedelta(seconds=1)
LOADED_SPAN_S = 600


class NightFrames:
    """Use with the night locked."""

    def __init__(self, night: Night) -> None:
        self.night = night
        self.by_second: dict[int, list[Frame]] = defaultdict(list)
        self.loaded_spans: set[int] = set()
        self.replaced: list[tuple[Frame, Frame]] = []

    def add(self, frame: Frame) -> SourceFile | None:
        """The file of the copy that counts instead, if any. The deeper of two copies counts."""
        twin = next((held for held in self._near(frame.time) if _same(held, frame)), None)
        if twin and twin.bits >= frame.bits:
            return twin.source
        if twin:
            self.by_second[int(twin.time.timestamp())].remove(twin)
            self.replaced.append((twin, frame))
        frame.night = self.night
        self.by_second[int(frame.time.timestamp())].append(frame)
        return None

    def save(self) -> None:
        for old, new in self.replaced:
            if old.pk:
                Label.objects.filter(frame=old).update(source=new.source, index=new.index)
                old.delete()
        held = (frame for frames in self.by_second.values() for frame in frames)
        added = Frame.objects.bulk_create(frame for frame in held if frame.pk is None)
        by_pixels = {(frame.source_id, frame.index): frame for frame in added}
        for label in Label.objects.filter(frame=None, source__in={f.source_id for f in added}):
            if frame := by_pixels.pop((label.source_id, label.index), None):
                label.frame = frame
                label.save()
        if added:
            Night.objects.filter(pk=self.night.pk).mark_changed()

    def _near(self, time: datetime) -> list[Frame]:
        second = int(time.timestamp())
        for span in {(second + step) // LOADED_SPAN_S for step in (-1, 1)} - self.loaded_spans:
            self.loaded_spans.add(span)
            start = datetime.fromtimestamp(span * LOADED_SPAN_S, time.tzinfo)
            during = self.night.frames.filter(
                time__gte=start, time__lt=start + LOADED_SPAN_S * SECOND
            )
            for frame in during.select_related("source"):
                self.by_second[int(frame.time.timestamp())].append(frame)
        return [frame for step in (0, -1, 1) for frame in self.by_second.get(second + step, [])]


def _same(one: Frame, other: Frame) -> bool:
    if (one.height_px, one.width_px) != (other.height_px, other.width_px):
        return False
    earlier, later = sorted((one.time, other.time))
    if later - earlier <= SAME_TIME_WITHIN:
        return True
    # A name gives whole seconds, where the header of another format has the fraction.
    suffixes = {PurePosixPath(frame.source.name.lower()).suffix for frame in (one, other)}
    return earlier == later.replace(microsecond=0) and len(suffixes) == 2
