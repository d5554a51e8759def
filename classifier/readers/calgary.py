"""Reads the metadata that the University of Calgary's imagers write in PGM and HDF5 files."""

from collections.abc import Mapping
from datetime import UTC, datetime

from classifier.readers.frame import Origin, identifier
from classifier.readers.names import calgary_origin


def origin_in(details: Mapping[str, str]) -> Origin:
    """Return the camera that the metadata describes. Keys are lower-case words, with spaces."""
    site, imager = (identifier(details.get(f"{part} unique id")) for part in ("site", "imager"))
    origin = calgary_origin(site, imager)
    for kind in ("geographic", "geodetic"):
        origin = origin.at(details.get(f"{kind} latitude"), details.get(f"{kind} longitude"))
    return origin


def time_in(stamp: str) -> datetime | None:
    if ":" not in stamp:  # a date alone is not midnight
        return None
    try:
        time = datetime.fromisoformat(stamp.strip().removesuffix("UTC").strip())
    except ValueError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
