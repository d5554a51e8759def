"""Real frames on a common canvas, so that other skies can be laid over them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from scipy import ndimage

import classifier
from classifier.aurora.task import AURORA
from classifier.common.arrays import Array
from classifier.sky.contrast import to_grey
from classifier.sky.disc import Disc
from classifier.starters.builds import real_cameras
from classifier.starters.builds.real_cameras import CLEAR, CLOUDY
from classifier.training.datasets import DataSet, LabelledFrame
from classifier.training.sources import open_data
from classifier.training.splits import folds_by_night

CANVAS_PX = 160
DISC = Disc(80, 80, 75)
NY_ALESUND, NY_ALESUND_DEG = "Ny-Ålesund", (78.92, 11.93)
# Between these cloud covers, a frame without aurora may be called either clear or cloudy.
CLEAR_UP_TO, CLOUDY_FROM = 0.15, 0.6


@dataclass(frozen=True)
class RealSky:
    light: Array  # (160, 160) or (160, 160, 3), above the dark level; the sky's median is 1
    classes: frozenset[str]  # of the aurora task
    camera: str
    fold: int

    @classmethod
    def of(cls, frame: LabelledFrame, camera: str, fold: int) -> "RealSky":
        pixels, disc = frame.sky()
        canvas = disc.inner(CANVAS_PX / 2 / DISC.radius_px)
        planes = np.moveaxis(np.atleast_3d(pixels), 2, 0)
        light = np.dstack([canvas.crop(to_grey(plane), CANVAS_PX) for plane in planes])
        light = light if np.ptp(light, axis=2).any() else light[..., 0]
        grey, in_sky = to_grey(light), DISC.inner(0.8).mask(CANVAS_PX, CANVAS_PX)
        faintest, usual = np.percentile(grey[in_sky], [1, 50])
        corners = np.percentile(grey[~DISC.mask(CANVAS_PX, CANVAS_PX)], 25)
        dark = min(corners, faintest - 0.1 * (usual - faintest) - 1e-3)  # corners may be lit
        return cls(((light - dark) / (usual - dark)).astype("f4"), frame.classes, camera, fold)

    @cached_property
    def starless(self) -> Array:
        """The grey light, without its stars and most of its noise."""
        return np.asarray(ndimage.median_filter(to_grey(self.light), 5))


def labelled_frames(reference: Path) -> Iterator[tuple[LabelledFrame, str, int]]:
    """Yield every frame with its camera and fold. Ny-Ålesund's are in the folds of their nights."""
    for camera, data in real_cameras.aurora_data(reference).items():
        yield from ((frame, camera, real_cameras.FOLD_OF[camera]) for frame in data.frames)
    data = _split_by_stars(ny_alesund(reference), reference)
    folds = folds_by_night(data.nights).tolist()
    yield from zip(data.frames, [NY_ALESUND] * len(data), folds, strict=True)


def ny_alesund(reference: Path) -> DataSet:
    with open_data(reference / "aurora/ny-alesund", AURORA) as data:
        return data


def _split_by_stars(data: DataSet, reference: Path) -> DataSet:
    """Label each `aurora-less` frame as clear or cloudy, where its stars leave no doubt."""
    latitude, longitude = NY_ALESUND_DEG
    folder = reference / "aurora/ny-alesund"
    nights = classifier.analyze(folder, latitude=latitude, longitude=longitude, progress=False)
    covers = {
        Path(name).name: cover
        for frames in (night.to_xarray() for night in nights)
        for name, cover in zip(frames["file"].values, frames["cloud_cover"].values, strict=True)
    }

    def narrowed(frame: LabelledFrame) -> LabelledFrame:
        cover = covers.get(frame.path.name, np.nan)
        shown = CLEAR if cover <= CLEAR_UP_TO else CLOUDY if cover >= CLOUDY_FROM else frame.classes
        return replace(frame, classes=shown) if shown <= frame.classes else frame

    return replace(data, frames=[*map(narrowed, data.frames)])
