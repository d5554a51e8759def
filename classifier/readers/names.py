"""Reads the station, filter and time from a file's name."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from itertools import filterfalse
from pathlib import PurePosixPath

from classifier.readers.dates import MONTHS
from classifier.readers.folder_dates import stamp_in
from classifier.readers.frame import Origin
from classifier.readers.name_words import is_dark, without_copy_marks

EMISSION_LINES_NM = (427.8, 486.1, 557.7, 572.5, 589.3, 630.0, 777.4, 844.6, 865.0)
EMBRACE_FILTERS = {"O5": "557.7", "O6": "630.0", "O7": "777.4"}
CALGARY_IMAGERS = {
    "themis": ("THEMIS", "white"),
    "rego": ("REGO", "630.0"),
    "nir": ("TREx", "844.6"),
    "blue": ("TREx", "427.8"),
    "rgb": ("TREx", "colour"),
    "smile": ("SMILE", "colour"),
    "nascam": ("NASCAM", ""),
}
MANGO_FILTERS = {"red": "630.0", "green": "557.7"}

STRAY = re.compile(
    r"(^|/)(__MACOSX/.*|\.[^/]+|Thumbs\.db|README|LICENSE)$"
    r"|\.(log(\.\d+)?(\.gz)?|txt|[ct]sv|md5?|json|xml|html?|ini|cfg|pdf|xlsx?|docx?|od[st])$",
    re.IGNORECASE,
)
STRAY_REASON = "a system file, log or note, not a frame"


@dataclass(frozen=True)
class NameFacts:
    origin: Origin = field(default_factory=Origin)
    time: datetime | None = None  # naive where the name does not tell the clock's zone
    dark: bool = False
    time_by_order: Mapping[str, datetime] = field(default_factory=dict)  # for an ambiguous date
    dated_by_folder: bool = False  # the name itself gives only the time of day

    @property
    def any_time(self) -> datetime | None:
        """Its time, or else one reading of its ambiguous date."""
        return self.time or next(iter(self.time_by_order.values()), None)


@dataclass(frozen=True)
class Scheme:
    """How one network names its files. The times in these names are all in UT."""

    pattern: str  # a regular expression with a group named `time`
    time_format: str  # the strptime format of that group's digits
    origin: Callable[[re.Match[str]], Origin]


def filter_name(text: str) -> str:
    """Return a filter's standard spelling: 6300, 0630, "630 nm" and O6 all become 630.0."""
    text = text.strip().lower()
    if number := re.fullmatch(r"(\d+(?:[.,]\d+)?)\s*(?:nm|a|å)?", text):
        wavelength = float(number[1].replace(",", "."))
        if not wavelength:  # an empty slot in the filter wheel
            return "white"
        wavelength_nm = wavelength / 10 if wavelength > 2000 else wavelength
        nearby = [line for line in EMISSION_LINES_NM if abs(line - wavelength_nm) < 1]
        return f"{nearby[0] if nearby else wavelength_nm:.1f}"
    spellings = {"color": "colour", "rgb": "colour", "oh": "OH", "white light": "white"}
    return EMBRACE_FILTERS.get(text.upper()) or spellings.get(text, text)


def calgary_origin(site: str, imager: str, mode: str = "") -> Origin:
    network, usual_filter = CALGARY_IMAGERS.get(re.split("[^a-z]", imager.lower())[0], ("", ""))
    # A THEMIS CDF does not give the imager's number, and its frames are those of the PGM files.
    instrument = "themis" if network == "THEMIS" else imager.lower()
    line = f"{_emission_line_in(mode)}{' background' * bool(re.search(r'[0-9]bg', mode.lower()))}"
    return Origin(network, site.upper(), instrument, usual_filter or line.strip())


