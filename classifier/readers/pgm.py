"""Binary PGM as THEMIS, REGO and TREx write it: several images end to end, with comments."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from typing import IO

import numpy as np

from classifier.readers.frame import Origin, RawFrame, UnreadableFileError, check_size
from classifier.readers.names import calgary_origin

NAME = "PGM"
SIGNATURES = (b"P5\n", b"P5\r", b"P5 ", b"P5\t", b"P5#")
COMMENT = re.compile(r'\s*"(?P<key>[^"]+)"(?P<value>.*)')
MAX_HEADER_BYTES = 65536


def decode(stream: IO[bytes]) -> Iterator[RawFrame]:
    origin = Origin()
    while header := _read_header(stream):
        (width_px, height_px, max_count), comments = header
        check_size(height_px, width_px)
        dtype = np.dtype(">u2" if max_count > 255 else "u1")
        data = stream.read(width_px * height_px * dtype.itemsize)
        if len(data) < width_px * height_px * dtype.itemsize:
            raise EOFError
        origin = _origin(comments).over(origin)  # only the first header describes the site
        yield RawFrame(
            np.frombuffer(data, dtype).reshape(height_px, width_px), _time(comments), origin
        )


def _read_header(stream: IO[bytes]) -> tuple[list[int], dict[str, str]] | None:
    """Parsed in order, never searched for: pixel data can look like a comment."""
    words: list[bytes] = []
    comments, word = {}, b""
    for _ in range(MAX_HEADER_BYTES):
        byte = stream.read(1)
        if not byte and not words and not word:
            return None
        if not byte:
            raise EOFError
        if byte == b"#":
            if comment := COMMENT.match(stream.readline(MAX_HEADER_BYTES).decode("latin-1")):
                comments[comment["key"].lower()] = comment["value"].strip()
        elif not byte.isspace():
            word += byte
            continue
        words, word = [*words, word] if word else words, b""
        if len(words) == 4:
            break
    if len(words) < 4 or words[0] != b"P5" or not all(word.isdigit() for word in words[1:]):
        raise UnreadableFileError("a PGM header is damaged")
    return [int(word) for word in words[1:]], comments


def _time(comments: dict[str, str]) -> datetime | None:
    stamp = comments.get("image request start")
    if stamp is None:
        return None
    time = datetime.fromisoformat(stamp.removesuffix("UTC").strip())
    return time if time.tzinfo else time.replace(tzinfo=UTC)


def _origin(comments: dict[str, str]) -> Origin:
    ids = (comments.get(f"{part} unique id", "") for part in ("site", "imager"))
    origin = calgary_origin(*(text if re.fullmatch(r"[\w-]{1,16}", text) else "" for text in ids))
    for kind in ("geodetic", "geographic"):
        try:
            latitude_deg = float(comments[f"{kind} latitude"])
            longitude_deg = float(comments[f"{kind} longitude"])
        except (KeyError, ValueError):
            continue
        # A receiver without a fix reports 0, 0.
        if (
            abs(latitude_deg) <= 90
            and abs(longitude_deg) <= 360
            and (latitude_deg or longitude_deg)
        ):
            longitude_deg = round((longitude_deg + 180) % 360 - 180, 6)
            return replace(origin, latitude_deg=latitude_deg, longitude_deg=longitude_deg)
    return origin
