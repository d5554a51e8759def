"""IDL save files, which scipy reads but cannot write."""

import struct
import zlib

import numpy as np

VARIABLE, END = 2, 6


def skymap(lens, size_px, station, compressed=False, rows=1):
    """Write a Calgary skymap of a lens. `rows` is how many such structures it claims to hold."""
    y_px, x_px = np.indices((size_px, size_px)) + 0.5
    zenith_deg, azimuth_deg = np.degrees(lens.directions(x_px, y_px))
    angles_deg = np.where(zenith_deg < 90, [90 - zenith_deg, azimuth_deg % 360], np.nan)
    body = _text("SKYMAP") + _longs(8, 52) + _array(rows) + _longs(9, 0, 0, 3, 0)
    body += _longs(0, 7, 0, 0, 4, 20, 0, 4, 20)
    body += b"".join(map(_text, ["SITE_UID", "FULL_ELEVATION", "FULL_AZIMUTH"]))
    body += 2 * _array(size_px, size_px) + _longs(7, len(station)) + _text(station.lower())
    return save_file(body + angles_deg.astype(">f4").tobytes(), compressed)


def save_file(variable, compressed=False, next_record=None):
    body = zlib.compress(variable, 1) if compressed else variable
    record = _longs(VARIABLE, next_record or 20 + len(body), 0, 0) + body
    return b"SR\0" + (b"\6" if compressed else b"\4") + record + _longs(END, 0, 0, 0)


def endless_file():
    """Its one record, a megabyte of floats, names itself as the next."""
    floats = 2**18
    variable = _text("A") + _longs(4, 20) + _array(floats) + _longs(7) + bytes(4 * floats)
    return save_file(variable, next_record=4)


def _longs(*numbers):
    return struct.pack(f">{len(numbers)}l", *numbers)


def _text(text):
    return _longs(len(text)) + text.encode() + bytes(-len(text) % 4)


def _array(*sides):
    count = int(np.prod(sides))
    return _longs(8, 0, 4 * count % 2**31, count, len(sides), 0, 0, 8, *(*sides, *[1] * 8)[:8])