SCHEMES = (
    Scheme(
        r"(?P<filter>O\d|OH|NA|BG)(?:-DARK)?_(?P<site>[A-Z]{2,4})_(?P<time>\d{8}_\d{6})",
        "%Y%m%d%H%M%S",
        lambda m: Origin("Embrace", m["site"].upper(), "embrace", filter_name(m["filter"])),
    ),
    Scheme(
        r"(?P<time>\d{8}_\d{4}(?:\d\d(?:_\d{6})?)?)_(?P<site>[a-z]{4})_"
        rf"(?P<imager>(?:{'|'.join(CALGARY_IMAGERS)})[a-z0-9-]{{0,16}})(?P<mode>.*)",
        "%Y%m%d%H%M%S%f",
        lambda m: calgary_origin(m["site"], m["imager"], m["mode"]),
    ),
    Scheme(
        r"(?P<site>[a-z]{3})_DASC_(?P<filter>\d{4})_(?P<time>\d{8}_\d{6}(?:\.\d{1,6})?)",
        "%Y%m%d%H%M%S%f",
        lambda m: Origin("DASC", m["site"].upper(), "dasc", filter_name(m["filter"])),
    ),
    Scheme(
        r"mango-(?P<site>[a-z]{3})-(?P<line>red|green)line-(?P<time>\d{8}-\d{6})",
        "%Y%m%d%H%M%S",
        lambda m: Origin("MANGO", m["site"].upper(), "mango", MANGO_FILTERS[m["line"].lower()]),
    ),
    Scheme(
        r"(?P<imager>(?P<site>[a-z]{3})\d)_(?P<time>\d{8}_\d{6})_(?P<filter>\d{4})_cal",
        "%Y%m%d%H%M%S",
        lambda m: Origin("Oslo", m["site"].upper(), m["imager"].lower(), filter_name(m["filter"])),
    ),
    Scheme(
        r"(?P<imager>C[0-9A-Z])(?P<channel>\d)_(?P<time>\d{12})_\d{4}",
        "%y%m%d%H%M%S",
        lambda m: Origin("OMTI", instrument=f"{m['imager']}{m['channel']}".lower()),
    ),
    Scheme(
        r"LYR-Sony-(?P<time>\d{6}_\d{6})",
        "%d%m%y%H%M%S",
        lambda m: Origin("KHO", "LYR", "sony", "colour"),
    ),
    Scheme(
        r"LYR-Sony-(?P<time>\d{8}_\d{6})",
        "%Y%m%d%H%M%S",
        lambda m: Origin("KHO", "LYR", "sony", "colour"),
    ),
)

# One camera's names and folders differ in these words. They say when a file was taken or how it
# was kept, and not by which camera.
PASSING_WORD = re.compile(
    r"((day|night)(time|s)?|dusk|dawn|twilight|evening|morning|tag|nacht|jour|nuit|d[ií]a|noche"
    r"|noite|dag|natt|(mon|tues|wednes|thurs|fri|satur|sun)day|part|run|session|hour|ut|"
    r"january|february|march|april|june|july|august|september|october|november|december)\d*"
)
TIME_FOLDER_WORD = re.compile(rf"({'|'.join(MONTHS)}|sept|h)\d*")
PASSING_FOLDER_WORD = re.compile(
    rf"{TIME_FOLDER_WORD.pattern}|z|exposures|images|frames|fits|jpe?g|png|tiff?|backup"
)
# In `20240310_0630_010404`, the middle number is a filter or an exposure, not a time of day.
BEFORE_THE_CLOCK = re.compile(r"(?<=\d\d[-_ ])(\d{4})(ms|nm)?[-_ ](?=\d{6}(?!\d))")
# Matches extensions, and the number that a browser adds to a name that is taken. The `.pm` of
# `1.04.04.pm.png` is not an extension.
NAME_ENDING = re.compile(r"( ?\(\d+\))*(\.(?![ap]m\b|utc?\b|gmt\b)[a-z][a-z0-9]{1,3})*$")


def parse_name(path: str) -> NameFacts:
    """Return what a path says about a frame's camera and time.

    Raise ValueError if the name follows a network's scheme but has an impossible date.
    """
    if found := scheme_of(path):
        scheme, match = found
        time = _scheme_time(scheme, match["time"])
        return NameFacts(scheme.origin(match), time, is_dark(path, of_a_network=True))
    folder, _, name = path.rpartition("/")
    facts = _parse_plain_name(folder, plain_stem(name))
    folders = PurePosixPath(path.lower()).parts[-2::-1]
    # A folder may name the filter, but not as 0630, which could also mean June 30.
    whole = (part for part in folders if re.fullmatch(r"oh|[1-9]\d\d\.?\d? ?(nm|a)?", part))
    origin = facts.origin.over(Origin(filter=next(filter(None, map(filter_in, whole)), "")))
    return replace(facts, origin=origin, dark=is_dark(path, of_a_network=False))


def scheme_of(path: str) -> tuple[Scheme, re.Match[str]] | None:
    """Return the network's scheme that a file's name follows, if it follows one."""
    name = without_copy_marks(path.rpartition("/")[2])
    for scheme in SCHEMES:
        if match := re.match(scheme.pattern, name, re.IGNORECASE):
            return scheme, match
    return None


