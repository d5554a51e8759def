"""Reads GIF. An animated one is a movie.

A frame may hold only what changed since the one before. Decoding therefore starts at the last frame
that paints the whole picture.
"""

import io
import struct
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO

import numpy as np
from PIL import GifImagePlugin

from classifier.readers.decoding import as_stream, stored_chunks
from classifier.readers.frame import RawFrame
from classifier.readers.limits import DamagedError, check_contents, check_size

NAME = "GIF"
SIGNATURES = (b"GIF87a", b"GIF89a")
PICTURE, EXTENSION, TRAILER, CONTROL = b",", b"!", b";", b"\xf9"
TRANSPARENT, RESTORES_EARLIER = 0x01, 0x0C


@dataclass(frozen=True)
class _Part:
    start: int
    end: int
    stands_alone: bool


def decode(stream: IO[bytes], first: int) -> Iterator[RawFrame]:
    width_px, height_px, flags = struct.unpack("<6xHHB2x", _take(stream, 13))
    check_size(height_px, width_px)
    header_bytes = stream.seek(_palette_bytes(flags), io.SEEK_CUR)
    parts, problem = [], None
    try:
        for part in _parts(stream, width_px, height_px):
            parts.append(part)
            check_contents(3 * width_px * height_px * len(parts), len(parts))
    except (EOFError, DamagedError) as error:
        problem = error
    if first < len(parts):
        key = max((i for i, part in enumerate(parts[: first + 1]) if part.stands_alone), default=0)
        shortened = as_stream(partial(_chunks, stream, header_bytes, parts[key:]))
        with GifImagePlugin.GifImageFile(shortened) as image:
            for index in range(first, len(parts)):
                image.seek(index - key)
                yield RawFrame(np.asarray(image.convert("RGB")), movie=len(parts) > 1)
    if problem:
        raise problem


def _chunks(stream: IO[bytes], header_bytes: int, parts: list[_Part]) -> Iterator[bytes]:
    yield from stored_chunks(stream, 0, header_bytes)
    yield from stored_chunks(stream, parts[0].start, parts[-1].end - parts[0].start)
    yield TRAILER


def _parts(stream: IO[bytes], width_px: int, height_px: int) -> Iterator[_Part]:
    """Yield where each whole frame is stored, without decoding it."""
    start, control = stream.tell(), 0
    while (mark := _take(stream, 1)) != TRAILER:
        if mark == EXTENSION:
            if _take(stream, 1) == CONTROL:
                control = _take(stream, 2)[1]
                stream.seek(-2, io.SEEK_CUR)
            _skip_blocks(stream)
        elif mark == PICTURE:
            left, top, width, height, flags = struct.unpack("<HHHHB", _take(stream, 9))
            if left + width > width_px or top + height > height_px:
                raise DamagedError
            _take(stream, _palette_bytes(flags) + 1)
            _skip_blocks(stream)
            leans = control & TRANSPARENT or control & RESTORES_EARLIER == RESTORES_EARLIER
            part = _Part(
                start, stream.tell(), (width, height) == (width_px, height_px) and not leans
            )
            yield part
            start, control = part.end, 0
        else:
            raise DamagedError


def _skip_blocks(stream: IO[bytes]) -> None:
    while size_bytes := _take(stream, 1)[0]:
        _take(stream, size_bytes)


def _palette_bytes(flags: int) -> int:
    return 6 << (flags & 7) if flags & 0x80 else 0


def _take(stream: IO[bytes], count: int) -> bytes:
    if len(data := stream.read(count)) < count:
        raise EOFError
    return data
