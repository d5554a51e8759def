from datetime import datetime

import pytest

from tests.classifier.readers.test_formats import GREY, read
from tests.support.files import fits

CLOCK = "2024-03-09T23:00:00"
UT = f"{CLOCK}Z"


@pytest.mark.parametrize(
    ("name", "header", "time", "presumed"),
    [
        ("a.fits", {}, UT, True),
        ("a_20240309_230000.fits", {}, UT, True),
        ("a_20240310_010012.fits", {}, UT, False),
        ("a_20240310_044500.fits", {}, UT, False),
        ("a_20240309_230000Z.fits", {}, UT, False),
        ("a_20240309_210000Z.fits", {}, "2024-03-09T21:00Z", False),
        ("a_20240309_230000+02:00.fits", {}, "2024-03-09T21:00Z", False),
        ("O6_CA_20240309_230000.fits", {}, UT, False),
        ("a.fits", {"OBSSTART": "23:00:00", "FILTWAV": "0630"}, UT, False),
        ("a.fits", {"DATE_OBS": UT}, UT, False),
        ("a.fits", {"TIMESYS": "UTC"}, UT, False),
        ("a.fits", {"UTSTART": "23:00:00"}, UT, False),
        ("a.fits", {"MJD_OBS": 60378 + 23 / 24}, UT, False),
        ("a.fits", {"DATE_OBS": "", "MJD_OBS": 60378 + 23 / 24}, UT, False),
        ("a.fits", {"UT": "04:00:00"}, CLOCK, False),
        ("a.fits", {"TIMESYS": "LOCAL"}, CLOCK, False),
        ("a.fits", {"TIMESYS": "TAI"}, "2024-03-09T22:59:23Z", False),
        ("a.fits", {"TIMESYS": "GPS"}, "2024-03-09T22:59:42Z", False),
        ("a.fits", {"TIMESYS": "TT"}, "2024-03-09T22:58:50.816Z", False),
        ("ccd1_20240309_230000.fit", {"INSTRUME": "libcamera"}, CLOCK, False),
        ("latest.fit", {"TELESCOP": "indi-allsky"}, CLOCK, False),
        ("ccd1_20240310_010015.fit", {"TELESCOP": "indi-allsky"}, UT, False),
    ],
)
def test_a_zone_is_stated_presumed_or_unknown(name, header, time, presumed):
    [frame] = read(fits(GREY, **{"DATE_OBS": CLOCK} | header), name)
    assert (frame.time, frame.zone_presumed) == (datetime.fromisoformat(time), presumed)
