"""Station, filter and time from a file's name."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from pathlib import PurePosixPath

from classifier.readers.frame import Origin

EMISSION_LINES_NM = (427.8, 486.1, 557.7, 589.3, 630.0, 777.4, 844.6)
EMBRACE_FILTERS = {"O5": "557.7", "O6": "630.0", "O7": "777.4"}
CALGARY_IMAGERS = {
    "themis": ("THEMIS", "white"),
    "rego": ("REGO", "630.0"),
    "nir": ("TREx", "844.6"),
    "blue": ("TREx", "427.8"),
    "rgb": ("TREx", "colour"),
    "nascam": ("NASCAM", ""),
}
MANGO_FILTERS = {"red": "630.0", "green": "557.7"}

STRAY = re.compile(
    r"(^|/)(__MACOSX/.*|\.[^/]+|Thumbs\.db|desktop\.ini)$|\.(log|txt|csv|md|json|xml|html?)$",
    re.IGNORECASE,
)
STRAY_REASON = "a system file, log or note, not a frame"


@dataclass(frozen=True)
class NameFacts:
    origin: Origin = field(default_factory=Origin)
    time: datetime | None = None  # naive where the name does not tell the clock's zone
    dark: bool = False


@dataclass(frozen=True)
class Scheme:
    """One network's names. Their clocks all run on UT."""

    pattern: str  # with a group `time`
    time_format: str  # of that group's digits
    origin: Callable[[re.Match[str]], Origin]


def filter_name(text: str) -> str:
    """One spelling for each filter: 6300, 0630, "630 nm" and O6 are all 630.0."""
    text = text.strip().lower()
    if number := re.fullmatch(r"(\d+(?:[.,]\d+)?)\s*(?:nm|a|å)?", text):
        wavelength = float(number[1].replace(",", "."))
        wavelength_nm = wavelength / 10 if wavelength > 2000 else wavelength
        nearby = [line for line in EMISSION_LINES_NM if abs(line - wavelength_nm) < 1]
        return f"{nearby[0] if nearby else wavelength_nm:.1f}"
    spellings = {"color": "colour", "rgb": "colour", "oh": "OH", "white light": "white"}
    return EMBRACE_FILTERS.get(text.upper()) or spellings.get(text, text)


def calgary_origin(site: str, imager: str, mode: str = "") -> Origin:
    network, usual_filter = CALGARY_IMAGERS.get(re.split("[^a-z]", imager.lower())[0], ("", ""))
    return Origin(network, site.upper(), imager.lower(), usual_filter or _line_in(mode))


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

# Year first, which nobody reads in two ways.
PLAIN_TIME = re.compile(
    r"(?<!\d)(?P<year>(?:19|20)\d\d)(?P<mark>[-_.]?)(?P<month>\d\d)(?P=mark)(?P<day>\d\d)[-_ t]?"
    r"(?P<hour>\d\d)[-_:.h]?(?P<minute>\d\d)"
    r"(?:[-_:.m]?(?P<second>\d\d)(?:\.?(?P<fraction>(?<=\.)\d{1,6}|\d{3}))?s?)?(?!\d)"
    # Not -0500, which could as well be a counter.
    r"(?:(?P<utc>z|[-_ ]?utc?)(?![a-z]|[-+]\d)"
    r"|(?P<offset>\+[01]\d:?[0-5]\d|-[01]\d:[0-5]\d)(?!\d))?"
)
DARK = re.compile(r"(^|/)darks?/[^/]*$|(?<![a-z])dark(?![a-z]|[-_ ]?sky)[^/]*$", re.IGNORECASE)
# What file managers add to a copy, and extensions.
TRAILER = re.compile(r"( - copy| copy| ?\(\d+\))*(\.[a-z][a-z0-9]{1,3})*$")


def parse_name(path: str) -> NameFacts:
    """Raises ValueError for a network's name with an impossible date."""
    name = PurePosixPath(path).name
    dark = bool(DARK.search(path))
    for scheme in SCHEMES:
        if match := re.match(scheme.pattern, name, re.IGNORECASE):
            return NameFacts(scheme.origin(match), _scheme_time(scheme, match["time"]), dark)
    return replace(_parse_plain_name(TRAILER.sub("", name.lower())), dark=dark)


def _scheme_time(scheme: Scheme, stamp: str) -> datetime:
    width = len(datetime(2000, 1, 1).strftime(scheme.time_format))
    digits = re.sub(r"\D", "", stamp).ljust(width, "0")
    time = datetime.strptime(digits, scheme.time_format)
    # strptime accepts one-digit fields, and so would read month 13 as 1 and 3.
    if time.strftime(scheme.time_format) != digits:
        raise ValueError(stamp)
    return time.replace(tzinfo=UTC)


def _parse_plain_name(stem: str) -> NameFacts:
    """Whatever is left when the time and counters are taken out tells cameras apart."""
    time, numbers = None, []
    if match := PLAIN_TIME.search(stem):
        year, month, day, hour, minute, second = (
            int(match[part] or 0) for part in ("year", "month", "day", "hour", "minute", "second")
        )
        microsecond = int((match["fraction"] or "").ljust(6, "0"))
        offset = "Z" if match["utc"] else match["offset"]
        zone = datetime.strptime(offset, "%z").tzinfo if offset else None
        # Before the time, an unpadded number such as 5725 or the 101 of cam101 is no counter.
        numbers = re.findall(r"(?<!\d)[1-9]\d{2,3}(?!\d)", stem[: match.start()])
        time = datetime(year, month, day, hour, minute, second, microsecond, zone)
        stem = f"{stem[: match.start()]} {stem[match.end() :]}"
    instrument = "-".join([_words(stem), *(n for n in numbers if not _line_in(n))]).strip("-")[:60]
    return NameFacts(Origin(instrument=instrument, filter=_line_in(stem) if time else ""), time)


def folder_kind(path: str) -> str:
    """Alike for one camera's folders of different dates; unlike for `east/` and `west/`."""
    folder = str(PurePosixPath(path).parent).lower()
    return f"{_words(folder)} {_line_in(folder)}".strip()


def _words(text: str) -> str:
    """Without dates, counters and exposure times, but with the 1 of `ccd1`."""
    text = re.sub(r"[\d.]+m?s(?![a-z])|(?<=\d)nm", "", text)
    return "-".join(re.findall(r"[^\W\d_]+(?:\d{1,2}(?!\d))?", text))


def _line_in(text: str) -> str:
    """The emission line that a name mentions, if any."""
    lines = {f"{line:.1f}" for line in EMISSION_LINES_NM}
    mentioned = (filter_name(number) for number in re.findall(r"(?<!\d)\d{3,4}(?!\d|ms)", text))
    return next((name for name in mentioned if name in lines), "")
