"""What the University of Calgary's imagers say of themselves, in PGM and in HDF5."""

from collections.abc import Mapping
from datetime import UTC, datetime

from classifier.readers.frame import Origin, identifier
from classifier.readers.names import calgary_origin


def origin_in(details: Mapping[str, str]) -> Origin:
    """Keys are in lower case, with spaces between words."""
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
