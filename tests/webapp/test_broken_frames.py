"""Broken frames add no usable time, and daytime frames do not push out a night."""

from datetime import timedelta

import numpy as np
import pytest

from tests.support.archive import export, ingest
from tests.support.files import DARK_AT_CARIRI, embrace_night, sky, sky_at, tiff
from webapp.archive.models import Frame


def test_frozen_and_shifted_frames_are_corrupt_with_the_reason(alice, as_alice):
    files = embrace_night(["event"] * 7)
    names = list(files)
    files[names[3]] = files[names[4]] = files[names[2]]
    files[names[5]] = tiff(np.roll(sky("event"), 30, axis=1))
    ingest(alice, files)
    assert [row["fault"] for row in export("frames")] == [
        *[""] * 3,
        "frozen",
        "frozen",
        "shifted",
        "",
    ]
    [night] = export("nights")
    assert float(night["sky_corrupt_hours"]) == pytest.approx(0.3)
    page = as_alice.get(Frame.objects.filter(fault="frozen").first().get_absolute_url())
    assert "it repeats the frame before it" in page.text


def test_a_night_counts_the_size_of_its_dark_frames(alice):
    by_day = [DARK_AT_CARIRI + timedelta(hours=10, minutes=6 * step) for step in range(5)]
    unbinned = {
        f"O6_CA_{time:%Y%m%d_%H%M%S}.tif": tiff(sky_at(time).repeat(2, 0).repeat(2, 1))
        for time in by_day
    }
    ingest(alice, embrace_night(["event"] * 3) | unbinned)
    [night] = export("nights")
    assert (night["frames"], night["usable_hours"]) == ("3", "0.3")