def plain_stem(name: str) -> str:
    """Return the name in lower case, without extensions, and with the time next to the date."""
    stem = NAME_ENDING.sub("", without_copy_marks(name).lower())
    if (match := BEFORE_THE_CLOCK.search(stem)) and (match[2] or _emission_line_in(match[1])):
        return f"{stem[: match.start()]}{stem[match.end() :]} {match[0]}"
    return stem


def _scheme_time(scheme: Scheme, stamp: str) -> datetime:
    width = len(datetime(2000, 1, 1).strftime(scheme.time_format))
    digits = re.sub(r"\D", "", stamp).ljust(width, "0")
    time = datetime.strptime(digits, scheme.time_format)
    # strptime accepts one-digit fields, and so would read month 13 as 1 and 3.
    if time.strftime(scheme.time_format) != digits:
        raise ValueError(stamp)
    return time.replace(tzinfo=UTC)


def _parse_plain_name(folder: str, stem: str) -> NameFacts:
    """Parse a name that follows no network's scheme.

    What remains once the time and counters are removed becomes the instrument's name.
    """
    stamp, numbers = stamp_in(folder, stem), []
    if stamp:
        start, end = stamp.span
        # Before the time, an unpadded number such as 5725 or the 101 of cam101 is not a counter.
        numbers = re.findall(r"(?<!\d)[1-9]\d{2,3}(?!\d)", stem[:start])
        stem = f"{stem[:start]} {stem[end:]}"
    instrument = "-".join([_words(stem), *(n for n in numbers if not _emission_line_in(n))]).strip(
        "-"
    )[:60]
    if stamp is None:
        return NameFacts(Origin(instrument=instrument))
    origin = Origin(instrument=instrument, filter=filter_in(stem))
    orders = {} if stamp.time else stamp.time_by_order
    return NameFacts(origin, stamp.time, time_by_order=orders, dated_by_folder=stamp.by_folder)


def folder_kind(path: str) -> str:
    """Describe a file's folder in a way that ignores dates.

    One camera's folders of different dates give the same text, while `east/` and `west/` do not.
    """
    folder = re.sub(r"\.(zip|tar|tgz|gz|bz2)\b", "", str(PurePosixPath(path).parent).lower())
    return f"{_words(folder)} {_emission_line_in(folder)}".strip()


def common_name(instrument: str) -> str:
    """Return what one camera's names have in common: `sky-day` and `sky-night` give `sky`."""
    words = without_copy_marks(instrument.replace("-", " ")).split()
    # A short first word, such as RUN or DAG, may be a station's code.
    code = words[:1] if words and re.fullmatch(r"(?!day)[a-z]{2,3}", words[0]) else []
    return "-".join([*code, *filterfalse(PASSING_WORD.fullmatch, words[len(code) :])])


def common_folder(path: str) -> str:
    """Return what one camera's folders have in common, such as `east` for `east/night/`."""
    kind = folder_kind("/".join(map(without_copy_marks, path.split("/"))))
    words = filterfalse(PASSING_WORD.fullmatch, dict.fromkeys(kind.replace("-", " ").split()))
    return "-".join(filterfalse(PASSING_FOLDER_WORD.fullmatch, words))


def time_words(path: str, instrument: str) -> str:
    """Return the words that `common_name` and `common_folder` take to say when a file was made."""
    in_folder = folder_kind(path).replace("-", " ").split()
    words = [
        *filter(PASSING_WORD.fullmatch, [*in_folder, *instrument.split("-")]),
        *filter(TIME_FOLDER_WORD.fullmatch, in_folder),
    ]
    return "-".join(sorted(set(words)))


def _words(text: str) -> str:
    """Join the text's words, without dates, counters and exposure times. `ccd1` keeps its 1."""
    text = re.sub(r"[\d.]+m?s(?![a-z])|(?<=\d)nm", "", text)
    return "-".join(re.findall(r"[^\W\d_]+(?:\d{1,2}(?!\d))?", text))


def filter_in(text: str) -> str:
    """Return the filter that some lower-case text mentions, if any."""
    return _emission_line_in(text) or ("OH" if re.search(r"(?<![a-z])oh(?![a-z])", text) else "")


def _emission_line_in(text: str) -> str:
    """Return the emission line that a name mentions, if any."""
    lines = {f"{line:.1f}" for line in EMISSION_LINES_NM}
    mentioned = (filter_name(number) for number in re.findall(r"(?<!\d)\d{3,4}(?!\d|ms)", text))
    return next((name for name in mentioned if name in lines), "")
