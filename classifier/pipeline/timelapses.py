"""Telling a movie that was made from the frames beside it, which would count them twice."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import PurePosixPath

from classifier.pipeline.contents import Contents
from classifier.readers.names import common_folder

MOVIE = re.compile(r"\.(mp4|m4v|mov|avi)$", re.IGNORECASE)
MOVIE_FOLDER = re.compile(
    r"((time)?lapse|time|video|movie|film|clip|animation|mp4|avi|mov|html|www|website|)s?"
)
STILL = re.compile(r"\.(jpe?g|png|tiff?|fi?ts?|pgm|h5|hdf5|cdf)(\.(gz|bz2|xz|fz))?$", re.IGNORECASE)
DIGEST = re.compile(r"keogram|star.?trail|thumb", re.IGNORECASE)
DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)[-_/.]?([01]\d)[-_/.]?([0-3]\d)")
# One or two pictures beside a movie are its snapshots, and the movie is all that was kept.
MIN_FRAMES = 3
TIMELAPSE = (
    "a movie of the frames that came with it, which count instead. "
    "If it shows something else, bring it on its own"
)


def is_timelapse(name: str, contents: Contents, names: Iterable[str]) -> bool:
    """Return whether this is a movie, and its frames are among the files that came with it.

    They are if their paths have its date and its camera's folders. Where a date is missing, they
    must be in its folder, or in the one just above or below it.
    """
    if not (contents.movie or MOVIE.search(name)):
        return False
    stills = (other for other in names if STILL.search(other) and not DIGEST.search(other))
    own = (still for still in stills if _belong_together(name, still))
    return len(list(islice(own, MIN_FRAMES))) == MIN_FRAMES


def _belong_together(movie: str, still: str) -> bool:
    in_movie, in_still = DATE.findall(movie), DATE.findall(still)
    if in_movie and in_still:
        # A night's folder has the evening's date, as its movie does. Its frames have their own.
        folder, own = in_still[-2:][0], in_still[-1]
        night = folder if 0 <= _day_number(own) - _day_number(folder) <= 4 else own
        return in_movie[-1] == night and _camera_words(movie) <= _camera_words(still)
    ours, theirs = PurePosixPath(movie).parent, PurePosixPath(still).parent
    return ours in (theirs, theirs.parent) or ours.parent == theirs


def _camera_words(path: str) -> set[str]:
    return {word for word in common_folder(path).split("-") if not MOVIE_FOLDER.fullmatch(word)}


def _day_number(date: tuple[str, str, str]) -> int:
    """Count days as if every month had 31, so that digits which are no date cannot raise."""
    year, month, day = map(int, date)
    return (12 * year + month) * 31 + day
