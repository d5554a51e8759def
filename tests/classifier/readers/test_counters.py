from datetime import datetime, timedelta

import pytest

from classifier.readers.counters import Counters
from classifier.readers.names import parse_name


def times_of(names):
    counters = Counters(names)
    return [parse_name(counters.without(name)).time for name in names]


@pytest.mark.parametrize(
    "numbers",
    [range(1, 60), range(1, 200), range(2130, 2140), [1], [1, 2], [3, 17, 42], range(5, 90, 5)],
    ids=str,
)
@pytest.mark.parametrize("pattern", ["IMG_20240605_{:04}.png", "a/05 June 2024-{:04} (1).tif"])
def test_four_digits_that_may_count_files_give_no_time(pattern, numbers):
    assert set(times_of([pattern.format(number) for number in numbers])) == {None}


def test_a_counter_that_starts_again_each_day_is_no_clock():
    names = [f"IMG_202406{day:02}_{n:04}.png" for day in range(1, 20) for n in range(1, 60)]
    assert set(times_of(names)) == {None}


@pytest.mark.parametrize("count", [59, 150])
def test_a_counter_of_six_digits_is_no_clock(count):
    assert set(times_of([f"IMG_20240605_{n + 1:06}.png" for n in range(count)])) == {None}


@pytest.mark.parametrize(
    ("pattern", "start", "minutes"),
    [
        ("%Y%m%d_%H%M", "23:58", [0, 1, 2]),
        ("%Y%m%d_%H%M", "00:01", range(300)),
        ("%Y%m%d_%H%M", "00:05", [0, 5, 10]),
        ("%Y%m%d_%H%M", "21:00", [0, 60, 120]),
        ("%Y%m%d_%H%M", "21:54", [0, 2, 3, 5, 7]),
        ("%Y%m%d_%H%M", "21:00", [n * n * 7 for n in range(12)]),
        ("%Y%m%dT%H%M", "00:01", [0]),
        ("%Y%m%d_%Hh%M", "00:01", [0, 1, 2]),
        ("%Y%m%d%H%M", "00:01", [0]),
        ("%Y%m%d_%I%M%p", "00:01", [0]),
        ("%Y%m%d_%H%M%S", "00:00", [0]),
        ("%Y%m%d_%H%M%S", "00:00", [n / 60 for n in range(90)]),
    ],
)
def test_names_that_show_a_clock_keep_their_times(pattern, start, minutes):
    times = [datetime.fromisoformat(f"2024-06-05 {start}") + timedelta(minutes=m) for m in minutes]
    assert times_of([f"sky_{time:{pattern}}.png" for time in times]) == times
