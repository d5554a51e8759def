"""What every reader returns."""

from dataclasses import dataclass, field, fields, replace
from datetime import datetime

from classifier.arrays import Array

MAX_FRAME_PIXELS = 100_000_000
MIN_FRAME_SIDE_PX = 48


class UnreadableFileError(ValueError):
    """The message is for the file's owner, and follows the file's name."""


@dataclass(frozen=True)
class Origin:
    """What a name or a header says about the camera. Empty where it does not say."""

    network: str = ""
    station: str = ""
    instrument: str = ""
    filter: str = ""  # a wavelength in nm such as 630.0, or OH, white, colour
    latitude_deg: float | None = None
    longitude_deg: float | None = None

    def over(self, fallback: "Origin") -> "Origin":
        stated = {f.name: getattr(self, f.name) for f in fields(self)}
        return replace(fallback, **{k: v for k, v in stated.items() if v not in ("", None)})


@dataclass(frozen=True)
class RawFrame:
    pixels: Array  # (H, W) or (H, W, 3), in stored order and stored counts
    time: datetime | None = None  # exposure start; naive where the clock's zone is not known
    origin: Origin = field(default_factory=Origin)
    index: int = 0  # in its file
    dark: bool = False


def check_size(height_px: int, width_px: int) -> None:
    """Call this on a header's word, before decoding anything."""
    size = f"{width_px} x {height_px} pixels"
    if height_px * width_px > MAX_FRAME_PIXELS:
        raise UnreadableFileError(f"{size} is over the limit of 100 megapixels a frame")
    if min(height_px, width_px) < MIN_FRAME_SIDE_PX:
        raise UnreadableFileError(f"{size} is too small to classify; bring the full-size frames")


def without_alpha(pixels: Array) -> Array:
    if pixels.ndim == 2:
        return pixels
    return pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]
