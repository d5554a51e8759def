"""Words in a path that say what a file is: a copy, a dark frame, a thumbnail or a keogram."""

import re

_COPY = (
    r"(?:cop(?:y|ie|ia)|c(?:ó|o\u0301)pia|kop(?:ie|i|ia|io|ya)|копия|コピー|副本|複製|복사본)"
    r"(?![^\W\d_])"
)
COPY_WORD = re.compile(_COPY, re.IGNORECASE)
_NUMBERED = r"(?: ?\(\d+\)| \d{1,2}(?![\d:_-]|\.\d))?"
COPY_PREFIX = re.compile(
    rf"^(?:{_COPY}{_NUMBERED}[ _](?:(?:of|von|van|de|di|av|af)[ _])?)+", re.IGNORECASE
)
COPY_SUFFIX = re.compile(
    rf"(?>(?: [-\u2013\u2014] |[ _-]| ?の){_COPY}{_NUMBERED}| ?\((?:[^()]* )?{_COPY}[^()]*\))+"
    r"(?=(?:\.\w{2,4})*$)",
    re.IGNORECASE,
)

DARK_FOLDER = re.compile(r"(^|/)(master[-_ ]?)?darks?([-_ ]?frames?)?(\.[a-z0-9.]+)?/")
DARK_WORD = re.compile(
    r"(?P<before>[a-z]*)[-_ ]*(?<![a-z])(?:master)?dark(?:frame)?(?![a-z])"
    r"(?:[-_ ]*(?:frame|current|field)(?![a-z]))?(?:[-_ ]*and)?(?:[-_ +]*(?:flat|bias))*"
    r"[-_ ]*(?P<after>[a-z]*)(?P<numbered>\d?)"
)
NO_DARK_AFTER = re.compile(r"no|non|not|without|wo|with|minus|less|after|sub(tract(ed)?)?")
NO_DARK_BEFORE = re.compile(r"sky|skies|sub(tr\w*)?|corr\w*|removed|applied|calibrated|free|off")
# Any other long word makes `dark` part of a name, as in Dark Peak.
DARK_KINDS = re.compile(
    r"(frame|image|exposure|capture|picture|master|stack|test|camera|allsky|median|mean|average"
    r"|calib|calibration|noise|long|short|night|gain|temp|fits|tiff|jpeg|themis|full"
    r"|shutter|closed|covered|capped|binned|cold|cooled|warm|(red|green|blue)(line)?)s?"
)
SHORT_PLACE_WORD = re.compile(r"bay|run|sea|fen|tor|den|cay|bog|gap|mtn?")

THUMBNAIL = re.compile(
    r"(^|/)[._]?(thumb(nail)?s?|@eadir)(\.(zip|tar|tgz|7z)[.a-z0-9]*)?/"
    r"|(?<![a-z])thumbnail(?![a-z])[^/]*$|(^|/)thumb[-_][^/]*$|[-_.]thumb(\.\w+)+$"
)
# A movie or a stack with such a word in its name is what the summary was made from.
PICTURE = re.compile(r"\.(jpe?g|png|tiff?|webp|bmp)$")
SUMMARIES = {
    "a keogram": "keogram",
    "a picture of star trails": "star[-_ ]?trail",
    "a panorama": r"panorama(?![-_ ](ridge|peak|point|hill|mountain|observatory|station))",
}


def without_copy_marks(name: str) -> str:
    """Return the name of the file that a file manager copied to make this one."""
    if not COPY_WORD.search(name):
        return name
    return COPY_SUFFIX.sub("", COPY_PREFIX.sub("", name))


def is_dark(path: str, of_a_network: bool) -> bool:
    """Return whether the path names a dark frame, and not a place or a frame with its dark removed.

    A network's names hold no names of places.
    """
    path = path.lower()
    if "dark" not in path:
        return False
    if DARK_FOLDER.search(path):
        return True
    for word in DARK_WORD.finditer(path.rpartition("/")[2]):
        before, after = word["before"], word["after"]
        is_word = len(after) > 3 or SHORT_PLACE_WORD.fullmatch(after)
        is_name = is_word and not (word["numbered"] or DARK_KINDS.fullmatch(after))
        denied = NO_DARK_AFTER.fullmatch(before) or NO_DARK_BEFORE.fullmatch(after)
        if not (denied or (is_name and not of_a_network)):
            return True
    return False


def by_product(path: str, has_time: bool) -> str:
    """Say what a camera's software made from its frames, if the path names such a thing.

    A folder called `keograms` may be someone's project, so a file with a time in it is a frame.
    """
    path = path.lower()
    if THUMBNAIL.search(path):
        return "a thumbnail"
    if not PICTURE.search(path):
        return ""
    *folders, name = path.split("/")
    for what, word in SUMMARIES.items():
        if re.search(rf"(?<![a-z]){word}s?(?![a-z])", name):
            return what
        if folders and not has_time and re.fullmatch(f"{word}s?", folders[-1]):
            return what
    return ""
