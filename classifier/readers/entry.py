"""A file as an archive lists it, whatever the archive's format."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import IO

LINK = "a link or special file, which is not followed"
LOCKED = "it is locked with a password"


@dataclass(frozen=True)
class Entry:
    name: str
    size_bytes: int
    open: Callable[[], IO[bytes]]
    problem: str
