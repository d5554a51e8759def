"""What reading a file found, without the pixels."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from classifier.readers import Origin


@dataclass(frozen=True)
class FrameFacts:
    index: int
    time: datetime | None
    height_px: int
    width_px: int
    bits: int


@dataclass(frozen=True)
class Unpacked:
    """A member of an archive: stored under a hash, or left there for a reason."""

    name: str
    sha256: str = ""
    size_bytes: int = 0
    problem: str = ""


@dataclass
class Contents:
    frames: list[FrameFacts] = field(default_factory=list)
    origin: Origin = field(default_factory=Origin)
    dark: bool = False
    zone_presumed: bool = False
    time_by_order: Mapping[str, datetime] = field(default_factory=dict)
    members: list[Unpacked] = field(default_factory=list)
    problem: str = ""
