"""The step that turns a night's frames into an MP4 movie."""

import math
import tempfile
from collections.abc import Iterable
from typing import IO

import av
from PIL import Image, ImageDraw, ImageFont

from classifier.sky.display import COVER_PX, cover_picture
from webapp.archive.models import Movie, Night
from webapp.archive.pixels import with_pixels
from webapp.jobs.models import Job
from webapp.storage import blobs, references, retention
from worker.steps import Save

MAX_FRAMES = 3600
CAPTION_PX = 32


def run(job: Job) -> Save:
    night_id, revision = job.items
    night = Night.objects.select_related("camera__station").filter(pk=night_id).first()
    frames = list(night.counted_frames()) if night else []
    if night is None or not frames:
        return lambda: None
    frames = frames[:: math.ceil(len(frames) / MAX_FRAMES)]
    station, sky = night.camera.station, night.disc.inner(night.sky_share)
    title = f"{'SIMULATED ' * station.simulated}{station.code}"
    pictures = (
        _captioned(
            Image.fromarray(cover_picture(pixels, sky).squeeze()),
            f"{title}  {frame.time:%Y-%m-%d %H:%M:%S} UT  {frame.label}",
        )
        for frame, pixels in with_pixels(frames)
    )
    with tempfile.TemporaryFile() as file:
        _encode(pictures, min(30, max(4, len(frames) // 15)), file)
        sha256 = blobs.store(file)

    def save() -> None:
        retention.release([sha256, *references.hashes_in(Movie.objects.filter(night=night))])
        if Night.objects.select_for_update(no_key=True).filter(pk=night_id).exists():
            Movie(night=night, revision=revision, sha256=sha256).save()

    return save


def _captioned(sky: Image.Image, caption: str) -> Image.Image:
    page = Image.new("RGB", (COVER_PX, COVER_PX + CAPTION_PX))
    page.paste(sky)
    ImageDraw.Draw(page).text((8, COVER_PX + 6), caption, font=ImageFont.load_default(15))
    return page


def _encode(pictures: Iterable[Image.Image], rate: int, file: IO[bytes]) -> None:
    with av.open(file, "w", format="mp4") as movie:
        video = movie.add_stream("libx264", rate, {"preset": "veryfast", "crf": "24"})
        video.width, video.height, video.pix_fmt = COVER_PX, COVER_PX + CAPTION_PX, "yuv420p"
        video.thread_count = 1
        for picture in pictures:
            movie.mux(video.encode(av.VideoFrame.from_image(picture)))  # type: ignore[no-untyped-call]
        movie.mux(video.encode())
