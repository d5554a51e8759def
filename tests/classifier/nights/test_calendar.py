from datetime import UTC, date, datetime

import pytest

from classifier.nights.calendar import night_of, to_utc


@pytest.mark.parametrize(
    ("time", "longitude_deg", "night"),
    [
        ("2014-03-10T06:00Z", -94.64, "2014-03-09"),
        ("2024-01-01T03:00Z", -45, "2023-12-31"),
        ("2023-12-21T10:55Z", 16, "2023-12-20"),  # mean solar noon there is 10:56
        ("2023-12-21T10:57Z", 16, "2023-12-21"),
        ("2024-06-01T12:00Z", 179, "2024-06-01"),
        ("2024-06-01T12:00Z", -179, "2024-05-31"),
    ],
)
def test_a_night_is_named_for_its_evening(time, longitude_deg, night):
    assert night_of(datetime.fromisoformat(time), longitude_deg) == date.fromisoformat(night)


def test_a_local_clock_across_a_daylight_saving_change():
    assert to_utc(datetime(2024, 10, 27, 1, 30), "Europe/Oslo") == datetime(
        2024, 10, 26, 23, 30, tzinfo=UTC
    )
    assert to_utc(datetime(2024, 10, 27, 3, 30), "Europe/Oslo") == datetime(
        2024, 10, 27, 2, 30, tzinfo=UTC
    )
    with pytest.raises(ValueError, match="ambiguous"):
        to_utc(datetime(2024, 10, 27, 2, 30), "Europe/Oslo")
